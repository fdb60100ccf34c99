// The text under the graph, or the text diff, linked to it both ways.

import { highlight } from "viewer/source/highlight.js";
import { LineWindow } from "viewer/source/line-window.js";
import { byId, clamp, fill, h, onClick, plural, press } from "viewer/widgets/dom.js";
import { SIGNS } from "viewer/widgets/widgets.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Cell, Row } from "viewer/types.js" */

const LEAST_HEIGHT = 90;
const ROOM_FOR_GRAPH = 220;

export class SourcePane {
  #panel = byId("source");
  #tabs = [...byId("source-tabs").querySelectorAll("button")];
  #window = new LineWindow(byId("source-scroll"), (row, index) => this.#draw(row, index));
  /** Which text is loaded. */
  #loaded = "";
  /** @type {number | null} */
  #row = null;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.locate = session.asker("locate", () => null);
    session.expireWithDump(byId("source-scroll"));
    session.whenChanged(
      ({ sel, source }) => [session.view, sel, source],
      () => this.#update(),
    );
    onClick("toggle-source", () => this.toggle());
    onClick("close-source", () => this.toggle());
    for (const tab of this.#tabs) tab.addEventListener("click", () => session.set({ source: tab.value }));
    byId("source-scroll").addEventListener("click", (event) => this.#pick(event));
    byId("source-scroll").addEventListener("keydown", (event) => this.#walk(event));
    byId("source-grip").addEventListener("pointerdown", (event) =>
      byId("source-grip").setPointerCapture(event.pointerId),
    );
    byId("source-grip").addEventListener("pointermove", ({ buttons, y }) => {
      if (buttons) this.#panel.style.height = `${clamp(innerHeight - y, LEAST_HEIGHT, innerHeight - ROOM_FOR_GRAPH)}px`;
    });
  }

  toggle() {
    const { session } = this;
    session.set({ source: session.state.source ? undefined : "diff" });
    if (session.state.source) session.emit("seek");
  }

  async #update() {
    const { view, state } = this.session;
    this.#panel.hidden = !state.source;
    press(byId("toggle-source"), !this.#panel.hidden);
    if (!view || !state.source) return;
    const preferred = view.compared ? state.source : "after";
    byId("source-tabs").hidden = !view.compared;
    const [before, after] = view.sides ?? ["Before", "After"];
    for (const tab of this.#tabs) {
      press(tab, tab.value === preferred);
      tab.textContent = { before, after }[tab.value] ?? tab.textContent;
    }
    const place = await this.locate(state.sel ? { text: preferred, key: state.sel } : null);
    if (this.session.view !== view || this.session.state.sel !== state.sel) return;
    const start = await this.#load(place?.text ?? preferred);
    // A line that was clicked stays the current one, though its op may begin on another.
    const clicked = start === null && this.#window.row(this.#row ?? -1)?.cells.some((cell) => cell?.key === state.sel);
    if (!clicked) this.#row = place?.row ?? null;
    const row = this.#row ?? start;
    if (row === null) this.#window.paint();
    else this.#window.scrollTo(row, ".current .differs");
  }

  /**
   * @param {string} text
   * @returns {Promise<number | null>} The row to begin at, unless the text was there already.
   */
  async #load(text) {
    const { state, backend } = this.session;
    const wanted = JSON.stringify([state.dump, state.base, state.show, state.fn, text]);
    byId("source-scroll").ariaBusy = String(wanted !== this.#loaded);
    if (wanted === this.#loaded) return null;
    const fail = (/** @type {Error} */ error) => {
      this.session.fail(error, () => this.#update());
      return null;
    };
    this.#loaded = "";
    fill(byId("source-caption"), "Loading…");
    const lines = await this.#window.load((start, count) =>
      backend.ask("lines", state, { text, start, count }).catch(fail),
    );
    if (!lines) return null;
    this.#loaded = wanted;
    byId("source-scroll").ariaBusy = null;
    fill(byId("source-caption"), `${lines.caption} · ${plural(lines.total, "line")}`);
    return lines.start;
  }

  /** @param {MouseEvent} event */
  #pick({ target }) {
    const link = /** @type {Element} */ (target).closest("[data-key]");
    if (!link || !getSelection()?.isCollapsed) return;
    this.#row = Number(link.closest(".text-row")?.getAttribute("data-row"));
    this.session.reveal(link.getAttribute("data-key") ?? "");
  }

  /** @param {KeyboardEvent} event */
  #walk(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    for (let index = (this.#row ?? Math.floor(this.#window.first) - by) + by; this.#window.row(index); index += by) {
      const key = this.#window.row(index)?.cells.findLast((cell) => cell?.key)?.key;
      if (!key || key === this.session.state.sel) continue;
      event.preventDefault();
      this.#row = index;
      return this.session.reveal(key);
    }
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  #draw({ status, cells }, index) {
    const classes = ["text-row", `row-${status}`, cells.length > 1 && "two", index === this.#row && "current"];
    return h(
      "div",
      { class: classes.filter(Boolean).join(" "), "data-row": index },
      cells.map((cell) => drawCell(cell, cells.length > 1 && (SIGNS[status] ?? " "))),
    );
  }
}

/**
 * @param {Cell | null} cell
 * @param {string | false} sign
 */
function drawCell(cell, sign) {
  if (!cell) return h("div", { class: "cell absent" });
  const parts = cell.parts.flatMap(([text, key]) =>
    key ? h("span", { "data-key": key }, highlight(text)) : highlight(text),
  );
  const cut = cell.omitted > 0 && h("span", { class: "muted" }, ` … ${plural(cell.omitted, "more character")}`);
  const gutter = h("span", { class: "gutter" }, cell.line, sign && ` ${sign}`);
  return h(
    "div",
    { class: "cell", "data-key": cell.key },
    gutter,
    h("span", { class: "text" }, cell.differs?.map(difference), parts, cut),
  );
}

/** A mark that lies over a stretch of the line. @param {[number, number]} span */
function difference([start, end]) {
  const mark = h("span", { class: "differs" });
  Object.assign(mark.style, { left: `${start}ch`, width: `${end - start}ch` });
  return mark;
}
