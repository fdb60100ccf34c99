// Puts the first drawing on screen, and adds the panels only after that.

import { Canvas } from "viewer/canvas/canvas.js";
import { showStatus } from "viewer/panels/status.js";
import { addPanels } from "viewer/panels.js";
import { Session } from "viewer/session.js";
import { byId } from "viewer/widgets/dom.js";

/** @import { Backend, State, View } from "viewer/types.js" */

const PATIENCE_MS = 1200;
const PAINT_MS = 300;

/** Building the panels would hold back the first paint. A tab in the background has none to wait for. */
function painted() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, PAINT_MS);
  });
}

/**
 * @param {Backend} backend
 * @param {State} state
 * @param {Promise<View>} [firstView] If the page brings one.
 */
export async function start(backend, state, firstView) {
  const session = new Session(backend, JSON.parse(byId("boot").textContent ?? ""), state);
  showStatus(session);
  const canvas = new Canvas(session);
  const drawn = session.begin(firstView);
  // The timeline is of use even while a large first graph is still being read.
  const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  await (session.boot.kind === "graph" ? drawn : Promise.race([drawn, patience]));
  await painted();
  addPanels(session, canvas);
  document.body.classList.add("has-panels");
  await drawn;
  document.body.dataset.ready = "";
}
