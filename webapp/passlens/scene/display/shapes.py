"""What is in sight when some boxes are open: a shape for each node and group, and the shape that holds each vertex."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import repeat
from typing import NamedTuple

from passlens.ir import Operation, Value
from passlens.scene.folding.tree import Tree
from passlens.scene.graph.boxes import FOLDS, Box, Child, Graph
from passlens.scene.graph.trace import Pin, Trace, Use, Vertex
from passlens.scene.subject import OpOrArg

_BYTES_PER_HIDDEN = 50


def element_id(letter: str, *parts: object) -> str:
    """Made from keys, so that it does not depend on what else is drawn."""
    return letter + blake2b("\0".join(map(str, parts)).encode(errors="replace"), digest_size=6).hexdigest()


@dataclass(eq=False, frozen=True)
class Shape:
    """A node or a group, before it has a label. Views of one tree share those that they show alike."""

    id: str
    graph: Graph = field(repr=False)
    parent: Shape | None = field(repr=False)
    vertex: Vertex | None
    """What it is; for a group, its owner."""
    box: Box | None = None
    is_open: bool = False

    @property
    def is_closed(self) -> bool:
        return self.box is not None and not self.is_open

    @property
    def is_closed_fold(self) -> bool:
        return self.box is not None and not self.is_open and self.box.kind in FOLDS

    @property
    def is_pin(self) -> bool:
        return isinstance(self.vertex, Pin)

    def ancestors(self) -> Iterator[Shape]:
        shape = self.parent
        while shape:
            yield shape
            shape = shape.parent

    def lies_in(self, other: Shape) -> bool:
        return self is other or other in self.ancestors()


class Loose(NamedTuple):
    """A badge or plumbing that no closed group holds."""

    graph: Graph
    vertex: Vertex
    box: Shape | None


class Producer(NamedTuple):
    """Where an input comes from, past the plumbing that has no node."""

    trace: Trace
    vertex: Vertex
    value: Value | None
    shape: Shape | None
    """None for a constant that no closed group holds, and for what a focus view leaves out."""
    through: tuple[tuple[Trace, Vertex], ...]
    """The plumbing on the way, nearest to the user first."""


class _KnownShapes(dict[tuple[object, ...], Shape]):
    """Those that any view of a tree has had."""


class _LastHidden(dict[Graph, tuple[set[Shape], dict[Vertex, Shape]]]):
    """The closed groups of a graph's last view, and a table of what they hide."""


