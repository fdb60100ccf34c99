// What the timeline plots: the number of ops, or the total of the colouring if that has one, such as FLOPs.

import { number, plural } from "viewer/widgets/dom.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Measured, Run } from "viewer/types.js" */

const POLL_MS = 500;

export class Measure {
  /** @type {Measured | null} */
  #measured = null;

  /**
   * @param {Session} session
   * @param {() => void} changed
   */
  constructor(session, changed) {
    if (!session.backend.live || session.boot.kind === "runs") return;
    const ask = session.asker("measure", () => {});
    let timer = 0;
    const update = async () => {
      clearTimeout(timer);
      const before = this.#measured;
      this.#measured = await ask(session.state.color ? {} : null);
      if (before || this.#measured) changed();
      if (this.#measured?.progress.finished === false) timer = setTimeout(update, POLL_MS);
    };
    session.whenChanged(({ color }) => [color], update);
  }

  /**
   * @param {Run[]} runs All of them.
   * @param {Run[]} plotted
   */
  series(runs, plotted) {
    const measured = this.#measured;
    if (!measured) {
      const points = plotted.map(({ ops, title }) => ({ value: ops, title: `${title}: ${plural(ops ?? 0, "op")}` }));
      return { label: "Ops", points, format: number };
    }
    const byRun = new Map(runs.map((run, index) => [run, measured.points[index]]));
    const texts = new Map(measured.points.map((point) => [point?.value, point?.text]));
    return {
      label: measured.title,
      points: plotted.map((run) => ({
        value: byRun.get(run)?.value ?? null,
        title: `${run.title}: ${byRun.get(run)?.text}`,
      })),
      format: (/** @type {number} */ value) => texts.get(value) ?? number(value),
    };
  }
}
