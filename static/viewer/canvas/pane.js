// One copy of the drawing on screen.

import { scaled, TEXT_VANISHES } from "viewer/canvas/camera.js";
import { signs } from "viewer/canvas/signs.js";
import { fill, h } from "viewer/widgets/dom.js";

/** @import { Camera } from "viewer/canvas/camera.js" */
/** @import { DrawnGroup } from "viewer/types.js" */

export class Pane {
  #zoom = 0;

  /**
   * @param {SVGSVGElement} svg
   * @param {boolean} isCopy A copy gives up its ids, which must be unique in a page.
   */
  constructor(svg, isCopy) {
    this.svg = svg;
    this.elements = new Map(Array.from(svg.querySelectorAll("g[id]"), (element) => [element.id, element]));
    for (const [id, element] of this.elements) element.setAttribute("data-id", id);
    if (isCopy) for (const element of svg.querySelectorAll("[id]")) element.removeAttribute("id");
    this.signs = h("div", { class: "signs", "aria-hidden": "true" });
    this.stage = h("div", { class: "stage" }, svg, this.signs);
    this.root = h("div", { class: "pane" }, this.stage);
  }

  /**
   * @param {Camera} camera
   * @param {DrawnGroup[]} groups
   */
  follow({ left, top, zoom }, groups) {
    this.stage.style.transform = `translate(${left}px, ${top}px) scale(${zoom})`;
    if (zoom === this.#zoom) return;
    this.#zoom = zoom;
    const far = this.svg.classList.toggle("far", zoom < TEXT_VANISHES);
    this.signs.style.scale = String(1 / zoom);
    fill(this.signs, far && signs(groups, (box) => scaled(box, zoom, zoom)));
  }
}
