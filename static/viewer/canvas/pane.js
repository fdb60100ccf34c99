// One copy of the drawing on screen.

import { around } from "viewer/canvas/boxes.js";
import { FAR, VERY_FAR } from "viewer/canvas/camera.js";
import { byImportance, Signs } from "viewer/canvas/signs.js";
import { h } from "viewer/widgets/dom.js";

/** @import { Camera } from "viewer/canvas/camera.js" */
/** @import { Box, Drawing } from "viewer/types.js" */

/** So much of a header may be off screen before a sign stands in for it. */
const SLACK = { x: 24, y: 8 };
const ROOM_FOR_SIGN = 48;

export class Pane {
  /** @type {Map<string, Element>} By id. */
  elements = new Map();
  /** @type {string | undefined} The one side of a diff that it shows. */
  side;
  #signs = new Signs(12);
  /** @type {[id: string, transform: string][]} */
  #unmoved = [];

  /**
   * @param {SVGSVGElement} svg
   * @param {boolean} isCopy A copy gives up its ids, which must be unique in a page.
   */
  constructor(svg, isCopy) {
    this.svg = svg;
    svg.setAttribute("aria-hidden", "true");
    this.#index();
    if (isCopy) for (const element of this.elements.values()) element.removeAttribute("id");
    this.stage = h("div", { class: "stage" }, svg);
    this.root = h("div", { class: "pane" }, this.stage, this.#signs.root);
  }

  /**
   * Shows another drawing. What its SVG leaves out is ours already, with its type set, and at most moves.
   * Nothing moves until `move` is called, and the new edges show only with `settle`.
   * @param {SVGSVGElement} next
   * @param {Drawing} drawing
   */
  update(next, drawing) {
    const { svg } = this;
    this.settle();
    const fresh = new Map(Array.from(next.children, (element) => [element.id, element]));
    const routed = drawing.edges.filter(({ start }) => start);
    const lasting = new Set([...drawing.groups, ...drawing.nodes, ...routed].map(({ id }) => id));
    for (const old of Array.from(svg.children)) if (fresh.has(old.id) || !lasting.has(old.id)) old.remove();
    // Boxes lie under edges, and edges under cards. Moving what stays would make the browser style it again.
    /** @type {Element | undefined} */
    let below;
    for (const { id } of drawing.groups.filter(({ open }) => open)) {
      const box = fresh.get(id);
      if (box) svg.insertBefore(box, below ? below.nextSibling : svg.firstChild);
      below = box ?? this.elements.get(id);
    }
    // Nothing in this element is styled or laid out, which for the edges would hold back the first frame.
    const parked = document.createElementNS(svg.namespaceURI, "metadata");
    parked.append(...next.querySelectorAll(".edge"));
    svg.insertBefore(parked, below ? below.nextSibling : svg.firstChild);
    svg.append(...next.children);
    // The SVG keeps its first size and overflows, as a new size would make the browser set all its type again.
    this.svg.classList.toggle("diff", next.classList.contains("diff"));
    this.#index();
  }

  /**
   * Puts elements in their places.
   * @param {Drawing} drawing
   * @param {Set<string>} unseen Those that can wait for `settle`, as nobody sees them move.
   */
  move({ groups, nodes, edges }, unseen) {
    this.#unmoved = [];
    const put = (/** @type {string} */ id, /** @type {string} */ place) => {
      if (unseen.has(id)) this.#unmoved.push([id, place]);
      else this.#put(id, place);
    };
    for (const { id, x, y } of [...groups, ...nodes]) put(id, `translate(${x} ${y})`);
    for (const { id, start } of edges) if (start) put(id, `translate(${start.join(" ")})`);
  }

  /** Does all that an update had left for later. */
  settle() {
    for (const [id, place] of this.#unmoved.splice(0)) this.#put(id, place);
    const parked = this.svg.querySelector(":scope > metadata");
    parked?.replaceWith(...parked.children);
    for (const edge of this.svg.querySelectorAll(":scope > .waiting")) edge.classList.remove("waiting");
  }

  /** @param {string | undefined} side */
  takeSide(side) {
    this.side = side === "before" || side === "after" ? side : undefined;
    for (const one of ["before", "after"]) this.svg.classList.toggle(`side-${one}`, one === side);
  }

  /**
   * @param {Camera} camera
   * @param {Pick<Drawing, "groups" | "nodes">} drawing
   */
  follow(camera, { groups, nodes }) {
    const { left, top, zoom } = camera;
    this.stage.style.transform = `translate(${left}px, ${top}px) scale(${zoom})`;
    const far = this.svg.classList.toggle("far", zoom < FAR);
    this.svg.classList.toggle("very-far", zoom < VERY_FAR);
    const boxes = groups.filter((group) => {
      if (!group.open || !camera.sees(group) || (this.side && group.side && group.side !== this.side)) return false;
      const { x, y } = camera.toScreen(group);
      return far || x < -SLACK.x * zoom || y < -SLACK.y * zoom;
    });
    this.#signs.place(zoom < VERY_FAR ? byImportance(boxes) : boxes, (group) => {
      const pins = far ? [] : nodes.filter((one) => one.group === group.id && one.pin === "header");
      return roomForSign(camera, group, pins);
    });
  }

  /**
   * @param {string} id
   * @param {string} place
   */
  #put(id, place) {
    const element = this.elements.get(id);
    if (element?.getAttribute("transform") !== place) element?.setAttribute("transform", place);
  }

  #index() {
    this.elements = new Map(Array.from(this.svg.querySelectorAll("g[id]"), (element) => [element.id, element]));
    for (const [id, element] of this.elements)
      if (!element.hasAttribute("data-id")) element.setAttribute("data-id", id);
  }
}

/**
 * The pixels of a box that are in sight, beside or under what can be seen of its loop's bounds or its predicate.
 * @param {Camera} camera
 * @param {Box} group
 * @param {Box[]} pins Those in its header.
 */
function roomForSign(camera, group, pins) {
  const box = camera.toScreen(group);
  const [right, bottom] = [Math.min(box.x + box.width, camera.screen.width), box.y + box.height];
  let [x, y] = [Math.max(box.x, 2), Math.max(box.y, 2)];
  if (pins.some((pin) => camera.sees(pin))) {
    const taken = camera.toScreen(around(pins));
    if (right - (taken.x + taken.width) > ROOM_FOR_SIGN) x = taken.x + taken.width + 2;
    else y = taken.y + taken.height;
  }
  return { x, y, width: right - x, height: bottom - y };
}
