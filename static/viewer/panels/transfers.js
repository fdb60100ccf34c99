// The table of what crosses between devices. A row lights its edges, and lists the ops at their ends.

import { byId, fill, h, iconButton, number, onClick, plural, press, within } from "viewer/widgets/dom.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Transfer, View } from "viewer/types.js" */

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/**
 * @param {Session} session
 * @param {Canvas} canvas
 */
export function addTransfers(session, canvas) {
  const [panel, button] = [byId("transfers"), byId("toggle-transfers")];
  let wanted = false;
  /** @type {{route: string, place: number} | null} The chosen row, and which of its ops was last visited. */
  let chosen = null;
  /** @type {Transfer[] | undefined} */
  let shown;

  const choose = (/** @type {View} */ view, /** @type {Transfer} */ transfer) => {
    chosen = chosen?.route === routeOf(transfer) ? null : { route: routeOf(transfer), place: -1 };
    show(view);
    if (!chosen) session.mark("spotlight", []);
    else if (!canvas.frame(session.marks.spotlight)) step(transfer, 1);
  };
  const step = (/** @type {Transfer} */ { ops }, /** @type {number} */ by) => {
    if (!chosen || !session.view) return;
    chosen.place = (Math.max(chosen.place, by < 0 ? 0 : -1) + by + ops.length) % ops.length;
    session.reveal(ops[chosen.place] ?? "");
    fill(byId("transfer-place"), placeText(chosen.place, ops));
  };
  const rows = (/** @type {View} */ view, /** @type {Transfer} */ transfer) => {
    const current = chosen?.route === routeOf(transfer) ? chosen : null;
    const route = h("button", { "aria-pressed": String(Boolean(current)) }, routeOf(transfer));
    const cells = [route, number(transfer.count), size(transfer)].map((cell) => h("td", {}, cell));
    const row = h("tr", { class: current && "current", onclick: () => choose(view, transfer) }, cells);
    if (!current) return [row];
    const stepper = h(
      "div",
      { class: "row" },
      h("span", { id: "transfer-place", class: "muted grow" }, placeText(current.place, transfer.ops)),
      iconButton("up", "Previous op of this transfer", () => step(transfer, -1)),
      iconButton("down", "Next op of this transfer", () => step(transfer, 1)),
    );
    return [row, h("tr", { class: "current" }, h("td", { colspan: 3 }, stepper))];
  };
  const show = (/** @type {View} */ view) => {
    const [{ transfers }, { edges }] = [session.tallies, view.drawing];
    shown = transfers;
    const total = transfers.reduce((sum, { count }) => sum + count, 0);
    fill(/** @type {Element} */ (button.lastElementChild), plural(total, "transfer"));
    button.hidden = !total;
    panel.hidden = !wanted || !total;
    press(button, !panel.hidden);
    canvas.makeRoom();
    const hadFocus = panel.contains(document.activeElement);
    const head = h(
      "tr",
      {},
      ["Devices", "Edges", "Size"].map((title) => h("th", { scope: "col" }, title)),
    );
    fill(
      panel,
      h(
        "div",
        { class: "panel-head" },
        h(
          "h2",
          { class: "grow" },
          "Transfers",
          view.compared && (session.state.side === "before" ? " before" : " after"),
        ),
        iconButton("close", "Close the transfers", toggle),
      ),
      h(
        "div",
        { class: "scroll" },
        h(
          "table",
          {},
          head,
          transfers.flatMap((transfer) => rows(view, transfer)),
        ),
        h("p", { class: "pad muted" }, "Data that passes through an unplaced op, argument or call is not counted."),
      ),
    );
    if (hadFocus) within(panel, ".current button, td button")?.focus();
    const lit = new Set(transfers.find((transfer) => routeOf(transfer) === chosen?.route)?.edges);
    const ends = edges.filter(({ id }) => lit.has(id)).flatMap(({ from, to }) => [from, to]);
    if (chosen) session.mark("spotlight", [...lit, ...ends]);
  };
  const toggle = () => {
    wanted = !wanted;
    if (chosen) session.mark("spotlight", []);
    chosen = null;
    if (session.view) show(session.view);
  };
  onClick("toggle-transfers", toggle);
  session.watch(["view", "state"], (view) => shown !== session.tallies.transfers && show(view));
}

/** @param {Transfer} transfer */
function routeOf({ from, to }) {
  return `${from} → ${to}`;
}

/**
 * @param {number} place
 * @param {string[]} ops
 */
function placeText(place, ops) {
  return place < 0 ? `Step through ${plural(ops.length, "op")}` : `Op ${number(place + 1)} of ${number(ops.length)}`;
}

/** @param {Transfer} transfer */
function size({ bytes, unsized }) {
  if (bytes === null || (unsized && !bytes)) return "unknown";
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), UNITS.length - 1);
  return `${unsized ? "≥ " : ""}${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}
