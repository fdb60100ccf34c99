// The panel about the selected op or group.

import { activate } from "viewer/canvas/picking.js";
import { attributeList, changeTable, factList, portList, section } from "viewer/panels/detail-parts.js";
import { goToCause } from "viewer/passes/ends.js";
import { leaveLineage } from "viewer/passes/lineage.js";
import { byId, fill, h, iconButton, plural } from "viewer/widgets/dom.js";
import { copy, copyButton, tally } from "viewer/widgets/widgets.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Details, DrawnGroup } from "viewer/types.js" */

const FOCUS_BUTTONS = [
  ["near", "Nearby", "Only this op's neighbourhood (O)"],
  ["inputs", "Upstream", "Only what feeds this op (I)"],
  ["users", "Downstream", "Only what this op feeds (U)"],
];

export class DetailsPanel {
  /** @type {Details | null} */
  current = null;
  /** @type {Details | null} The op that a path was begun from, while its other end is being chosen. */
  #pathStart = null;

  /**
   * @param {Session} session
   * @param {Canvas} canvas
   * @param {(details: Details) => Node | false} historyOf
   */
  constructor(session, canvas, historyOf) {
    this.session = session;
    this.canvas = canvas;
    this.historyOf = historyOf;
    const ask = session.asker("details", (error) =>
      this.#show("Not found", [], h("p", { class: "pad" }, error.message)),
    );
    session.whenChanged(
      ({ dump, base }) => [dump, base],
      () => {
        this.#pathStart = null; // Its key would name another op here.
      },
    );
    let shown = "";
    session.whenChanged(
      ({ sel, side }) => [session.view, session.cursor, sel, side === "before"],
      async () => {
        const { sel: key, dump, base, show } = session.state;
        const item = canvas.items.get(session.cursor ?? "");
        const name = show === "calls" && canvas.element(session.cursor)?.getAttribute("data-function");
        const [previous, wanted] = [shown, JSON.stringify([dump, base, show, key])];
        shown = wanted;
        this.current = null;
        if (name) this.#show(name, [], this.#actions([{ role: "", name }], false));
        else if (!key && item && "open" in item) this.#showGroup(item);
        else if (key && previous !== wanted) this.#show("", [], h("p", { class: "pad muted loading" }, "Loading…"));
        const details = await ask(key && !name ? { key } : null);
        if (details) this.#showOp(details);
      },
    );
  }

  /** @param {string} focus */
  focusOn(focus) {
    const of = this.session.state.sel;
    // The view goes to the op's own function, so it needs a way back.
    const { session } = this;
    const trail = session.callAround(session.cursor) ? [...session.trail, session.state] : undefined;
    if (of) session.go({ focus, of, to: undefined }, { trail });
  }

  /** Lights what came of the selected op, or ends that. */
  toggleLineage() {
    const { session } = this;
    const bookmark = this.current?.bookmark;
    if (bookmark && bookmark !== session.state.lineage && session.state.focus !== "lineage")
      session.set({ lineage: bookmark });
    else leaveLineage(session);
  }

  async copyText() {
    const { session } = this;
    const key = session.state.sel;
    const excerpt =
      key && session.backend.live && (await session.asker("excerpt", (error) => session.say(error.message))({ key }));
    if (!excerpt) return;
    await copy(excerpt.text);
    session.say("Copied the op and its inputs.");
  }

  /** Begins a path at the selected op, or ends the one that was begun. */
  path() {
    const [start, end] = [this.#pathStart, this.current];
    if (!end) return;
    this.#pathStart = start ? null : end;
    if (!start) this.session.say("Now select the op at the other end, and choose “Paths from…” in its details.");
    else if (start.key !== end.key) this.session.go({ focus: "path", of: start.key, to: end.key });
    this.#showOp(end);
  }

  /**
   * @param {string} title
   * @param {(Node | false)[]} beside
   * @param {(Node | false | null | "" | (Node | false)[])[]} body
   */
  #show(title, beside, ...body) {
    const panel = byId("details");
    const close = iconButton("close", "Clear the selection", () => {
      this.session.clear();
      this.canvas.root.focus();
    });
    const head = h(
      "div",
      { class: "panel-head" },
      title && h("h2", { class: "subject" }, title),
      beside,
      h("span", { class: "grow" }),
      close,
    );
    const hadFocus = panel.contains(document.activeElement);
    const scroll = h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": title || "Loading" }, ...body);
    fill(panel, head, scroll);
    if (hadFocus) scroll.focus();
    if (title) fill(byId("announcer"), `Selected ${title}`);
  }

