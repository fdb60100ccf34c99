// Search as you type: the list of results, and stepping through them.

import { byId, fill, h, number, onClick, plural, within } from "viewer/widgets/dom.js";
import { OptionList } from "viewer/widgets/widgets.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Found, Match } from "viewer/types.js" */

const TYPING_MS = 90;
/** How many matches the server lists at a time. */
const PAGE = 200;
const SYNTAX = [
  { example: "/Conv.*Grad/", meaning: "regular expression" },
  { example: "-op:add", meaning: "leave out" },
];

export class Search {
  input = /** @type {HTMLInputElement} */ (byId("query"));
  #panel = byId("results");
  #options = new OptionList(this.input, "results-list", "Results");
  #message = h("div", { class: "foot", role: "status" });
  #hints = h("div", {}, h("p", {}, "Every word must match, anywhere in the op unless a filter says where."));
  /** @type {Found | null} */
  #found = null;
  /** @type {Promise<unknown> | null} Set from a keystroke until its results are listed. */
  #awaited = null;
  /** @type {string | undefined} The function whose matches come first. It stays while stepping leads into others. */
  #first;
  /** The query whose results are listed. */
  #query = "";
  /** Resolves once the search has been repeated for the present view. */
  #refreshed = Promise.resolve();

  /**
   * @param {Session} session
   * @param {Node | false} trend The section that counts the matches in every pass.
   */
  constructor(session, trend) {
    this.session = session;
    this.ask = session.asker("search", (error) => this.#show(null, h("p", { class: "is-removed" }, error.message)));
    fill(this.#panel, this.#options.root, this.#message, trend);
    this.#listen();
    session.expireWithDump(this.#options.root);
    session.whenChanged(
      ({ q, side }) => [session.view, q, side],
      () => {
        const q = session.state.q ?? "";
        if (!this.#awaited && q !== this.input.value.trim()) this.input.value = q;
        if (!this.#awaited) this.#refreshed = this.#run("selection");
      },
    );
    this.input.addEventListener("focus", () => this.#loadHints(), { once: true });
    session.on(["selection"], () => {
      this.#showPlace();
      const isPaged = this.#found && this.#found.total > this.#found.matches.length;
      if (isPaged && session.state.sel && this.#place() < 0 && !this.#awaited) this.#refreshed = this.#run("selection");
    });
    onClick("next-match", () => this.step(1));
    onClick("previous-match", () => this.step(-1));
    onClick("clear-search", () => this.clear());
  }

  /** @param {number} by */
  async step(by) {
    if (this.#options.root.ariaBusy) await this.#refreshed;
    if (!this.#found?.total || this.#options.root.ariaBusy) return;
    const { total, start, matches } = this.#found;
    const place = this.#place();
    const next = place < 0 ? (by > 0 ? 0 : total - 1) : (place + by + total) % total;
    if (next < start || next >= start + matches.length) await this.#run(next - (next % PAGE));
    const match = this.#found?.matches[next - this.#found.start];
    if (match) this.session.reveal(match.key);
  }

  begin() {
    this.input.focus();
    this.input.select();
  }

  clear() {
    this.#awaited = null;
    this.input.value = "";
    this.session.set({ q: undefined });
  }

  #listen() {
    const { input } = this;
    input.addEventListener("input", () => {
      const typed = new Promise((resolve) => setTimeout(resolve, TYPING_MS)).then(async () => {
        if (this.#awaited !== typed) return;
        this.session.set({ q: input.value.trim() || undefined });
        await this.#run(0);
        if (this.#awaited === typed) this.#awaited = null;
      });
      this.#awaited = typed;
      this.#open(true);
    });
    for (const type of ["focus", "click"]) input.addEventListener(type, () => this.#open(true));
    byId("search").addEventListener("focusout", ({ relatedTarget }) => {
      if (!byId("search").contains(/** @type {Node | null} */ (relatedTarget))) this.#open(false);
    });
    byId("search").addEventListener(
      "keydown",
      (event) => {
        if (event.key === "Escape") {
          event.stopPropagation();
          byId("canvas").focus();
        } else if (event.key === "Enter" && this.#awaited) {
          // The list still shows the results of what was typed before.
          event.stopPropagation();
          this.#awaited.then(() => within(this.#panel, "[role=option]")?.click());
        }
      },
      true,
    );
  }

  /** @param {boolean} open */
  #open(open) {
    this.#panel.hidden = !open;
    this.input.ariaExpanded = String(open);
  }

  /** @param {number | "selection"} start The first match to list. */
  async #run(start) {
    const { q = "", fn } = this.session.state;
    if (q !== this.#query) [this.#query, this.#first, start] = [q, fn, this.#query || this.#awaited ? 0 : start];
    const found = await this.ask(q ? { start, first: this.#first } : null);
    if (!q) this.#show(null, this.#hints);
    else if (found) this.#show(found, h("p", { class: "muted" }, summary(found)));
  }

  /**
   * @param {Found | null} found
   * @param {Node} message
   */
  #show(found, message) {
    this.#found = found;
    this.#options.root.ariaBusy = null;
    const groups = [...Map.groupBy(found?.matches ?? [], (match) => match.function)].map(([name, matches]) => {
      const title = h(
        "div",
        { class: "row heading", "aria-hidden": "true" },
        h("span", { class: "clip grow" }, name),
        number(found?.functions[name] ?? 0),
      );
      return h(
        "div",
        { role: "group", "aria-label": name },
        title,
        matches.map((match) => this.#option(match)),
      );
    });
    fill(this.#options.root, groups).hidden = !groups.length;
    this.#options.activate(0);
    fill(this.#message, message);
    this.session.mark("matches", found?.elements ?? []);
    this.#showPlace();
  }

  /** @param {Match} match */
  #option({ key, name, label, line, excerpt: [before, hit, after] }) {
    const onclick = () => {
      byId("canvas").focus();
      this.session.reveal(key);
    };
    return h(
      "div",
      { role: "option", class: "result", onclick },
      h(
        "div",
        { class: "row" },
        h("b", {}, name),
        h("span", { class: "tail grow" }, h("bdi", {}, label)),
        line !== null && h("span", { class: "muted" }, `line ${line}`),
      ),
      h("code", { class: "clip muted" }, before, hit && h("mark", {}, hit), after),
    );
  }

  async #loadHints() {
    const fields = (await this.session.asker("fields")())?.fields ?? [];
    const rows = [...fields.filter(({ example }) => example), ...SYNTAX].flatMap(({ example, meaning }) => [
      h("dt", {}, h("code", {}, example)),
      h("dd", { class: "muted" }, meaning),
    ]);
    this.#hints.append(h("dl", { class: "facts" }, rows));
  }

  /** Of the op that is selected or about to be, among all the matches. */
  #place() {
    const selected = this.session.pending?.extra?.reveal ?? this.session.state.sel;
    const place = this.#found?.matches.findIndex(({ key }) => key === selected) ?? -1;
    return place < 0 ? -1 : place + (this.#found?.start ?? 0);
  }

  #showPlace() {
    const place = this.#place();
    byId("match-stepper").hidden = !this.session.state.q;
    fill(byId("match-count"), place >= 0 && `${number(place + 1)}/`, this.#found && number(this.#found.total));
  }
}

/** @param {Found} found */
function summary({ total, start, matches, functions, doubts = [] }) {
  const doubt = doubts.join(" ");
  if (!total) return `Nothing matches here. ${doubt || "Try fewer words, or clear the box to see the filters."}`;
  const rest =
    total > matches.length
      ? ` Listed are ${number(start + 1)} to ${number(start + matches.length)}; N steps through all.`
      : "";
  return `${plural(total, "match", "matches")} in ${plural(Object.keys(functions).length, "function")}.${rest} ${doubt}`.trim();
}
