// The tables under the graph, such as Transfers. A row selects its op and lights the ops that it names.

import { goToOrigin } from "viewer/passes/history.js";
import { byId, fill, h, icon, iconButton, number, press, within } from "viewer/widgets/dom.js";
import { opLink, opLinks, quantity, SIGNS } from "viewer/widgets/widgets.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Sums, Table, TableOffer, TableRow } from "viewer/types.js" */

const FIRST_PAINT_MS = 400;

export class TablePanel {
  #panel = byId("table");
  /** @type {TableOffer[]} */
  #offered = [];
  /** @type {Table | null} */
  #table = null;
  /** @type {number | undefined} */
  #sort;
  /** @type {string | null} The row or group that was clicked. */
  #chosen = null;

  /**
   * @param {Session} session
   * @param {Canvas} canvas
   */
  constructor(session, canvas) {
    this.session = session;
    this.canvas = canvas;
    this.ask = session.asker("table");
    const askOffered = session.asker("tables");
    session.expireWithDump(this.#panel);
    let unanswered = false;
    // Counting takes a core, which the browser still needs for the first drawing.
    const painted = new Promise((resolve) => setTimeout(resolve, session.boot.is_large ? FIRST_PAINT_MS : 0));
    session.whenChanged(
      ({ dump, base, fn, show, side, data }) => [dump, base, fn, show, side, data, unanswered && session.view],
      async () => {
        await painted;
        const answer = await askOffered();
        unanswered = !answer;
        this.#offered = answer?.tables ?? this.#offered;
        this.#showButtons();
        this.#load();
      },
    );
    session.whenChanged(
      ({ table }) => [table],
      () => {
        if (this.#chosen) session.mark("spotlight", []);
        [this.#sort, this.#chosen, this.#table] = [undefined, null, null];
        this.#showButtons();
      },
    );
    session.whenChanged(
      ({ table }) => [table, session.view],
      () => this.#load(),
    );
    session.on(["cleared"], () => {
      this.#chosen = null;
      this.#show();
    });
  }

  /** Opens the next table on offer, and closes the last. */
  cycle() {
    const place = this.#offered.findIndex(({ name }) => name === this.session.state.table);
    this.session.set({ table: this.#offered[place + 1]?.name });
  }

  get #open() {
    return this.#offered.find(({ name }) => name === this.session.state.table);
  }

  #showButtons() {
    const { session } = this;
    const hadFocus = byId("table-buttons").contains(document.activeElement);
    const buttons = this.#offered.map(({ name, description, button: text }) => {
      const open = name === session.state.table;
      const onclick = () => session.set({ table: open ? undefined : name });
      const picture = icon(name === "transfers" ? "transfer" : "table");
      const button = h("button", { class: "button quiet", title: `${description} (X)`, onclick }, picture, text);
      press(button, open);
      return button;
    });
    fill(byId("table-buttons"), buttons);
    if (hadFocus) (buttons.find(({ ariaPressed }) => ariaPressed === "true") ?? buttons[0])?.focus();
    this.#show();
  }

  async #load() {
    const table = await this.ask(this.#open ? { sort: this.#sort } : null);
    if (!table) return;
    this.#table = table;
    this.#panel.ariaBusy = null;
    this.#show();
  }

  #show() {
    const [offer, table, panel] = [this.#open, this.#table, this.#panel];
    panel.hidden = !offer;
    if (!offer) return;
    const [hadFocus, top] = [panel.contains(document.activeElement), within(panel, ".scroll")?.scrollTop ?? 0];
    const { side } = this.session.state;
    const sided = this.session.view?.compared && (side === "before" || side === "after");
    const head = h(
      "div",
      { class: "panel-head" },
      h("h2", {}, offer.title, sided && ` ${side}`),
      h("span", { class: "muted grow" }, offer.description),
      iconButton("close", `Close the ${offer.title.toLowerCase()}`, () => this.session.set({ table: undefined })),
    );
    const rest = table?.more && h("p", { class: "pad muted" }, `${number(table.more)} more rows count in the totals.`);
    const body = table ? [this.#grid(table), rest || null] : h("p", { class: "pad muted loading" }, "Loading…");
    const scroll = h("div", { class: "scroll" }, body);
    fill(panel, head, scroll).ariaLabel = offer.title;
    scroll.scrollTop = top;
    if (hadFocus) within(panel, ".current button, [aria-sort] button")?.focus({ preventScroll: true });
    this.#light();
  }

  /** @param {Table} table */
  #grid({ columns, total, groups }) {
    const heads = columns.map(({ title, unit }, place) => {
      const onclick = () => {
        this.#sort = this.#sort === place ? undefined : place;
        this.#load();
      };
      const order = place === this.#sort && (unit === "text" ? "ascending" : "descending");
      return h("th", { scope: "col", class: unit, "aria-sort": order }, h("button", { title: "Sort", onclick }, title));
    });
    const titled = groups.some(({ title }) => title);
    const sums = groups.length !== 1 || !titled ? sumRow("All", total, columns) : null;
    const bodies = groups.map(({ title, total: own, rows }) => {
      const heading = titled && sumRow(h("button", {}, title), own, columns);
      if (heading) {
        heading.classList.toggle("current", this.#chosen === title);
        heading.addEventListener("click", () => this.#choose(title, null));
      }
      return h(
        "tbody",
        {},
        heading,
        rows.flatMap((row) => this.#row(row, nameOf(title, row), columns)),
      );
    });
    return h("table", {}, h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Op"), heads), sums), bodies);
  }

  /**
   * @param {TableRow} row
   * @param {string} name
   * @param {Table["columns"]} columns
   */
  #row({ ref, cells, was, status, note, related, more }, name, columns) {
    const { session } = this;
    const current = this.#chosen === name;
    const sign = status && h("span", { class: `sign is-${status}`, title: status }, SIGNS[status]);
    const values = columns.map(({ unit }, place) => {
      const [old, now] = [(was ?? cells)[place], cells[place]].map((cell) => quantity(cell ?? null, unit));
      return h("td", { class: unit }, old !== now && h("span", { class: "muted" }, `${old} → `), now);
    });
    const link = opLink(session, ref, () => {});
    const first = h("td", {}, h("div", { class: "row" }, sign, link), note && h("div", { class: "muted" }, note));
    const main = h("tr", { class: current && "current", onclick: () => this.#choose(name, ref.key) }, first, values);
    const origin =
      session.boot.has_passes &&
      session.backend.live &&
      h("button", { class: "more", onclick: () => goToOrigin(session, ref.key) }, "Go to the pass that made it");
    if (!current || !(related.length || origin)) return [main];
    const links = h("div", { class: "row" }, related.length > 0 && "→", opLinks(session, related, more), origin);
    return [main, h("tr", { class: "opened" }, h("td", { colspan: columns.length + 1 }, links))];
  }

  /**
   * @param {string} name
   * @param {string | null} key The op to select, if it is a row's.
   */
  #choose(name, key) {
    const { session } = this;
    this.#chosen = this.#chosen === name && !key ? null : name;
    session.mark("spotlight", []);
    this.#show();
    if (key) session.reveal(key);
    else if (this.#chosen) this.canvas.frame(session.marks.spotlight);
  }

  /** Marks the chosen rows' ops, and the edges from each to the ops that it names. */
  #light() {
    const rows = (this.#table?.groups ?? []).flatMap(({ title, rows: all }) =>
      all.filter((row) => this.#chosen === title || this.#chosen === nameOf(title, row)),
    );
    const isGroup = this.#table?.groups.some(({ title }) => title === this.#chosen);
    const edges = this.session.view?.drawing.edges ?? [];
    const lit = rows.flatMap(({ elements, related_elements: others }) => [
      ...elements,
      ...others,
      ...edges.filter(({ from, to }) => elements.includes(from) && others.includes(to)).map(({ id }) => id),
    ]);
    // A row that lights no edge is about one op, which stands out by being selected. Its neighbours are worth seeing.
    if (lit.length && (isGroup || edges.some(({ id }) => lit.includes(id)))) this.session.mark("spotlight", lit);
  }
}

/**
 * A row's identity, which does not depend on the sort order.
 * @param {string} group
 * @param {TableRow} row
 */
function nameOf(group, { ref, cells }) {
  return JSON.stringify([group, ref.key, cells]);
}

/**
 * @param {Node | string} title
 * @param {Table["total"]} total
 * @param {Table["columns"]} columns
 */
function sumRow(title, { now, was }, columns) {
  const both = (/** @type {(sums: Sums) => string} */ text) =>
    was && text(was) !== text(now) ? `${text(was)} → ${text(now)}` : text(now);
  const cells = columns.map(({ unit }, place) => {
    const text = both(({ sums }) => {
      const sum = sums[place];
      if (!sum) return "";
      return sum.unknown && !sum.value ? "unknown" : `${sum.unknown ? "≥ " : ""}${quantity(sum.value, unit)}`;
    });
    return h("td", { class: unit }, text);
  });
  const count = h("span", { class: "muted" }, ` (${both(({ rows }) => number(rows))})`);
  return h("tr", { class: "sum" }, h("td", {}, title, count), cells);
}
