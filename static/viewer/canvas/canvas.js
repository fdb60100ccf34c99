// Puts drawings on screen, in one pane or two, and points the camera when a new one arrives.

import { around, centreOf, overlap } from "viewer/canvas/boxes.js";
import { Camera, TOP_BAND } from "viewer/canvas/camera.js";
import { Pane } from "viewer/canvas/pane.js";
import { Transition } from "viewer/canvas/transition.js";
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
    session.watch(["state"], () => {
      if (this.#takeSides()) this.#resize(true);
      this.#follow();
    });
    session.watch(["selection"], () => this.#showInspector() && this.#resize(false));
    session.on(["seek"], () => {
      this.makeRoom();
      this.seek(session.cursor);
    });
    new ResizeObserver(() => this.#resize(false)).observe(byId("panes"));
  }

  /** The nodes and closed groups of the side that is shown. */
  get #cards() {
    const side = this.panes.length === 1 && this.panes[0]?.side;
    const shown = [...this.items.values()].filter((item) => !side || !item.side || item.side === side);
    return shown.filter((item) => !("open" in item && item.open));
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
    if (!(element instanceof SVGGElement) || this.items.has(element.id)) return this.items.get(id ?? "");
    // A badge. The drawing may not be on screen yet, so it is not measured.
    const [host, shape] = [this.items.get(element.parentElement?.id ?? ""), element.querySelector("rect")];
    const { e = 0, f = 0 } = element.transform.baseVal[0]?.matrix ?? {};
    const size = { width: shape?.width.baseVal.value ?? 0, height: shape?.height.baseVal.value ?? 0 };
    return host && { x: host.x + e, y: host.y + f, ...size };
  }

  /** @param {string | null} id */
  seek(id, glide = true) {
    const box = this.box(id);
    if (box) this.camera.seek(box, glide);
  }

  /** Brings several elements into sight, if they can be read together, and says whether. @param {string[]} ids */
  frame(ids) {
    const boxes = ids.flatMap((id) => this.items.get(id) ?? []);
    return boxes.length > 0 && this.camera.frame(around(boxes));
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
  central(candidates = this.#cards) {
    const middle = centreOf(this.camera.sight);
    const distance = (/** @type {Box} */ box) => Math.hypot(centreOf(box).x - middle.x, centreOf(box).y - middle.y);
    return candidates.toSorted((one, other) => distance(one) - distance(other))[0];
  }

  /** The camera must know its room before it aims. */
  makeRoom() {
    this.#showInspector();
    this.#resize(false);
  }

  /** Shows its sections that have something to say. @returns {boolean} Whether it came or went. */
  #showInspector() {
    const { view, cursor, state } = this.session;
    const wasHidden = byId("inspector").hidden;
    byId("changes").hidden = !view?.compared;
    byId("details").hidden = !cursor && !state.sel;
    byId("inspector").hidden = ["changes", "details"].every((id) => byId(id).hidden);
    this.camera.headroom = state.sel || state.focus || state.lineage ? TOP_BAND : 0;
    return byId("inspector").hidden !== wasHidden;
  }

  /** @param {View} view */
  #show(view) {
    const { drawing } = view;
    const [before, heldAll] = [this.items, this.camera.holdsAll];
    const { toggled } = this.session.arrival;
    if (toggled?.selected) this.session.cursor ??= drawing.groups.find(({ key }) => key === toggled.key)?.id ?? null;
    const transition = new Transition(this.camera, [...before.values()]);
    // Measuring once the drawing has changed would lay it out twice. Opening a group changes no panel later on.
    if (toggled) this.makeRoom();
    this.items = new Map([...drawing.groups, ...drawing.nodes].map((item) => [item.id, item]));
    this.camera.world = { width: drawing.width || 1, height: drawing.height || 1 };
    const svg = svgOf(view);
    const [pane = new Pane(svg, false), copy] = this.panes;
    copy?.root.remove();
    this.panes = [pane];
    if (pane.svg !== svg) pane.update(svg, drawing);
    else {
      // Measuring the pane would lay the drawing out before its zoom is known, and then once more.
      pane.stage.hidden = true;
      fill(byId("panes"), pane.root);
    }
    this.#unlettered = new Set([...this.items.values()].filter(({ id }) => !before.has(id) || this.#isUnlettered(id)));
    for (const { id } of this.#unlettered) pane.elements.get(id)?.classList.add("unlettered");
    this.#takeSides();
    if (!toggled) this.makeRoom();
    this.#aim(view, before, heldAll);
    this.#follow();
    pane.stage.hidden = false;
    const unseen = this.#unseen(before, drawing.edges);
    for (const one of this.panes) one.move(drawing, unseen);
    transition.play(this.panes, view);
  }

  /**
   * What is out of sight both where it was and where it goes, with the edges inside such boxes.
   * @param {Map<string, DrawnNode | DrawnGroup>} before
   * @param {View["drawing"]["edges"]} edges
   */
  #unseen(before, edges) {
    const { items, camera } = this;
    const { sight } = camera;
    const unseen = new Set();
    for (const [id, item] of items)
      if (!overlap(item, sight) && !overlap(before.get(id) ?? item, sight)) unseen.add(id);
    for (const { id, from, to } of edges) {
      const box = items.get(from)?.group;
      if (unseen.has(box) && box === items.get(to)?.group) unseen.add(id);
    }
    return unseen;
  }

  /** @param {string} id */
  #isUnlettered(id) {
    return this.element(id)?.classList.contains("unlettered");
  }

  /**
   * @param {View} view
   * @param {Map<string, DrawnNode | DrawnGroup>} before
   * @param {boolean} heldAll Whether the screen had room for all of the earlier drawing.
   */
  #aim(view, before, heldAll) {
    const { camera, session } = this;
    const { toggled, carried, seek } = session.arrival;
    const group = (/** @type {typeof before} */ items) =>
      [...items.values()].find((item) => "open" in item && item.key === toggled?.key);
    const [was, is] = [group(before), group(this.items)];
    const anchor = this.box(view.anchor);
    if (toggled && was && is) {
      const wasSeen = camera.sees(was);
      this.#hold(toggled.point, samePlace(toggled.point, was, is));
      if (wasSeen && camera.missesMostOf(is)) camera.nudge(is);
    } else if (carried && anchor) {
      if (!(heldAll && !view.selected && camera.keepAll())) this.#hold(centreOf(carried), centreOf(anchor));
      // Someone who has not yet chosen a place wants to see what the pass did.
      const missed = view.compared && !this.#changes.some((change) => camera.sees(change));
      if (missed && !camera.steered && !view.selected) this.#introduce();
      const selected = this.box(view.selected);
      if (selected) camera.nudge(selected);
    } else if (session.state.at && camera.restore(session.state.at)) {
      // A phone shows only the middle of what the link's sender saw.
      if (!before.size && matchMedia("(width <= 700px)").matches) this.seek(view.selected, false);
    } else {
      const selected = this.box(view.selected);
      if (seek && selected && before.size) camera.centre(centreOf(selected));
      else this.#introduce();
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

  #introduce() {
    this.camera.introduce(this.#cards, this.#changes);
  }

  /** What differs. For a box that came or went with nothing else, its title. */
  get #changes() {
    const cards = this.#cards.filter(statusOf);
    const boxes = [...this.items.values()].filter((item) => "open" in item && item.open && item.status);
    return [...cards, ...boxes.map(({ x, y, width }) => ({ x, y, width: Math.min(width, 200), height: 60 }))];
  }

  /** @returns {boolean} Whether the number of panes changed. */
  #takeSides() {
    const { view, state } = this.session;
    const [first, second] = this.panes;
    if (!first) return false;
    const side = view?.compared ? state.side : undefined;
    const split = side === "split";
    if (split && !second) {
      first.settle();
      const copy = new Pane(/** @type {SVGSVGElement} */ (first.svg.cloneNode(true)), true);
      this.panes.push(copy);
      first.root.after(copy.root);
    } else if (!split) this.panes.splice(1)[0]?.root.remove();
    this.panes.forEach((pane, index) => {
      pane.takeSide(split ? ["before", "after"][index] : side);
      pane.root.dataset.caption = split ? (view?.sides ?? ["Before", "After"])[index] : "";
    });
    return split !== Boolean(second);
  }

  /** @param {boolean} keepCentre Otherwise the top left corner stays, so that nothing moves when a panel opens. */
  #resize(keepCentre) {
    const pane = this.panes[0];
    if (!pane) return;
    const { camera } = this;
    const { width, height } = pane.root.getBoundingClientRect();
    if (width === camera.screen.width && height === camera.screen.height) return;
    const [centre, selected] = [centreOf(camera.sight), this.box(this.session.cursor)];
    const keepsSelection = selected && camera.shows(selected);
    camera.screen = { width, height };
    if (!camera.steered && !selected) this.#introduce();
    else if (keepCentre) camera.centre(centre);
    else camera.pan(0, 0);
    if (keepsSelection) camera.nudge(selected);
  }

  #follow() {
    for (const pane of this.panes) pane.follow(this.camera, this.session.view?.drawing ?? { groups: [], nodes: [] });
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
  if ("open" in item && item.open) return null;
  const kinds = Object.entries(("open" in item && item.changes) || {}).filter(([, count]) => count);
  const inside = kinds.length > 1 ? "changed" : kinds[0]?.[0];
  return item.status || inside || item.badges.find(({ status }) => status)?.status;
}

/** @param {View} view Its markup is the server's own SVG, in which users' text is escaped. */
export function svgOf(view) {
  if (typeof view.svg !== "string") return view.svg;
  const holder = h("div");
  holder.innerHTML = view.svg;
  return /** @type {SVGSVGElement} */ (holder.firstElementChild);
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
