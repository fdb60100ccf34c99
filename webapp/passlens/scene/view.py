"""A view: a subject, a view state, and the scene that they make."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from passlens.analysis.calls import devices_reached
from passlens.analysis.dataflow import Dataflow
from passlens.analysis.placement import Placements
from passlens.cache import CACHE
from passlens.ir import Operation
from passlens.ir.collector import collector_paused
from passlens.ir.model import walk
from passlens.scene.annotations import GROUPINGS
from passlens.scene.colouring import COLOURINGS
from passlens.scene.display.badges import Named, name_badges
from passlens.scene.display.edges import make_edges, make_outside, op_of
from passlens.scene.display.elements import Elements, number_twins
from passlens.scene.display.lazy import Lazy
from passlens.scene.display.palette import Palette, colourings
from passlens.scene.display.shapes import Shape, Shapes
from passlens.scene.display.summary import list_notes, list_transfers, top_traces, undrawn_keys
from passlens.scene.display.wiring import Wiring, wire
from passlens.scene.folding.open_groups import (
    OpenGroups,
    apply_choices,
    is_folded,
    open_by_default,
    open_within,
    with_open,
)
from passlens.scene.folding.tree import Tree
from passlens.scene.graph.boxes import Box, Graph
from passlens.scene.graph.call_graph import call_graph
from passlens.scene.graph.focus import Focus
from passlens.scene.graph.functions import Tracer
from passlens.scene.graph.trace import Pin, Vertex
from passlens.scene.model import Scene, Summary
from passlens.scene.state import ViewState
from passlens.scene.subject import OpOrArg, Subject
from passlens.wording import counted

_GROUPINGS = {"structure": "structure", "device": "device", "scope": "name scope"}


class View:
    """Each part is worked out when it is first asked for, so a question about ops costs no labels."""

    def __init__(self, subject: Subject, state: ViewState, tree: Tree, open_groups: OpenGroups) -> None:
        self.subject = subject
        self.state = state
        """As asked for, with the function named and the way to the selection open."""
        self.tree, self._open_groups = tree, open_groups

    @cached_property
    def scene(self) -> Scene:
        with self.tree.lock, collector_paused():
            return self._make_scene()

    @cached_property
    def selected(self) -> str | None:
        """A box that no op owns is selected by its own key."""
        key = self.state.sel
        if item := key and self.subject.find(key):
            return self.element_of(item)
        return next((shape.id for shape in self._shapes.all if key and shape.box and shape.box.key == key), None)

    def elements_of(self, item: OpOrArg) -> list[str]:
        """The ids of the nodes, pins, badges or groups that show an op or argument, in each call that is open."""
        if held := _held_without_box(self.subject, self.state, item):
            return list(dict.fromkeys(id for op in held for id in self.elements_of(op)))
        shapes, item = self._shapes, self.subject.latest(item)
        versions = {"after": item, "before": self.subject.earlier(item)}
        found: dict[str, str] = {}
        for trace, graph in shapes.graph_of.items():
            if own := versions[trace.side]:
                vertex = trace.vertex_of(own)
                ids = self._badges_of.get((graph, graph.latest(vertex)))
                found |= dict.fromkeys(ids or (shape.id for shape in shapes.stand_ins(trace, vertex)), graph.prefix)
        call = self.state.call
        return sorted(found, key=lambda id: not (call and found[id].startswith(call)))

    def elements_around(self, item: OpOrArg | None) -> list[str]:
        """As `elements_of`, but a closed fusion stands for the ops in it."""
        while item and not (found := self.elements_of(item)):
            item = self.subject.fusion_of(item)
        return found if item else []

    def element_of(self, item: OpOrArg) -> str | None:
        return next(iter(self.elements_of(item)), None)

    def plumbing_beside(self, item: OpOrArg) -> list[tuple[str, list[OpOrArg]]]:
        """For each pin that stands for the op or argument, its title and all that it stands for."""
        ids = set(self.elements_of(item))
        pins = (
            (shape, shape.vertex) for shape in self._shapes.all if shape.id in ids and isinstance(shape.vertex, Pin)
        )
        return [
            (
                pin.title,
                list(dict.fromkeys(self.subject.latest(op_of(own)) for _, own in self._shapes.plumbing.get(shape, ()))),
            )
            for shape, pin in pins
        ]

    def choices(self) -> dict[str, list[tuple[str, str]]]:
        """What the `color` and `group` parameters may be here, each with its words for a menu."""
        groupings = {**_GROUPINGS, **{name: name for name in GROUPINGS}}
        titles = {"color": {name: one.title for name, one in colourings(self.subject).items()}, "group": groupings}
        return {
            key: [(name, title[:1].upper() + title[1:]) for name, title in one.items()] for key, one in titles.items()
        }

    def groups(self) -> dict[str, bool]:
        """The key of each group in view, and whether it is open."""
        return {box.key: box in self._open_groups.boxes for box in self._boxes.values()}

    def members(self, group_key: str) -> list[Operation]:
        """The ops in a group that is in view."""
        box = self._boxes.get(group_key)
        return [vertex for vertex in box.members if isinstance(vertex, Operation)] if box else []

    @cached_property
    def _boxes(self) -> dict[str, Box]:
        with self.tree.lock:
            return {
                box.key: box
                for parent in (self.tree.root, *self._open_groups.boxes)
                for box in self.tree.groups_in(parent)
            }

    @cached_property
    def _shapes(self) -> Shapes:
        selected = self.subject.find(self.state.sel) if self.state.sel else None
        with self.tree.lock, collector_paused():
            return Shapes(self.tree, set(self._open_groups.boxes), selected)

    @cached_property
    def _wiring(self) -> Wiring:
        with self.tree.lock, collector_paused():
            return wire(self._shapes)

    @cached_property
    def _badges(self) -> dict[Shape, dict[str, Named]]:
        return name_badges(self._shapes, self._wiring)

    @cached_property
    def _badges_of(self) -> dict[tuple[Graph, Vertex], list[str]]:
        """The ids of the badges that show each vertex. Those on nodes come first."""
        found: dict[tuple[Graph, Vertex], list[str]] = {}
        for shape in sorted(self._badges, key=lambda shape: shape.box is not None):
            for id, named in self._badges[shape].items():
                for vertex in named.vertices:
                    found.setdefault((named.graph, vertex), []).append(id)
        return found

    def _make_scene(self) -> Scene:
        subject, state, tree, shapes = self.subject, self.state, self.tree, self._shapes
        palette = Palette(subject, state.color or next(iter(subject.colourings), "") or _default_colouring(tree))
        maker = Elements(shapes, self._wiring, self._badges, palette)
        elements = tuple(number_twins(list(map(maker.make, shapes.all))))
        edges = list(make_edges(tree, self._wiring, palette))
        sides = ("before", "after", "before") if subject.diff else ()  # The first legend learns the other's entries.

        def summary(side: str) -> Summary:
            rows = Lazy(lambda: list_transfers(tree, palette, edges, "after" if side == "both" else side))
            return Summary(() if state.show == "calls" else maker.legend(side), rows)

        return Scene(
            elements=elements,
            edges=tuple(edge for edge, _ in edges if edge.kind != "control" or state.control != "hide"),
            outside=tuple(make_outside(subject, self._wiring)),
            sides={side: summary(side) for side in sides},
            summary=summary("both"),
            notes=tuple(self._notes(palette)),
            undrawn=Lazy(lambda: undrawn_keys(shapes)),
            control_edges=sum(edge.uses for edge, _ in edges if edge.kind == "control"),
            folded=is_folded(tree),
            selected=self.selected,
            colouring=palette.name,
            query=tuple(state.to_query()),
        )

    def _notes(self, palette: Palette) -> Iterator[str]:
        yield from list_notes(self.tree)
        state, data = self.state, self.subject.data
        if data and palette.name in self.subject.colourings:
            from passlens.data.matching import describe_matches

            yield f"Colours show {palette.colouring.title}, from {describe_matches(data, self.subject.modules)}"
        is_unplaced = self.tree.root.children and state.show != "calls" and not _is_placed(self.tree)
        if is_unplaced and palette.name == ("kind" if state.color is None else "device"):
            yield "No op is placed on a device" + ("." if state.color else ", so colours show the kind of op.")
        if evicted := len(self._open_groups.evicted):
            yield f"Closed {counted(evicted, 'group')} that had been open longest, to keep the view quick."


@collector_paused()
def build_view(subject: Subject, state: ViewState) -> View:
    state = _with_function(subject, state)
    tree = _tree(subject, state)
    with tree.lock:
        open_groups = apply_choices(tree, state.open, state.closed)
        known = {box.key for parent in (tree.root, *open_groups.boxes) for box in tree.groups_in(parent)}
        opened, closed = (
            tuple(key if key in known else tree.resolve(key) for key in keys) for keys in (state.open, state.closed)
        )
        selected = subject.find(state.sel) if state.sel else None
        selected = selected and next(iter(_held_without_box(subject, state, selected)), selected)
        way = [box.key for box in (selected and _boxes_on_way(tree, selected, tree.root)) or ()]
        shut = [key for key in way if key not in {box.key for box in open_groups.boxes}]
        if shut and not set(way) & set(closed):
            opened, closed = with_open(opened, closed, shut)
        if (opened, closed) != (state.open, state.closed):
            state = replace(state, open=opened, closed=closed)
            open_groups = apply_choices(tree, opened, closed)
        if evicted := [box.key for box in open_groups.evicted]:
            closed += tuple(box.key for box in open_groups.evicted if box in open_by_default(tree))
            state = replace(state, open=tuple(key for key in opened if key not in evicted), closed=closed)
    return View(subject, state, tree, open_groups)


def reveal(subject: Subject, state: ViewState, key: str) -> ViewState:
    """The state with the op selected and in sight: in this view if it is there, else in that of its own function."""
    item = subject.find(key)
    if item is None:
        return state
    if _held_without_box(subject, state, item):
        state = replace(state, group="structure", open=(), closed=(), at=None)
    view = build_view(subject, replace(state, sel=None))
    way = _way_in_view(view, item) if state.show != "calls" else None
    # A fusion that runs another function on each side of a diff cannot be opened in place.
    for home in (subject.home_of(item), subject.function_of(item)):
        if way is not None:
            break
        state, function = view.state, home or view.state.fn
        if function != state.fn or state.show == "calls":
            state = replace(state, open=(), closed=(), at=None)
        show = "partitions" if subject.partitions else "graph"
        view = build_view(subject, replace(state, fn=function, show=show, focus=None, of=None, to=None))
        way = _way_in_view(view, item)
    shut = [key for key in way or () if not view.groups().get(key)]
    opened, closed = with_open(view.state.open, view.state.closed, shut)
    return replace(view.state, sel=key, open=opened, closed=closed)


def unfold(view: View, key: str) -> tuple[View, bool]:
    """The view with everything open in that group, or else in the whole view; and whether all of it did fit."""
    state, tree = view.state, view.tree
    with tree.lock:
        tops = [view._boxes[key]] if key in view._boxes else tree.groups_in(tree.root)
        keys, whole = open_within(tree, state.open, state.closed, tops)
    opened, closed = with_open(state.open, state.closed, keys)
    return build_view(view.subject, replace(state, open=opened, closed=closed)), whole


def _held_without_box(subject: Subject, state: ViewState, item: OpOrArg) -> list[Operation]:
    """The ops that stand for a launch or an island, or its terminator, in a grouping that has no box for it."""
    if state.group == "structure" or not isinstance(item, Operation):
        return []
    dataflow = subject.module_of(item).derived(Dataflow)
    wrapper = item.parent if item.parent and item in dataflow.ends else item
    if wrapper not in dataflow.forwarders or dataflow.sole_op(wrapper) or wrapper.traits.wrapper == "graph":
        return []
    held = [op for op in walk(wrapper.children()) if op not in dataflow.forwarders and op not in dataflow.ends]
    return sorted(held, key=lambda op: bool(op.traits.constant))


def _way_in_view(view: View, item: OpOrArg) -> list[str] | None:
    """The keys of the groups around the op, if it lies in this function or in a call that is open."""
    tree = view.tree
    calls = sorted((box for box in view._open_groups.boxes if box.callees), key=lambda box: box.key != view.state.call)
    with tree.lock:
        ways = (_boxes_on_way(tree, item, start) for start in (tree.root, *calls))
        return next(([box.key for box in way] for way in ways if way is not None), None)


def _boxes_on_way(tree: Tree, item: OpOrArg, start: Box) -> list[Box] | None:
    """An op of a fusion is reached through the fusion's own op."""
    way = tree.way_to(item, start)
    fusion = tree.root.graph.subject.fusion_of(item)
    if way is not None or fusion is None or (way := _boxes_on_way(tree, fusion, start)) is None:
        return way
    call = next((box for box in tree.groups_in(way[-1] if way else start) if box.owner is fusion), None)
    return [*way, call, *(tree.way_to(item, call) or ())] if call else None


