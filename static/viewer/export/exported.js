// The entry point of an exported file, which answers from the data that it carries.

import { searchOffline } from "viewer/export/offline-search.js";
import { start } from "viewer/main.js";
import { parseState, toQuery } from "viewer/state.js";
import { byId } from "viewer/widgets/dom.js";

/** @import { Answers, Backend, Bundle, Extra, State, TableRow, View } from "viewer/types.js" */

/**
 * @type {Pick<Answers, "timeline" | "fields" | "ends"> & {state: [string, string][], bundles: [string, string][]}}
 * Each bundle is packed, under `DUMP/BASE`.
 */
const contents = JSON.parse(byId("contents").textContent ?? "");
const packed = new Map(contents.bundles);
/** @type {Map<string, Promise<Bundle>>} */
const unpacked = new Map();

/** @param {string} what */
const absent = (what) => new Error(`This file does not hold ${what}. Open the input with passlens to see it.`);

/** @param {{dump?: string | number, base?: string | number}} point */
const nameOf = ({ dump, base }) => `${dump}/${base ?? ""}`;

/**
 * @param {State | string} point
 * @returns {Promise<Bundle>}
 */
function bundleOf(point) {
  const name = typeof point === "string" ? point : nameOf(point);
  const base64 = packed.get(name);
  if (!base64) throw absent("that pass");
  const unpack = () => {
    const bytes = new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);
    return new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  };
  const bundle = unpacked.get(name) ?? unpack();
  unpacked.set(name, bundle);
  return bundle;
}

/**
 * What an op is in another pass.
 * @param {string} bookmark `DUMP/BASE:KEY`
 * @param {Bundle} target
 */
async function counterpart(bookmark, target) {
  const [, name = "", key = ""] = bookmark.match(/^(.*?):(.*)$/s) ?? [];
  const home = await bundleOf(name);
  const own = new Set(home.identities[key]);
  const alike = (/** @type {string} */ other) => target.identities[other]?.some((number) => own.has(number));
  return home === target ? key : Object.keys(target.identities).find(alike);
}

/**
 * The page that was laid out for a function and a kind of view.
 * @param {Bundle} bundle
 * @param {State} state
 */
function pageOf({ pages }, { fn, show, focus }) {
  return pages.find(({ view }) => {
    const own = parseState(view.drawing.state);
    if (show === "calls" || own.show === "calls") return show === own.show;
    return own.focus === focus && own.fn === (fn ?? pages[0]?.view.drawing.function ?? undefined);
  });
}

/**
 * The present page if it shows the op, else that of the op's own function.
 * @param {Bundle} bundle
 * @param {State} state
 * @param {string} key
 */
function pageWith(bundle, state, key) {
  const name = bundle.searchable.find((entry) => entry.key === key)?.function;
  const candidates = [state.show === "calls" ? null : pageOf(bundle, state), pageOf(bundle, { fn: name })];
  return [...candidates, ...bundle.pages].find((page) => page && Object.hasOwn(page.elements, key));
}

/**
 * @param {State} state
 * @param {Extra} extra
 * @returns {Promise<View>}
 */
async function view(state, { into, against, reveal, anchor }) {
  const stepping = into !== undefined;
  const bundle = await bundleOf(stepping ? nameOf({ dump: into, base: against }) : state);
  const picked = state.follow ?? (stepping && state.sel ? `${nameOf(state)}:${state.sel}` : undefined);
  const follow = reveal ? undefined : picked;
  const sel = stepping ? follow && (await counterpart(follow, bundle)) : (reveal?.toString() ?? state.sel);
  const asked = stepping ? bundle.pages[0] : pageOf(bundle, state);
  const page = (sel && (reveal || stepping) && pageWith(bundle, state, sel)) || asked;
  if (!page || (reveal && !Object.hasOwn(page.elements, reveal))) throw absent("that function");
  const { drawing } = page.view;
  const selected = page.elements[sel ?? ""]?.[0] ?? drawing.groups.find(({ key }) => key === sel)?.id ?? null;
  const own = { ...parseState(drawing.state), sel: selected ? sel : undefined, follow, lineage: state.lineage };
  const [was, is] = [(await bundleOf(state)).details[state.sel ?? ""]?.name, bundle.details[sel ?? ""]?.name];
  const news = selected
    ? was !== is && `${was} is ${is} here.`
    : "This file does not hold the selected op in this pass.";
  return {
    ...page.view,
    drawing: { ...drawing, state: [...new URLSearchParams(toQuery(own))] },
    selected,
    followed: null,
    anchor: (anchor && page.elements[(await counterpart(`${nameOf(state)}:${anchor}`, bundle)) ?? ""]?.[0]) || null,
    remark: (stepping && was && news) || null,
  };
}

/**
 * @param {State} state
 * @param {Extra} extra
 */
async function listing(state, { text }) {
  const bundle = await bundleOf(state);
  const lines = bundle.texts[String(text)];
  if (!lines) throw absent("that text");
  return lines;
}

/**
 * @param {State} state
 * @param {Extra} extra
 */
async function table(state, { sort }) {
  const sides = pageOf(await bundleOf(state), state)?.tables.find(({ name }) => name === state.table)?.sides;
  const found = sides?.[state.side ?? ""] ?? sides?.both;
  if (!found || sort === undefined) return found;
  const order = (/** @type {TableRow} */ one, /** @type {TableRow} */ other) => {
    const [a = null, b = null] = [one.cells[Number(sort)], other.cells[Number(sort)]];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return typeof a === "number" && typeof b === "number" ? b - a : String(a).localeCompare(String(b));
  };
  return { ...found, groups: found.groups.map((group) => ({ ...group, rows: group.rows.toSorted(order) })) };
}

/** @type {{[Q in keyof Answers]?: (state: State, extra: Extra) => Promise<Answers[Q] | undefined>}} */
const answers = {
  view,
  timeline: async () => contents.timeline,
  async details(state, { key }) {
    const { details, details_before: before } = await bundleOf(state);
    return (state.side === "before" && before[String(key)]) || details[String(key)];
  },
  changes: async (state) => pageOf(await bundleOf(state), state)?.changes ?? undefined,
  ends: async () => contents.ends,
  lineage: async (state) => pageOf(await bundleOf(state), state)?.lineage ?? undefined,
  fields: async () => contents.fields,
  tables: async (state) => ({ tables: pageOf(await bundleOf(state), state)?.tables ?? [] }),
  table,
  async search(state, extra) {
    const bundle = await bundleOf(state);
    return searchOffline(bundle, contents.fields.fields, pageOf(bundle, state)?.elements ?? {}, state, extra);
  },
  async lines(state, extra) {
    const lines = await listing(state, extra);
    return { ...lines, rows: lines.rows.slice(Number(extra.start), Number(extra.start) + Number(extra.count)) };
  },
  async locate(state, extra) {
    const { rows } = await listing(state, extra);
    const own = rows.findIndex(({ cells }) => cells.some((cell) => cell?.key === extra.key));
    const mentions = (/** @type {typeof rows[number]} */ { cells }) =>
      cells.some((cell) => cell?.parts.some(([, key]) => key === extra.key));
    const row = own < 0 ? rows.findIndex(mentions) : own;
    return { text: String(extra.text), row: row < 0 ? null : row };
  },
};

/** @type {Backend} */
const file = {
  live: false,
  async ask(question, state, extra = {}) {
    const answer = await answers[question]?.(state, extra);
    if (answer === undefined) throw absent("that");
    return answer;
  },
};

document.body.classList.add("exported");
start(file, parseState(contents.state));
