// The list of passes.

import { Measure } from "viewer/passes/measure.js";
import { plot } from "viewer/passes/plot.js";
import { passRow, stepRow } from "viewer/passes/rows.js";
import { byId, fill, h, icon, number, onClick, plural, within } from "viewer/widgets/dom.js";

/** @import { Travel } from "viewer/canvas/travel.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Run, Timeline } from "viewer/types.js" */

const POLL_MS = 700;

export class TimelinePanel {
  /** @type {Run[]} */
  runs = [];
  severalFunctions = false;
  #measure;
  #filter = /** @type {HTMLInputElement} */ (byId("pass-filter"));
  /** @type {Set<number>} The places of the unchanged passes that were unfolded. */
  #unfolded = new Set();
  /** @type {Map<string, HTMLElement>} Rows by what they show, so that a refresh disturbs no click and no focus. */
  #rows = new Map();
  /** The server did not answer, so the next view that arrives is the time to ask again. */
  #stalled = false;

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

  /** The row that is shown, or soon will be. One run's own pass belongs to the step that has it. */
  get #current() {
    const { dump, base } = this.travel;
    return this.runs.findLast((run) => run.dump === dump && run.base === base) ?? this.runOf(dump);
  }

  /** @param {Run} run */
  go({ dump, base }) {
    return this.travel.toDump(dump, base ?? undefined);
  }

  /** Goes to the next pass that changed something, failed, or may have. @param {number} by */
  step(by) {
    const here = this.#current ? this.runs.indexOf(this.#current) : -1;
    const beyond = by > 0 ? this.runs.slice(here + 1) : this.runs.slice(0, Math.max(here, 0)).reverse();
    const changing = beyond.filter((one) => !isIdle(one) && this.#passesFilter(one));
    const run = changing.find((one) => !one.absent) ?? changing[0];
    if (run) this.go(run);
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
      this.severalFunctions = new Set(this.runs.flatMap((run) => run.function ?? [])).size > 1;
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
    const current = this.#current;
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
    const apart = runs.filter(({ step }) => step?.alike === false).length;
    const [count, word] = runs[0]?.step ? [apart, "differ"] : [changing, "changed"];
    fill(byId("pass-count"), runs.length > 0 && `${number(count)}/${number(runs.length)} ${word}`);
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
    const baseRun = base && !current?.step ? this.runOf(Number(base)) : undefined;
    const foldable = (/** @type {Run} */ run) =>
      isIdle(run) && !run.diagnostics && run !== current && run !== baseRun && !this.#filter.value;
    /** @type {Run[][]} */
    const stretches = [];
    for (const run of this.runs.filter((one) => this.#passesFilter(one))) {
      const last = stretches.at(-1);
      if (last?.[0] && foldable(run) && foldable(last[0]) && last[0].stream === run.stream) last.push(run);
      else stretches.push([run]);
    }
    const places = new Map(this.runs.map((run, place) => [run, place]));
    const severalStreams = this.runs.some(({ stream }) => stream !== this.runs[0]?.stream);
    return stretches.flatMap((stretch, index) => {
      const held = stretch.map((run) => places.get(run) ?? -1);
      const open = stretch.length === 1 || held.some((place) => this.#unfolded.has(place));
      /** @type {[unknown, () => HTMLElement][]} */
      const rows = (open ? stretch : []).map((run) => {
        const role = run === current ? "current" : run === baseRun ? "base" : "";
        return [
          [run, role],
          () => (run.step ? stepRow(this, run, run.step, role === "current") : passRow(this, run, role)),
        ];
      });
      const { stream, dump, step } = stretch[0] ?? {};
      if (stretch.length > 1) rows.unshift([[held, open], () => this.#fold(held, open, step)]);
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
   * @param {number[]} places Of the passes that it holds. The row outlives the passes' records, which each poll replaces.
   * @param {boolean} open
   * @param {Run["step"]} step The first that it holds, in two runs.
   */
  #fold(places, open, step) {
    const onclick = () => {
      for (const place of places) this.#unfolded[open ? "delete" : "add"](place);
      this.#show(false);
    };
    const text = h("span", { class: "grow" }, `${number(places.length)} unchanged`);
    return h(
      "li",
      { class: `fold ${step ? (step.alike === false ? "apart" : "together") : ""}` },
      h("button", { class: "pass row", "aria-expanded": String(open), onclick }, text, icon(open ? "up" : "down")),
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
    const against = base && !current?.step && this.runOf(Number(base));
    const oneRun = current?.step && current.base !== this.travel.base;
    return [
      failed && failed !== current && note("error", `${failed.title} failed. Go to it`, () => this.go(failed)),
      oneRun && note("info", "This is what the pass did in one run. Compare the two", () => this.go(current)),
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
