// A scrolling list of a million rows, of which only those in sight exist.

import { clamp, fill, h, within } from "viewer/widgets/dom.js";

/** @import { Lines, Row } from "viewer/types.js" */

/** As .text-row has it in styles/source.css. */
const ROW_HEIGHT = 18;
const GUTTER = 80;
const PAGE_ROWS = 200;
const PAGES_KEPT = 40;
/** Browsers cut off elements that are much taller. */
const TALLEST = 8_000_000;

export class LineWindow {
  #rows = h("div", { class: "lines" });
  #spacer = h("div", { class: "spacer" }, this.#rows);
  /** @type {Map<number, Row[] | null>} Null while a page is on its way. */
  #pages = new Map();
  /** @type {(start: number, count: number) => Promise<Lines | null>} */
  #fetch = async () => null;
  #total = 0;
  /** @type {{index: number, highlight: string} | null} */
  #sought = null;

  /**
   * @param {HTMLElement} scroller
   * @param {(row: Row, index: number) => Element} draw
   */
  constructor(scroller, draw) {
    this.scroller = scroller;
    this.draw = draw;
    scroller.append(this.#spacer);
    scroller.addEventListener("scroll", () => this.paint(), { passive: true });
    new ResizeObserver(() => this.paint()).observe(scroller);
  }

  /** @param {(start: number, count: number) => Promise<Lines | null>} fetch */
  async load(fetch) {
    this.#fetch = fetch;
    const lines = await fetch(0, PAGE_ROWS);
    if (!lines || fetch !== this.#fetch) return null;
    this.#pages = new Map([[0, lines.rows]]);
    this.#total = lines.total;
    this.#spacer.style.height = `${Math.min(lines.total * ROW_HEIGHT, TALLEST)}px`;
    this.scroller.scrollTop = 0;
    this.paint();
    return lines;
  }

  /** @param {number} index */
  row(index) {
    return this.#pages.get(Math.floor(index / PAGE_ROWS))?.[index % PAGE_ROWS];
  }

  /** The index of the top row, with the fraction of it that is scrolled away. */
  get first() {
    return (this.scroller.scrollTop * this.#speed) / ROW_HEIGHT;
  }

  /** How many pixels of rows pass for each pixel scrolled. */
  get #speed() {
    const { clientHeight } = this.scroller;
    return Math.max(1, (this.#total * ROW_HEIGHT - clientHeight) / (TALLEST - clientHeight));
  }

  /**
   * @param {number} index
   * @param {string} highlight A selector for the part of the row to scroll across to, once it is there.
   */
  scrollTo(index, highlight) {
    this.#sought = { index, highlight };
    const fitting = this.scroller.clientHeight / ROW_HEIGHT;
    if (index < this.first || index + 1 > this.first + fitting) {
      this.scroller.scrollTop = (Math.round(index - fitting / 3) * ROW_HEIGHT) / this.#speed;
    }
    this.paint();
  }

  paint() {
    const start = Math.floor(this.first);
    const count = clamp(Math.ceil(this.scroller.clientHeight / ROW_HEIGHT) + 1, 0, this.#total - start);
    const rows = Array.from({ length: count }, (_, offset) => {
      const row = this.row(start + offset);
      if (!row) this.#request(Math.floor((start + offset) / PAGE_ROWS));
      return row ? this.draw(row, start + offset) : h("div", { class: "text-row" });
    });
    this.#rows.style.top = `${this.scroller.scrollTop - (this.first - start) * ROW_HEIGHT}px`;
    fill(this.#rows, rows);
    this.#slideColumns();
    if (!this.#sought || !this.row(this.#sought.index)) return;
    const left = within(this.#rows, this.#sought.highlight)?.offsetLeft ?? 0;
    const room = this.scroller.clientWidth / 2 - 2 * GUTTER;
    this.scroller.scrollLeft = left > room ? left - room / 2 : 0;
    this.#sought = null;
  }

  /** Two columns each stay in their half, and the one scroll bar moves the text inside both. */
  #slideColumns() {
    const { clientWidth, scrollLeft } = this.scroller;
    const texts = [...this.#rows.querySelectorAll(".two .text")];
    const widest = Math.max(scrollLeft + clientWidth / 2 - GUTTER, ...texts.map((text) => text.scrollWidth));
    this.#spacer.style.width = texts.length ? `${Math.max(clientWidth, widest + GUTTER + clientWidth / 2)}px` : "";
    Object.assign(
      this.#rows.style,
      texts.length ? { left: `${scrollLeft}px`, width: `${clientWidth}px` } : { left: "", width: "" },
    );
    this.#rows.style.setProperty("--shift", `${-scrollLeft}px`);
  }

  /** @param {number} page */
  async #request(page) {
    const pages = this.#pages;
    if (pages.has(page)) return;
    if (pages.size > PAGES_KEPT) pages.delete(pages.keys().next().value ?? 0);
    pages.set(page, null);
    const lines = await this.#fetch(page * PAGE_ROWS, PAGE_ROWS);
    if (!lines) return pages.delete(page);
    pages.set(page, lines.rows);
    this.paint();
  }
}