  /** @param {DrawnGroup} group */
  #showGroup(group) {
    const facts = [{ term: "Holds", text: plural(group.count, "op"), note: "", refs: [], more: 0 }];
    const callees = group.function ? [{ role: "", name: group.function }] : [];
    this.#show(group.title, [tally(group.changes)], factList(this.session, facts), this.#actions(callees, false));
  }

  /** @param {Details} details */
  #showOp(details) {
    const { session } = this;
    const { name, label, status, inputs, results, attributes, location } = details;
    const { "": facts = [], ...sections } = Object.groupBy(details.facts, (fact) => fact.section ?? "");
    // Sections that lead somewhere come ahead of the inputs, and those that only state figures after the results.
    const added = (/** @type {boolean} */ leading) =>
      Object.entries(sections).map(
        ([title, rows = []]) =>
          leading === rows.some(({ refs, search }) => refs.length || search) && section(title, factList(session, rows)),
      );
    const absent = status === { before: "added", after: "removed" }[session.state.side ?? ""];
    this.current = details;
    this.#show(
      name,
      [Boolean(status) && h("span", { class: `chip is-${status}` }, status)],
      label && h("div", { class: "op-label row" }, h("code", { class: "grow" }, label), copyButton("the name", label)),
      absent && h("p", { class: "pad muted" }, "It is only on the other side, so it is not drawn."),
      factList(session, facts),
      this.#actions(details.callees, true),
      section("What changed", details.changes.length > 0 && changeTable(details.changes)),
      this.historyOf(details),
      added(true),
      section("Inputs", inputs.length > 0 && portList(session, inputs, "from"), inputs.length),
      section("Results", results.length > 0 && portList(session, results, "to"), results.length),
      added(false),
      section("Attributes", attributes.length > 0 && attributeList(attributes), attributes.length),
      location &&
        section(
          "Location",
          h("div", { class: "row top" }, h("pre", { class: "grow" }, location), copyButton("the location", location)),
        ),
    );
    if (details.related.length) session.mark("related", details.related);
  }

  /**
   * @param {Details["callees"]} callees
   * @param {boolean} isOp
   */
  #actions(callees, isOp) {
    const { session, canvas } = this;
    const button = (/** @type {string} */ text, /** @type {string} */ title, /** @type {() => unknown} */ onclick) =>
      h("button", { class: "button", title, onclick }, h("span", { class: "clip" }, text));
    const group = canvas.items.get(session.cursor ?? "");
    const buttons = callees.map(({ role, name }) =>
      button(`Open ${role} @${name}`, "Open this function on its own (Shift+Enter)", () =>
        session.openFunction(name, true),
      ),
    );
    for (const opener of buttons) opener.classList.add("callee");
    if (session.backend.live && group && "open" in group) {
      buttons.unshift(
        button(group.open ? "Collapse" : "Expand", "Open or close the box (Enter)", () =>
          activate(session, canvas, group.id),
        ),
        button("Expand all", "Open the box and all that is in it (*)", () => session.unfold(group)),
      );
    }
    if (session.backend.live && session.view?.last_step && this.current?.status) {
      const { key } = this.current;
      buttons.push(
        button("Where it arose", "Go to the step at which the runs first differ in it", () =>
          goToCause(session, { key }),
        ),
      );
    }
    if (session.backend.live && isOp) {
      const start = this.#pathStart;
      const pathText = !start
        ? "Paths…"
        : start.key === this.current?.key
          ? "Cancel the path"
          : `Paths from ${start.label ?? start.name}`;
      buttons.push(
        ...FOCUS_BUTTONS.map(([focus = "", text = "", title = ""]) => button(text, title, () => this.focusOn(focus))),
        button(pathText, "Only the paths between two ops (W)", () => this.path()),
        button("Copy", "Copy the op and its inputs as text (Shift+Y)", () => this.copyText()),
      );
    }
    return buttons.length > 0 && h("div", { class: "actions" }, buttons);
  }
}
