// Puts drawings on screen, in one pane or two, and points the camera when a new one arrives.

import { Camera, centreOf } from "viewer/canvas/camera.js";
import { Pane } from "viewer/canvas/pane.js";
import { hasLandmarks } from "viewer/canvas/signs.js";
import { byId, clamp, fill, h } from "viewer/widgets/dom.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Box, DrawnGroup, DrawnNode, Point, View } from "viewer/types.js" */

const REST_MS = 160;

export class Canvas {
  camera = new Camera();
  root = byId("canvas");
  /** @type {Pane[]} */
  panes = [];
  /** @type {Map<string, DrawnNode | DrawnGroup>} By element id. */
  items = new Map();
  /** @type {Set<DrawnNode | DrawnGroup>} Setting type is most of what a new drawing costs, so it waits until needed. */
  #unlettered = new Set();
  #rest = 0;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.camera.listeners.push(() => this.#follow());
    session.watch(["view"], (view) => this.#show(view));
    session.watch(["state"], () => this.#takeSides() && this.#resize(true));
    session.watch(["selection"], () => this.makeRoom());
    session.on(["seek"], () => {
      this.makeRoom();
      this.seek(session.cursor);
    });
    new ResizeObserver(() => this.#resize(false)).observe(this.root);
  }

  /** @param {string | null | undefined} id */
  element(id) {
    return this.panes[0]?.elements.get(id ?? "");
  }

  /**
   * Where an element is in the drawing.
   * @param {string | null | undefined} id
   * @returns {Box | undefined}
   */
  box(id) {
    const element = this.element(id);
    const pane = this.panes[0];
    if (!element || !pane || this.items.has(element.id)) return this.items.get(id ?? "");
    const [own, origin] = [element.getBoundingClientRect(), pane.svg.getBoundingClientRect()];
    const { zoom } = this.camera;
    return {
      x: (own.x - origin.x) / zoom,
      y: (own.y - origin.y) / zoom,
      width: own.width / zoom,
      height: own.height / zoom,
    };
  }

  /** @param {string | null} id */
  seek(id, glide = true) {
    const box = this.box(id);
    if (box) this.camera.seek(box, glide);
  }

  /** Brings several elements into sight, if they can be read together, and says whether. @param {string[]} ids */
  frame(ids) {
    const boxes = ids.flatMap((id) => this.items.get(id) ?? []);
    if (!boxes.length) return false;
    const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
    const right = Math.max(...boxes.map((box) => box.x + box.width));
    return this.camera.frame({
      x,
      y,
      width: right - x,
      height: Math.max(...boxes.map((box) => box.y + box.height)) - y,
    });
  }

  /**
   * The pixel of its pane that an event happened at.
   * @param {{clientX: number, clientY: number}} event
   */
  pixel({ clientX, clientY }) {
    const pane = this.panes.findLast(({ root }) => root.getBoundingClientRect().x <= clientX) ?? this.panes[0];
    const { x, y } = (pane?.root ?? this.root).getBoundingClientRect();
    return { x: clientX - x, y: clientY - y };
  }

  /** The op or closed group nearest to the middle of the screen. */
  central(candidates = [...this.items.values()].filter((item) => !("open" in item && item.open))) {
    const middle = centreOf(this.camera.sight);
    const distance = (/** @type {Box} */ box) => Math.hypot(centreOf(box).x - middle.x, centreOf(box).y - middle.y);
    return candidates.toSorted((one, other) => distance(one) - distance(other))[0];
  }

  /** Shows the inspector's sections that have something to say. The camera must know its room before it aims. */
  makeRoom() {
    const { view, cursor, state } = this.session;
    byId("changes").hidden = !view?.compared;
    byId("details").hidden = !cursor && !state.sel;
    byId("inspector").hidden = ["changes", "details"].every((id) => byId(id).hidden);
    this.#resize(false);
  }

  /** @param {View} view */
  #show(view) {
    const { drawing } = view;
    const before = this.items;
    const { toggled } = this.session.arrival;
    if (toggled?.selected) this.session.cursor ??= drawing.groups.find(({ key }) => key === toggled.key)?.id ?? null;
    this.items = new Map([...drawing.groups, ...drawing.nodes].map((item) => [item.id, item]));
    this.panes = [new Pane(typeof view.svg === "string" ? parseSvg(view.svg) : view.svg, false)];
    this.panes[0]?.svg.setAttribute("aria-hidden", "true");
    // Measuring the pane would lay the drawing out before its zoom is known, and then once more.
    this.panes[0]?.stage.toggleAttribute("hidden", true);
    this.#unlettered.clear();
    fill(byId("panes"), this.panes[0]?.root);
    this.camera.world = { width: drawing.width || 1, height: drawing.height || 1 };
    this.camera.largeMap.deserved = hasLandmarks(drawing.groups);
    this.#takeSides();
    this.makeRoom();
    this.#follow();
    this.#aim(view, before);
    this.#unlettered = new Set([...this.items.values()].filter((item) => !this.camera.sees(item)));
    for (const { id } of this.#unlettered) {
      for (const { elements } of this.panes) elements.get(id)?.classList.add("unlettered");
    }
    this.panes[0]?.stage.toggleAttribute("hidden", false);
  }

  /**
   * @param {View} view
   * @param {Map<string, DrawnNode | DrawnGroup>} before
   */
  #aim(view, before) {
    const { camera, session } = this;
    const { toggled, carried, seek } = session.arrival;
    const group = (/** @type {typeof before} */ items) =>
      [...items.values()].find((item) => "open" in item && item.key === toggled?.key);
    const [was, is] = [group(before), group(this.items)];
    const anchor = this.box(view.anchor);
    if (toggled && was && is) {
      this.#hold(toggled.point, samePlace(toggled.point, was, is));
    } else if (carried && anchor) {
      this.#hold(centreOf(carried), centreOf(anchor));
      // Someone who has not yet chosen a place wants to see what the pass did.
      const missed = view.compared && !this.#seesChange();
      if (missed && !camera.steered && !view.selected) camera.introduce(view.drawing.start);
    } else if (!(session.state.at && camera.restore(session.state.at))) {
      const selected = this.box(view.selected);
      if (seek && selected && before.size) camera.centre(centreOf(selected));
      else camera.introduce(view.drawing.start);
      this.seek(view.selected, false);
    }
  }