def _with_function(subject: Subject, state: ViewState) -> ViewState:
    """A link's selection decides the function when its name is missing or means nothing here."""
    if state.focus and not subject.partitions:
        # The ops of a focus may have been chosen in a callee that was open in place.
        items = [subject.find(key) for key in (state.of, state.to if state.focus == "path" else None) if key]
        homes = {subject.function_of(item) for item in items if item}
        if len(homes) == 1 and (home := homes.pop()):
            return replace(state, fn=home)
    if state.fn in subject.versions:
        return state
    item = subject.find(key) if (key := state.of or state.sel) else None
    return replace(state, fn=(item and subject.home_of(item)) or subject.first_function)


def _tree(subject: Subject, state: ViewState) -> Tree:
    focus = None
    if state.focus == "lineage":
        focus = Focus("only", tuple(sorted(subject.chosen, key=subject.key)))
    elif state.focus:
        starts, ends = (tuple(filter(None, [subject.find(key) if key else None])) for key in (state.of, state.to))
        focus = Focus(state.focus, starts, ends if state.focus == "path" else ())

    def make() -> Tree:
        tracer = Tracer(replace(subject, data=None), state.group, state.plumbing == "pins")
        if state.show == "calls":
            return Tree(tracer, call_graph(tracer.subject))
        return Tree(tracer, tracer.partitions(focus) if subject.partitions else tracer.function(state.fn, focus))

    held = [subject.diff] if subject.diff else subject.modules
    key = (Tree, *held, subject.module, state.show, state.fn, state.group, state.plumbing, focus)
    return CACHE.get(key, make, lambda tree: tree.weight, holds=held)


def _is_placed(tree: Tree) -> bool:
    """Whether anything in the function, or in what it calls, has a device."""
    for trace in top_traces(tree):
        placements, function = trace.module.derived(Placements), trace.function
        assert function
        reached = trace.module.derived(devices_reached, function)
        arguments = (placements.of(argument).devices for argument in function.arguments)
        pending = (placements.of(op).pending for op in trace.notable if op.regions)
        if reached or (placements.devices and any(arguments)) or any(pending):
            return True
    return False


def _default_colouring(tree: Tree) -> str:
    if _is_placed(tree):
        return "device"
    modules = tree.root.graph.subject.modules
    placing = (name for name in COLOURINGS if COLOURINGS[name].is_placement)
    return next((name for name in placing if any(map(COLOURINGS[name].applies, modules))), "kind")
