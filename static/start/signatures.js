/** Telling which files of a folder are input, so that checkpoints, source and notes never leave this machine. */

import { find } from "./page.js";

/** @import { Member } from "./inputs.js" */

/**
 * The server's own rules. In a binary pattern, a character is a byte.
 * @type {{ binary: string[], text: string[], markers: string[], withheld: string, output: string, most_quoted: number }}
 */
const signatures = JSON.parse(find("main", HTMLElement).dataset.signatures ?? "");
const BINARY_START = new RegExp(`^(?:${signatures.binary.join("|")})`, "s");
const IN_TEXT = new RegExp(signatures.text.join("|"), "m");
const SOURCE_OR_DOCUMENT = new RegExp(signatures.withheld, "i");
const NAMED_AS_OUTPUT = new RegExp(signatures.output, "i");
/** Comments and the definitions of aliases, and the first line after them. */
const FIRST_LINE = /^(?:\s*(?:#|!|\/\/).*)*\s*.*/;
const ARCHIVE = /\.(?:zip|tar|tgz|xz|bz2|zst|tar\.gz)$/i;
const HEAD = 1024;
const AT_ONCE = 32;

/**
 * Archives cannot be looked into here, so they go only if they were picked by hand or the folder has nothing else.
 * @param {Member[]} members
 * @param {AbortSignal} signal
 * @returns {Promise<{ sent: Member[], unread: number }>} `unread` counts the files left out that may hold IR.
 */
export async function onlyInputs(members, signal) {
  const archives = new Set(members.filter(({ name }) => ARCHIVE.test(name)));
  const inputs = new Set();
  let quoting = 0;
  const others = members.filter((member) => !archives.has(member) && !SOURCE_OR_DOCUMENT.test(member.name));
  for (let start = 0; start < others.length; start += AT_ONCE) {
    const batch = others.slice(start, start + AT_ONCE);
    const verdicts = await Promise.all(batch.map((member) => verdictOn(member, signal)));
    for (const [at, member] of batch.entries()) if (verdicts[at] === "input") inputs.add(member);
    quoting += verdicts.filter((verdict) => verdict === "quotes").length;
  }
  // A compiler that was killed leaves an empty dump, which is worth knowing.
  const extensions = new Set([...inputs].map(extension));
  const sent = members.filter((member) =>
    archives.has(member)
      ? member.picked || !inputs.size
      : inputs.has(member) || (!member.file.size && extensions.has(extension(member))),
  );
  return { sent, unread: quoting + archives.size - sent.filter((member) => archives.has(member)).length };
}

/** @param {Member} member */
function extension({ name }) {
  return name.split(".").at(-1);
}

/**
 * A log may run for megabytes before its first dump, so text is searched to its end.
 * @param {Member} member
 * @param {AbortSignal} signal
 * @returns {Promise<"input" | "quotes" | "other">}
 */
async function verdictOn({ name, file }, signal) {
  const isGzip = characters(new Uint8Array(await file.slice(0, 2).arrayBuffer())) === "\x1f\x8b";
  const reader = (isGzip ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream()).getReader();
  let [seen, quotes, dumps] = ["", false, 0];
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      signal.throwIfAborted();
      const isFirst = !seen;
      const head = isFirst ? characters(chunk.value.subarray(0, HEAD)) : "";
      if (isBinary(head)) return BINARY_START.test(head) ? "input" : "other";
      // Without its zero bytes and its byte-order mark, UTF-16 reads as well as the rest.
      const text = new TextDecoder()
        .decode(chunk.value)
        .replace(/[\0\ufffd]/g, "")
        .replaceAll("\xa0", " ");
      seen = seen.slice(-HEAD) + text;
      for (const marker of signatures.markers) dumps += text.split(marker).length - 1;
      const found = seen.search(IN_TEXT);
      if (found < 0) continue;
      const startsAsIR = isFirst && found < (seen.match(FIRST_LINE)?.[0].length ?? 0);
      if (startsAsIR || NAMED_AS_OUTPUT.test(name) || dumps > signatures.most_quoted) return "input";
      quotes = true;
    }
    return quotes ? "quotes" : "other";
  } catch (error) {
    if (isGzip && !signal.aborted) return "other";
    throw error;
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** @param {string} head */
function isBinary(head) {
  const isUtf16 = head.startsWith("\xff\xfe") || head.startsWith("\xfe\xff");
  return !isUtf16 && [...head].some((character) => character < "\x07" || (character > "\r" && character < "\x1b"));
}

/** @param {Uint8Array} bytes */
function characters(bytes) {
  return String.fromCharCode(...bytes);
}