  /**
   * Moves the camera so that a point of the new drawing is where a point of the old one was.
   * @param {Point} old
   * @param {Point} now
   */
  #hold(old, now) {
    this.camera.pan((old.x - now.x) * this.camera.zoom, (old.y - now.y) * this.camera.zoom);
  }

  #seesChange() {
    return [...this.items.values()].some((item) => statusOf(item) && this.camera.sees(item));
  }

  /** @returns {boolean} Whether the number of panes changed. */
  #takeSides() {
    const { view, state } = this.session;
    const [first, second] = this.panes;
    if (!first) return false;
    const side = view?.compared ? state.side : undefined;
    const split = side === "split";
    if (split && !second) {
      const copy = new Pane(/** @type {SVGSVGElement} */ (first.svg.cloneNode(true)), true);
      this.panes.push(copy);
      first.root.after(copy.root);
    } else if (!split) this.panes.splice(1)[0]?.root.remove();
    this.panes.forEach(({ svg, root }, index) => {
      const shown = split ? ["before", "after"][index] : side;
      svg.classList.toggle("side-before", shown === "before");
      svg.classList.toggle("side-after", shown === "after");
      root.dataset.caption = split ? ["Before", "After"][index] : "";
    });
    return split !== Boolean(second);
  }

  /** @param {boolean} keepCentre Otherwise the top left corner stays, so that nothing moves when a panel opens. */
  #resize(keepCentre) {
    const pane = this.panes[0];
    if (!pane) return;
    const centre = centreOf(this.camera.sight);
    const { width, height } = pane.root.getBoundingClientRect();
    const changed = width !== this.camera.screen.width || height !== this.camera.screen.height;
    this.camera.screen = { width, height };
    if (keepCentre) this.camera.centre(centre);
    else if (changed) for (const listener of this.camera.listeners) listener();
  }

  #follow() {
    for (const pane of this.panes) pane.follow(this.camera, this.session.view?.drawing.groups ?? []);
    this.#letter();
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => {
      this.root.classList.remove("moving");
      if (!this.session.pending) this.session.set({ at: this.camera.at });
    }, REST_MS);
  }

  /** Shows the text of what has come into sight. */
  #letter() {
    for (const item of this.#unlettered) {
      if (!this.camera.sees(item)) continue;
      this.#unlettered.delete(item);
      for (const { elements } of this.panes) elements.get(item.id)?.classList.remove("unlettered");
    }
  }
}

/**
 * How an op, or the ops in a closed group, differ. An open box has none, as its contents show.
 * @param {DrawnNode | DrawnGroup} item
 */
export function statusOf(item) {
  if (!("open" in item)) return item.status;
  return item.open ? null : Object.entries(item.changes ?? {}).find(([, count]) => count)?.[0];
}

/** @param {string} markup The server's own SVG, in which users' text is escaped. */
function parseSvg(markup) {
  const template = h("template");
  template.innerHTML = markup;
  return /** @type {SVGSVGElement} */ (template.content.firstElementChild);
}

/**
 * The point of a group's new box that answers to a point of its old one. It lies in the header, so that a second
 * click undoes the first.
 * @param {Point} point
 * @param {Box} was
 * @param {Box} is
 */
function samePlace(point, was, is) {
  return { x: is.x + clamp(point.x - was.x, 0, is.width - 12), y: is.y + clamp(point.y - was.y, 0, 16) };
}
