// Dragging, scrolling and pinching.

import { byId, clamp } from "viewer/widgets/dom.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Point } from "viewer/types.js" */

const DRAG_PIXELS = 4;
const LINE_PIXELS = 16;

/** @param {Canvas} canvas */
export function addGestures(canvas) {
  const surface = byId("panes");
  const { camera } = canvas;
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let travelled = 0;
  // While it moves, the drawing is a texture that the GPU shifts; at rest it is drawn sharp again.
  const moving = () => canvas.root.classList.add("moving");

  surface.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    if (!pointers.size) travelled = 0;
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  });
  surface.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    if (!event.buttons) return release(event);
    const now = { x: event.clientX, y: event.clientY };
    travelled = Math.max(travelled, Math.hypot(now.x - last.x, now.y - last.y));
    if (travelled < DRAG_PIXELS) return;
    surface.setPointerCapture(event.pointerId);
    surface.classList.add("dragging");
    moving();
    pointers.set(event.pointerId, now);
    camera.drag((now.x - last.x) / pointers.size, (now.y - last.y) / pointers.size);
    const other = [...pointers.values()].find((point) => point !== now);
    if (other) {
      const apart = (/** @type {Point} */ { x, y }) => Math.hypot(x - other.x, y - other.y) || 1;
      const middle = { clientX: (now.x + other.x) / 2, clientY: (now.y + other.y) / 2 };
      camera.scale(apart(now) / apart(last), canvas.pixel(middle));
    }
  });
  const release = (/** @type {PointerEvent} */ event) => {
    pointers.delete(event.pointerId);
    surface.classList.toggle("dragging", pointers.size > 0);
  };
  surface.addEventListener("pointerup", release);
  surface.addEventListener("pointercancel", release);
  surface.addEventListener("click", (event) => travelled >= DRAG_PIXELS && event.stopImmediatePropagation(), true);

  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      moving();
      const unit = event.deltaMode ? LINE_PIXELS : 1;
      const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
      // A trackpad's pinch arrives as many small steps with Ctrl held, and a wheel's notch as one large one.
      if (event.ctrlKey || event.metaKey) camera.scale(Math.exp(-clamp(dy, -22, 22) / 100), canvas.pixel(event));
      else if (event.shiftKey && !dx) camera.drag(-dy, 0);
      else camera.drag(-dx, -dy);
    },
    { passive: false },
  );
}
