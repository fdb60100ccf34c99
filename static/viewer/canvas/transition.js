// When a drawing replaces another, what they share slides to its new place and the rest fades in.

import { scaled } from "viewer/canvas/boxes.js";
import { prefersStillness } from "viewer/canvas/camera.js";

/** @import { Camera } from "viewer/canvas/camera.js" */
/** @import { Pane } from "viewer/canvas/pane.js" */
/** @import { Box, DrawnGroup, DrawnNode, View } from "viewer/types.js" */

const TIMING = { duration: 200, easing: "cubic-bezier(0.2, 0, 0, 1)" };
const EDGES_AFTER_MS = 140;
/** More moving parts than this would stutter. */
const MOST_MOVING = 250;
const NEARBY = 160;

export class Transition {
  /**
   * Notes where everything is on screen, before the drawing and the camera change.
   * @param {Camera} camera
   * @param {(DrawnNode | DrawnGroup)[]} items
   */
  constructor(camera, items) {
    this.camera = camera;
    this.before = items.map((item) => ({ id: item.id, name: nameOf(item), ...camera.toScreen(item) }));
  }

  /**
   * @param {Pane[]} panes
   * @param {View} view
   */
  play(panes, { drawing, former }) {
    const { camera } = this;
    const seen = [...drawing.groups, ...drawing.nodes].filter((item) => camera.sees(item));
    const settle = () => {
      for (const pane of panes) pane.settle();
    };
    if (!this.before.length || seen.length > MOST_MOVING || prefersStillness()) return settle();
    const animate = (/** @type {string} */ id, /** @type {PropertyIndexedKeyframes} */ frames, part = "") => {
      for (const { elements } of panes) {
        const element = elements.get(id);
        (part ? element?.querySelector(part) : element)?.animate(frames, TIMING);
      }
    };
    const still = new Set();
    for (const item of seen) {
      const was = this.#formerPlace(item, former[item.id]);
      if (!was) animate(item.id, { opacity: [0, 0, 1] });
      else if (Math.hypot(was.x - item.x, was.y - item.y) < 1) still.add(item.id);
      else animate(item.id, { transform: [was, item].map(({ x, y }) => `translate(${x}px, ${y}px)`) });
      if (was && "open" in item && Math.abs(was.width - item.width) + Math.abs(was.height - item.height) > 2) {
        const sizes = { width: [`${was.width}px`, `${item.width}px`], height: [`${was.height}px`, `${item.height}px`] };
        animate(item.id, sizes, ".shape");
      }
    }
    const ids = new Set(seen.map(({ id }) => id));
    // Edges wait until their ends have arrived. Fading a long edge would take a layer of its size in every frame.
    const waiting = drawing.edges
      .filter(({ from, to }) => [from, to].some((end) => ids.has(end) && !still.has(end)))
      .flatMap(({ id }) => panes.flatMap(({ elements }) => elements.get(id) ?? []));
    for (const edge of waiting) edge.classList.add("waiting");
    setTimeout(settle, EDGES_AFTER_MS);
  }

  /**
   * In the new drawing's coordinates. Another pass has other ids, so there it may be the nearest one of the same name.
   * @param {DrawnNode | DrawnGroup} item
   * @param {string} [formerId] If the server knows it.
   * @returns {Box | undefined}
   */
  #formerPlace(item, formerId) {
    const { camera } = this;
    const [now, name] = [camera.toScreen(item), nameOf(item)];
    const distance = (/** @type {Box} */ { x, y }) => Math.hypot(x - now.x, y - now.y);
    const alike = this.before.filter((one) => one.name === name);
    const nearby = alike.filter((one) => distance(one) < NEARBY).sort((one, other) => distance(one) - distance(other));
    const was = this.before.find(({ id }) => id === formerId) ?? alike.find(({ id }) => id === item.id) ?? nearby[0];
    return was && { ...scaled(was, 1 / camera.zoom, 1 / camera.zoom), ...camera.toWorld(was) };
  }
}

/** @param {DrawnNode | DrawnGroup} item */
function nameOf(item) {
  return "open" in item ? item.kind : `${item.name} ${item.label}`;
}