class Shapes:
    def __init__(self, tree: Tree, opened: Container[Box], selected: OpOrArg | None) -> None:
        """Selected plumbing gets a node if no pin stands for it."""
        self.tree = tree
        self.all: list[Shape] = []
        """Each group ahead of what it holds."""
        self.drawn: dict[Graph, dict[Vertex, Shape]] = {}
        """For each graph in view, the shape that a vertex is, or is drawn on."""
        self.graph_of: dict[Trace, Graph] = {}
        self.loose: list[Loose] = []
        self.plumbing: dict[Shape, list[tuple[Trace, Vertex]]] = {}
        """What each stands for as well, on each side."""
        self.promoted: set[Shape] = set()
        self.spelled: dict[Shape, list[tuple[Trace, Operation]]] = {}
        """The comparisons that the pin in a branch's header spells out. They have nodes only while it is closed."""
        self._boxes_of_loose: dict[tuple[Graph, Vertex], Shape | None] = {}
        self._selected, self._known = selected, tree.derived(_KnownShapes)
        pending: list[tuple[Graph, Child, Shape | None]] = [(tree.root.graph, tree.root, None)]
        while pending:
            graph, child, parent = pending.pop()
            if not isinstance(child, Box):
                self._add_attached(graph, child, self._add_node(graph, child, parent), parent)
                continue
            graph, is_body = self._enter(child.graph), child.kind == "body"
            shape = parent if is_body else self._add_group(child, parent, child in opened)
            if child.owner:
                self._add_attached(graph, child.owner, shape, parent)
            if is_body or child in opened:
                for vertex in child.attached:
                    self._add_loose(graph, vertex, shape)
                pending += [(graph, inner, shape) for inner in reversed(tree.contents(child))]
        closed: dict[Graph, set[Shape]] = {graph: set() for graph in self.drawn}
        for shape in self.all:
            if shape.is_closed:
                closed[shape.graph].add(shape)
        self._hidden = {graph: (groups, self._hidden_in(graph, groups)) for graph, groups in closed.items()}
        tree.derived(_LastHidden).update(self._hidden)
        for shape in [shape for shape in self.all if isinstance(shape.vertex, Pin) and shape.vertex.spells]:
            self._take_predicate(shape)
        for graph, vertex, _ in self.loose:
            for trace, own in graph.sides_of(vertex):
                for shape in self.stand_ins(trace, own) if own in trace.plumbing else ():
                    self.plumbing.setdefault(shape, []).append((trace, own))

    def holder(self, trace: Trace, own: Vertex) -> Shape | None:
        """The shape that it is, is drawn on, or lies hidden in."""
        graph = self.graph_of.get(trace)
        if graph is None:
            return None
        vertex = graph.latest(own) if graph.subject.diff else own
        if shape := self.drawn[graph].get(vertex):
            return shape
        closed, hidden = self._hidden[graph]
        return shape if (shape := hidden.get(vertex)) in closed else None

    def pins_of(self, call: Shape, side: str) -> Trace | None:
        """For an open call, the trace that has its pins and knows where its results come from."""
        if not (call.is_open and call.box and call.box.callees):
            return None
        first = self.tree.contents(call.box)[0]
        assert isinstance(first, Box)
        return next((trace for trace in first.graph.traces if trace.side == side), None)

    def origins(self, use: Use) -> Iterable[Producer]:
        trace, source = use.trace, use.source
        vertex = trace.producer(source)
        shape = self.holder(trace, vertex)
        if shape and not shape.is_open:  # Nearly always, and then there is no plumbing to pass.
            value = trace.dataflow.source(source) if isinstance(source, Value) else None
            return [Producer(trace, vertex, value, shape, ())]
        return self._origins_past_plumbing(use)

    def _origins_past_plumbing(self, use: Use) -> Iterator[Producer]:
        pending, seen = [(use, tuple[tuple[Trace, Vertex], ...]())], set()
        while pending:
            (trace, source, *_), through = pending.pop()
            value = trace.dataflow.source(source) if isinstance(source, Value) else None
            vertex = trace.producer(source)
            shape = self.holder(trace, vertex)
            is_passed = shape.is_open if shape else vertex in trace.plumbing
            giver = (shape and self.pins_of(shape, trace.side)) or trace
            onward = giver.onward.get(value) if value and is_passed else None
            if onward and (trace, value) not in seen:
                seen.add((trace, value))
                pending += [(one, (*through, (trace, vertex))) for one in reversed(onward)]
            elif shape is None and vertex in trace.plumbing:
                shapes = self.stand_ins(trace, vertex)
                yield Producer(trace, vertex, value, shapes[0] if shapes else None, through)
            else:
                yield Producer(trace, vertex, value, shape, through)

    def stand_ins(self, trace: Trace, own: Vertex, depth: int = 0) -> list[Shape]:
        """The shapes that show plumbing: its pins, else the op or the box that it serves."""
        if shape := self.holder(trace, own):
            return [shape]
        graph = self.graph_of.get(trace)
        if graph is None or (graph, graph.latest(own)) not in self._boxes_of_loose:
            return []
        found: list[Shape] = []
        for use in trace.plumbing.get(own, ()) if depth < 8 else ():
            direct = self.stand_ins(use.trace, use.trace.producer(use.source), depth + 1)
            if isinstance(use.source, Value):
                # The pins of a tuple's other members do not stand for this one.
                found += [one.shape for one in self._pins_giving(use) if one.shape] or ([] if direct[1:] else direct)
            else:
                found += direct
        box = self._boxes_of_loose[graph, graph.latest(own)]
        if not found and (box is None or (box.box and box.box.kind in ("host", "device", "category"))):
            inputs = (use for use in trace.uses(own) if depth < 8)
            sources = (self.stand_ins(use.trace, use.trace.producer(use.source), depth + 1) for use in inputs)
            found = next(filter(None, sources), [])[:1]
        return list(dict.fromkeys(found)) or list(filter(None, [box]))

    def _pins_giving(self, use: Use) -> Iterator[Producer]:
        """The pin of a result, if its loop or branch is open."""
        assert isinstance(use.source, Value)
        value = use.trace.dataflow.source(use.source)
        shape = self.holder(use.trace, use.trace.producer(value))
        giver = (shape and self.pins_of(shape, use.trace.side)) or use.trace
        for onward in giver.onward.get(value, ()):
            if isinstance(onward.source, Pin):
                yield Producer(onward.trace, onward.source, value, self.holder(onward.trace, onward.source), ())

    def _take_predicate(self, pin: Shape) -> None:
        """Unless one of its ops differs, or lies in another box than the branch."""
        branch = pin.parent
        if not (pin.vertex and branch and branch.box and branch.box.kind in ("cond", "case")):
            return
        sides = [own.spells for _, own in pin.graph.sides_of(pin.vertex) if isinstance(own, Pin)]
        ops = [(trace, op) for side in sides for trace, op in side if op not in trace.plumbing]
        holders = Counter(self.holder(trace, op) for trace, op in ops)
        nodes = [node for node in holders if node and _can_join(node, branch, holders[node])]
        if len(nodes) < len(holders):
            return
        self.spelled[pin] = ops
        self.plumbing[pin] = [*ops]
        for node in nodes:
            assert node.vertex
            self.all.remove(node)
            self.drawn[node.graph][node.vertex] = pin
            self.loose.append(Loose(node.graph, node.vertex, node.parent))

    def _enter(self, graph: Graph) -> Graph:
        if graph not in self.drawn:
            self.drawn[graph] = {}
            self.graph_of |= dict.fromkeys(graph.traces, graph)
        return graph

    def _add_node(self, graph: Graph, vertex: Vertex, parent: Shape | None) -> Shape:
        if (key := (graph, vertex, parent)) not in self._known:
            self._known[key] = Shape(element_id("n", graph.prefix, graph.key(vertex)), graph, parent, vertex)
        shape = self.drawn[graph][vertex] = self._known[key]
        self.all.append(shape)
        return shape

    def _add_group(self, box: Box, parent: Shape | None, is_open: bool) -> Shape:
        if (key := (box, is_open, parent)) not in self._known:
            self._known[key] = Shape(element_id("g", box.key), box.graph, parent, box.owner, box, is_open)
        self.all.append(shape := self._known[key])
        for trace in () if is_open else box.graph.traces:
            self.tree.inputs(box, trace)  # Now, so that its scratch memory and the table below are not held at once.
        if is_open and box.owner:
            self.drawn[box.graph][box.owner] = shape
        return shape

    def _hidden_in(self, graph: Graph, closed: set[Shape]) -> dict[Vertex, Shape]:
        """The last view's table, brought up to date. It may name groups that are no longer closed."""
        known, hidden = self.tree.derived(_LastHidden).get(graph, (set(), {}))
        size, hidden = len(hidden), hidden if closed <= known else hidden.copy()
        for shape in closed - known:
            assert shape.box
            hidden.update(zip(shape.box.members, repeat(shape)))
        self.tree.weight += _BYTES_PER_HIDDEN * (len(hidden) - size)
        return hidden

    def _add_attached(self, graph: Graph, host: Vertex, shape: Shape | None, parent: Shape | None) -> None:
        for vertex in graph.attached.get(host, ()):
            if shape and any(trace.badges.get(own) for trace, own in graph.sides_of(vertex)):
                self.drawn[graph][vertex] = shape
            self._add_loose(graph, vertex, parent)

    def _add_loose(self, graph: Graph, vertex: Vertex, box: Shape | None) -> None:
        is_selected = self._selected and any(vertex is trace.vertex_of(self._selected) for trace in graph.traces)
        if is_selected and all(_has_no_pin(trace, own) for trace, own in graph.sides_of(vertex)):
            self.promoted.add(self._add_node(graph, vertex, box))
        else:
            self.loose.append(Loose(graph, vertex, box))
            self._boxes_of_loose[graph, vertex] = box


def _can_join(node: Shape, branch: Shape, sides: int) -> bool:
    """Whether it is a plain, unchanged node beside the branch, which spells it out on every side that has it."""
    graph, vertex = node.graph, node.vertex
    if node.box or node.parent is not branch.parent or not isinstance(vertex, Operation) or vertex in graph.statuses:
        return False
    return sides == len(list(graph.sides_of(vertex))) and not any(
        trace.badges.get(own) for one in graph.attached.get(vertex, ()) for trace, own in graph.sides_of(one)
    )


def _has_no_pin(trace: Trace, own: Vertex) -> bool:
    if own not in trace.plumbing or (isinstance(own, Operation) and own in trace.seen_through):
        return False
    return not trace.plumbing[own]
