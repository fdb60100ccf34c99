// The map of the drawing, and the zoom buttons. It lies small under the canvas, until asked to float large over it.

import { contains, scaled } from "viewer/canvas/boxes.js";
import { statusOf } from "viewer/canvas/canvas.js";
import { byImportance, LANDMARKS, Signs } from "viewer/canvas/signs.js";
import { byId, clamp, onClick, press } from "viewer/widgets/dom.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Box } from "viewer/types.js" */

const PADDING = 3;
const SMALL = { width: 84, height: 42 };
/** The most of the canvas that the large map takes. */
const SHARE = { width: 0.4, height: 0.75, area: 0.16 };
const DRAG_PIXELS = 4;
const ZOOM_STEP = 1.3;
/** @type {Record<string, string>} */
const STATUS_COLOURS = { added: "--good", removed: "--bad", changed: "--warn", moved: "--note" };
/** @type {Record<string, string>} */
const BOX_COLOURS = { while: "--g-loop", cond: "--g-branch", case: "--g-branch", island: "--g-island" };

/**
 * @param {Session} session
 * @param {Canvas} canvas
 */
export function addMinimap(session, canvas) {
  const { camera } = canvas;
  const map = /** @type {HTMLCanvasElement} */ (byId("minimap"));
  const [frame, holder] = [byId("minimap-frame"), byId("minimap-holder")];
  const signs = new Signs(10);
  holder.append(signs.root);
  let [large, size] = [false, SMALL];

  /** A very long drawing is stretched across, or it would be a hairline. */
  const scales = () => {
    const [x, y] = [(size.width - 2 * PADDING) / camera.world.width, (size.height - 2 * PADDING) / camera.world.height];
    return { x: Math.min(x, 4 * y), y: Math.min(y, 4 * x) };
  };
  const project = (/** @type {Box} */ box) => {
    const { x, y } = scales();
    const [left, top] = [(size.width - camera.world.width * x) / 2, (size.height - camera.world.height * y) / 2];
    const small = scaled(box, x, y);
    return { ...small, x: left + small.x, y: top + small.y };
  };
  const follow = () => {
    const { x, y, width, height } = project(camera.sight);
    Object.assign(frame.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    byId("zoom-reset").textContent = `${Math.round(camera.zoom * 100)}%`;
  };
  const paint = () => {
    size = large ? largeSize(camera.world, canvas.root.getBoundingClientRect()) : SMALL;
    camera.corner = large ? { width: size.width + 12, height: size.height + 12 } : { width: 0, height: 0 };
    holder.classList.toggle("float", large);
    press(byId("map-size"), large);
    [map.width, map.height] = [size.width * devicePixelRatio, size.height * devicePixelRatio];
    Object.assign(map.style, { width: `${size.width}px`, height: `${size.height}px` });
    paintItems(session, canvas, map, project);
    const boxes = large ? (session.view?.drawing.groups ?? []).filter(({ open }) => open) : [];
    signs.place(byImportance(boxes), project);
    follow();
  };
  const pointAt = (/** @type {PointerEvent} */ event) => {
    const [corner, whole] = [map.getBoundingClientRect(), project({ x: 0, y: 0, ...camera.world })];
    const x = clamp(event.x - corner.x - whole.x, 0, whole.width) / scales().x;
    return { x, y: clamp(event.y - corner.y - whole.y, 0, whole.height) / scales().y };
  };
  /** @type {PointerEvent | null} Where a press began, until it turns into a drag. */
  let pressed = null;

  camera.listeners.push(follow);
  let due = 0;
  // Painting reads styles, and would make the browser work out the new drawing's before it has to.
  session.watch(["view", "marks", "selection"], () => {
    byId("navigator").hidden = !canvas.items.size;
    cancelAnimationFrame(due);
    due = requestAnimationFrame(() => setTimeout(paint));
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  holder.addEventListener("pointerdown", (event) => {
    pressed = event;
    map.setPointerCapture(event.pointerId);
  });
  holder.addEventListener("pointermove", (event) => {
    if (!event.buttons || (pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) < DRAG_PIXELS)) return;
    pressed = null;
    camera.centre(pointAt(event));
  });
  holder.addEventListener("pointerup", (event) => {
    if (!pressed) return;
    const named = canvas.items.get(/** @type {Element} */ (pressed.target).getAttribute("data-box") ?? "");
    const point = { ...pointAt(event), width: 0, height: 0 };
    const boxes = (session.view?.drawing.groups ?? []).filter((group) => group.open && contains(group, point));
    const loop = named ?? boxes.findLast(({ kind }) => kind === "while");
    const landmark = boxes.findLast(({ kind }) => LANDMARKS.includes(kind));
    if (loop) camera.fill(loop);
    else if (!(landmark && camera.frame(landmark))) camera.centre(point, camera.zoom, true);
  });
  onClick("map-size", () => {
    large = !large;
    paint();
  });
  onClick("zoom-in", () => camera.scale(ZOOM_STEP));
  onClick("zoom-out", () => camera.scale(1 / ZOOM_STEP));
  onClick("zoom-reset", () => camera.scale(1 / camera.zoom));
  onClick("zoom-fit", () => camera.fit());
}

/**
 * @param {{width: number, height: number}} world
 * @param {{width: number, height: number}} room
 */
function largeSize(world, room) {
  const scale = Math.min(
    (room.width * SHARE.width) / world.width,
    (room.height * SHARE.height) / world.height,
    Math.sqrt((room.width * room.height * SHARE.area) / (world.width * world.height)),
  );
  const side = (/** @type {"width" | "height"} */ name) => Math.round(Math.max(world[name] * scale, 2 * SMALL[name]));
  return { width: side("width"), height: side("height") };
}

/**
 * @param {Session} session
 * @param {Canvas} canvas
 * @param {HTMLCanvasElement} map
 * @param {(box: Box) => Box} project
 */
function paintItems({ marks, cursor, view }, canvas, map, project) {
  // This keeps it off the GPU, for which the page would have to wait.
  const context = /** @type {CanvasRenderingContext2D} */ (map.getContext("2d", { willReadFrequently: true }));
  context.scale(devicePixelRatio, devicePixelRatio);
  const tokens = getComputedStyle(document.documentElement);
  const draw = (/** @type {Box | undefined} */ box, /** @type {string} */ token, least = 1) => {
    if (!box) return;
    const { x, y, width, height } = project(box);
    context.fillStyle = tokens.getPropertyValue(token);
    context.fillRect(x, y, Math.max(width, least), Math.max(height, least));
  };
  for (const item of canvas.items.values()) {
    if ("open" in item && item.open) {
      const { x, y, width, height } = project(item);
      const token = BOX_COLOURS[item.kind] ?? "--g-box";
      context.globalAlpha = 1;
      draw(item, item.kind in BOX_COLOURS ? `${token}-fill` : "--g-panel");
      context.globalAlpha = 0.6;
      context.strokeStyle = tokens.getPropertyValue(token);
      context.strokeRect(x, y, width, height);
    } else {
      // In a diff, only what differs has colour.
      const own = !view?.compared && item.colour !== "cu" && item.colour;
      context.globalAlpha = own ? 0.7 : 1;
      draw(item, STATUS_COLOURS[statusOf(item) ?? ""] ?? (own ? `--${own}` : "--line-strong"));
    }
  }
  for (const id of [...marks.matches, ...marks.spotlight, cursor]) {
    const item = canvas.items.get(id ?? "");
    context.globalAlpha = item && "open" in item && item.open ? 0.25 : 1;
    draw(item, "--accent", 3);
  }
}
