// What is being looked at, and the moves that change it. Panels listen here and never talk to each other.

import { parseLink, parseState, toLink, toQuery, WHOLE_GRAPH } from "viewer/state.js";

/** @import { Answers, Arrival, Backend, Boot, Drawing, DrawnGroup, Extra, Point, State, View } from "viewer/types.js" */

/** @typedef {"view" | "state" | "selection" | "marks" | "busy" | "seek" | "failure" | "remark" | "cleared"} Topic */
/** @typedef {{extra?: Extra, arrival?: Arrival, trail?: State[], replace?: boolean}} Move */

const FIXED_BOXES = "Boxes stay as they were exported. Search still finds what is inside.";

export class Unreachable extends Error {}

/**
 * The server gives only the new place of what the earlier drawing had.
 * @param {Drawing} earlier
 * @param {Drawing} drawing
 */
function completeFrom(earlier, drawing) {
  const known = new Map([...earlier.nodes, ...earlier.groups, ...earlier.edges].map((one) => [one.id, one]));
  /** @type {<T extends {id: string}>(one: T) => T} */
  const complete = (one) => ("kind" in one ? one : { ...known.get(one.id), ...one });
  const { nodes, groups, edges } = drawing;
  Object.assign(drawing, { nodes: nodes.map(complete), groups: groups.map(complete), edges: edges.map(complete) });
}

export class Session {
  /** @type {{query: string, answer: Promise<View>, control: AbortController} | null} A view that was asked for ahead. */
  #prepared = null;
  /** @type {View | null} */
  view = null;
  /** @type {Arrival} */
  arrival = {};
  /** @type {string | null} The selected element. A group can be one without any op being selected. */
  cursor = null;
  /** @type {State[]} The views from which callees were opened, outermost first. */
  trail = history.state?.trail ?? [];
  /** @type {Record<"spotlight" | "related" | "lineage" | "matches", string[]>} Elements that panels want to stand out. */
  marks = { spotlight: [], related: [], lineage: [], matches: [] };
  /** @type {{state: State, extra?: Extra, control: AbortController} | null} The view on its way. */
  pending = null;
  /** @type {{error: Error, retry: () => unknown} | null} */
  failure = null;
  remark = { text: "", working: false };
  /** @type {[Topic, () => unknown][]} */
  #listeners = [];

  /**
   * @param {Backend} backend
   * @param {Boot} boot
   * @param {State} state
   */
  constructor(backend, boot, state) {
    this.state = state;
    this.backend = backend;
    this.boot = boot;
    addEventListener("popstate", () => this.#restore());
  }

  /**
   * @param {Topic[]} topics
   * @param {() => unknown} listener
   */
  on(topics, listener) {
    for (const topic of topics) this.#listeners.push([topic, listener]);
  }

  /**
   * Like `on`, for a listener that should also draw what is there already.
   * @param {Topic[]} topics
   * @param {(view: View) => unknown} listener
   */
  watch(topics, listener) {
    const call = () => this.view && listener(this.view);
    this.on(topics, call);
    call();
  }

  /**
   * Calls the listener for the present view, and again whenever one of the values that it depends on changes.
   * @param {(state: State) => unknown[]} dependencies
   * @param {(view: View) => unknown} listener
   */
  whenChanged(dependencies, listener) {
    /** @type {unknown[] | undefined} */
    let last;
    this.watch(["view", "state", "selection"], (view) => {
      const [before, now] = [last, dependencies(this.state)];
      last = now;
      if (now.some((value, place) => !before || value !== before[place])) listener(view);
    });
  }

  /**
   * Marks an element busy when another dump is shown, where its keys would name other ops. Its panel ends that.
   * @param {Element} element
   */
  expireWithDump(element) {
    this.whenChanged(
      ({ dump, base }) => [dump, base],
      () => element.setAttribute("aria-busy", "true"),
    );
  }

  /** @param {Topic[]} topics A listener to several of them is called once. */
  emit(...topics) {
    const called = this.#listeners.filter(([topic]) => topics.includes(topic)).map(([, listener]) => listener);
    for (const listener of new Set(called)) listener();
  }

  /** The state as a link holds it, where a selected box that no op owns goes by its own key. */
  get linked() {
    return {
      ...this.state,
      sel: this.state.sel ?? this.view?.drawing.groups.find(({ id }) => id === this.cursor)?.key,
    };
  }

  /** What a move builds on: the view on its way, unless that is of another dump, where keys name other ops. */
  get #latest() {
    const { state, pending } = this;
    return pending && pending.state.dump === state.dump && pending.state.base === state.base ? pending.state : state;
  }

  /** The legend of the side that is shown. */
  get legend() {
    const drawing = this.view?.drawing;
    return (drawing?.sides[this.state.side ?? ""] ?? drawing)?.legend;
  }

