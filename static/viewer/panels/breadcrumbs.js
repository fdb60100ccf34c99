// Where the view is: module and function in the header, and the focus and the groups around the selection on the canvas.

import { visit } from "viewer/canvas/picking.js";
import { WHOLE_GRAPH } from "viewer/state.js";
import { byId, fill, h, icon, iconButton, press } from "viewer/widgets/dom.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { View } from "viewer/types.js" */

/** The function menu lists them all. */
const MOST_SIGNATURES = 6;
/** @type {Record<string, string>} */
const FOCUS_TITLES = { near: "Around", inputs: "All that feeds", users: "All that is fed by", path: "Paths from" };

/**
 * @param {Session} session
 * @param {Canvas} canvas
 */
export function addBreadcrumbs(session, canvas) {
  const lineage = byId("lineage");
  session.watch(["view"], (view) => showHeader(session, view));
  session.watch(["view", "selection"], (view) => {
    const around = [];
    for (let item = canvas.items.get(session.cursor ?? ""); item; item = canvas.items.get(item.group ?? "")) {
      const { id } = item;
      const onclick = () => visit(session, canvas, id);
      if ("title" in item && id !== session.cursor)
        around.unshift(h("button", { class: "crumb clip", onclick }, item.title));
    }
    fill(
      byId("path"),
      lineage,
      followedChip(session, view),
      focusChip(session, view),
      signatureBar(session, view),
      around.length > 0 && h("div", { class: "float row" }, around),
    );
  });
}

/** @param {string | null | undefined} name */
function functionTitle(name) {
  return !name || name.startsWith("(") ? (name ?? "") : `@${name}`;
}

/**
 * @param {Session} session
 * @param {View} view
 */
function showHeader(session, view) {
  const { boot, state, trail } = session;
  const label = (/** @type {string} */ id, /** @type {string} */ text, /** @type {boolean} */ shown) => {
    byId(id).hidden = !shown;
    fill(/** @type {Element} */ (byId(id).firstElementChild), text);
  };
  const title = state.show === "calls" ? "Call graph" : functionTitle(view.drawing.function);
  label("pick-dump", view.title, boot.kind === "chunks" && session.backend.live);
  label("pick-function", title, Boolean(title));
  const crumbs = trail.map(({ fn, show }, depth) => {
    const attributes = { class: "button quiet", title: "Go back (Backspace)", onclick: () => session.retrace(depth) };
    const name = show === "calls" ? "Call graph" : functionTitle(fn);
    return h("button", attributes, depth === trail.length - 1 && icon("back"), h("span", {}, name));
  });
  fill(byId("trail"), boot.has_passes && h("span", { class: "step" }, view.title), crumbs);
  document.title = [title, boot.has_passes && view.title, boot.title, "passlens"].filter(Boolean).join(" · ");
}

/**
 * In a file with signatures, the main graph is mostly variables, and the model lies in the functions that they call.
 * @param {Session} session
 * @param {View} view
 */
function signatureBar(session, { functions, drawing, compared }) {
  const signed = functions.filter(({ signatures }) => signatures.length);
  const elsewhere = signed.some(({ name }) => name !== drawing.function);
  if (!elsewhere || compared || session.cursor || session.state.focus) return null;
  const buttons = signed.slice(0, MOST_SIGNATURES).map(({ name, signatures }) => {
    const attributes = { class: "button quiet", title: `@${name}`, onclick: () => session.openFunction(name) };
    const button = h("button", attributes, h("span", { class: "clip" }, signatures.join(", ")));
    press(button, name === drawing.function);
    return button;
  });
  return h("div", { class: "float row signatures" }, h("span", { class: "muted" }, "Signatures"), buttons);
}

/**
 * The op that stepping follows, where that is not the selected one.
 * @param {Session} session
 * @param {View} view
 */
function followedChip(session, { followed }) {
  if (!followed || !session.state.follow) return null;
  const stop = iconButton("close", "Clear the selection (Esc)", () => session.clear());
  return h("div", { class: "float row focus-chip", id: "followed" }, h("span", { class: "clip" }, followed), stop);
}

/**
 * @param {Session} session
 * @param {View} view
 */
function focusChip(session, { drawing }) {
  const { focus, of, to } = session.state;
  if (!focus || focus === "lineage") return null;
  const name = (/** @type {string | undefined} */ key) => {
    const node = drawing.nodes.find((one) => one.key === key);
    return node?.label ?? node?.name ?? drawing.groups.find(({ op }) => op === key)?.title ?? "the op";
  };
  const text = `${FOCUS_TITLES[focus]} ${name(of)}${focus === "path" ? ` to ${name(to)}` : ""}`;
  const leave = iconButton("close", "Show the whole graph", () => session.go(WHOLE_GRAPH, { arrival: { seek: true } }));
  return h("div", { class: "float row focus-chip" }, h("span", { class: "clip" }, text), leave);
}
