// Which part of the drawing is on screen. A point (x, y) of the drawing is at (left + x × zoom, top + y × zoom).

import { clamp } from "viewer/widgets/dom.js";

/** @import { Box, Point } from "viewer/types.js" */

const BARELY_LEGIBLE = 0.5;
const LEGIBLE = 0.7;
export const TEXT_VANISHES = 0.3;
const COMFORTABLE = 0.85;
const MAX_FIT = 1.15;
const MAX_ZOOM = 4;
const MARGIN = 24;
/** Room under a drawing for the legend. */
const FOOT = 32;
const SMALL_MAP = { width: 150, height: 112 };
/** The least pane that has room for the large map, and the most of it that the map may take. */
const ROOMY = { width: 900, height: 520 };
const MAP_SHARE = { width: 0.36, height: 0.72, area: 0.14 };
/** The zoom buttons and the gap around the map. */
const BESIDE_MAP = 50;
const GLIDE_MS = 220;

/** @param {Box} box */
export function centreOf({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/**
 * @param {Box} box
 * @param {number} across
 * @param {number} down
 */
export function scaled({ x, y, width, height }, across, down) {
  return { x: x * across, y: y * down, width: width * across, height: height * down };
}

/**
 * @param {Box} one
 * @param {Box} other
 */
export function overlap(one, other) {
  const across = one.x < other.x + other.width && other.x < one.x + one.width;
  return across && one.y < other.y + other.height && other.y < one.y + one.height;
}

export class Camera {
  left = 0;
  top = 0;
  zoom = 1;
  /** The size of a pane, in pixels. */
  screen = { width: 1, height: 1 };
  /** The size of the drawing. */
  world = { width: 1, height: 1 };
  /** @type {(() => void)[]} */
  listeners = [];
  /** Whether the user has chosen where to look since the drawing was introduced. */
  steered = false;
  /** Whether the drawing deserves a map with names on it, and whether the user has said otherwise. */
  largeMap = { deserved: false, chosen: /** @type {boolean | undefined} */ (undefined) };
  #frame = 0;

  /** The size of the map, which hides the bottom right corner. */
  get map() {
    const { screen, world, largeMap } = this;
    const roomy = screen.width >= ROOMY.width && screen.height >= ROOMY.height;
    if (!(largeMap.chosen ?? (largeMap.deserved && roomy))) return { ...SMALL_MAP, large: false };
    const scale = Math.min(
      (screen.width * MAP_SHARE.width) / world.width,
      (screen.height * MAP_SHARE.height) / world.height,
      Math.sqrt((screen.width * screen.height * MAP_SHARE.area) / (world.width * world.height)),
    );
    const side = (/** @type {"width" | "height"} */ name) => Math.round(Math.max(world[name] * scale, SMALL_MAP[name]));
    return { width: side("width"), height: side("height"), large: true };
  }

  /** The width that the large map leaves free. */
  get #clearWidth() {
    const { large, width } = this.map;
    return this.screen.width - (large ? width + MARGIN / 2 : 0);
  }

  /** The part of the drawing in sight. */
  get sight() {
    const { width, height } = this.screen;
    return { ...this.toWorld({ x: 0, y: 0 }), width: width / this.zoom, height: height / this.zoom };
  }

  get #fitZoom() {
    const across = (this.screen.width - 2 * MARGIN) / this.world.width;
    return clamp((this.screen.height - 2 * MARGIN - FOOT) / this.world.height, 0.002, Math.min(across, MAX_FIT));
  }

  /** The viewport as a link holds it. */
  get at() {
    const { x, y } = centreOf(this.sight);
    return `${Math.round(x)},${Math.round(y)},${Number(this.zoom.toPrecision(3))}`;
  }

  /**
   * @param {string} at
   * @returns {boolean} Whether that was a viewport with some of the drawing in it.
   */
  restore(at) {
    const [x = NaN, y = NaN, zoom = NaN] = at.split(",").map(Number);
    if (!Number.isFinite(x + y + zoom) || zoom <= 0) return false;
    this.centre({ x, y }, Math.min(zoom, MAX_ZOOM));
    return this.sees({ x: 0, y: 0, ...this.world });
  }

  /** @param {Box} box */
  sees(box) {
    return overlap(box, this.sight);
  }

  /** @param {Point} point */
  toWorld({ x, y }) {
    return { x: (x - this.left) / this.zoom, y: (y - this.top) / this.zoom };
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const { steered } = this;
    this.#move(this.left + dx, this.top + dy, this.zoom);
    this.steered = steered;
  }

  /** Like `pan`, but stops before the drawing leaves the screen. @param {number} dx @param {number} dy */
  drag(dx, dy) {
    const limit = (/** @type {number} */ now, /** @type {number} */ by, /** @type {"width" | "height"} */ side) => {
      const [low, high] = [2 * MARGIN - this.world[side] * this.zoom, this.screen[side] - 2 * MARGIN];
      return clamp(now + by, Math.min(now, low), Math.max(now, high));
    };
    this.#move(limit(this.left, dx, "width"), limit(this.top, dy, "height"), this.zoom);
  }

  /**
   * @param {number} factor
   * @param {Point} [pivot] The pixel that stays put.
   */
  scale(factor, pivot = { x: this.screen.width / 2, y: this.screen.height / 2 }) {
    const zoom = clamp(this.zoom * factor, Math.min(this.#fitZoom / 2, this.zoom), MAX_ZOOM);
    const { x, y } = this.toWorld(pivot);
    this.#move(pivot.x - x * zoom, pivot.y - y * zoom, zoom);
  }

  /** @param {Point} point */
  centre({ x, y }, zoom = this.zoom, glide = false) {
    this.#move(this.screen.width / 2 - x * zoom, this.screen.height / 2 - y * zoom, zoom, glide);
  }

  fit(glide = true) {
    this.#settleOn({ x: 0, y: 0 }, this.#fitZoom, glide, this.screen.width);
  }

  /** Shows the whole drawing if it can then be read, and otherwise its start. @param {Point} start */
  introduce(start) {
    const across = (this.#clearWidth - 2 * MARGIN) / this.world.width;
    if (this.#fitZoom >= LEGIBLE) this.fit(false);
    else this.#settleOn(start, across >= LEGIBLE ? Math.min(across, 1) : COMFORTABLE, false);
    this.steered = false;
  }

  /** Brings a box into sight at a legible size, without moving if it is so already. @param {Box} box */
  seek(box, glide = true) {
    const zoom = this.zoom < LEGIBLE ? COMFORTABLE : this.zoom;
    // Of a box larger than the screen, the corner with its title.
    const width = Math.min(box.width, (this.#clearWidth - 4 * MARGIN) / zoom);
    const height = Math.min(box.height, (this.screen.height - 4 * MARGIN - FOOT) / zoom);
    const part = { x: box.x, y: box.y, width, height };
    if (zoom !== this.zoom || !this.#holds(part)) this.#settleOn(centreOf(part), zoom, glide);
  }

  /**
   * Shows all of a box, zooming out no further than needed.
   * @param {Box} box
   * @returns {boolean} False, without moving, if nothing could then be read.
   */
  frame(box) {
    const across = (this.#clearWidth - 4 * MARGIN) / box.width;
    const zoom = Math.min(across, (this.screen.height - 4 * MARGIN - FOOT) / box.height, Math.max(this.zoom, LEGIBLE));
    if (zoom < BARELY_LEGIBLE) return false;
    if (zoom !== this.zoom || !this.#holds(box)) this.#settleOn(centreOf(box), zoom, true);
    return true;
  }

  /** @param {Box} box */
  #holds(box) {
    const { x, y, width, height } = this.sight;
    const bottom = y + height - FOOT / this.zoom;
    const { map, zoom } = this;
    const corner = { x: x + width - (map.width + BESIDE_MAP) / zoom, y: y + height - (map.height + BESIDE_MAP) / zoom };
    if (box.x + box.width / 2 > corner.x && box.y + box.height / 2 > corner.y) return false;
    return box.x >= x && box.y >= y && box.x + box.width <= x + width && box.y + box.height <= bottom;
  }

  /**
   * Centres a point as nearly as can be done without wasting the screen on what lies beyond the drawing.
   * @param {Point} point
   * @param {number} zoom
   * @param {boolean} glide
   */
  #settleOn({ x, y }, zoom, glide, width = this.#clearWidth) {
    const offset = (/** @type {number} */ target, /** @type {number} */ room, /** @type {number} */ extent) => {
      const spare = room - extent * zoom;
      return spare >= 2 * MARGIN - 1 ? spare / 2 : clamp(room / 2 - target * zoom, spare - MARGIN, MARGIN);
    };
    const { screen, world } = this;
    this.#move(offset(x, width, world.width), offset(y, screen.height - FOOT, world.height), zoom, glide);
  }

  /**
   * @param {number} left
   * @param {number} top
   * @param {number} zoom
   */
  #move(left, top, zoom, glide = false) {
    cancelAnimationFrame(this.#frame);
    this.steered = true;
    const from = { left: this.left, top: this.top, zoom: this.zoom, time: performance.now() };
    const instant = !glide || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const step = () => {
      const rest = instant ? 0 : Math.max(0, 1 - (performance.now() - from.time) / GLIDE_MS) ** 3;
      this.left = left + (from.left - left) * rest;
      this.top = top + (from.top - top) * rest;
      this.zoom = zoom + (from.zoom - zoom) * rest;
      for (const listener of this.listeners) listener();
      if (rest) this.#frame = requestAnimationFrame(step);
    };
    step();
  }
}
