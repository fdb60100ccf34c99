// An op's history: what each pass did to it, with a branch for every other op that was derived from it.

import { section } from "viewer/panels/detail-parts.js";
import { AFRESH } from "viewer/state.js";
import { fill, h, icon, iconButton } from "viewer/widgets/dom.js";
import { SIGNS, shortened } from "viewer/widgets/widgets.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Answers, Details, HistoryBranch, HistoryEvent, State } from "viewer/types.js" */

const SETTLE_MS = 250;
const BRANCHES_AT_FIRST = 3;
/** @type {Record<string, string>} */
const SIGN_OF = { created: "added", replaced: "changed", lost: "removed" };

/**
 * Makes the function that gives an op's history, as a section of its details.
 * @param {Session} session
 */
export function historySection(session) {
  let [timer, following] = [0, new AbortController()];
  const stop = () => {
    clearTimeout(timer);
    following.abort();
    following = new AbortController();
  };
  // The key may mean nothing, or another op, in the next view.
  session.whenChanged(({ sel }) => [session.view, sel], stop);
  return (/** @type {Details} */ { key, bookmark }) => {
    if (!bookmark) return false;
    stop();
    const list = h("ol", { class: "history" }, working());
    const { state } = session;
    // Walking along edges should not start a search through every pass at each step.
    timer = setTimeout(() => fillHistory(session, list, state, key, following.signal), SETTLE_MS);
    const onclick = () => session.set({ lineage: bookmark });
    const title = "Light all that came of this op, or went into it, in whichever pass you go to (L)";
    const lineage = h("div", { class: "actions" }, h("button", { class: "button", title, onclick }, "What came of it"));
    return section("History", h("div", {}, lineage, list));
  };
}

function working() {
  return h("li", { class: "muted row" }, h("span", { class: "spinner" }), "Following it through the passes…");
}

/**
 * Lists an op's history, and adds events as the server finds them.
 * @param {Session} session
 * @param {HTMLElement} list
 * @param {State} state The view that the key belongs to.
 * @param {string} key
 * @param {AbortSignal} signal
 * @param {(event: HistoryEvent) => boolean} [wanted] For a branch: the events that are its own.
 */
async function fillHistory(session, list, state, key, signal, wanted) {
  /** @type {Map<string, HTMLElement>} So that a branch that was unfolded stays so while more events arrive. */
  const rows = new Map();
  try {
    for (let complete = false; !complete; ) {
      const history = await session.backend.ask("history", state, { key }, signal);
      complete = history.complete;
      const events = history.events.filter(wanted ?? (() => true)).map((event, place, all) => {
        const name = JSON.stringify([event, all[place - 1]?.op]);
        const row = rows.get(name) ?? eventRow(session, event, all[place - 1], signal);
        rows.set(name, row);
        return row;
      });
      const idle = !events.length && h("li", { class: "muted" }, "No pass changes it.");
      fill(list, !wanted && sourceRow(session, history), events, complete ? idle : working());
    }
  } catch (error) {
    if (!signal.aborted) fill(list, h("li", { class: "muted" }, /** @type {Error} */ (error).message || "No answer."));
  }
}

/**
 * @param {Session} session
 * @param {Answers["history"]} history
 */
function sourceRow(session, { source: [frame] }) {
  if (!frame) return null;
  const place = `${frame.file.split(/[\\/]/).at(-1)}:${frame.line}`;
  const attributes = { class: "row top", title: `Search for ${place}`, onclick: () => session.set({ q: place }) };
  const where = h("div", { class: "muted" }, "its source line", frame.function && `, in ${frame.function}`);
  return h("li", {}, h("button", attributes, sign("source"), h("span", {}, h("b", {}, place), where)));
}

/** @param {string} kind */
function sign(kind) {
  const status = SIGN_OF[kind] ?? kind;
  const mark = { replaced: "→", lost: "?" }[kind] ?? SIGNS[status] ?? "•";
  return h("span", { class: `sign is-${status}`, "aria-hidden": "true" }, mark);
}

/**
 * @param {Session} session
 * @param {HistoryEvent} event
 * @param {HistoryEvent | undefined} previous
 * @param {AbortSignal} signal
 */
function eventRow(session, event, previous, signal) {
  const { dump, title, kind, detail, op, branches } = event;
  const onclick = () => goToEvent(session, event);
  const attributes = { class: "row top", "aria-current": dump === session.view?.dump && "step", onclick };
  const said = detail || (kind === "moved" ? "" : kind);
  const renamed = op !== previous?.op && !said.includes(op) && h("code", {}, op, said && ": ");
  const text = h("span", {}, h("b", {}, title), h("div", { class: "muted" }, renamed, said));
  const others = shortened(branches, (branch) => branchRow(session, branch, signal), BRANCHES_AT_FIRST);
  return h(
    "li",
    {},
    h("button", attributes, sign(kind), text),
    others.length > 0 && h("div", { class: "branches" }, others),
  );
}

/**
 * Another op that a pass derived from this one, or this one from. It unfolds to show its own history.
 * @param {Session} session
 * @param {HistoryBranch} branch
 * @param {AbortSignal} signal
 */
function branchRow(session, branch, signal) {
  const { op, dump, base, key, certain } = branch;
  const isSource = key?.startsWith("-");
  const words = `${certain ? "also" : "perhaps"} ${isSource ? "from " : ""}`;
  const link = h("button", { class: "op-link", onclick: () => goToEvent(session, branch) }, h("span", {}, op));
  const list = h("ol", { class: "history", hidden: true });
  const onclick = () => {
    list.hidden = !list.hidden;
    fill(unfold, icon(list.hidden ? "down" : "up")).ariaExpanded = String(!list.hidden);
    if (list.firstChild || !key) return;
    const state = { dump: String(dump), base: base?.toString() };
    const wanted = (/** @type {HistoryEvent} */ event) => (isSource ? event.dump < dump : event.dump > dump);
    fillHistory(session, fill(list, working()), state, key, signal, wanted);
  };
  const unfold = iconButton("down", `History of this ${op}`, onclick);
  unfold.ariaExpanded = "false";
  return h("div", {}, h("div", { class: "row" }, h("span", { class: "muted" }, words), link, key && unfold), list);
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
export function goToEvent(session, { dump, base, key }) {
  const changes = { ...AFRESH, dump: String(dump), base: base?.toString() };
  return session.go(changes, { extra: { reveal: key ?? undefined }, arrival: { seek: true } });
}
