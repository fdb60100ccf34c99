// The lists and tables inside the details panel.

import { highlight } from "viewer/source/highlight.js";
import { h, number, plural } from "viewer/widgets/dom.js";
import { copyButton, opLinks, shortened } from "viewer/widgets/widgets.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Details, Fact, Port } from "viewer/types.js" */

const PORTS_AT_FIRST = 16;
const ONE_LINE = 34;
const SHORT_VALUE = 400;
/** Titles of the sections that were folded, which stay so from op to op. */
const folded = new Set();

/**
 * @param {string} title
 * @param {Node | false} body
 * @param {number} [count]
 */
export function section(title, body, count) {
  if (!body) return false;
  const summary = h("summary", {}, title, (count && h("span", { class: "muted" }, number(count))) || null);
  const element = h("details", { class: "part", open: !folded.has(title) }, summary, body);
  element.addEventListener("toggle", () => (element.open ? folded.delete(title) : folded.add(title)));
  return element;
}

/**
 * @param {Session} session
 * @param {Fact[]} facts
 */
export function factList(session, facts) {
  const rows = facts.flatMap(({ term, text, note, refs, more, search }) => {
    const words = text.split(/(?=\/)/).flatMap((part) => [h("wbr"), part]);
    const onclick = () => session.set({ q: search ?? undefined });
    const said = search ? h("button", { class: "search-link", title: `Search for ${search}`, onclick }, words) : words;
    return [
      h("dt", {}, term),
      h("dd", {}, text && h("div", {}, said), note && h("div", { class: "muted" }, note), opLinks(session, refs, more)),
    ];
  });
  return h("dl", { class: "facts" }, rows);
}

/**
 * @param {Session} session
 * @param {Port[]} ports
 * @param {"from" | "to"} direction
 */
export function portList(session, ports, direction) {
  const draw = (/** @type {Port} */ { name, type, control, notes, ends, more }) =>
    h(
      "div",
      { class: `port ${direction}` },
      h(
        "div",
        { class: "row top" },
        h(
          "code",
          { class: "grow" },
          name && h("span", { class: "t-value" }, `${name} `),
          control ? h("span", { class: "chip" }, "control") : highlight(type ?? ""),
        ),
        !control && type && copyButton("the type", type),
      ),
      notes.length > 0 &&
        h(
          "dl",
          { class: "facts" },
          notes.flatMap(([term, text]) => [h("dt", {}, term), h("dd", {}, text)]),
        ),
      opLinks(session, ends, more),
      !ends.length && direction === "to" && h("span", { class: "muted" }, "unused"),
    );
  return h("div", {}, shortened(ports, draw, PORTS_AT_FIRST));
}

/** @param {Details["attributes"]} attributes */
export function attributeList(attributes) {
  const draw = (/** @type {Details["attributes"][number]} */ { name, value, omitted, preview }) => {
    const cut = omitted > 0 && h("span", { class: "muted" }, ` … ${plural(omitted, "more character")}`);
    const text = h("pre", {}, highlight(value), cut);
    const title = h("code", { class: "muted" }, name);
    const copier = !omitted && copyButton(name, value);
    if (name.length + value.length <= ONE_LINE) return h("div", { class: "attribute row" }, title, text, copier);
    const folds = preview || value.length > SHORT_VALUE;
    return h(
      "div",
      { class: "attribute" },
      h("div", { class: "row" }, title, copier),
      preview && h("pre", { class: "preview" }, preview),
      folds ? h("details", {}, h("summary", {}, preview ? "As written" : `${value.slice(0, 36)}…`), text) : text,
    );
  };
  return h("div", {}, attributes.map(draw));
}

/** @param {Details["changes"]} changes */
export function changeTable(changes) {
  const rows = changes.flatMap(({ name, old, new: now }) => [
    h("tr", {}, h("th", { colspan: 2, scope: "colgroup" }, name)),
    h("tr", {}, h("td", { class: "was" }, marked(old, now, "del")), h("td", { class: "now" }, marked(now, old, "ins"))),
  ]);
  const head = h(
    "tr",
    { class: "visually-hidden" },
    h("th", { scope: "col" }, "Before"),
    h("th", { scope: "col" }, "After"),
  );
  return h("table", { class: "old-and-new" }, head, rows);
}

/**
 * A value with the stretch that differs from the other one marked.
 * @param {string | null} text
 * @param {string | null} other
 * @param {"del" | "ins"} tag
 */
function marked(text, other, tag) {
  if (text === null) return h("span", { class: "muted" }, "none");
  const [mine, theirs] = [text, other ?? ""].map((value) => value.match(/\w+|\W/gu) ?? []);
  const shared = Math.min(mine.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < shared && mine[start] === theirs[start]) start++;
  while (start + end < shared && mine.at(-1 - end) === theirs.at(-1 - end)) end++;
  const part = (/** @type {number} */ from, to = mine.length) => mine.slice(from, to).join("");
  return h("code", {}, part(0, start), h(tag, {}, part(start, mine.length - end)), part(mine.length - end));
}
