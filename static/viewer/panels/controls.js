// The bar above the graph: colouring, grouping, control edges, kind of view and side of a comparison.

import { WHOLE_GRAPH } from "viewer/state.js";
import { byId, fill, h, onClick, plural, press } from "viewer/widgets/dom.js";

/** @import { Session } from "viewer/session.js" */
/** @import { State, View } from "viewer/types.js" */

/** @param {string} id */
const menu = (id) => /** @type {HTMLSelectElement} */ (byId(id));

/**
 * @param {Session} session
 * @param {(changes: State) => unknown} restyle Goes to another drawing of the same ops.
 */
export function addControls(session, restyle) {
  const sides = [...byId("sides").querySelectorAll("button")];
  const switchTo = (/** @type {string} */ show) => {
    const leaving = session.state.show === show;
    session.go({ ...WHOLE_GRAPH, show: leaving ? undefined : show, sel: undefined });
  };
  menu("color").addEventListener("change", () => restyle({ color: menu("color").value }));
  menu("group").addEventListener("change", () => restyle({ group: menu("group").value, open: [], closed: [] }));
  onClick("toggle-control", () => restyle({ control: session.state.control === "hide" ? undefined : "hide" }));
  onClick("toggle-plumbing", () => restyle({ plumbing: session.state.plumbing ? undefined : "written" }));
  onClick("reset-boxes", () => session.go({ open: [], closed: [], sel: undefined, order: undefined }));
  onClick("toggle-calls", () => switchTo("calls"));
  onClick("toggle-partitions", () => switchTo("partitions"));
  for (const button of sides) {
    button.addEventListener("click", () => session.set({ side: button.value === "both" ? undefined : button.value }));
  }
  for (const id of ["color", "group", "toggle-control", "toggle-plumbing"])
    byId(id).toggleAttribute("disabled", !session.backend.live);

  session.on(["seek"], () => showSelectionsSide(session));
  session.on(["view"], () => (session.arrival.seek || "carried" in session.arrival) && showSelectionsSide(session));

  session.watch(["view", "state"], (view) => {
    showChoices(session, view);
    byId("sides").hidden = !view.compared;
    const [before, after] = view.sides ?? ["Before", "After"];
    for (const button of sides) {
      press(button, button.value === (session.state.side ?? "both"));
      button.textContent = { before, after }[button.value] ?? button.textContent;
    }
  });
}

/** A link may lead to an op that only the other side of a comparison has. @param {Session} session */
function showSelectionsSide(session) {
  const { side = "" } = session.state;
  const lacking = { before: "added", after: "removed" }[side];
  const element = document.getElementById(session.cursor ?? "");
  if (!lacking || !element?.classList.contains(lacking)) return;
  session.set({ side: undefined });
  session.say("That op is only on the other side, so both are shown.");
}

/**
 * @param {Session} session
 * @param {View} view
 */
function showChoices({ state, backend }, { drawing, functions, partitions, choices }) {
  for (const id of /** @type {const} */ (["color", "group"])) {
    const listed = [...menu(id).options].map(({ value }) => value);
    if (listed.join() !== choices[id].map(([value]) => value).join()) {
      fill(
        menu(id),
        choices[id].map(([value, title]) => h("option", { value }, title)),
      );
    }
    menu(id).value = drawing[id];
  }
  press(byId("toggle-plumbing"), state.plumbing === "written");
  byId("toggle-plumbing").hidden = state.show === "calls";

  const control = byId("toggle-control");
  const hiding = state.control === "hide";
  control.hidden = !drawing.control_edges;
  control.classList.toggle("off", hiding);
  fill(
    /** @type {Element} */ (control.lastElementChild),
    plural(drawing.control_edges, "control edge"),
    hiding ? " hidden" : drawing.groups.some(({ open }) => !open) && " in view",
  );

  byId("reset-boxes").hidden = !(state.open?.length || state.closed?.length) || !backend.live;
  byId("toggle-calls").hidden = functions.length < 2 || (!backend.live && state.show === "partitions");
  press(byId("toggle-calls"), state.show === "calls");
  fill(byId("toggle-partitions"), `Join ${partitions} partitions`).hidden = partitions < 2 || !backend.live;
  press(byId("toggle-partitions"), state.show === "partitions");
}

/** Chooses a menu's next option. @param {"color" | "group"} id */
export function cycle(id) {
  const select = menu(id);
  if (select.disabled) return;
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
  select.dispatchEvent(new Event("change"));
}

export function cycleSides() {
  const sides = [...byId("sides").querySelectorAll("button")];
  if (!byId("sides").hidden)
    sides[(sides.findIndex((side) => side.ariaPressed === "true") + 1) % sides.length]?.click();
}
