// Small pieces that several panels show.

import { clamp, fill, h, icon, iconButton, number } from "viewer/widgets/dom.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Counts, Ref } from "viewer/types.js" */

const COPIED_MS = 1200;
const SHOWN_AT_FIRST = 8;
const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];
const NUMBER_UNITS = ["", "k", "M", "G", "T", "P"];
/** @type {Record<string, string>} */
export const SIGNS = { added: "+", removed: "−", changed: "~", moved: "↷" };

/** @param {Counts | null} counts */
export function tally(counts) {
  const present = Object.keys(SIGNS).flatMap((kind) =>
    Object.entries(counts ?? {}).filter(([key, count]) => key === kind && count),
  );
  const parts = present.map(([kind, count]) =>
    h("span", { class: `is-${kind}`, title: `${number(count)} ${kind}` }, `${SIGNS[kind]}${number(count)}`),
  );
  return h("span", { class: "tally" }, parts);
}

/**
 * A link to an op.
 * @param {Session} session
 * @param {Ref} ref
 */
export function opLink(session, ref, onclick = () => /** @type {unknown} */ (session.reveal(ref.key))) {
  const { name, label, value, line, crossing } = ref;
  const where = line !== null && `line ${line}`;
  return h(
    "button",
    { class: "op-link", title: [name, label, value, where].filter(Boolean).join(" "), onclick },
    h("span", {}, name),
    (label ?? value) && h("span", { class: "tail" }, h("bdi", {}, label ?? value)),
    !label && where && h("span", { class: "where" }, where),
    crossing && h("span", { class: "chip", title: "Crosses devices" }, crossing),
  );
}

/**
 * @param {Session} session
 * @param {Ref[]} refs
 * @param {number} more How many the server left out.
 */
export function opLinks(session, refs, more) {
  const leftOut = more > 0 && h("span", { class: "muted" }, `and ${number(more)} more`);
  return [...shortened(refs, (ref) => opLink(session, ref)), leftOut];
}

/**
 * The first few of a list, and a button for the rest.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Node} draw
 */
export function shortened(items, draw, most = SHOWN_AT_FIRST) {
  if (items.length <= most + 1) return items.map(draw);
  const onclick = () => rest.replaceWith(...items.slice(most).map(draw));
  const rest = h("button", { class: "more", onclick }, `Show ${number(items.length - most)} more`);
  return [...items.slice(0, most).map(draw), rest];
}

/** @param {string} text */
export async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Browsers withhold the clipboard API from a team's server on plain HTTP.
  const supply = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply, { once: true });
  document.execCommand("copy");
}

/**
 * @param {string} what
 * @param {string} text
 */
export function copyButton(what, text) {
  const button = iconButton("copy", `Copy ${what}`, async () => {
    await copy(text);
    fill(button, icon("check"));
    setTimeout(() => fill(button, icon("copy")), COPIED_MS);
  });
  button.classList.add("copy");
  return button;
}

/**
 * Hangs a popover under its button, and fills it as it opens.
 * @param {HTMLElement} popover
 * @param {HTMLElement} button
 * @param {() => unknown} build
 */
export function dropDown(popover, button, build) {
  popover.addEventListener("beforetoggle", (event) => {
    if (/** @type {ToggleEvent} */ (event).newState !== "open") return;
    const { left, bottom } = button.getBoundingClientRect();
    popover.style.top = `${bottom + 6}px`;
    popover.style.left = `min(${left}px, 100vw - var(--width) - 8px)`;
    build();
  });
}

/** The arrow keys and Enter, for a text box that filters a list of options. */
export class OptionList {
  #active = 0;

  /**
   * @param {HTMLElement} input
   * @param {string} id
   * @param {string} label
   */
  constructor(input, id, label) {
    this.input = input;
    this.root = h("div", { id, class: "options", role: "listbox", "aria-label": label, tabindex: -1 });
    input.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) this.activate(this.#active + step);
      else if (event.key === "Enter") this.#options[this.#active]?.click();
      else return;
      event.preventDefault();
    });
  }

  get #options() {
    return /** @type {HTMLElement[]} */ ([...this.root.querySelectorAll("[role=option]")]);
  }

  /** @param {number} index */
  activate(index) {
    const options = this.#options;
    this.#active = (index + options.length) % options.length || 0;
    options.forEach((option, place) => {
      option.id = `${this.root.id}-${place}`;
      option.ariaSelected = String(place === this.#active);
    });
    const active = options[this.#active];
    if (active) this.input.setAttribute("aria-activedescendant", active.id);
    else this.input.removeAttribute("aria-activedescendant");
    active?.scrollIntoView({ block: "nearest" });
  }
}

/**
 * A count or a size in a few characters. Text stays as it is.
 * @param {string | number | null} cell
 * @param {string} unit
 */
export function quantity(cell, unit) {
  if (typeof cell !== "number") return cell ?? "unknown";
  const size = Math.abs(cell);
  if (unit !== "bytes" && size < 1e6)
    return Number.isInteger(cell) ? number(cell) : String(Number(cell.toPrecision(4)));
  const names = unit === "bytes" ? BYTE_UNITS : NUMBER_UNITS;
  const power = clamp(Math.floor(Math.log10(size) / 3), 0, names.length - 1);
  return `${Number((cell / 1000 ** power).toPrecision(3))} ${names[power]}`;
}
