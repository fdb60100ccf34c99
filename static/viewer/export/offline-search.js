// Search in an exported file, in the language that passlens/search/query.py reads.

/** @import { Bundle, Extra, Found, Match, SearchField, State } from "viewer/types.js" */

const LOOKS_LIKE_PATTERN = /\.[*+]|[|\\]|^\^|\$$/;
const PAGE = 200;
const BEFORE_MATCH = 28;

/** @param {string} text */
const escaped = (text) => text.replace(/[^\w\s]/g, "\\$&");

/**
 * @param {string} query
 * @param {SearchField[]} fields
 */
function parse(query, fields) {
  const names = fields.map(({ name }) => escaped(name)).join("|");
  const words = new RegExp(String.raw`(-(?=[^\s\d]))?(?:(${names}):)?(?:"([^"]*)"?|/(.+?)/(?!\S)|(\S*))`, "gi");
  return [...query.matchAll(words)].flatMap(([, negated, prefix, quoted, slashed, bare]) => {
    const word = slashed ?? quoted ?? bare ?? "";
    const wholeName = /^\w.*\.[a-zA-Z]+:\d+$/.test(word) ? String.raw`(?<![\w.-])` : "";
    const literal = wholeName + escaped(word) + (/:\d+$/.test(word) ? String.raw`(?!\d)` : "");
    const pattern = new RegExp(slashed || LOOKS_LIKE_PATTERN.test(bare ?? "") ? word : literal, "i");
    const places = fields.flatMap(({ name, unprefixed }, place) =>
      (prefix ? name === prefix.toLowerCase() : unprefixed && new RegExp(unprefixed, "i").test(word)) ? [place] : [],
    );
    return word ? [{ places, negated: Boolean(negated), pattern }] : [];
  });
}

/**
 * @param {Bundle} bundle
 * @param {SearchField[]} fields
 * @param {Record<string, string[]>} elements The elements that show each op in the present view.
 * @param {State} state
 * @param {Extra} extra
 * @returns {Found}
 */
export function searchOffline({ searchable, texts }, fields, elements, { q = "", side, sel }, extra) {
  const terms = parse(q, fields);
  const hiddenSide = texts.diff && { before: "after", after: "before" }[side ?? ""];
  const hits = searchable.filter(
    (entry) =>
      terms.length &&
      entry.side !== hiddenSide &&
      terms.every(
        ({ negated, places, pattern }) =>
          negated !== places.some((place) => entry.fields[place]?.some((text) => pattern.test(text))),
      ),
  );
  const distinct = [...Map.groupBy(hits, ({ key }) => key).values()].flatMap((versions) => versions.slice(0, 1));
  const byFunction = Map.groupBy(distinct, (entry) => entry.function);
  const found = [...new Set([String(extra.first), ...byFunction.keys()])].flatMap((name) => byFunction.get(name) ?? []);
  const selected = Math.max(
    0,
    found.findIndex(({ key }) => key === sel),
  );
  const start = extra.start === "selection" ? selected - (selected % PAGE) : Number(extra.start ?? 0);
  const wanted = terms.find(({ negated }) => !negated);
  /** @type {Match[]} */
  const matches = found.slice(start, start + PAGE).map((entry) => {
    const candidates = [entry.text, ...(wanted?.places ?? []).flatMap((place) => entry.fields[place] ?? [])];
    const match = candidates.map((one) => wanted?.pattern.exec(one)).find(Boolean);
    const [whole, at, hit] = match ? [match.input, match.index, match[0]] : [entry.text, 0, ""];
    const before = at > BEFORE_MATCH ? `…${whole.slice(at - BEFORE_MATCH, at)}` : whole.slice(0, at);
    return { ...entry, excerpt: [before, hit, whole.slice(at + hit.length)] };
  });
  return {
    total: found.length,
    start,
    matches,
    functions: Object.fromEntries([...byFunction].map(([name, members]) => [name, members.length])),
    elements: found.flatMap(({ key }) => elements[key] ?? []),
  };
}
