// Colours the syntax of IR, one line or value at a time.

import { h } from "viewer/widgets/dom.js";

/** @import { Notation } from "viewer/types.js" */

let token = /(?!)/g;

/** Sets how the text of the format in view is told apart. @param {Notation} notation */
export function useNotation({ op, type, comment }) {
  const patterns = {
    comment: String.raw`(?<!\S)${comment.replace(/\W/g, "\\$&")}(?!\w).*`,
    op,
    string: String.raw`"(?:[^"\\]|\\.)*"?`,
    value: String.raw`[%^][\w$.-]+(?:#\d+)?`,
    symbol: String.raw`@[\w$.-]+`,
    type,
    number: String.raw`(?<![\w.])-?(?:0x[\dA-Fa-f]+|\d+(?:\.\d*)?(?:[eE][+-]?\d+)?)\b|\b(?:true|false)\b`,
  };
  const groups = Object.entries(patterns).flatMap(([kind, pattern]) => (pattern ? [`(?<${kind}>${pattern})`] : []));
  token = new RegExp(groups.join("|"), "g");
}

/** @param {string} text */
export function highlight(text) {
  /** @type {(Node | string)[]} */
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(token)) {
    const kind = Object.entries(match.groups ?? {}).find(([, found]) => found)?.[0];
    parts.push(text.slice(end, match.index), h("span", { class: `t-${kind}` }, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}
