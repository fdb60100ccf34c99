// Walking along edges with the arrow keys.

import { centreOf } from "viewer/canvas/boxes.js";
import { visit } from "viewer/canvas/picking.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */

export class Walker {
  /** @type {string[]} The elements that the last step could have led to, left to right. */
  #choices = [];
  /** @type {string | null} Where that step began, so that the opposite step leads back there. */
  #origin = null;

  /**
   * @param {Session} session
   * @param {Canvas} canvas
   */
  constructor(session, canvas) {
    this.session = session;
    this.canvas = canvas;
  }

  /** @param {"from" | "to"} end Towards an input or a user. */
  along(end) {
    const { cursor, view } = this.session;
    if (!cursor || !view) return this.#go(this.canvas.central()?.id);
    const near = end === "to" ? "from" : "to";
    const inside = (/** @type {string} */ id) => this.#isWithin(id, cursor);
    // Badges and pins take values with no line drawn.
    const unwired = [...this.canvas.items.values()].flatMap(({ id, badges, receives }) =>
      [...(receives ?? []), ...badges.flatMap(({ sources }) => sources)].map((from) => ({ from, to: id })),
    );
    const edges = [...view.drawing.edges, ...unwired].filter((edge) => inside(edge[near]) && !inside(edge[end]));
    const choices = this.#leftToRight(edges.map((edge) => edge[end]));
    if (!choices.length) return this.session.say(`No ${end === "to" ? "users" : "inputs"} are drawn.`);
    const nearest = choices.toSorted((one, other) => this.#distance(one, cursor) - this.#distance(other, cursor))[0];
    const next = this.#origin && choices.includes(this.#origin) ? this.#origin : nearest;
    [this.#choices, this.#origin] = [choices, cursor];
    this.#go(next);
  }

  /** Goes to the last step's next choice, or else to the neighbour in the row. @param {number} by */
  beside(by) {
    const { cursor } = this.session;
    const own = this.canvas.box(cursor);
    if (!cursor || !own) return this.#go(this.canvas.central()?.id);
    const level = [...this.canvas.items.values()].filter(
      (item) => !("open" in item && item.open) && item.y < own.y + own.height && own.y < item.y + item.height,
    );
    const chosen = this.#choices.length > 1 && this.#choices.includes(cursor);
    const row = chosen ? this.#choices : this.#leftToRight([cursor, ...level.map(({ id }) => id)]);
    this.#go(row.at((row.indexOf(cursor) + by) % row.length));
  }

  /** Goes to the first of a stub's other ends. @param {string[]} ends */
  offer(ends) {
    this.#choices = this.#leftToRight(ends);
    visit(this.session, this.canvas, this.#choices[0]);
    if (this.#choices.length > 1)
      this.session.say(`The first of ${this.#choices.length} ends. ← and → go to the others.`);
  }

  outwards() {
    this.#go(this.canvas.items.get(this.session.cursor ?? "")?.group ?? undefined);
  }

  inwards() {
    const members = [...this.canvas.items.values()].filter(({ group }) => group === this.session.cursor);
    this.#go(members.toSorted((one, other) => one.y - other.y)[0]?.id);
  }

  /** @param {string | undefined} id */
  #go(id) {
    visit(this.session, this.canvas, id, true);
  }

  /**
   * @param {string | null | undefined} id
   * @param {string} outer
   * @returns {boolean}
   */
  #isWithin(id, outer) {
    return Boolean(id) && (id === outer || this.#isWithin(this.canvas.items.get(id ?? "")?.group, outer));
  }

  /** @param {string[]} ids */
  #leftToRight(ids) {
    return [...new Set(ids)].sort((one, other) => this.#centre(one).x - this.#centre(other).x);
  }

  /**
   * @param {string} one
   * @param {string} other
   */
  #distance(one, other) {
    const [first, second] = [this.#centre(one), this.#centre(other)];
    return Math.hypot(first.x - second.x, first.y - second.y);
  }

  /** @param {string} id */
  #centre(id) {
    return centreOf(this.canvas.box(id) ?? { x: 0, y: 0, width: 0, height: 0 });
  }
}
