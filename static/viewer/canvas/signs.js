// Names for the open boxes of a drawing that is too small to read: on the map, or on the canvas when zoomed far out.

import { overlap } from "viewer/canvas/camera.js";
import { h } from "viewer/widgets/dom.js";

/** @import { Box, DrawnGroup } from "viewer/types.js" */

const LINE = 13;
const LETTER = 6.5;
const NARROWEST = 34;
/** These say most about a graph, so they get their places first. */
const LANDMARKS = ["while", "cluster", "launch", "device", "cond", "case"];

/** Whether the drawing has boxes that one finds one's way by. @param {DrawnGroup[]} groups */
export function hasLandmarks(groups) {
  return groups.some(({ open, kind }) => open && LANDMARKS.includes(kind));
}

/**
 * A name that would cover another moves down, or is left out if its box has no room for that.
 * @param {DrawnGroup[]} groups Outermost first.
 * @param {(box: Box) => Box} project To pixels.
 */
export function signs(groups, project) {
  /** @type {Box[]} */
  const taken = [];
  const later = (/** @type {DrawnGroup} */ { kind }) => Number(!LANDMARKS.includes(kind));
  const boxes = groups.filter(({ open }) => open).sort((one, other) => later(one) - later(other));
  return boxes.flatMap((group) => {
    const { kind, side } = group;
    // In "launch on GPU:0" the device matters most, and would be the part that is cut off.
    const [title = "", devices = group.devices] = /^(launch|cluster)$/.test(kind)
      ? group.title.split(" on ")
      : [group.title];
    const box = project(group);
    const width = Math.min(box.width - 4, LETTER * Math.max(title.length, devices.length) + 4);
    const place = { x: box.x + 2, y: box.y + 1, width, height: LINE * (devices ? 2 : 1) };
    for (const other of taken.toSorted((a, b) => a.y - b.y))
      if (overlap(place, other)) place.y = other.y + other.height;
    const lowest = box.y + Math.min(box.height - place.height, later(group) ? LINE : box.height / 2);
    if (box.width < NARROWEST || place.y > lowest) return [];
    taken.push(place);
    const lines = [h("b", { class: "clip" }, title), devices && h("span", { class: "clip" }, devices)];
    const sign = h("div", { class: `box-name kind-${kind} only-${side}` }, lines);
    Object.assign(sign.style, { left: `${place.x}px`, top: `${place.y}px`, maxWidth: `${box.width - 4}px` });
    return [sign];
  });
}
