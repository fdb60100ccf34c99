// Everything that can wait until the first drawing is on screen, and the keys that drive it.

import { addGestures } from "viewer/canvas/gestures.js";
import { addMarks } from "viewer/canvas/marks.js";
import { addMinimap } from "viewer/canvas/minimap.js";
import { activate, addPicking, unfold } from "viewer/canvas/picking.js";
import { addTooltip } from "viewer/canvas/tooltip.js";
import { Travel } from "viewer/canvas/travel.js";
import { Walker } from "viewer/canvas/walk.js";
import { addBreadcrumbs } from "viewer/panels/breadcrumbs.js";
import { ChangesPanel } from "viewer/panels/changes.js";
import { addControls, cycle, cycleSides } from "viewer/panels/controls.js";
import { addDataDrop } from "viewer/panels/data-drop.js";
import { DetailsPanel } from "viewer/panels/details.js";
import { keepLinks } from "viewer/panels/keep-links.js";
import { addLegend } from "viewer/panels/legend.js";
import { addPickers } from "viewer/panels/picker.js";
import { Search } from "viewer/panels/search.js";
import { Share } from "viewer/panels/share.js";
import { TablePanel } from "viewer/panels/tables.js";
import { addEnds } from "viewer/passes/ends.js";
import { historySection } from "viewer/passes/history.js";
import { addLineage, leaveLineage } from "viewer/passes/lineage.js";
import { TimelinePanel } from "viewer/passes/timeline.js";
import { trendSection } from "viewer/passes/trend.js";
import { useNotation } from "viewer/source/highlight.js";
import { SourcePane } from "viewer/source/source.js";
import { WHOLE_GRAPH } from "viewer/state.js";
import { byId, within } from "viewer/widgets/dom.js";
import { addKeys } from "viewer/widgets/keys.js";

/** @import { Canvas } from "viewer/canvas/canvas.js" */
/** @import { Session } from "viewer/session.js" */
/** @import { Binding } from "viewer/widgets/keys.js" */

const PAN_PIXELS = 120;

/** A key that presses a button, if that is on offer. @param {string} id */
const presses = (id) => () => byId(id)?.closest("[hidden]") === null && byId(id).click();

/**
 * @param {Session} session
 * @param {Canvas} canvas
 */
export function addPanels(session, canvas) {
  session.watch(["view"], (view) => useNotation(view.notation));
  const travel = new Travel(session, canvas);
  const timeline = session.boot.has_passes ? new TimelinePanel(session, travel) : null;
  const spansPasses = session.backend.live && timeline;
  for (const add of [addMarks, addMinimap, addBreadcrumbs]) add(session, canvas);
  const walker = new Walker(session, canvas);
  addPicking(session, canvas, (ends) => walker.offer(ends));
  addGestures(canvas);
  if (session.boot.has_passes) addLineage(session);
  if (timeline && session.boot.kind === "runs") addEnds(session, timeline);
  if (session.boot.is_large) keepLinks(session);
  addTooltip();
  addLegend(session);
  addDataDrop(session);
  addPickers(session);
  addControls(session, (changes) => travel.restyle(changes));
  const details = new DetailsPanel(session, canvas, spansPasses ? historySection(session) : () => false);
  const search = new Search(session, spansPasses ? trendSection(session, travel) : false);
  const share = new Share(session, () => canvas.camera.at);
  const changes = new ChangesPanel(session, canvas);
  const tables = new TablePanel(session, canvas);
  const source = new SourcePane(session);

  addKeys({
    Walk: walkingKeys(walker, search),
    Find: [
      ["Search", { "/": () => search.begin() }],
      ["Next, previous match", { N: () => search.step(1), "Shift+N": () => search.step(-1) }],
      ["Choose a function, a module", { P: presses("pick-function"), M: presses("pick-dump") }],
      [
        "Only nearby, upstream, downstream",
        { O: () => details.focusOn("near"), I: () => details.focusOn("inputs"), U: () => details.focusOn("users") },
      ],
      ["Begin, then end a path", { W: () => details.path() }],
    ],
    Compare: [
      ["Next, previous change", { J: () => changes.step(1), K: () => changes.step(-1) }],
      ["Before, both, after, side by side", { B: cycleSides }],
      ["Next, previous pass with a change", { ".": () => timeline?.step(1), ",": () => timeline?.step(-1) }],
      ["Light what came of the op", { L: () => spansPasses && details.toggleLineage() }],
    ],
    View: viewKeys(canvas),
    Panels: [
      ["Source", { S: () => source.toggle() }],
      ["Transfers, then the other tables", { X: () => tables.cycle() }],
      ["Passes", { T: presses("toggle-passes") }],
      ["Go to the details", { D: () => within(byId("details"), ".scroll")?.focus() }],
      ["Copy the link, the op with its inputs", { Y: () => share.copyLink(), "Shift+Y": () => details.copyText() }],
      ["This list", { "?": presses("open-help") }],
    ],
  });
}

/**
 * @param {Walker} walker
 * @param {Search} search
 * @returns {Binding[]}
 */
function walkingKeys(walker, search) {
  const { session, canvas } = walker;
  const openCallee = () => {
    const name = canvas.element(session.cursor)?.getAttribute("data-function");
    if (name) session.openFunction(name, true);
    else within(byId("details"), ".callee")?.click();
  };
  const stepBack = () => {
    if (!document.activeElement?.matches("body, #canvas")) canvas.root.focus();
    if (session.cursor || session.state.sel || session.state.follow || session.marks.spotlight.length) session.clear();
    else if (session.state.only) session.set({ only: undefined });
    else if (session.state.q) search.clear();
    else if (session.state.lineage) leaveLineage(session);
    else if (session.state.focus) session.go(WHOLE_GRAPH);
  };
  return [
    ["To an input, to a user", { "↑": () => walker.along("from"), "↓": () => walker.along("to") }],
    ["To another input or user", { "←": () => walker.beside(-1), "→": () => walker.beside(1) }],
    ["Out of a box, into it", { "[": () => walker.outwards(), "]": () => walker.inwards() }],
    ["Open or close the box", { Enter: () => activate(session, canvas, session.cursor ?? "") }],
    ["Open all in the box, or in the view", { "*": () => unfold(session, canvas, session.cursor) }],
    ["Open the callee on its own", { "Shift+Enter": openCallee }],
    ["Back to the caller", { Backspace: () => session.retrace(session.trail.length - 1) }],
    ["Clear selection, then filters", { Esc: stepBack }],
  ];
}

/**
 * @param {Canvas} canvas
 * @returns {Binding[]}
 */
function viewKeys({ camera }) {
  return [
    ["Zoom in, out", { "+": presses("zoom-in"), "−": presses("zoom-out") }],
    ["Actual size, fit", { 1: presses("zoom-reset"), F: presses("zoom-fit") }],
    ["Pan up, down", { "Shift+↑": () => camera.drag(0, PAN_PIXELS), "Shift+↓": () => camera.drag(0, -PAN_PIXELS) }],
    ["Pan left, right", { "Shift+←": () => camera.drag(PAN_PIXELS, 0), "Shift+→": () => camera.drag(-PAN_PIXELS, 0) }],
    ["Next colouring, grouping", { C: () => cycle("color"), G: () => cycle("group") }],
    ["Reset the boxes", { R: presses("reset-boxes") }],
    ["Pins, or the graph as written", { V: presses("toggle-plumbing") }],
    ["Control edges", { E: presses("toggle-control") }],
    ["Call graph", { A: presses("toggle-calls") }],
  ];
}
