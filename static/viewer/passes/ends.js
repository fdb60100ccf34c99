// How the final programs of two runs differ, and going from a difference to the step where it arose.

import { goToEvent } from "viewer/passes/history.js";
import { byId, fill, h } from "viewer/widgets/dom.js";
import { quantity } from "viewer/widgets/widgets.js";

/** @import { TimelinePanel } from "viewer/passes/timeline.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Ends, Extra } from "viewer/types.js" */

/**
 * @param {Session} session
 * @param {TimelinePanel} timeline
 */
export async function addEnds(session, timeline) {
  const root = fill(byId("ends"), h("p", { class: "muted" }, "Comparing the ends…"));
  root.hidden = false;
  await timeline.ready;
  const ends = await session.asker("ends")();
  if (!ends) return;
  const link = (/** @type {number} */ place, /** @type {string} */ text) => {
    const step = timeline.runs[place];
    return h("button", { class: "link", onclick: () => step && timeline.go(step) }, text);
  };
  const first = timeline.runs[ends.first ?? -1];
  const part = first?.argument === null && first.title === "input" ? "" : "They first part at ";
  const parting = first
    ? [part, link(ends.first ?? 0, part ? first.title : "Their inputs differ"), ". "]
    : "No step is known to differ. ";
  const verdict = { true: "They end alike", false: "Their ends differ", null: "The dumps do not tell how they end" };
  const rows = [...Map.groupBy(ends.totals.entries(), ([, { group }]) => group)].flatMap(([group, totals]) => [
    h("tr", {}, h("th", { scope: "col" }, group), h("th", { scope: "col" }, "A"), h("th", { scope: "col" }, "B")),
    ...totals.map(([place, total]) => totalRow(session, timeline, ends, place, total)),
  ]);
  fill(
    root,
    h("p", {}, parting, link(ends.last, verdict[`${ends.alike}`]), "."),
    rows.length > 0 &&
      h(
        "details",
        { open: true },
        h("summary", {}, "How the ends differ"),
        h("div", { class: "scroll" }, h("table", {}, rows)),
      ),
  );
}

/**
 * @param {Session} session
 * @param {TimelinePanel} timeline
 * @param {Ends} ends
 * @param {number} place
 * @param {Ends["totals"][number]} total
 */
function totalRow(session, timeline, ends, place, { label, unit, query, a, b }) {
  const { live } = session.backend;
  const onclick = async () => {
    const last = timeline.runs[ends.last];
    await (live ? goToCause(session, { total: place }) : last && timeline.go(last));
    session.set({ q: query || undefined });
  };
  const title = live ? "Go to the step where this difference arose" : "Show them at the last step";
  const name = h("button", { class: "link clip", title }, label, unit && `, ${unit}`);
  const readAlike = quantity(a, unit) === quantity(b, unit);
  const cells = [a, b].map((value) => h("td", {}, readAlike ? value.toLocaleString("en") : quantity(value, unit)));
  return h("tr", { onclick }, h("td", {}, name), cells);
}

/**
 * Goes to the step at which a difference between the ends arose.
 * @param {Session} session
 * @param {Extra} difference A `total` by its place, or an op of the last step by its `key`.
 */
export async function goToCause(session, difference) {
  const { view } = session;
  session.say("Looking for the step where it arose…", true);
  const step = await session.asker("arose")(difference);
  if (!step || session.view !== view) return;
  await goToEvent(session, step);
  session.say(`It arose at ${step.title}.`);
}
