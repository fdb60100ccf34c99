// The entry point of the served page.

import { start } from "viewer/main.js";
import { Unreachable } from "viewer/session.js";
import { parseLink, setDumpNames, toQuery } from "viewer/state.js";
import { byId } from "viewer/widgets/dom.js";

/** @import { Backend, View } from "viewer/types.js" */

/** @type {Backend} */
const server = {
  live: true,
  async ask(question, state, extra, signal) {
    const url = `${location.pathname}/${question}?${toQuery({ ...state, at: undefined }, extra)}`;
    const response = await fetch(url, { signal }).catch((error) => {
      throw signal?.aborted ? error : new Unreachable();
    });
    const body = await response.json().catch(() => null);
    signal?.throwIfAborted();
    if (response.ok && body && !body.error) return body;
    // Without our own message, the answer is a proxy's or was cut short.
    throw body?.error ? new Error(body.error.message) : new Unreachable();
  },
};

/** @returns {Promise<View>} The view at the end of the page, which may still be on its way. */
async function firstView() {
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  const data = document.getElementById("first-data");
  if (!data) throw new Unreachable();
  const view = JSON.parse(data.textContent ?? "");
  data.remove();
  const holder = byId("first-drawing");
  holder.remove();
  if (view.error) throw new Error(view.error.message);
  return { ...view, svg: holder.firstElementChild };
}

const boot = JSON.parse(byId("boot").textContent ?? "");
setDumpNames(boot.dump_names);
const linked = parseLink(location.search, boot.linked_dumps);
start(server, boot.is_earlier_link ? { ...linked, at: undefined } : linked, firstView());
