// Search in an exported file, in the language that workbench/query.py reads.

/** @import { Bundle, Found, Match } from "viewer/types.js" */

const ANYWHERE = ["op", "name", "device", "type", "attr"];
const WORD = /(-(?=[^\s\d]))?(?:(op|name|device|type|attr|fn):)?(?:"([^"]*)"?|\/(.+?)\/(?!\S)|(\S*))/g;
const LOOKS_LIKE_PATTERN = /\.[*+]|[|\\]|^\^|\$$/;
const MOST_LISTED = 200;
const BEFORE_MATCH = 28;

/** @param {string} query */
function parse(query) {
  return [...query.matchAll(WORD)].flatMap(([, negated, field, quoted = "", slashed, bare = ""]) => {
    const pattern = slashed ?? (LOOKS_LIKE_PATTERN.test(bare) ? bare : (quoted || bare).replace(/[^\w\s]/g, "\\$&"));
    return pattern
      ? [{ fields: field ? [field] : ANYWHERE, negated: Boolean(negated), pattern: new RegExp(pattern, "i") }]
      : [];
  });
}

/**
 * @param {Bundle} bundle
 * @param {Record<string, string>} elements The element that shows each op in the present view.
 * @param {string} query
 * @returns {Found}
 */
export function searchOffline({ searchable, details }, elements, query) {
  const terms = parse(query);
  const found = searchable.filter(
    ({ fields }) =>
      terms.length &&
      terms.every(
        (term) => term.negated !== term.fields.some((name) => fields[name]?.some((text) => term.pattern.test(text))),
      ),
  );
  const wanted = terms.find(({ negated }) => !negated);
  /** @type {Match[]} */
  const matches = found.slice(0, MOST_LISTED).map(({ key, function: name, line, text, fields }) => {
    const texts = [text, ...(wanted?.fields ?? []).flatMap((field) => fields[field] ?? [])];
    const match = texts.map((one) => wanted?.pattern.exec(one)).find(Boolean);
    const [whole, start, hit] = match ? [match.input, match.index, match[0]] : [text, 0, ""];
    const before = start > BEFORE_MATCH ? `…${whole.slice(start - BEFORE_MATCH, start)}` : whole.slice(0, start);
    const ref = { key, name: details[key]?.name ?? "", label: details[key]?.label ?? null };
    return { ...ref, function: name, line, excerpt: [before, hit, whole.slice(start + hit.length)] };
  });
  const functions = [...Map.groupBy(found, (one) => one.function)].map(([name, members]) => [name, members.length]);
  return {
    total: found.length,
    matches,
    functions: Object.fromEntries(functions),
    elements: found.flatMap(({ key }) => elements[key] ?? []),
  };
}
