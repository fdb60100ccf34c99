// Messages about the state of the view: working, empty, partly read, failed, and server gone.

import { progressAndCancel } from "viewer/panels/waiting.js";
import { Unreachable } from "viewer/session.js";
import { byId, fill, h, iconButton } from "viewer/widgets/dom.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Notice, Ref, View } from "viewer/types.js" */

const REMARK_MS = 5000;
const SLOW_MS = 1500;

/** @param {Session} session */
export function showStatus(session) {
  /** @type {Set<string>} */
  const dismissed = new Set();
  let timer = 0;
  const toast = (/** @type {string} */ level, /** @type {(Node | string | false)[]} */ ...parts) => {
    clearTimeout(timer);
    fill(byId("toast"), ...parts).className = level;
  };

  const whenSlow = (/** @type {(parts: HTMLElement[]) => void} */ show) => {
    const { pending } = session;
    const since = performance.now();
    timer = setTimeout(() => {
      if (session.backend.live && session.pending === pending) show(progressAndCancel(session, since));
    }, SLOW_MS);
  };

  session.on(["busy"], () => {
    document.body.classList.toggle("busy", Boolean(session.pending));
    if (session.failure) return;
    if (!session.view) {
      const card = byId("placard").querySelector(".card:has(.spinner)");
      card?.querySelector(".row")?.remove();
      return whenSlow((parts) => card?.append(h("div", { class: "row" }, parts)));
    }
    if (byId("toast").className === "working") toast("");
    if (session.pending) {
      toast("");
      whenSlow((parts) => toast("working", h("span", { class: "spinner" }), "Working on that view…", ...parts));
    } else if (!byId("toast").className) clearTimeout(timer);
  });
  session.on(["remark"], () => {
    const { text, working } = session.remark;
    toast("remark", working && h("span", { class: "spinner" }), text);
    if (!working) timer = setTimeout(() => toast(""), REMARK_MS);
  });
  session.on(["failure"], () => {
    if (!session.failure) return toast("");
    const { error, retry } = session.failure;
    const gone = error instanceof Unreachable;
    const message = gone
      ? "The server does not answer. Start passlens again on this port; the link stays valid."
      : error.message;
    const again = h("button", { class: "button", onclick: retry }, "Try again");
    if (session.view) {
      const dismiss = iconButton("close", "Dismiss", () => {
        session.failure = null;
        toast("");
      });
      return toast("failure", h("span", {}, message), session.backend.live && again, dismiss);
    }
    const reset = h("a", { class: "button primary", href: location.pathname }, "Open the first view");
    placard("This view could not be shown", message, again, !gone && Boolean(location.search) && reset);
  });
  session.watch(["view"], (view) => {
    const notices = view.notices.filter((notice) => !dismissed.has(notice.title + notice.text));
    fill(
      byId("banners"),
      notices.map((notice) => banner(session, notice, dismissed)),
    );
    showFirstError();
    showEmptiness(session, view);
  });
}

/** A traceback or other output may come first, and fill the banner. */
function showFirstError() {
  const error = byId("banners").querySelector(".message.error");
  const text = error?.parentElement;
  if (error && text) text.scrollTop = error.getBoundingClientRect().top - text.getBoundingClientRect().top;
}

/**
 * @param {Session} session
 * @param {View} view
 */
function showEmptiness(session, { drawing, functions, notices }) {
  byId("placard").hidden = true;
  if (drawing.nodes.length || drawing.groups.length) return;
  const button = (/** @type {string} */ label, /** @type {string} */ id) =>
    !byId(id).hidden && h("button", { class: "button", onclick: () => byId(id).click() }, label);
  const unread = notices.some(({ level }) => level === "error");
  const reason =
    session.state.focus === "lineage"
      ? "Nothing in this dump came of that op."
      : unread
        ? "No op could be read; the message above says why."
        : `${drawing.function ?? "This module"} holds no ops.`;
  const others = [functions.length > 1 && "function", session.boot.kind === "chunks" && "module"].filter(Boolean);
  const advice = others.length ? `Choose another ${others.join(" or ")} at the top, or look at the text.` : "";
  placard("Nothing to draw", `${reason} ${advice}`, button("Show the source", "toggle-source"));
}

/**
 * @param {string} title
 * @param {string} text
 * @param {(Node | false)[]} actions
 */
function placard(title, text, ...actions) {
  const card = h("div", { class: "card" }, h("h2", {}, title), h("p", {}, text), h("div", { class: "row" }, actions));
  fill(byId("placard"), card).hidden = false;
}

/**
 * @param {Session} session
 * @param {Notice} notice
 * @param {Set<string>} dismissed
 */
function banner(session, { level, title, text, messages }, dismissed) {
  const said = text ? [text] : messages.map((message) => compilerMessage(session, message));
  const body = said.length
    ? h("details", { open: level === "error" }, h("summary", {}, title), h("pre", { tabindex: 0 }, said))
    : h("div", {}, title);
  const element = h("div", { class: `banner ${level}` }, body);
  element.append(
    iconButton("close", "Dismiss", () => {
      dismissed.add(title + text);
      element.remove();
    }),
  );
  return element;
}

/**
 * A message or note whose op is known is a link to it.
 * @param {Session} session
 * @param {Notice["messages"][number]} message
 */
function compilerMessage(session, { severity, text, refs, more }) {
  const link = (/** @type {Ref} */ { key, name, line }, /** @type {string} */ words) =>
    h("button", { title: `Select ${name}${line ? `, line ${line}` : ""}`, onclick: () => session.reveal(key) }, words);
  const [head = "", ...rest] = text.split("\n");
  const [only] = refs.length === 1 ? refs : [];
  const choices = refs.flatMap((ref) => [" ", link(ref, ref.line ? `${ref.name} (line ${ref.line})` : ref.name)]);
  return h(
    "span",
    { class: `message ${severity}` },
    only ? link(only, head) : head,
    rest.map((line) => `\n${line}`),
    refs.length > 1 && ["\nIt is about one of:", ...choices, more > 0 && ` and ${more} more`],
  );
}
