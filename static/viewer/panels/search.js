// Search as you type: the list of results, and stepping through them.

import { byId, fill, h, number, onClick, plural, within } from "viewer/widgets/dom.js";
import { OptionList } from "viewer/widgets/widgets.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Found, Match } from "viewer/types.js" */

const TYPING_MS = 90;
const HINTS = [
  ["op:MatMul", "kind of op"],
  ["name:layer_3", "node name, symbol or location"],
  ["device:GPU", "placement"],
  ["type:i8", "result type"],
  ["attr:strides", "attribute name or value"],
  ["fn:main", "function"],
  ["/Conv.*Grad/", "regular expression"],
  ["-op:Const", "leave out"],
];

export class Search {
  input = /** @type {HTMLInputElement} */ (byId("query"));
  #panel = byId("results");
  #options = new OptionList(this.input, "results-list", "Results");
  #message = h("div", { class: "foot", role: "status" });
  /** @type {Found | null} */
  #found = null;
  /** @type {Promise<unknown> | null} Set from a keystroke until its results are listed. */
  #awaited = null;

  /**
   * @param {Session} session
   * @param {Node | false} trend What the other passes have to say about the query.
   */
  constructor(session, trend) {
    this.session = session;
    this.ask = session.asker("search", (error) => this.#show(null, h("p", { class: "is-removed" }, error.message)));
    fill(this.#panel, this.#options.root, this.#message, trend);
    this.#listen();
    session.watch(["view"], () => {
      if (document.activeElement !== this.input) this.input.value = session.state.q ?? "";
      this.#run();
    });
    session.on(["selection"], () => this.#showPlace());
    onClick("next-match", () => this.step(1));
    onClick("previous-match", () => this.step(-1));
    onClick("clear-search", () => this.clear());
  }

  /** @param {number} by */
  step(by) {
    const matches = this.#found?.matches ?? [];
    const place = this.#place();
    const match = matches.at(place < 0 && by < 0 ? -1 : (place + by) % matches.length);
    if (match) this.session.reveal(match.key);
  }

  begin() {
    this.input.focus();
    this.input.select();
  }

  clear() {
    this.input.value = "";
    this.#run();
  }

  #listen() {
    const { input } = this;
    input.addEventListener("input", () => {
      const typed = new Promise((resolve) => setTimeout(resolve, TYPING_MS)).then(async () => {
        if (this.#awaited === typed) await this.#run();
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

  async #run() {
    const q = this.input.value.trim() || undefined;
    if (q !== this.session.state.q) this.session.set({ q });
    const found = await this.ask(q ? {} : null);
    if (!q) this.#show(null, this.#hints());
    else if (found) this.#show(found, h("p", { class: "muted" }, summary(found)));
  }

  /**
   * @param {Found | null} found
   * @param {Node} message
   */
  #show(found, message) {
    this.#found = found;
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

  #hints() {
    const rows = HINTS.map(([example, meaning]) => [
      h("dt", {}, h("code", {}, example)),
      h("dd", { class: "muted" }, meaning),
    ]);
    return h(
      "div",
      {},
      h("p", {}, "Every word must match, anywhere in the op unless a filter says where."),
      h("dl", { class: "facts" }, rows.flat()),
    );
  }

  #place() {
    return this.#found?.matches.findIndex(({ key }) => key === this.session.state.sel) ?? -1;
  }

  #showPlace() {
    const place = this.#place();
    byId("match-stepper").hidden = !this.session.state.q;
    fill(byId("match-count"), place >= 0 && `${place + 1}/`, this.#found && number(this.#found.total));
  }
}

/** @param {Found} found */
function summary({ total, matches, functions }) {
  if (!total) return "Nothing matches here. Try fewer words, or clear the box to see the filters.";
  const rest =
    total > matches.length ? ` The first ${matches.length} are listed; add a word or a filter to narrow them.` : "";
  return `${plural(total, "match", "matches")} in ${plural(Object.keys(functions).length, "function")}.${rest}`;
}
