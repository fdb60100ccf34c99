// A small step plot of a count over the pipeline.

import { clamp, h, number, shape } from "viewer/widgets/dom.js";

const HEIGHT = 30;

/**
 * @param {string} label
 * @param {{value: number | null, title: string}[]} points An unknown value continues the one before it.
 * @param {number} current
 * @param {(index: number) => unknown} choose
 * @param {(value: number) => string} [format]
 */
export function plot(label, points, current, choose, format = number) {
  const known = points.flatMap(({ value }) => value ?? []);
  if (known.length < 2) return null;
  const peak = known.reduce((one, other) => Math.max(one, other));
  const first = points.findIndex(({ value }) => value !== null);
  const end = points.findLastIndex(({ value }) => value !== null) + 1;
  const y = (/** @type {number} */ value) => HEIGHT - 1 - (value / (peak || 1)) * (HEIGHT - 3);
  const steps = points.map(({ value }, index) => (value === null ? "" : `H${index}V${y(value)}`)).join("");
  const line = `M${first},${y(known[0] ?? 0)}${steps}H${end}`;
  const svg = shape(
    "svg",
    {
      viewBox: `0 0 ${points.length} ${HEIGHT}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `${label} over the pipeline`,
    },
    shape("path", { class: "area", d: `${line}V${HEIGHT}H${first}Z` }),
    shape("path", { class: "curve", d: line }),
    current >= 0 && shape("path", { class: "here", d: `M${current + 0.5},0V${HEIGHT}` }),
  );
  const range = `${label}: ${format(known[0] ?? 0)} → ${format(known.at(-1) ?? 0)}, at most ${format(peak)}`;
  const caption = h("div", { class: "muted clip" }, range);
  const indexAt = (/** @type {MouseEvent} */ { x }) => {
    const { left, width } = svg.getBoundingClientRect();
    return clamp(Math.floor(((x - left) / width) * points.length), 0, points.length - 1);
  };
  svg.addEventListener("click", (event) => choose(indexAt(event)));
  svg.addEventListener("pointerleave", () => (caption.textContent = range));
  svg.addEventListener("pointermove", (event) => {
    caption.textContent = points.slice(0, indexAt(event) + 1).findLast(({ value }) => value !== null)?.title ?? range;
  });
  return h("div", { class: "plot" }, svg, caption);
}
