// The rows of the timeline: a pass of one pipeline, or a step of two runs with a lane for each.

import { h, icon } from "viewer/widgets/dom.js";
import { tally } from "viewer/widgets/widgets.js";

/** @import { TimelinePanel } from "viewer/passes/timeline.js" */
/** @import { Run } from "viewer/types.js" */

const DEEPEST_INDENT = 3;
/** @type {Record<string, string>} */
const LANE_WORDS = { changed: "changed the IR", unchanged: "changed nothing", unknown: "may have changed the IR" };

/**
 * @param {TimelinePanel} timeline
 * @param {Run} run
 * @param {"current" | "base" | ""} role
 */
export function passRow(timeline, run, role) {
  const { travel, session } = timeline;
  const { status } = run;
  const compare = () => travel.toDump(Math.max(travel.dump, run.dump), Math.min(travel.dump, run.dump));
  const onclick = (/** @type {MouseEvent} */ event) => (event.shiftKey ? compare() : timeline.go(run));
  const button = rowButton(timeline, run, role === "current", onclick, [
    role === "base" && h("span", { class: "chip" }, "before"),
    run.counts && (Object.values(run.counts).some(Boolean) ? tally(run.counts) : "no op differs"),
    status === "unknown" && h("span", { title: "The input does not tell what this pass was given" }, "unknown"),
    run.diagnostics && h("span", { class: "is-changed" }, "messages"),
    run.encloses && h("span", { class: "clip" }, "all its passes"),
  ]);
  const label = `Compare with ${run.title}`;
  const title = "Compare with this point (Shift+click)";
  const comparer = h(
    "button",
    { class: "button compare", "aria-label": label, title, onclick: compare },
    icon("compare"),
  );
  button.style.setProperty("--depth", String(Math.min(run.depth, DEEPEST_INDENT)));
  return h("li", { class: classOf(status) }, button, role !== "current" && session.backend.live && comparer);
}

/**
 * @param {TimelinePanel} timeline
 * @param {Run} run
 * @param {NonNullable<Run["step"]>} step
 * @param {boolean} current
 */
export function stepRow(timeline, run, { lanes, alike, turn }, current) {
  const only = lanes.includes(null) && `only in ${lanes[0] ? "A" : "B"}`;
  const button = rowButton(timeline, run, current, () => timeline.go(run), [
    turn === "parts" && h("span", { class: "chip is-changed" }, "they part"),
    turn === "joins" && h("span", { class: "chip is-added" }, "alike again"),
    only &&
      h(
        "span",
        { class: "chip", title: "The other run has no dump of it. Some compilers dump only passes that change the IR" },
        only,
      ),
    alike === null && h("span", { title: "The dumps do not tell whether the programs are alike here" }, "unknown"),
  ]);
  const dots = lanes.map((lane, side) => {
    const name = "AB"[side];
    if (!lane) return null;
    const title = `In run ${name}, ${run.title} ${LANE_WORDS[lane.status] ?? `is marked ${lane.status}`}`;
    const onclick = () => timeline.travel.toDump(lane.dump);
    const disabled = !timeline.session.backend.live;
    return h("button", {
      class: `lane lane-${name} ${classOf(lane.status)}`,
      title,
      "aria-label": title,
      disabled,
      onclick,
    });
  });
  return h("li", { class: alike === false ? "apart" : "together" }, button, dots);
}

/** @param {string} status */
function classOf(status) {
  return `run-${status.replace(" ", "-")}`;
}

/**
 * @param {TimelinePanel} timeline
 * @param {Run} run
 * @param {boolean} current
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {(Node | string | false | null | undefined)[]} own Remarks for the second line.
 */
function rowButton({ severalFunctions }, run, current, onclick, own) {
  const { title, argument, status, absent } = run;
  const remarks = [
    (status === "failed" || status === "cut off") && h("span", { class: "chip is-removed" }, status),
    ...own,
    severalFunctions && run.function && h("span", { class: "clip" }, `@${run.function}`),
  ].filter(Boolean);
  const hint = [
    title,
    !run.step && argument && `--${argument}`,
    status === "unchanged" && "Changed nothing",
    absent && "Not in this file",
  ];
  return h(
    "button",
    {
      class: "pass",
      title: hint.filter(Boolean).join("\n"),
      disabled: absent,
      "aria-current": current && "step",
      onclick,
    },
    h("div", { class: "clip name" }, title),
    remarks.length > 0 && h("div", { class: "row muted" }, remarks),
  );
}
