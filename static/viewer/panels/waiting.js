// While a view takes long: what the server is busy with, and a way to give up.

import { h } from "viewer/widgets/dom.js";

/** @import { Session } from "viewer/session.js" */

const POLL_MS = 500;

/**
 * A line that follows the server's work for as long as it is on the page, and a button that cancels the view.
 * @param {Session} session
 * @param {number} since When the view was asked for, by `performance.now()`.
 * @returns {HTMLElement[]}
 */
export function progressAndCancel(session, since) {
  // Screen readers would read out every change.
  const line = h("span", { class: "muted", "aria-hidden": "true" });
  const follow = async () => {
    if (!line.isConnected || !session.pending) return;
    const { activity } = await fetch(`${location.pathname}/activity`)
      .then((response) => response.json())
      .catch(() => ({}));
    line.textContent = `${activity ?? "Waiting"} · ${Math.round((performance.now() - since) / 1000)} s`;
    setTimeout(follow, POLL_MS);
  };
  setTimeout(follow);
  return [line, h("button", { class: "button", onclick: () => session.cancel() }, "Cancel")];
}
