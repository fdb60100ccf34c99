// Carries out key bindings, and lists them.

import { byId, fill, h, iconButton, onClick } from "viewer/widgets/dom.js";

/** @typedef {[meaning: string, actions: Record<string, () => unknown>]} Binding Keys are written as the help shows them. */

/** @type {Record<string, string>} */
const NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", "=": "+", "-": "−" };
/** These belong to whichever control has the focus. */
const SHARED_KEYS = /^(Arrow|Enter|Page)/;
const POINTER = [
  ["Pan", "Drag, or scroll"],
  ["Zoom", "Pinch, or Ctrl+scroll"],
  ["Open or close a box", "Click its title"],
  ["Open all that is in a box", "Shift+click it"],
  ["Follow an edge or a stub", "Click it"],
  ["Compare two passes", "Shift+click the other"],
];

/** @param {Record<string, Binding[]>} sections */
export function addKeys(sections) {
  const actions = new Map(
    Object.values(sections).flatMap((bindings) => bindings.flatMap(([, keys]) => Object.entries(keys))),
  );
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (help.open || document.querySelector(":popover-open")) return;
    if (target.matches("input")) return event.key === "Escape" && byId("canvas").focus();
    if (SHARED_KEYS.test(event.key) && !target.matches("body, #canvas")) return;
    const action = actions.get(nameOf(event));
    if (!action) return;
    event.preventDefault();
    action();
  });
  returnFocusAfterPointer();
  onClick("open-help", () => {
    fill(
      help,
      helpContents(sections, () => help.close()),
    ).showModal();
  });
  help.addEventListener("click", ({ target }) => target === help && help.close());
}

/**
 * A button or menu that keeps the focus also keeps the arrow keys and Enter. Someone who clicked it wants them for the
 * graph again, while someone who reached it by keyboard needs the focus to stay.
 */
function returnFocusAfterPointer() {
  /** @type {EventTarget | null} Where an arrow key was last pressed. */
  let arrowed = null;
  const toGraph = () => byId("canvas").focus({ preventScroll: true });
  addEventListener("keydown", ({ key, target }) => (arrowed = key.startsWith("Arrow") ? target : null), true);
  addEventListener("pointerdown", () => (arrowed = null), true);
  addEventListener("change", ({ target }) => target instanceof HTMLSelectElement && target !== arrowed && toGraph());
  addEventListener("click", (event) => {
    const control = event.composedPath().find((one) => one instanceof Element && one.matches("button, summary, tr"));
    const inMenu = document.querySelector(":popover-open, dialog[open]");
    if (event.detail && control instanceof Element && !control.hasAttribute("popovertarget") && !inMenu) toGraph();
  });
}

/** @param {KeyboardEvent} event */
function nameOf({ key, shiftKey }) {
  const name = NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return shiftKey && /^[a-z]/i.test(key) ? `Shift+${name}` : name;
}

/**
 * @param {Record<string, Binding[]>} sections
 * @param {() => unknown} close
 */
function helpContents(sections, close) {
  const part = (/** @type {string} */ title, /** @type {Node[]} */ rows) => h("section", {}, h("h3", {}, title), rows);
  const row = (/** @type {string} */ meaning, /** @type {Node[]} */ how) =>
    h("div", { class: "row" }, h("span", { class: "grow" }, meaning), how);
  const keyboard = Object.entries(sections).map(([title, bindings]) =>
    part(
      title,
      bindings.map(([meaning, keys]) =>
        row(
          meaning,
          Object.keys(keys).map((key) => h("kbd", {}, key)),
        ),
      ),
    ),
  );
  const pointer = part(
    "Mouse, trackpad and touch",
    POINTER.map(([meaning = "", how]) => row(meaning, [h("span", { class: "muted" }, how)])),
  );
  const head = h(
    "div",
    { class: "panel-head" },
    h("h2", { class: "grow subject" }, "Keys"),
    iconButton("close", "Close", close),
  );
  return [head, h("div", { class: "columns", tabindex: 0 }, keyboard, pointer)];
}
