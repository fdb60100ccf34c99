// The overview of the drawing, and the zoom buttons under it.

import { scaled } from "viewer/canvas/camera.js";
import { statusOf } from "viewer/canvas/canvas.js";
import { signs } from "viewer/canvas/signs.js";
import { byId, clamp, fill, onClick, press } from "viewer/widgets/dom.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Box } from "viewer/types.js" */

const PADDING = 6;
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
  let size = camera.map;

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
    const { sight, world } = camera;
    const { x, y, width, height } = project(sight);
    Object.assign(frame.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    const spare = Math.min(
      -sight.x,
      -sight.y,
      sight.x + sight.width - world.width,
      sight.y + sight.height - world.height,
    );
    holder.hidden = spare > -8;
    // On the legend alone, or every element of the drawing would be styled anew.
    byId("legend").style.setProperty("--map-width", holder.hidden ? null : `${size.width}px`);
    byId("zoom-reset").textContent = `${Math.round(camera.zoom * 100)}%`;
  };
  const paint = () => {
    byId("navigator").hidden = !canvas.items.size;
    size = camera.map;
    press(byId("map-size"), size.large);
    [map.width, map.height] = [size.width * devicePixelRatio, size.height * devicePixelRatio];
    Object.assign(map.style, { width: `${size.width}px`, height: `${size.height}px` });
    paintItems(session, canvas, map, project);
    fill(byId("minimap-signs"), size.large && signs(session.view?.drawing.groups ?? [], project));
    follow();
  };
  const jump = (/** @type {PointerEvent} */ event) => {
    if (!event.buttons) return;
    map.setPointerCapture(event.pointerId);
    const [corner, whole] = [map.getBoundingClientRect(), project({ x: 0, y: 0, ...camera.world })];
    const x = clamp(event.x - corner.x - whole.x, 0, whole.width) / scales().x;
    camera.centre({ x, y: clamp(event.y - corner.y - whole.y, 0, whole.height) / scales().y });
  };

  camera.listeners.push(() =>
    camera.map.width === size.width && camera.map.height === size.height ? follow() : paint(),
  );
  session.watch(["view", "marks", "selection"], paint);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  map.addEventListener("pointerdown", jump);
  map.addEventListener("pointermove", jump);
  onClick("map-size", () => {
    camera.largeMap.chosen = !size.large;
    paint();
  });
  onClick("zoom-in", () => camera.scale(ZOOM_STEP));
  onClick("zoom-out", () => camera.scale(1 / ZOOM_STEP));
  onClick("zoom-reset", () => camera.scale(1 / camera.zoom));
  onClick("zoom-fit", () => camera.fit());
}

/**
 * @param {Session} session
 * @param {Canvas} canvas
 * @param {HTMLCanvasElement} map
 * @param {(box: Box) => Box} project
 */
function paintItems({ marks, cursor, view }, canvas, map, project) {
  const context = /** @type {CanvasRenderingContext2D} */ (map.getContext("2d"));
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