  /**
   * The box of the innermost call that is open around an element.
   * @param {string | null} element
   */
  callAround(element) {
    const { groups = [], nodes = [] } = this.view?.drawing ?? {};
    const find = (/** @type {string | null | undefined} */ id) => groups.find((group) => group.id === id);
    const node = element?.replace(/b\d+$/, "");
    let box = find((nodes.find(({ id }) => id === node) ?? find(node))?.group);
    while (box && !box.function) box = find(box.group);
    return box;
  }

  /**
   * @param {string} text A passing message.
   * @param {boolean} [working] Whether it is about work under way, and stays until the next one.
   */
  say(text, working = false) {
    this.remark = { text, working };
    this.emit("remark");
  }

  /** @param {Promise<View>} [firstView] */
  begin(firstView) {
    return this.#load(this.state, { replace: true }, firstView);
  }

  /**
   * Changes what does not affect the layout.
   * @param {State} changes
   */
  set(changes) {
    this.state = { ...this.state, ...changes };
    this.#record(true);
    if (!("at" in changes)) this.emit("state");
  }

  /**
   * Goes to another layout.
   * @param {State} changes
   * @param {Move} [move]
   */
  go(changes, move = {}) {
    const state = this.#latest;
    const follow = "sel" in changes && changes.sel !== this.state.sel ? undefined : state.follow;
    return this.#load({ ...state, at: undefined, follow, ...changes }, move);
  }

  /**
   * @param {string | null} element
   * @param {string} [key] The op that it shows.
   */
  select(element, key, replace = true) {
    if (element !== this.cursor) this.marks.related = [];
    this.cursor = element;
    this.state = { ...this.state, ...this.#selecting(element, key) };
    this.#record(replace);
    this.emit("selection");
  }

  /**
   * @param {string | null} element
   * @param {string} [key]
   */
  #selecting(element, key) {
    const call = this.callAround(element);
    const twice = this.view?.drawing.groups.some((one) => one !== call && one.open && one.function === call?.function);
    const follow = key && key === this.state.sel ? this.state.follow : undefined;
    return { sel: key, follow, call: twice ? call?.key : undefined };
  }

  /** Ends the selection, and what the panels had made stand out. */
  clear() {
    this.mark("spotlight", []);
    this.select(null);
    this.emit("cleared");
  }

  /**
   * Selects an op wherever it is, and brings it into sight.
   * @param {string} key
   */
  async reveal(key) {
    const drawn = this.pending ? null : document.querySelector(`.pane [id][data-op="${CSS.escape(key)}"]`);
    if (!drawn) return this.go({}, { extra: { reveal: key }, arrival: { seek: true } });
    this.select(drawn.id, key, key === this.state.sel);
    this.emit("seek");
  }

