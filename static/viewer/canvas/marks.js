// Sets the classes by which graph/marks.css shows the selection, search matches and what is isolated.

import { byId } from "viewer/widgets/dom.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Drawing, View } from "viewer/types.js" */

/**
 * @param {Session} session
 * @param {Canvas} canvas
 */
export function addMarks(session, canvas) {
  /** @type {string | undefined} */
  let hovered;
  /** @type {Element[]} */
  let partners = [];
  const markPartners = () => {
    for (const element of partners) element.classList.remove("partner");
    const drawing = session.view?.drawing;
    const ids = drawing ? [...partnersOf(drawing, session.cursor), ...partnersOf(drawing, hovered)] : [];
    ids.push(
      ...(drawing?.edges ?? [])
        .filter((edge) => [edge.id, edge.from, edge.to].includes(hovered ?? ""))
        .map(({ id }) => id),
    );
    partners = canvas.panes.flatMap(({ elements }) => ids.flatMap((id) => elements.get(id) ?? []));
    for (const element of partners) element.classList.add("partner");
  };
  for (const type of ["pointerover", "pointerleave"]) {
    byId("panes").addEventListener(type, ({ target }) => {
      const id = /** @type {Element} */ (target).closest("[data-id]")?.getAttribute("data-id") ?? undefined;
      if (id === hovered) return;
      hovered = id;
      markPartners();
    });
  }
  session.watch(["view", "state", "selection"], markPartners);
  session.watch(["view", "state", "selection", "marks"], (view) => {
    const { cursor, marks } = session;
    const standingOut = new Set([...marks.spotlight, ...marks.related, ...marks.lineage, ...isolated(session, canvas)]);
    const lit = new Set([...standingOut, ...edgesToLight(view, cursor, standingOut)]);
    const classes = { selected: new Set([cursor]), lit, match: new Set(marks.matches), faulty: new Set(view.faulty) };
    for (const { svg, elements } of canvas.panes) {
      svg.classList.toggle("dimmed", standingOut.size > 0);
      for (const [name, ids] of Object.entries(classes)) {
        const marked = new Set(Array.from(ids, (id) => elements.get(id ?? "")));
        for (const element of svg.querySelectorAll(`[data-id].${name}`))
          if (!marked.has(element)) element.classList.remove(name);
        for (const element of marked) element?.classList.toggle(name, true);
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
 * The elements that share a value with this one though no line joins them: a loop variable's pins, a value's badges.
 * @param {Drawing} drawing
 * @param {string | null | undefined} id
 */
function partnersOf({ nodes, groups }, id) {
  const items = id ? [...nodes, ...groups] : [];
  const badges = items.flatMap(({ badges }) => badges);
  const badge = badges.find((one) => one.id === id);
  const pins = items.flatMap((item) =>
    item.id === id ? (item.receives ?? []) : item.receives?.includes(id ?? "") ? [item.id] : [],
  );
  const alike = badges.filter((one) => one !== badge && (one.sources.includes(id ?? "") || one.key === badge?.key));
  return [...pins, ...alike.map((one) => one.id), ...(badge?.sources ?? [])];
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
