// Colours MLIR and text-proto syntax, one line or value at a time.

import { h } from "viewer/widgets/dom.js";

const TOKEN = new RegExp(
  [
    String.raw`(?<comment>\/\/.*|^\s*# .*)`,
    String.raw`(?<op>"[a-z_][\w]*\.[\w.$]+"(?=\()|(?<![#!@%^\w.])[a-z_]\w*\.[A-Za-z_][\w.$]*(?![\w.$]*\s*=))`,
    String.raw`(?<string>"(?:[^"\\]|\\.)*"?)`,
    String.raw`(?<value>[%^][\w$.-]+(?:#\d+)?)`,
    String.raw`(?<symbol>@[\w$.-]+)`,
    String.raw`(?<type>[!#][\w$.]+|\b(?:tensor|memref|vector)<[\w?*]+>|\b(?:tensor|memref|vector|index|[su]?i\d+|b?f\d+\w*|DT_\w+)\b)`,
    String.raw`(?<number>(?<![\w.])-?(?:0x[\dA-Fa-f]+|\d+(?:\.\d*)?(?:[eE][+-]?\d+)?)\b|\b(?:true|false)\b)`,
  ].join("|"),
  "g",
);

/** @param {string} text */
export function highlight(text) {
  /** @type {(Node | string)[]} */
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const kind = Object.entries(match.groups ?? {}).find(([, token]) => token)?.[0];
    parts.push(text.slice(end, match.index), h("span", { class: `t-${kind}` }, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}