  /**
   * Opens or closes a group.
   * @param {DrawnGroup} group
   * @param {Point} point Where in the drawing it was clicked.
   */
  toggle(group, point) {
    const { id, key } = group;
    if (!this.backend.live) return this.#refuseToOpen(id);
    return this.go(this.#toggled(group), { arrival: { toggled: { key, point, selected: id === this.cursor } } });
  }

  /**
   * Has the server draw what toggling the group would show, so that the click finds it done.
   * @param {DrawnGroup} group
   */
  prepare(group) {
    if (!this.backend.live || this.pending) return;
    this.#prepared?.control.abort();
    const selecting = group.op ? this.#selecting(group.id, group.op) : {}; // As the click will.
    const state = { ...this.state, ...this.#toggled(group), ...selecting, at: undefined };
    const extra = { have: this.view?.token };
    const control = new AbortController();
    const answer = this.backend.ask("view", state, extra, control.signal);
    this.#prepared = { query: toQuery(state, extra), answer, control };
    return answer.catch(() => {
      if (this.#prepared?.answer === answer) this.#prepared = null;
    });
  }

  /** @param {DrawnGroup} group */
  #toggled({ key, open }) {
    const state = this.#latest;
    const [opened, closed] = [state.open, state.closed].map((keys) => (keys ?? []).filter((other) => other !== key));
    (open ? closed : opened).push(key);
    return { open: opened, closed, sel: this.state.sel };
  }

  /**
   * Opens a group and all that is in it.
   * @param {DrawnGroup} [group] Otherwise, the whole view.
   * @param {Point} [point]
   */
  unfold(group, point) {
    if (!this.backend.live) return this.say(FIXED_BOXES);
    const toggled = group && { key: group.key, point: point ?? group, selected: group.id === this.cursor };
    return this.go({}, { extra: { unfold: group?.key ?? "all" }, arrival: { toggled } });
  }

  /**
   * @param {string} name
   * @param {boolean} [called] Whether to keep a way back to the present view.
   */
  openFunction(name, called = false) {
    const trail = called ? [...this.trail, this.state] : [];
    return this.go({ ...WHOLE_GRAPH, fn: name, sel: undefined, open: [], closed: [] }, { trail });
  }

  /** @param {number} depth The place in the trail to return to. */
  retrace(depth) {
    const state = this.trail[depth];
    return state && this.#load(state, { trail: this.trail.slice(0, depth) });
  }

  /**
   * @param {"spotlight" | "related" | "lineage" | "matches"} kind
   * @param {string[]} elements
   */
  mark(kind, elements) {
    this.marks[kind] = elements;
    this.emit("marks");
  }

  /**
   * Makes a function that asks about the present view, and resolves to null if a later call overtakes it or it fails.
   * @template {keyof Answers} Q
   * @param {Q} question
   * @param {(error: Error) => unknown} [onError] For errors that the caller shows itself.
   */
  asker(question, onError) {
    let control = new AbortController();
    return async (/** @type {Extra | null} Null only cancels. */ extra = {}) => {
      control.abort();
      control = new AbortController();
      const { signal } = control;
      try {
        const answer = extra && (await this.backend.ask(question, this.state, extra, signal));
        return signal.aborted ? null : answer;
      } catch (error) {
        if (signal.aborted || !(error instanceof Error)) return null;
        if (onError && !(error instanceof Unreachable)) onError(error);
        else this.fail(error, () => this.go({ at: this.state.at }, { replace: true }));
        return null;
      }
    };
  }

  /** Gives up on the view that is on its way. The server drops work that nobody waits for. */
  cancel() {
    this.pending?.control.abort();
    this.pending = null;
    if (this.view) this.#record(true);
    else {
      window.stop(); // The first view comes with the page.
      this.fail(new Error("It was cancelled."), () => location.reload());
    }
    this.emit("busy", "state");
  }

  /**
   * @param {Error} error
   * @param {() => unknown} retry
   */
  fail(error, retry) {
    this.failure = { error, retry };
    this.emit("failure");
  }

  /**
   * @param {State} state
   * @param {Move} move
   * @param {Promise<View>} [given]
   */
  async #load(state, move, given) {
    this.pending?.control.abort();
    const extra = { ...move.extra, have: this.view?.token };
    const prepared = this.#prepared?.query === toQuery(state, extra) ? this.#prepared : this.#prepared?.control.abort();
    const control = prepared?.control ?? new AbortController();
    this.#prepared = null;
    this.pending = { state, extra: move.extra, control };
    this.emit("busy");
    const outcome = await (given ?? prepared?.answer ?? this.backend.ask("view", state, extra, control.signal)).catch(
      (/** @type {Error} */ error) => error,
    );
    if (control.signal.aborted) return;
    this.pending = null;
    if (outcome instanceof Error) {
      if (this.view) this.#record(true); // Back and Forward have changed the address already.
      this.fail(outcome, () => this.#load(state, move));
    } else this.#arrive(outcome, state, move);
    this.emit("busy", "state");
  }

  /**
   * @param {View} view
   * @param {State} asked
   * @param {Move} move
   */
  #arrive(view, asked, { arrival = {}, trail, replace = false }) {
    if (this.view) completeFrom(this.view.drawing, view.drawing);
    const { side, only, q, source, table } = replace || asked.at ? asked : this.state;
    // A colouring that nobody chose stays unset, so that it follows the input from pass to pass.
    const state = { ...parseState(view.drawing.state), color: asked.color, side, q, source, table, at: asked.at };
    const elsewhere = state.fn !== this.state.fn || state.dump !== this.state.dump;
    this.trail = trail ?? (elsewhere && !replace ? [] : this.trail);
    this.state = { ...state, only: view.drawing.legend.some(({ key }) => key === only) ? only : undefined };
    this.view = view;
    this.arrival = arrival;
    if (view.drawing.groups.some(({ key }) => key === asked.sel)) this.state.sel = undefined;
    this.cursor = view.selected;
    this.marks = { spotlight: [], related: [], lineage: [], matches: [] };
    this.failure = null;
    this.#record(replace);
    this.emit("view", "selection", "failure");
    if (view.remark) this.say(view.remark);
  }

  /** @param {string} element A box of an exported file, which a click can only select. */
  #refuseToOpen(element) {
    if (element === this.cursor) this.say(FIXED_BOXES);
    else this.select(element);
  }

  /** Follows the browser's Back and Forward. */
  #restore() {
    this.#load(parseLink(location.search), { replace: true, trail: history.state?.trail ?? [] });
  }

  /** @param {boolean} replace */
  #record(replace) {
    // An exported file's own address may be one that the browser will not let a page change.
    if (!this.backend.live) return;
    history[replace ? "replaceState" : "pushState"]({ trail: this.trail }, "", `?${toLink(this.linked)}`);
  }
}
