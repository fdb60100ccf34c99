// The ops derived from one op, in whichever dump is in view: highlighted or shown alone, and stepping through them.

import { WHOLE_GRAPH } from "viewer/state.js";
import { byId, fill, h, iconButton, number, plural, press } from "viewer/widgets/dom.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Lineage } from "viewer/types.js" */

/** @param {Session} session */
export function addLineage(session) {
  const chip = byId("lineage");
  const show = (/** @type {Parameters<typeof fill>[1][]} */ ...parts) => {
    fill(chip, ...parts).ariaBusy = null;
  };
  const ask = session.asker("lineage", (error) => show(h("span", {}, error.message), closeButton(session)));
  session.expireWithDump(chip);
  session.whenChanged(
    ({ lineage, side }) => [session.view, lineage, side],
    async () => {
      chip.hidden = !session.state.lineage;
      if (chip.hidden) {
        ask(null);
        return session.mark("lineage", []);
      }
      let found = await ask();
      if (found && !found.complete) {
        show(h("span", { class: "spinner" }), `Following ${found.op.name} to this pass…`, closeButton(session));
      }
      while (found && !found.complete) found = await ask();
      if (!found) return;
      show(h("span", { class: "clip", title: sentence(found) }, sentence(found)), buttons(session, found));
      session.mark("lineage", session.state.focus === "lineage" ? [] : found.elements);
    },
  );
}

/** @param {Session} session */
export function leaveLineage(session) {
  if (session.state.focus === "lineage")
    session.go({ ...WHOLE_GRAPH, lineage: undefined }, { arrival: { seek: true } });
  else session.set({ lineage: undefined });
}

/** @param {Session} session */
function closeButton(session) {
  return iconButton("close", "Stop showing what came of it", () => leaveLineage(session));
}

/** @param {Lineage} lineage */
function sentence({ op, title, earlier, certain, possible, elsewhere }) {
  const relation = `${earlier ? "went into" : "came of"} ${op.name} as of ${title}`;
  if (!certain && !possible) return `Nothing here ${relation}`;
  const doubt = certain && possible ? `, and ${number(possible)} more may have` : "";
  const counted = certain
    ? `${plural(certain, "op")} ${relation}`
    : `${plural(possible, "op")} may be what ${relation}`;
  return `${counted}${doubt}${elsewhere ? `; ${number(elsewhere)} not in this view` : ""}`;
}

/**
 * @param {Session} session
 * @param {Lineage} lineage
 */
function buttons(session, { keys }) {
  const alone = session.state.focus === "lineage";
  const step = (/** @type {number} */ by) => {
    const place = keys.indexOf(session.state.sel ?? "");
    const key = keys.at(place < 0 && by < 0 ? -1 : (place + by) % keys.length);
    if (key) session.reveal(key);
  };
  const onclick = () =>
    session.go({ ...WHOLE_GRAPH, focus: alone ? undefined : "lineage" }, { arrival: { seek: true } });
  const toggle = h("button", { class: "button quiet", title: "Show only these ops", onclick }, "Alone");
  press(toggle, alone);
  return [
    keys.length > 0 && iconButton("up", "Previous of these ops", () => step(-1)),
    keys.length > 0 && iconButton("down", "Next of these ops", () => step(1)),
    (keys.length > 0 || alone) && toggle,
    closeButton(session),
  ];
}
