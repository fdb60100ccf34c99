// Sets the classes by which graph/marks.css shows the selection, search matches and what is isolated.

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { View } from "viewer/types.js" */

/**
 * @param {Session} session
 * @param {Canvas} canvas
 */
export function addMarks(session, canvas) {
  session.watch(["view", "state", "selection", "marks"], (view) => {
    const { cursor, marks } = session;
    const standingOut = new Set([...marks.spotlight, ...marks.related, ...isolated(session, canvas)]);
    const lit = new Set([...standingOut, ...edgesToLight(view, cursor, standingOut)]);
    const classes = { selected: new Set([cursor]), lit, match: new Set(marks.matches) };
    for (const { svg, elements } of canvas.panes) {
      svg.classList.toggle("dimmed", standingOut.size > 0);
      for (const [name, ids] of Object.entries(classes)) {
        for (const [id, element] of elements) element.classList.toggle(name, ids.has(id));
      }
      for (const stub of svg.querySelectorAll(".stub")) {
        stub.classList.toggle(
          "lit",
          (stub.getAttribute("data-edge") ?? "").split(" ").some((id) => lit.has(id)),
        );
      }
    }
  });
}

/**
 * @param {Session} session
 * @param {Canvas} canvas
 */
function isolated({ state }, { panes }) {
  const members = state.only ? panes[0]?.svg.querySelectorAll(`[data-legend~="${CSS.escape(state.only)}"]`) : [];
  return Array.from(members ?? [], ({ id }) => id);
}

/**
 * The selection's edges, and those among the elements that stand out unless some edges were asked for by name.
 * @param {View} view
 * @param {string | null} cursor
 * @param {Set<string>} standingOut
 */
function edgesToLight({ drawing: { edges } }, cursor, standingOut) {
  const named = edges.some(({ id }) => standingOut.has(id));
  return edges
    .filter(
      ({ from, to }) => from === cursor || to === cursor || (!named && standingOut.has(from) && standingOut.has(to)),
    )
    .map(({ id }) => id);
}
