"""All that a view could show. What a box holds is worked out when it first opens, and never changes after that."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from typing import TypeVar, cast

from passlens.ir import Operation
from passlens.patterns import lazy_pattern
from passlens.scene.folding.folds import Folding, choose_folding
from passlens.scene.graph.boxes import Box, Child, Graph
from passlens.scene.graph.functions import Tracer
from passlens.scene.graph.trace import Trace, Use, Vertex
from passlens.scene.subject import OpOrArg

T = TypeVar("T")
ROOM = 450
"""A function of this many nodes and boxes can open fully."""
_SHARED_ROOM = 150
"""A callee or a partition shares the page, so it is folded sooner."""
_FOLD_KEY = lazy_pattern(r"([A-Za-z]+)([0-9]+)\.[0-9]+:(.*)", re.DOTALL)
_BYTES_PER_VERTEX = 120


class Tree:
    def __init__(self, tracer: Tracer, root: Box) -> None:
        self.tracer, self.root = tracer, root
        self.lock = threading.RLock()
        """Requests take turns, so that all of them see the same boxes."""
        self.defaults: set[Box] | None = None
        """The boxes that the first view opens."""
        self.weight = _BYTES_PER_VERTEX * sum(len(trace.vertices) for trace in root.graph.traces) + 1000
        """About how many bytes it holds."""
        self._derived: dict[type, object] = {}
        self._contents: dict[Box, list[Child]] = {}
        self._parents: dict[Box, Box] = {}
        self._keys: set[str] = set()
        self._foldings: dict[Graph, Folding] = {}
        self._inputs: dict[tuple[Box, Trace], list[tuple[Vertex, Use]]] = {}

    def derived(self, kind: type[T]) -> T:
        """This tree's one table of that class, for what views pass on to the next."""
        if kind not in self._derived:
            self._derived[kind] = kind()
        return cast("T", self._derived[kind])

    def folding(self, graph: Graph) -> Folding:
        if graph not in self._foldings:
            room = ROOM if graph is self.root.graph else _SHARED_ROOM
            self._foldings[graph] = choose_folding(graph, self.tracer.group_by, room)
        return self._foldings[graph]

    def contents(self, box: Box) -> list[Child]:
        if box not in self._contents:
            found = self.tracer.callees(box) if box.callees else self.folding(box.graph).contents(box)
            self._contents[box] = found
            self._keys.update(child.key for child in found if isinstance(child, Box))
            self._parents |= {child: box for child in found if isinstance(child, Box)}
            traced = sum(len(child.members) for child in found if isinstance(child, Box))
            self.weight += (8 * _BYTES_PER_VERTEX if box.callees else 24) * traced
        return self._contents[box]

    def shown_in(self, box: Box) -> list[Child]:
        """The nodes and groups that appear when the box opens."""
        return [
            inner
            for child in self.contents(box)
            for inner in (self.contents(child) if isinstance(child, Box) and child.kind == "body" else [child])
        ]

    def groups_in(self, box: Box) -> list[Box]:
        return [child for child in self.shown_in(box) if isinstance(child, Box)]

    def ancestors(self, box: Box) -> Iterator[Box]:
        """The groups around it, folds included, innermost first."""
        while box in self._parents:
            box = self._parents[box]
            if box.kind != "body":
                yield box

    def inputs(self, box: Box, trace: Trace) -> list[tuple[Vertex, Use]]:
        """What the box takes from outside, on one side, each with the vertex that takes it."""
        if (box, trace) not in self._inputs:
            own = box.graph.own(trace, box.members)
            inside, special = set(own), trace.inputs
            plain = inside - trace.seen_through if trace.seen_through else inside
            found: list[tuple[Vertex, Use]] = []
            for vertex in own:
                if vertex in special:
                    found += ((vertex, use) for use in special[vertex])
                elif type(vertex) is Operation:
                    for operand in vertex.operands:
                        if operand.owner not in plain or operand.block:
                            found += ((vertex, trace.use(value, vertex)) for value in trace.leaves([operand]))
            outer = [one for one in found if one[1].trace is not trace or trace.producer(one[1].source) not in inside]
            self._inputs[box, trace] = outer
            self.weight += 200 * len(outer)
        return self._inputs[box, trace]

    def way_to(self, item: OpOrArg, start: Box | None = None) -> list[Box] | None:
        """The groups that must be open for an op or argument to be seen, outermost first. Calls are not entered."""
        start = start or self.root
        for root in [start, *(child for child in self.contents(start) if isinstance(child, Box))]:
            vertex = _vertex_in(root.graph, item) if root is root.graph.root else None
            if vertex is not None and vertex in root.members:
                return self._descend(root, _shown_by(root.graph, vertex))
        return None

    def resolve(self, key: str) -> str:
        """The key of the fold that an older link means. Folds change as passlens learns to draw with less."""
        if key in self._keys:
            return key
        match = _FOLD_KEY.fullmatch(key)
        item = match and self.root.graph.subject.find(match[3])
        way = self.way_to(item) if item else None
        if not match or not way or any(box.key == key for box in way):
            return key
        size, alike = int(match[2]), [box for box in way if (box.tag or box.kind) == match[1]]
        nearest = min(alike, key=lambda box: abs(len(box.members) - size), default=None)
        return nearest.key if nearest and size / 2 <= len(nearest.members) <= size * 2 else key

    def _descend(self, box: Box, vertex: Vertex) -> list[Box]:
        way = [] if box.kind == "body" else [box]
        while True:
            inner = (child for child in self.contents(box) if isinstance(child, Box) and child.graph is box.graph)
            found = next((child for child in inner if child.owner is not vertex and vertex in child.members), None)
            if found is None or found.callees:
                return way
            way.append(box := found)


def _vertex_in(graph: Graph, item: OpOrArg) -> Vertex | None:
    for trace in graph.traces:
        own = graph.subject.earlier(item) if trace.side == "before" else item
        if own is not None and graph.version(trace, vertex := graph.latest(trace.vertex_of(own))):
            return vertex
    return None


def _shown_by(graph: Graph, vertex: Vertex) -> Vertex:
    """A badge is seen on its user, even if that lies in another box."""
    badge_users = (
        user for trace, own in graph.sides_of(vertex) if own in trace.badges for user in trace.badge_users(own)
    )
    return graph.latest(next(badge_users, vertex))
