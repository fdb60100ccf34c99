// Has the server keep the view that the address names, so that after a restart the link opens without reading the upload.
// A move is answered with only what the page lacks, and selecting asks for no view at all.

import { toLink } from "viewer/state.js";

/** @import { Session } from "viewer/session.js" */

/** @param {Session} session */
export function keepLinks(session) {
  const link = () => toLink({ ...session.linked, at: undefined });
  const kept = new Set([link()]);
  // The user has gone to the address bar or a terminal. Any sooner, this drawing would hold up their next click.
  addEventListener("blur", () => {
    if (session.pending || session.failure || kept.has(link())) return;
    kept.add(link());
    fetch(`?${link()}`, { priority: "low" })
      .then((page) => page.blob())
      .catch(() => null);
  });
}
