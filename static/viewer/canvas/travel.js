// Going to another drawing while the eye stays on the same op.

import { toQuery } from "viewer/state.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { State } from "viewer/types.js" */

export class Travel {
  /** @type {string | undefined} The last view with a selection, which passes that lack the op do not end. */
  #memory;

  /**
   * @param {Session} session
   * @param {Canvas} canvas
   */
  constructor(session, canvas) {
    this.session = session;
    this.canvas = canvas;
    session.on(["selection"], () => {
      if (session.state.sel) this.#memory = undefined;
    });
  }

  /** The dump that is shown, or soon will be. */
  get dump() {
    const { pending, view } = this.session;
    return Number(pending?.extra?.into ?? pending?.state.dump ?? view?.dump ?? 0);
  }

  /**
   * Draws the same ops in another way.
   * @param {State} changes
   */
  restyle(changes) {
    const { key, box } = this.#anchor();
    return this.session.go(changes, { extra: { anchor: key }, arrival: { carried: box } });
  }

  /**
   * Goes to another pass, with the selection and the open groups.
   * @param {number} dump
   * @param {number} [base] What to compare it with, if not the pass's own input.
   */
  async toDump(dump, base) {
    const { session } = this;
    if (!session.view) return session.go({ dump: String(dump), base: base?.toString() });
    const { key, box } = this.#anchor();
    const { state } = session;
    const memory = state.sel
      ? toQuery({ dump: state.dump, base: state.base, show: state.show, sel: state.sel })
      : this.#memory;
    await session.go({}, { extra: { into: dump, against: base, anchor: key, memory }, arrival: { carried: box } });
    this.#memory = session.state.sel ? undefined : memory;
  }

  /** The selection if it is in sight, or else what is in the middle. None while the whole drawing is in sight. */
  #anchor() {
    const { session, canvas } = this;
    const { sight, world } = canvas.camera;
    const selected = canvas.box(session.cursor);
    if (session.state.sel && selected && canvas.camera.sees(selected)) return { key: session.state.sel, box: selected };
    if (sight.width >= world.width && sight.height >= world.height) return {};
    const lasting = session.view?.drawing.nodes.filter(({ status }) => status !== "removed");
    const central = canvas.central(lasting);
    return central && canvas.camera.sees(central) ? { key: central.key, box: central } : {};
  }
}
