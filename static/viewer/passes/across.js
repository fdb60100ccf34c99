// What all the passes have to say: about one op, and about one search.

import { section } from "viewer/panels/detail-parts.js";
import { plot } from "viewer/passes/plot.js";
import { AFRESH } from "viewer/state.js";
import { fill, h, plural } from "viewer/widgets/dom.js";
import { SIGNS } from "viewer/widgets/widgets.js";

/** @import { TimelinePanel } from "viewer/passes/timeline.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { HistoryEvent, Trend } from "viewer/types.js" */

const SETTLE_MS = 250;
/** @type {Record<string, string>} */
const STATUSES = { created: "added", replaced: "removed" };

/**
 * Makes the function that gives an op's history, as a section of its details.
 * @param {Session} session
 */
export function historySection(session) {
  const list = h("ol", { class: "history" });
  const ask = session.asker("history", (error) => fill(list, h("li", { class: "muted" }, error.message)));
  const entry = (/** @type {HistoryEvent} */ { dump, base, title, kind, detail, key }) => {
    const changes = { ...AFRESH, dump: String(dump), base: base?.toString() };
    const onclick = () => session.go(changes, { extra: { reveal: key ?? undefined }, arrival: { seek: true } });
    const status = STATUSES[kind] ?? kind;
    const attributes = { class: "row top", "aria-current": dump === session.view?.dump && "step", onclick };
    const sign = h("span", { class: `sign is-${status}`, "aria-hidden": "true" }, SIGNS[status] ?? "•");
    return h(
      "li",
      {},
      h(
        "button",
        attributes,
        sign,
        h("span", {}, h("b", {}, title), h("div", { class: "muted" }, detail || (kind !== "moved" && kind))),
      ),
    );
  };
  const working = h("li", { class: "muted row" }, h("span", { class: "spinner" }), "Following it through the passes…");
  const none = h("li", { class: "muted" }, "Only ops are followed through the passes.");
  let timer = 0;
  const follow = async (/** @type {string} */ key) => {
    const history = await ask({ key });
    if (!history) return;
    fill(list, history.events.map(entry), history.complete ? !history.events.length && none : working);
    if (!history.complete && list.isConnected) timer = setTimeout(follow, SETTLE_MS, key);
  };
  const stop = () => {
    clearTimeout(timer);
    ask(null);
  };
  // The key may mean nothing, or another op, in the next view.
  session.on(["selection"], stop);
  return (/** @type {string} */ key) => {
    stop();
    fill(list, working);
    // Walking along edges should not start a search through every pass at each step.
    timer = setTimeout(follow, SETTLE_MS, key);
    return section("History", list);
  };
}

/**
 * The foot of the search results: the first and last pass that match, and the count over time.
 * @param {Session} session
 * @param {TimelinePanel} timeline
 */
export function trendSection(session, timeline) {
  const root = h("div", { id: "trend", class: "foot", hidden: true, tabindex: -1 });
  const ask = session.asker("trend", (error) => fill(root, h("p", { class: "muted" }, error.message)));
  /** @type {string | undefined} */
  let query;
  let timer = 0;
  const search = async () => {
    await timeline.ready;
    const trend = await ask();
    if (!trend) return;
    fill(root, describeTrend(timeline, trend));
    if (!trend.progress.finished) timer = setTimeout(search, 2 * SETTLE_MS);
  };
  session.watch(["view", "state"], () => {
    if (session.state.q === query) return;
    query = session.state.q;
    clearTimeout(timer);
    ask(null);
    fill(root, h("p", { class: "muted" }, "Searching every pass…")).hidden = !query;
    if (query) timer = setTimeout(search, 2 * SETTLE_MS);
  });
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
