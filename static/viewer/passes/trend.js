// What a search finds over all the passes.

import { plot } from "viewer/passes/plot.js";
import { fill, h, plural } from "viewer/widgets/dom.js";

/** @import { TimelinePanel } from "viewer/passes/timeline.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Trend } from "viewer/types.js" */

const SETTLE_MS = 500;

/**
 * The foot of the search results: the first and last pass that match, and the count over time.
 * @param {Session} session
 * @param {TimelinePanel} timeline
 */
export function trendSection(session, timeline) {
  const root = h("div", { id: "trend", class: "foot", hidden: true, tabindex: -1 });
  const ask = session.asker("trend", (error) => fill(root, h("p", { class: "muted" }, error.message)));
  /** @type {Trend | null} */
  let trend = null;
  let timer = 0;
  const search = async () => {
    await timeline.ready;
    trend = await ask();
    if (!trend) return;
    fill(root, describeTrend(timeline, trend));
    if (!trend.progress.finished) timer = setTimeout(search, SETTLE_MS);
  };
  session.whenChanged(
    ({ q }) => [q],
    () => {
      trend = null;
      clearTimeout(timer);
      ask(null);
      fill(root, h("p", { class: "muted" }, "Searching every pass…")).hidden = !session.state.q;
      if (session.state.q) timer = setTimeout(search, SETTLE_MS);
    },
  );
  session.on(["view"], () => trend && fill(root, describeTrend(timeline, trend)));
  return root;
}

/**
 * @param {TimelinePanel} timeline
 * @param {Trend} trend
 */
function describeTrend({ runs, travel }, { counts, progress }) {
  const [first, last] = [counts.findIndex(Boolean), counts.findLastIndex(Boolean)];
  const gone = runs.find((run, index) => index > last && counts[index] === 0 && run.stream === runs[last]?.stream);
  const ends = Object.entries({
    "First in": runs[first],
    ...(progress.finished && last >= 0 && { "Last in": runs[last], "Gone after": gone }),
  });
  const facts = ends.flatMap(([term, run]) => {
    if (!run) return [];
    const link = h("button", { class: "op-link", onclick: () => travel.toDump(run.dump) }, run.title);
    return [h("dt", {}, term), h("dd", {}, link)];
  });
  const points = runs.map(({ title }, index) => {
    const value = counts[index] ?? null;
    return { value, title: `${title}: ${plural(value ?? 0, "match", "matches")}` };
  });
  const here = runs.findIndex(({ dumps }) => dumps.includes(travel.dump));
  return [
    first >= 0 && plot("Matches", points, here, (index) => travel.toDump(runs[index]?.dump ?? 0)),
    h("dl", { class: "facts" }, facts),
    progress.finished
      ? (progress.error || first < 0) && h("p", { class: "muted" }, progress.error ?? "No pass has a match.")
      : h("progress", { max: progress.total, value: progress.done, "aria-label": "Passes searched" }),
  ];
}
