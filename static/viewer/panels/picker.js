// The menus of functions and of modules.

import { AFRESH } from "viewer/state.js";
import { byId, fill, h, number, plural } from "viewer/widgets/dom.js";
import { dropDown, OptionList } from "viewer/widgets/widgets.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Answers } from "viewer/types.js" */

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {number | null} line
 * @property {string} note
 * @property {number} [changes]
 * @property {string[]} [signatures]
 * @property {boolean} [current]
 * @property {"filtered" | "unfiltered"} [listed] If it is only listed while there is a filter, or only while there is none.
 * @property {() => unknown} choose
 */

const MOST_LISTED = 300;

/** @param {Session} session */
export function addPickers(session) {
  addPicker("functions", "pick-function", () =>
    (session.view?.functions ?? []).map(({ name, line, size, changes, signatures }) => ({
      name,
      line,
      signatures,
      note: plural(size, "op"),
      changes,
      current: name === session.view?.drawing.function,
      choose: () => session.openFunction(name),
    })),
  );
  const askModules = session.asker("modules");
  addPicker("dumps", "pick-dump", async () =>
    ((await askModules())?.dumps ?? []).flatMap((module, dump) => moduleEntries(session, module, dump)),
  );
}

/**
 * A module's own row, and one for each of its functions for the filter to find.
 * @param {Session} session
 * @param {Answers["modules"]["dumps"][number]} module
 * @param {number} dump
 * @returns {Entry[]}
 */
function moduleEntries(session, { title, size, line, functions }, dump) {
  const open = (/** @type {string | undefined} */ fn) => () => session.go({ ...AFRESH, dump: String(dump), fn });
  // A title that is made of its functions' names would only repeat their rows.
  const listed = functions.some(([name]) => title.includes(name)) ? "unfiltered" : undefined;
  return [
    { name: title, line, note: size, current: dump === session.view?.dump, listed, choose: open(undefined) },
    ...functions.map(([name, at]) => {
      const note = listed ? `module ${dump + 1}` : title;
      return /** @type {Entry} */ ({ name, line: at ?? line, note, listed: "filtered", choose: open(name) });
    }),
  ];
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
    placeholder: noun === "dumps" ? "Find a module or a function" : `Filter ${label}`,
    autofocus: true,
    spellcheck: "false",
  });
  const options = new OptionList(input, `${noun}-list`, label);
  const foot = h("p", { class: "muted foot" });
  /** @type {Entry[]} */
  let entries = [];

  const option = (/** @type {Entry} */ { name, line, note, changes, signatures = [], current, choose }) => {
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
      h("span", { class: "muted clip" }, note, line !== null && ` · line ${number(line)}`),
    );
  };
  const show = () => {
    const typed = input.value.trim().toLowerCase();
    const words = typed.split(/\s+/);
    const isExact = (/** @type {Entry} */ { name }) =>
      Number([name, `@${name}`].some((one) => one.toLowerCase() === typed));
    const kept = entries
      .filter(({ listed }) => listed !== (typed ? "unfiltered" : "filtered"))
      .filter(({ name, signatures = [] }) =>
        words.every((word) => `@${name} ${signatures}`.toLowerCase().includes(word)),
      )
      .sort((one, other) => isExact(other) - isExact(one));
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
    fill(foot, h("span", { class: "loading" }, "Reading…"));
    entries = await list();
    show();
  });
}
