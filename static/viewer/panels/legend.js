// What the colours stand for. A click isolates one.

import { byId, fill, h, number, plural, press, shape } from "viewer/widgets/dom.js";

/** @import { Session } from "viewer/session.js" */
/** @import { Drawing } from "viewer/types.js" */

const EDGE_NAMES = { crossing: "crosses devices", transfer: "Send to Recv", back: "back edge", control: "control" };

/** @param {Session} session */
export function addLegend(session) {
  const legend = byId("legend");
  /** @type {unknown} */
  let shown;
  session.watch(["view", "state"], ({ drawing }) => {
    if (shown === session.legend) return;
    shown = session.legend;
    const entries = (session.legend ?? []).map(({ key, label, title, count, arguments: inputs, class: colour }) => {
      const swatch = h("span", { class: "swatch" });
      swatch.style.borderColor = `var(--${colour})`;
      swatch.style.background = `var(--${colour}-fill)`;
      const onclick = () => session.set({ only: session.state.only === key ? undefined : key });
      const ops = count || !inputs ? plural(count, "op") : plural(inputs, "argument");
      const hint = `${title || label}\n${ops}. Click to isolate`;
      const attributes = { class: "button quiet", value: key, title: hint, onclick };
      const tally = h("span", { class: "muted count" }, count || !inputs ? number(count) : plural(inputs, "arg"));
      return h("button", attributes, swatch, h("span", { class: "clip" }, label), tally);
    });
    const notes = drawing.notes.map((note) => h("p", { class: "muted" }, note));
    fill(legend, notes, entries, edgeSamples(drawing)).hidden = !entries.length && !notes.length;
  });
  session.watch(["view", "state"], () => {
    for (const button of legend.querySelectorAll("button")) press(button, button.value === session.state.only);
  });
}

/** The kinds of edge in the drawing, apart from plain data. @param {Drawing} drawing */
function edgeSamples({ edges }) {
  const present = new Set(edges.map(({ kind, crossing }) => (kind === "data" && crossing ? "crossing" : kind)));
  return Object.entries(EDGE_NAMES).flatMap(([kind, name]) => {
    const line = shape("g", { class: `edge ${kind}` }, shape("path", { class: "line", d: "M1 4H23" }));
    const sample = shape("svg", { class: "graph", width: 24, height: 8, "aria-hidden": "true" }, line);
    return present.has(kind) ? [h("p", { class: "row muted" }, sample, name)] : [];
  });
}
