// The view state, to and from a link's query.

/** @import { Extra, State } from "viewer/types.js" */

const LISTS = ["open", "closed"];
const NAMES =
  "dump base fn show color data group plumbing control side open closed sel call follow lineage focus of to only q source table order at".split(
    " ",
  );

/** What to drop from the state when going to another function or kind of view. */
export const WHOLE_GRAPH = { show: undefined, focus: undefined, of: undefined, to: undefined, order: undefined };

/** What to drop when going to a module in which the present keys mean nothing. */
export const AFRESH = { ...WHOLE_GRAPH, base: undefined, fn: undefined, sel: undefined, open: [], closed: [] };

/**
 * @param {string | [string, string][]} query
 * @returns {State}
 */
export function parseState(query) {
  const parameters = new URLSearchParams(query);
  const present = NAMES.filter((name) => parameters.get(name));
  return Object.fromEntries(
    present.map((name) => [name, LISTS.includes(name) ? parameters.getAll(name) : parameters.get(name)]),
  );
}

/**
 * @param {State} state
 * @param {Extra} [extra]
 */
export function toQuery(state, extra = {}) {
  const values = /** @type {Record<string, string | string[] | undefined>} */ (state);
  const pairs = [...NAMES.map((name) => /** @type {const} */ ([name, values[name]])), ...Object.entries(extra)];
  const parameters = new URLSearchParams();
  for (const [name, value] of pairs) {
    for (const one of [value ?? []].flat()) if (one !== "") parameters.append(name, String(one));
  }
  return parameters.toString();
}

/** @type {string[]} The permanent name of each dump. An exported file has none. */
let dumpNames = [];

/** @param {string[]} names */
export function setDumpNames(names) {
  dumpNames = names;
}

/**
 * The query for an address that may be kept. It names its dumps, as a later release may number them differently.
 * @param {State} state
 */
export function toLink(state) {
  return toQuery(withDumps(state, (number) => dumpNames[Number(number)]));
}

/**
 * @param {string} query
 * @param {Record<string, string>} [known] What the server has found its `dump` and `base` to mean.
 */
export function parseLink(query, known = {}) {
  const number = (/** @type {string} */ name) => (dumpNames.includes(name) ? String(dumpNames.indexOf(name)) : name);
  return withDumps(parseState(query), (name) => (Object.hasOwn(known, name) ? known[name] : number(name)));
}

/**
 * @param {State} state
 * @param {(dump: string) => string | undefined} translate
 * @returns {State}
 */
function withDumps(state, translate) {
  const [dump, base] = [state.dump, state.base].map((one) => one && (translate(one) ?? one));
  return { ...state, dump, base };
}
