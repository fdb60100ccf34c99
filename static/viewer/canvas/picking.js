// What a click on the drawing does.

import { centreOf, contains } from "viewer/canvas/boxes.js";
import { VERY_FAR } from "viewer/canvas/camera.js";
import { svgOf } from "viewer/canvas/canvas.js";
import { byId } from "viewer/widgets/dom.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Point } from "viewer/types.js" */

const REST_MS = 40;
const OPENS_ON_CLICK = ".group.closed:not(.op)";

/**
 * @param {Session} session
 * @param {Canvas} canvas
 * @param {(ends: string[]) => unknown} offer Goes to the first of several elements.
 */
export function addPicking(session, canvas, offer) {
  prepareLikelyGroup(session, canvas);
  byId("panes").addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    const named = canvas.items.get(target.getAttribute("data-box") ?? "");
    if (named) return canvas.camera.fill(named);
    const hit = target.closest(".stub, .edge, .badge, .node, .group");
    const point = canvas.camera.toWorld(canvas.pixel(event));
    const far = canvas.camera.zoom < VERY_FAR;
    // From too far out to read, a click on anything but an op means "closer".
    const spot = { ...point, width: 0, height: 0 };
    if (far && !target.closest(".node, .closed") && contains({ x: 0, y: 0, ...canvas.camera.world }, spot))
      return canvas.camera.seek(spot);
    if (!(hit instanceof SVGElement)) return session.clear();
    const { id = "", op, goto, target: otherEnds = "", from, to } = hit.dataset;
    if (hit.matches(".stub")) return goto ? session.reveal(goto) : offer(otherEnds.split(" "));
    if (hit.matches(".edge")) return visit(session, canvas, farther(canvas, point, [from, to]));
    if (session.state.show === "calls" && hit.matches(".node"))
      return event.detail === 1 && activate(session, canvas, id);
    if (event.shiftKey && hit.matches(".group")) return unfold(session, canvas, id, point);
    if (far) return visit(session, canvas, id);
    const toggles = hit.matches(OPENS_ON_CLICK) || Boolean(target.closest(".handle"));
    // The second click of a double click would undo the first.
    if (toggles && event.detail > 1) return;
    if (toggles && !op) return activate(session, canvas, id, point);
    session.select(id, op);
    if (toggles || event.detail > 1) activate(session, canvas, id, point);
  });
}

/**
 * A closed group on which the pointer or the keyboard's cursor rests is likely to be opened next.
 * @param {Session} session
 * @param {Canvas} canvas
 */
function prepareLikelyGroup(session, canvas) {
  let timer = 0;
  /** @type {Element | null | undefined} */
  let likely;
  const restOn = (/** @type {typeof likely} */ card, wait = REST_MS) => {
    if (card === likely) return;
    likely = card;
    clearTimeout(timer);
    const group = canvas.items.get(card?.getAttribute("data-id") ?? "");
    if (!group || !("open" in group)) return;
    timer = setTimeout(async () => {
      const view = await session.prepare(group);
      if (view) view.svg = svgOf(view);
    }, wait);
  };
  const groupAt = (/** @type {Event} */ { target }) =>
    /** @type {Element} */ (target).closest(`${OPENS_ON_CLICK}, .group.closed > .handle`)?.closest(".group");
  byId("panes").addEventListener("pointerover", (event) => restOn(event.buttons ? null : groupAt(event)));
  // A finger does not hover, but it stays down for a tenth of a second.
  byId("panes").addEventListener("pointerdown", (event) => restOn(groupAt(event), 0));
  for (const type of ["click", "pointerleave"]) byId("panes").addEventListener(type, () => restOn(null));
  session.on(["selection"], () => {
    const selected = canvas.element(session.cursor);
    if (selected?.matches(OPENS_ON_CLICK)) restOn(selected);
  });
}

/**
 * Selects an element and brings it into sight.
 * @param {Session} session
 * @param {Canvas} canvas
 * @param {string | undefined} id
 */
export function visit(session, canvas, id, replace = false) {
  const element = canvas.element(id);
  if (!element) return;
  session.select(element.id, element.getAttribute("data-op") ?? undefined, replace);
  canvas.seek(element.id);
}

/**
 * Opens or closes a group, or opens the function that a node of the call graph stands for.
 * @param {Session} session
 * @param {Canvas} canvas
 * @param {string} id
 * @param {Point} [point]
 */
export function activate(session, canvas, id, point) {
  const item = canvas.items.get(id);
  const callee = canvas.element(id)?.getAttribute("data-function");
  if (item && "open" in item) session.toggle(item, point ?? item);
  else if (callee) session.openFunction(callee, true);
}

/**
 * Opens all that is in a group, or in the view if the element is no group.
 * @param {Session} session
 * @param {Canvas} canvas
 * @param {string | null} id
 * @param {Point} [point]
 */
export function unfold(session, canvas, id, point) {
  const item = canvas.items.get(id ?? "");
  session.unfold(item && "open" in item ? item : undefined, point);
}

/**
 * @param {Canvas} canvas
 * @param {Point} point
 * @param {(string | undefined)[]} ids
 */
function farther(canvas, point, ids) {
  const [first = 0, second = 0] = ids.map((id) => {
    const box = canvas.box(id);
    return box ? Math.hypot(centreOf(box).x - point.x, centreOf(box).y - point.y) : 0;
  });
  return first > second ? ids[0] : ids[1];
}
