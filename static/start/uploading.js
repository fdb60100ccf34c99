/** Sending an input or asking for an example, with progress, and going to its view. */

import { call, ROOT } from "./api.js";
import { find, showFailure } from "./page.js";
import { onlyInputs } from "./signatures.js";

/** @import { Input } from "./inputs.js" */

const card = find("#open", HTMLElement);
const busy = find("#busy", HTMLElement);
const busyText = find("#busy-text", HTMLElement);
const bar = find("progress", HTMLProgressElement);
const cancel = find("#cancel", HTMLButtonElement);
const failure = find("#failure", HTMLElement);
const { maxBytes, maxFiles } = find("main", HTMLElement).dataset;

/** @param {unknown} error */
export function fail(error) {
  showFailure(failure, error);
}

/** @param {Input[]} inputs */
export function upload(inputs) {
  const name = inputs.map((input) => input.name).join(" → ");
  return open(`Looking through ${name}`, async (signal) => {
    const body = await form(inputs, name, signal);
    /** @param {number} fraction */
    const onProgress = (fraction) => (fraction < 1 ? show(`Sending ${name}`, fraction) : show(`Reading ${name}`));
    onProgress(0);
    const { id } = await call("POST", "uploads", { body, signal, onProgress });
    // Until now, hanging up was enough for the server to keep nothing.
    signal.addEventListener("abort", () => call("DELETE", `uploads/${id}`).catch(fail));
    return `v/${id}`;
  });
}

/** @param {string} name */
export function openExample(name) {
  return open("Opening the example", async (signal) => (await call("POST", `examples/${name}`, { signal })).url);
}

/**
 * @param {string} message
 * @param {(signal: AbortSignal) => Promise<string>} request gives the address to go to
 */
async function open(message, request) {
  if (!busy.hidden) return;
  const controller = new AbortController();
  const focused = document.activeElement;
  const restore = () => {
    setBusy(false);
    if (focused instanceof HTMLElement) focused.focus();
  };
  cancel.onclick = () => {
    window.stop(); // The view may already be on its way.
    controller.abort();
    restore();
  };
  failure.hidden = true;
  setBusy(true);
  show(message);
  cancel.focus();
  try {
    location.assign(new URL(await request(controller.signal), ROOT));
  } catch (error) {
    if (controller.signal.aborted) return;
    restore();
    fail(error);
  }
}

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  busy.hidden = !isBusy;
  for (const covered of card.querySelectorAll("[role^=tab]")) covered.toggleAttribute("inert", isBusy);
}

/**
 * @param {string} message
 * @param {number} [fraction]
 */
function show(message, fraction) {
  if (busyText.textContent !== `${message}…`) busyText.textContent = `${message}…`;
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
}

/**
 * @param {Input[]} inputs
 * @param {string} title
 * @param {AbortSignal} signal
 */
async function form(inputs, title, signal) {
  const members = [];
  let [leftOut, unread] = [0, 0];
  for (const [side, input] of inputs.entries()) {
    const found = input.folder ? await onlyInputs(input.members, signal) : { sent: input.members, unread: 0 };
    if (!found.sent.length) {
      throw new Error(`${input.name} holds no IR or pass dump that passlens knows. Choose one file to learn why.`);
    }
    for (const member of found.sent) members.push({ ...member, side });
    leftOut += input.members.length - found.sent.length;
    unread += found.unread;
  }
  const size = members.reduce((sum, { file }) => sum + file.size, 0);
  if (size > Number(maxBytes) || members.length > Number(maxFiles)) {
    const limit = `${Number(maxBytes) / 2 ** 30} GiB in ${Number(maxFiles).toLocaleString("en")} files`;
    throw new Error(`An upload may hold up to ${limit}. Send ${title} compressed, as a .tar.gz or a .zip.`);
  }
  const body = new FormData();
  const manifest = members.map(({ name, file, side }) => ({ name, side, mtime: file.lastModified / 1000 }));
  const isPasted = inputs.every((input) => input.pasted);
  body.append("title", isPasted ? "Pasted" : title);
  if (isPasted) body.append("unnamed", "1");
  body.append("left_out", String(leftOut));
  body.append("unread", String(unread));
  body.append("manifest", JSON.stringify(manifest));
  for (const { file } of members) body.append("file", file);
  return body;
}
