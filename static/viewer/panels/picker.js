// The menus of functions and of modules.

import { AFRESH } from "viewer/state.js";
import { byId, fill, h, number, plural } from "viewer/widgets/dom.js";
import { dropDown, OptionList } from "viewer/widgets/widgets.js";

/** @import { Session } from "viewer/session.js" */

/** @typedef {{name: string, note: string, changes?: number, signatures?: string[], current: boolean, choose: () => unknown}} Entry */

const MOST_LISTED = 300;

/** @param {Session} session */
export function addPickers(session) {
  addPicker("functions", "pick-function", () =>
    (session.view?.functions ?? []).map(({ name, size, changes, signatures }) => ({
      name,
      signatures,
      note: plural(size, "op"),
      changes,
      current: name === session.view?.drawing.function,
      choose: () => session.openFunction(name),
    })),
  );
  const askModules = session.asker("modules");
  addPicker("dumps", "pick-dump", async () =>
    ((await askModules())?.dumps ?? []).map(({ title, size }, dump) => ({
      name: title,
      note: size,
      current: dump === session.view?.dump,
      choose: () => session.go({ ...AFRESH, dump: String(dump) }),
    })),
  );
}

/**
 * @param {string} noun The id of the popover too.
 * @param {string} buttonId
 * @param {() => Entry[] | Promise<Entry[]>} list
 */
function addPicker(noun, buttonId, list) {
  const popover = byId(noun);
  const label = noun === "dumps" ? "modules" : noun;
  const input = h("input", {
    class: "field",
    role: "combobox",
    "aria-expanded": "true",
    "aria-controls": `${noun}-list`,
    "aria-label": `Filter ${label}`,
    placeholder: `Filter ${label}`,
    autofocus: true,
    spellcheck: "false",
  });
  const options = new OptionList(input, `${noun}-list`, label);
  const foot = h("p", { class: "muted foot" });
  /** @type {Entry[]} */
  let entries = [];

  const option = (/** @type {Entry} */ { name, note, changes, signatures = [], current, choose }) => {
    const onclick = () => {
      popover.hidePopover();
      byId("canvas").focus();
      choose();
    };
    return h(
      "div",
      { role: "option", class: current ? "row current" : "row", title: name, onclick },
      h("span", { class: "clip grow mono" }, name),
      signatures.length > 0 && h("span", { class: "chip clip" }, signatures.join(", ")),
      Boolean(changes) && h("span", { class: "chip is-changed" }, plural(changes ?? 0, "change")),
      h("span", { class: "muted" }, note),
    );
  };
  const show = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    const kept = entries.filter(({ name, signatures = [] }) =>
      words.every((word) => `@${name} ${signatures}`.toLowerCase().includes(word)),
    );
    const listed = kept.slice(0, MOST_LISTED);
    fill(options.root, listed.map(option));
    const shown = listed.findIndex(({ current }) => current);
    options.activate(input.value || shown < 0 ? 0 : shown);
    const rest = kept.length - listed.length;
    fill(foot, !kept.length && `No ${label} match.`, rest > 0 && `${number(rest)} more. Type to narrow the list.`);
  };
  input.addEventListener("input", show);
  fill(popover, input, options.root, foot);
  dropDown(popover, byId(buttonId), async () => {
    input.value = "";
    entries = await list();
    show();
  });
}
