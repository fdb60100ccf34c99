// The list of passes.

import { Measure } from "viewer/passes/measure.js";
import { plot } from "viewer/passes/plot.js";
import { byId, fill, h, icon, number, onClick, plural, within } from "viewer/widgets/dom.js";
import { tally } from "viewer/widgets/widgets.js";

/** @import { Travel } from "viewer/canvas/travel.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Run, Timeline } from "viewer/types.js" */

const POLL_MS = 700;

export class TimelinePanel {
  #measure;
  /** @type {Run[]} */
  runs = [];
  #filter = /** @type {HTMLInputElement} */ (byId("pass-filter"));
  /** @type {Set<number>} The first dumps of the stretches of unchanged passes that were unfolded. */
  #unfolded = new Set();
  /** @type {Map<string, HTMLElement>} Rows by what they show, so that a refresh disturbs no click and no focus. */
  #rows = new Map();
  /** The server did not answer, so the next view that arrives is the time to ask again. */
  #stalled = false;
  /** @type {number[] | undefined} In an exported file, the dumps that it holds. */
  #held;

  /**
   * @param {Session} session
   * @param {Travel} travel
   */
  constructor(session, travel) {
    this.session = session;
    this.travel = travel;
    const ask = session.asker("timeline");
    this.#measure = new Measure(session, () => this.#show(false));
    this.ready = this.#poll(ask);
    session.on(["view"], () => this.#stalled && this.#poll(ask));
    session.on(["view", "busy"], () => this.#show(true));
    this.#filter.addEventListener("input", () => this.#show(false));
    onClick("next-pass", () => this.step(1));
    onClick("previous-pass", () => this.step(-1));
    onClick("toggle-passes", () => {
      byId("passes").dataset.shown = String(!byId("passes").checkVisibility());
      this.#show(true);
    });
  }

  /** @param {number} dump */
  runOf(dump) {
    return this.runs.find((run) => run.dumps.includes(dump));
  }

  /** Goes to the next pass that changed something, failed, or may have. @param {number} by */
  step(by) {
    const here = this.runs.findIndex((run) => run.dumps.includes(this.travel.dump));
    const beyond = by > 0 ? this.runs.slice(here + 1) : this.runs.slice(0, Math.max(here, 0)).reverse();
    const changing = beyond.filter((one) => !isIdle(one) && this.#passesFilter(one));
    const run = changing.find((one) => this.#isHeld(one)) ?? changing[0];
    if (run) this.travel.toDump(run.dump);
    else {
      const others = beyond.filter((one) => !isIdle(one)).length;
      const none = `No ${by > 0 ? "later" : "earlier"} pass`;
      const hidden = `${none} that matches the filter changed anything. Clear it to reach the ${number(others)} that did.`;
      this.session.say(others ? hidden : `${none} changed anything.`);
    }
  }

  /** @param {() => Promise<Timeline | null>} ask */
  async #poll(ask) {
    const timeline = await ask();
    if (timeline) {
      const first = !this.runs.length;
      this.runs = timeline.runs;
      this.#held = timeline.held;
      // Rows grow as their counts arrive, which must not push the current one out of sight.
      const [list, row] = [byId("pass-list"), within(byId("pass-list"), "[aria-current]")];
      const top = row?.getBoundingClientRect().top ?? 0;
      const inSight = top > list.getBoundingClientRect().top && top < list.getBoundingClientRect().bottom;
      showFoot(timeline);
      this.#show(first || inSight);
    }
    this.#stalled = !timeline;
    if (timeline && !timeline.progress.finished) setTimeout(() => this.#poll(ask), POLL_MS);
  }

  /** @param {Run} run */
  #isHeld({ dump }) {
    return this.#held?.includes(dump) ?? true;
  }

  /** @param {Run} run */
  #passesFilter({ title, argument, function: name, stream }) {
    const text = `${title} ${argument ?? ""} @${name ?? ""} ${stream ?? ""}`.toLowerCase();
    return this.#filter.value
      .toLowerCase()
      .split(/\s+/)
      .every((word) => text.includes(word));
  }

  /** @param {boolean} scroll Whether to bring the current pass into sight. */
  #show(scroll) {
    const { runs, session } = this;
    const current = this.runOf(this.travel.dump);
    const list = byId("pass-list");
    const earlier = this.#rows;
    this.#rows = new Map();
    const rows = this.#entries(current).map(([description, draw]) => {
      const key = JSON.stringify(description);
      return /** @type {HTMLElement} */ (this.#rows.set(key, earlier.get(key) ?? draw()).get(key));
    });
    const hadFocus = list.contains(document.activeElement);
    for (const [key, row] of earlier) if (!this.#rows.has(key)) row.remove();
    for (const [index, row] of rows.entries()) {
      if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
    }
    const button = within(list, "[aria-current=step]");
    if (hadFocus && !list.contains(document.activeElement)) button?.focus({ preventScroll: true });

    const changing = runs.filter((run) => run.status === "changed").length;
    fill(byId("pass-count"), runs.length > 0 && `${number(changing)}/${number(runs.length)} changed`);
    const stream = runs.filter((run) => run.stream === current?.stream);
    const { label, points, format } = this.#measure.series(runs, stream);
    const choose = (/** @type {number} */ index) => this.travel.toDump(stream[index]?.dump ?? 0);
    fill(byId("plot"), plot(label, points, current ? stream.indexOf(current) : -1, choose, format));
    fill(
      byId("pass-notes"),
      this.#notes(current, session.state.base),
      runs.length > 0 && !rows.length && h("p", { class: "muted pad" }, "No pass matches the filter."),
    );
    // Last, as the plot and the notes take room from the list.
    if (scroll) button?.scrollIntoView({ block: earlier.size ? "nearest" : "center" });
  }

  /**
   * @param {Run | undefined} current
   * @returns {[unknown, () => HTMLElement][]} Each row's description, and how to draw it.
   */
  #entries(current) {
    const { base } = this.session.state;
    const baseRun = base ? this.runOf(Number(base)) : undefined;
    const foldable = (/** @type {Run} */ run) =>
      isIdle(run) && !run.diagnostics && run !== current && run !== baseRun && !this.#filter.value;
    /** @type {Run[][]} */
    const stretches = [];
    for (const run of this.runs.filter((one) => this.#passesFilter(one))) {
      const last = stretches.at(-1);
      if (last?.[0] && foldable(run) && foldable(last[0]) && last[0].stream === run.stream) last.push(run);
      else stretches.push([run]);
    }
    const severalStreams = this.runs.some(({ stream }) => stream !== this.runs[0]?.stream);
    return stretches.flatMap((stretch, index) => {
      const open = stretch.length === 1 || stretch.some(({ dump }) => this.#unfolded.has(dump));
      /** @type {[unknown, () => HTMLElement][]} */
      const rows = (open ? stretch : []).map((run) => {
        const role = run === current ? "current" : run === baseRun ? "base" : "";
        return [[run, role], () => this.#row(run, role)];
      });
      if (stretch.length > 1) rows.unshift([[stretch[0]?.dump, stretch.length, open], () => this.#fold(stretch, open)]);
      const { stream, dump } = stretch[0] ?? {};
      if (severalStreams && stream !== stretches[index - 1]?.[0]?.stream) {
        rows.unshift([
          [stream, dump],
          () => h("li", { class: "stream tail", title: stream }, h("bdi", {}, stream ?? "Other dumps")),
        ]);
      }
      return rows;
    });
  }

  /**
   * @param {Run[]} stretch
   * @param {boolean} open
   */
  #fold(stretch, open) {
    const onclick = () => {
      for (const { dump } of stretch) this.#unfolded[open ? "delete" : "add"](dump);
      this.#show(false);
    };
    const text = h("span", { class: "grow" }, `${number(stretch.length)} unchanged`);
    return h(
      "li",
      { class: "fold" },
      h("button", { class: "pass row", "aria-expanded": String(open), onclick }, text, icon(open ? "up" : "down")),
    );
  }

  /**
   * @param {Run} run
   * @param {string} role
   */
  #row(run, role) {
    const { travel } = this;
    const { status } = run;
    const next = this.runs[this.runs.indexOf(run) + 1];
    const compare = () => travel.toDump(Math.max(travel.dump, run.dump), Math.min(travel.dump, run.dump));
    const onclick = (/** @type {MouseEvent} */ event) => (event.shiftKey ? compare() : travel.toDump(run.dump));
    const remarks = [
      role === "base" && h("span", { class: "chip" }, "before"),
      (status === "failed" || status === "cut off") && h("span", { class: "chip is-removed" }, status),
      run.counts && (Object.values(run.counts).some(Boolean) ? tally(run.counts) : "no op differs"),
      status === "unknown" && h("span", { title: "The input does not tell what this pass was given" }, "unknown"),
      run.diagnostics && h("span", { class: "is-changed" }, "messages"),
      (next?.depth ?? 0) > run.depth && h("span", { class: "clip" }, "all its passes"),
      run.function &&
        this.runs.some((other) => other.function && other.function !== run.function) &&
        h("span", { class: "clip" }, `@${run.function}`),
    ].filter(Boolean);
    const title = [run.title, run.argument && `--${run.argument}`, isIdle(run) && "Changed nothing"]
      .filter(Boolean)
      .join("\n");
    const disabled = !this.#isHeld(run);
    const attributes = {
      class: "pass",
      title: disabled ? "Not in this file" : title,
      disabled,
      "aria-current": role === "current" && "step",
      onclick,
    };
    const button = h(
      "button",
      attributes,
      h("div", { class: "clip name" }, run.title),
      remarks.length > 0 && h("div", { class: "row muted" }, remarks),
    );
    const label = `Compare with ${run.title}`;
    const comparer = h(
      "button",
      {
        class: "button compare",
        "aria-label": label,
        title: "Compare with this point (Shift+click)",
        onclick: compare,
      },
      icon("compare"),
    );
    return h(
      "li",
      { class: `run-${status.replace(" ", "-")}` },
      button,
      role !== "current" && this.session.backend.live && comparer,
    );
  }

  /**
   * @param {Run | undefined} current
   * @param {string | undefined} base
   */
  #notes(current, base) {
    const note = (/** @type {string} */ level, /** @type {string} */ text, /** @type {() => unknown} */ onclick) =>
      h("button", { class: `banner ${level}`, onclick }, text);
    const failed = this.runs.find((run) => run.status === "failed");
    const against = base && this.runOf(Number(base));
    return [
      failed &&
        failed !== current &&
        note("error", `${failed.title} failed. Go to it`, () => this.travel.toDump(failed.dump)),
      against &&
        current &&
        against !== current &&
        note("info", `Compared with ${against.title}. Show this pass alone`, () => this.travel.toDump(current.dump)),
    ];
  }
}

/** @param {Run} run */
function isIdle(run) {
  return run.status === "unchanged";
}

/** @param {Timeline} timeline */
function showFoot({ skipped, progress: { done, total, finished, error } }) {
  const bar = h("progress", { class: "grow", max: total, value: done });
  fill(
    byId("pass-foot"),
    error && h("p", { class: "muted" }, `Comparing stopped: ${error}`),
    !error && !finished && h("label", { class: "row muted" }, `Comparing ${number(done)}/${number(total)}`, bar),
    skipped > 0 && h("p", { class: "muted" }, `${plural(skipped, "file")} passed over`),
  );
}
