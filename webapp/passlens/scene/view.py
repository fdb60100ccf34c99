"""The scene for a view state: all that is to be drawn, within the layout budget, and nothing about where."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from passlens.analysis.calls import DevicesReached
from passlens.analysis.frames import Frames
from passlens.ir import Operation
from passlens.ir.collector import collector_paused
from passlens.scene.elements import Edge, Element, Exit
from passlens.scene.focus import focus_function
from passlens.scene.model import Scene
from passlens.scene.opening import Opening, apply_choices, open_within, with_open
from passlens.scene.palette import Entry, Palette
from passlens.scene.plain import plain
from passlens.scene.routing import Routing
from passlens.scene.staging import Stage
from passlens.scene.state import ViewState
from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.tallies import Crossing, Transfer, colours_on, transfers_on
from passlens.scene.tree import Tree
from passlens.scene.trees import planted
from passlens.wording import counted


@dataclass(eq=False)
class View:
    subject: Subject
    state: ViewState
    """As asked for, with the function named and the way to the selection open."""
    tree: Tree
    stage: Stage
    routing: Routing
    notes: list[str]

    @cached_property
    def scene(self) -> Scene:
        return plain(self)

    @property
    def elements(self) -> list[Element]:
        return self.stage.elements

    @property
    def edges(self) -> list[Edge]:
        return self.routing.edges

    @property
    def exits(self) -> list[Exit]:
        return self.routing.exits

    @property
    def colouring(self) -> Palette:
        return self.stage.colouring

    def legend(self, side: str = "both") -> list[Entry]:
        if self.state.show == "calls":
            return []
        one_sided = self.subject.diff and side in ("before", "after")
        return self.colouring.legend(colours_on(side, self.stage) if one_sided else self.stage.counts)

    def transfers(self, side: str = "after") -> list[Transfer[Crossing]]:
        return transfers_on("before" if self.subject.diff and side == "before" else "after", self.stage, self.routing)

    def elements_of(self, thing: OpOrArg) -> list[str]:
        """The ids of the nodes, badges or groups that show the op or argument: one for each call that is open to it."""
        thing = self.subject.latest(thing)
        found: dict[str, str] = {}
        for instance, holders in self.stage.holders.items():
            if item := instance.outline.wiring.item_of.get(thing):
                badge = self.routing.badges.get((instance, item))
                found[badge.id if badge else holders[item].id] = instance.prefix
        call = self.state.call
        return sorted(found, key=lambda id: not (call and found[id].startswith(call)))

    def element_of(self, thing: OpOrArg) -> str | None:
        return next(iter(self.elements_of(thing)), None)

    @property
    def selected(self) -> str | None:
        """A box that no op owns is selected by its own key."""
        key = self.state.sel
        if thing := key and self.subject.find(key):
            return self.element_of(thing)
        return next((one.id for one in self.elements if key and one.branch.is_group and one.branch.key == key), None)

    def members(self, group_key: str) -> list[Operation]:
        """The ops in a group that is in view."""
        groups = (element.branch for element in self.elements if element.branch.is_group)
        return [item.op for branch in groups if branch.key == group_key for item in branch.members if item.op]


@collector_paused()
def build_view(subject: Subject, state: ViewState) -> View:
    state = _with_function(subject, state)
    entry = planted(subject, state)
    with entry.lock:
        tree, defaults = entry.tree(state)
        opening = apply_choices(tree, defaults, state.open, state.closed)
        way = _way_to(tree, state.sel)
        if not set(way) & set(state.closed) and (shut := set(way) - {branch.key for branch in opening.branches}):
            state = replace(
                state, open=(*(key for key in state.open if key not in shut), *filter(shut.__contains__, way))
            )
            opening = apply_choices(tree, defaults, state.open, state.closed)
        colouring = Palette(state.color or _first_colouring(tree), subject.modules)
        stage = Stage(tree, opening.branches, colouring)
        routing = Routing(stage, state.control == "hide")
    if evicted := [branch.key for branch in opening.evicted]:
        closed = (*state.closed, *(branch.key for branch in opening.evicted if branch in defaults))
        state = replace(state, open=tuple(key for key in state.open if key not in evicted), closed=closed)
    return View(tree.subject, state, tree, stage, routing, list(_notes(tree, state, opening)))


def reveal(subject: Subject, state: ViewState, key: str) -> ViewState:
    """The state with the op selected and in sight: in this view if it is there, else in its own function's."""
    thing = subject.find(key)
    if thing is None:
        return state
    state = replace(state, sel=None)
    if (
        state.show == "calls"
        or build_view(subject, state).element_of(thing) is None
        or not _way_exists(subject, state, thing)
    ):
        function = subject.function_of(thing) or state.fn
        same = function == _with_function(subject, state).fn and state.show != "calls"
        state = replace(
            state, fn=function, show="partitions" if subject.partitions else "graph", focus=None, of=None, to=None
        )
        state = state if same else replace(state, open=(), closed=(), at=None)
    state = _with_function(subject, state)
    entry = planted(subject, state)
    with entry.lock:
        way = _way_to(entry.tree(state)[0], key)
    return build_view(subject, replace(state, sel=key, closed=tuple(k for k in state.closed if k not in way))).state


