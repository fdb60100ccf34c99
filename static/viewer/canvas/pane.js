// One copy of the drawing on screen.

import { FAR, VERY_FAR } from "viewer/canvas/camera.js";
import { byImportance, Signs } from "viewer/canvas/signs.js";
import { h } from "viewer/widgets/dom.js";

/** @import { Camera } from "viewer/canvas/camera.js" */
/** @import { DrawnGroup } from "viewer/types.js" */

/** So much of a header may be off screen before a sign stands in for it. */
const SLACK = { x: 24, y: 8 };

export class Pane {
  /** @type {Map<string, Element>} By id. */
  elements = new Map();
  /** @type {string | undefined} The one side of a diff that it shows. */
  side;
  #signs = new Signs(12);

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
   * Shows another drawing. Where that has only an empty `data-kept` element, ours stays, with its type already set.
   * @param {SVGSVGElement} next
   */
  update(next) {
    const wanted = Array.from(next.children, (fresh) => {
      const kept = fresh.hasAttribute("data-kept") && this.elements.get(fresh.id);
      const place = fresh.getAttribute("transform");
      if (kept && place && place !== kept.getAttribute("transform")) kept.setAttribute("transform", place);
      return kept || fresh;
    });
    const staying = new Set(wanted);
    for (const old of Array.from(this.svg.children)) if (!staying.has(old)) old.remove();
    let following = this.svg.firstElementChild;
    for (const element of wanted) {
      if (element === following) following = element.nextElementSibling;
      else this.svg.insertBefore(element, following);
    }
    for (const name of ["width", "height", "viewBox"]) this.svg.setAttribute(name, next.getAttribute(name) ?? "");
    this.svg.classList.toggle("diff", next.classList.contains("diff"));
    this.#index();
  }

  /** @param {string | undefined} side */
  takeSide(side) {
    this.side = side === "before" || side === "after" ? side : undefined;
    for (const one of ["before", "after"]) this.svg.classList.toggle(`side-${one}`, one === side);
  }

  /**
   * @param {Camera} camera
   * @param {DrawnGroup[]} groups
   */
  follow(camera, groups) {
    const { left, top, zoom, screen } = camera;
    this.stage.style.transform = `translate(${left}px, ${top}px) scale(${zoom})`;
    const far = this.svg.classList.toggle("far", zoom < FAR);
    this.svg.classList.toggle("very-far", zoom < VERY_FAR);
    const boxes = groups.filter((group) => {
      if (!group.open || !camera.sees(group) || (this.side && group.side && group.side !== this.side)) return false;
      const { x, y } = camera.toScreen(group);
      return far || x < -SLACK.x * zoom || y < -SLACK.y * zoom;
    });
    this.#signs.place(zoom < VERY_FAR ? byImportance(boxes) : boxes, (group) => {
      const box = camera.toScreen(group);
      const [x, y] = [Math.max(box.x, 2), Math.max(box.y, 2)];
      return { x, y, width: Math.min(box.x + box.width, screen.width) - x, height: box.y + box.height - y };
    });
  }

  #index() {
    this.elements = new Map(Array.from(this.svg.querySelectorAll("g[id]"), (element) => [element.id, element]));
    for (const [id, element] of this.elements)
      if (!element.hasAttribute("data-id")) element.setAttribute("data-id", id);
  }
}
