// What the passes did to one op.

import { section } from "viewer/panels/detail-parts.js";
import { AFRESH } from "viewer/state.js";
import { fill, h } from "viewer/widgets/dom.js";
import { SIGNS } from "viewer/widgets/widgets.js";

/** @import { Session } from "viewer/session.js" */
/** @import { HistoryEvent } from "viewer/types.js" */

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
    const onclick = () => goToEvent(session, { dump, base, key });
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
  session.whenChanged(({ sel }) => [session.view, sel], stop);
  return (/** @type {string} */ key) => {
    stop();
    fill(list, working);
    // Walking along edges should not start a search through every pass at each step.
    timer = setTimeout(follow, SETTLE_MS, key);
    return section("History", list);
  };
}

/**
 * Goes to the pass that made an op, and selects it there.
 * @param {Session} session
 * @param {string} key
 */
export async function goToOrigin(session, key) {
  const { view } = session;
  const ask = session.asker("history");
  session.say("Following it back through the passes…", true);
  let history = await ask({ key });
  while (history && !history.complete && session.view === view) history = await ask({ key });
  if (!history || session.view !== view) return;
  const past = history.events.filter(({ dump }) => dump <= (view?.dump ?? 0));
  const origin = past.findLast(({ kind }) => kind === "created" || kind === "replaced") ?? history.events[0];
  if (!origin) return session.say("Only ops are followed through the passes.");
  await goToEvent(session, origin);
  session.say(origin.kind === "present" ? "It is there from the first dump on." : `Made by ${origin.title}.`);
}

/**
 * @param {Session} session
 * @param {{dump: number, base: number | null, key: string | null}} event
 */
function goToEvent(session, { dump, base, key }) {
  const changes = { ...AFRESH, dump: String(dump), base: base?.toString() };
  return session.go(changes, { extra: { reveal: key ?? undefined }, arrival: { seek: true } });
}