def unfold(scene: View, key: str) -> tuple[View, bool]:
    """With everything in that group open, or in the view if there is none such; and whether all of it did fit."""
    state = scene.state
    entry = planted(scene.subject, state)
    with entry.lock:
        tree, defaults = entry.tree(state)
        tops = [one.branch for one in scene.elements if one.branch.is_group and one.branch.key == key]
        keys, whole = open_within(tree, defaults, state.open, state.closed, tops or tree.root.children)
    opened, closed = with_open(state.open, state.closed, keys)
    return build_view(scene.subject, replace(state, open=opened, closed=closed)), whole


def _way_exists(subject: Subject, state: ViewState, thing: OpOrArg) -> bool:
    """An op of a callee is revealed in place only if it is drawn already."""
    scene = build_view(subject, state)
    if subject.latest(thing) in scene.tree.root.instance.outline.wiring.item_of:
        return True
    shown = scene.element_of(thing)
    return not any(
        element.id == shown and element.branch.is_group and not element.is_open for element in scene.elements
    )


def _with_function(subject: Subject, state: ViewState) -> ViewState:
    """A link's selection decides the function when its name is missing or means nothing here."""
    if state.focus and not subject.partitions and (home := focus_function(subject, state)):
        return replace(state, fn=home)
    if state.fn in subject.versions:
        return state
    thing = subject.find(key) if (key := state.of or state.sel) else None
    return replace(state, fn=(thing and subject.function_of(thing)) or subject.first_function)


def _way_to(tree: Tree, key: str | None) -> list[str]:
    thing = tree.subject.find(key) if key else None
    item = tree.root.instance.outline.wiring.item_of.get(thing) if thing else None
    return [branch.key for branch in tree.way_to(item)] if item else []


def _first_colouring(tree: Tree) -> str:
    """By device, if anything in the function or in what it calls is placed."""
    instance = tree.root.instance
    if any(item.placement.devices or item.placement.pending for item in instance.outline.wiring.items):
        return "device"
    module, function = tree.subject.module, instance.function
    if function is None or function not in module.functions.values():
        return "kind"
    return "device" if module.derived(DevicesReached).of(function) else "kind"


def _notes(tree: Tree, state: ViewState, opening: Opening) -> Iterator[str]:
    subject, wiring = tree.subject, tree.root.instance.outline.wiring
    for module in subject.modules:
        if module.error:
            place = f" at line {module.error.line}" if module.error.line else ""
            yield f"Partial: reading {module.file_name} stopped{place}, so ops and edges are missing."
    if not wiring.items:
        yield "There are no ops here to draw."
    elif state.show != "calls" and state.color in (None, "device") and _first_colouring(tree) != "device":
        yield "No op is placed on a device" + ("." if state.color else ", so colours show the kind of op.")
    yield from wiring.notes
    if opening.evicted:
        yield f"Closed {counted(len(opening.evicted), 'group')} that had been open longest, to keep the view quick."
    if state.group != "structure" and (frames := len(wiring.undrawn)) > 2:
        yield f"{frames:,} ops that only wrap others (islands, launches, their yields) show when grouped by structure."
    if undefined := wiring.undefined_inputs:
        yield f"{counted(undefined, 'input')} that nothing defines, drawn with a dashed outline."
    faults = [fault for op, fault in subject.module.derived(Frames).faults if op in wiring.item_of]
    yield from (f"Malformed control flow: {fault}." for fault in dict.fromkeys(faults))
