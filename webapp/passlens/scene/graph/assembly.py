"""Putting a graph's vertices into its boxes."""

from __future__ import annotations

from collections.abc import Container, Sequence

from passlens.analysis.calls import Callee, Calls
from passlens.analysis.frames import Frames
from passlens.ir import Block, Operation
from passlens.scene.graph.boxes import Box, Graph
from passlens.scene.graph.grouping import Regrouping, box_marked_clusters
from passlens.scene.graph.structure import Boxes, Structure, flow_title
from passlens.scene.graph.trace import Pin, Trace, Vertex


def assemble(graph: Graph, group_by: str, kept: Container[Vertex] | None = None) -> None:
    """What both sides of a diff have lies where the after side has it. `kept` is for a focus view."""
    boxes: Boxes = {}
    for trace in graph.traces:
        _Assembly(graph, trace, group_by, boxes, kept).run()
    found = [graph.root]
    for box in found:
        if not box.children and box.kind not in ("branch", "body"):
            _fill(box)
        found += (child for child in box.children if isinstance(child, Box))
    if group_by == "structure":
        box_marked_clusters(graph, found)
    graph.size = sum(len(box.children) for box in found)


def _fill(box: Box) -> None:
    """A box that holds nothing but plumbing shows it."""
    graph = box.graph
    for vertex in list(box.attached):
        is_plumbing = all(own in trace.plumbing for trace, own in graph.sides_of(vertex))
        if is_plumbing and isinstance(vertex, Operation) and not vertex.traits.terminator:
            graph.show(vertex)
            box.attached.remove(vertex)
            box.children.append(vertex)


class _Assembly:
    def __init__(self, graph: Graph, trace: Trace, group_by: str, boxes: Boxes, kept: Container[Vertex] | None) -> None:
        self._graph, self._trace, self._kept = graph, trace, kept
        self._structure = Structure(graph, trace, boxes) if group_by == "structure" else None
        self._home = (self._structure or Regrouping(graph, trace, group_by, boxes)).home
        self._callees = trace.module.derived(Calls).callees

    def run(self) -> None:
        graph, trace, home, kept = self._graph, self._trace, self._home, self._kept
        vertices = trace.vertices
        if trace is not graph.traces[0]:
            placed = graph.versions[graph.traces[0]]
            vertices = [vertex for vertex in vertices if graph.latest(vertex) not in placed]
        if kept is not None:
            vertices = [vertex for vertex in vertices if graph.latest(vertex) in kept]
        is_before = trace.side == "before"
        holders = {op for op in trace.notable if op.regions or op in self._callees} - set(trace.undrawn)
        badges, plumbing = trace.badges, trace.plumbing
        unusual = {*badges, *plumbing, *holders}
        # Most ops lie where the op before them does. Not asking again halves the time for a large function.
        is_by_block = self._structure and not trace.module.derived(Frames).contexts and not is_before
        block, siblings = None, graph.root.children
        minor = []
        for own in vertices:
            if is_by_block and type(own) is Operation and own not in unusual:
                if own.block is not block:
                    block, siblings = own.block, home(own).children
                siblings.append(own)
                continue
            vertex = graph.latest(own) if is_before else own
            if own in badges or own in plumbing:
                minor.append((own, vertex))
            elif not (own in holders and not graph.names and self._add_box(own, vertex)):
                home(own).children.append(vertex)
        # These come last, as looking for their users would make boxes out of the program's order.
        for own, vertex in minor:
            if not self._attach(own, vertex):
                home(own).children.append(vertex)

    def _attach(self, own: Vertex, vertex: Vertex) -> bool:
        """False for a read that has control edges, lies apart from its user, and so needs a node."""
        graph, trace, home = self._graph, self._trace, self._home(own)
        hosts: Sequence[Vertex]
        if own in trace.plumbing:
            hosts = [trace.producer(use.source) for use in trace.plumbing[own] if use.trace is trace]
            if not self._structure and hosts and isinstance(hosts[0], Pin):
                home = self._home(hosts[0])
        elif user := trace.badges[own]:
            hosts = [user]
            if not (self._is_kept(user) and self._home(user) is home):
                graph.show(vertex)
                return False
        else:
            hosts = trace.badge_users(own)
        for host in hosts:
            is_node = host not in trace.plumbing and host not in trace.badges
            if is_node and self._is_kept(host) and self._home(host) is home:
                graph.attached.setdefault(graph.latest(host), []).append(vertex)
                break
        else:
            home.attached.append(vertex)
        return True

    def _is_kept(self, own: Vertex) -> bool:
        return self._kept is None or self._graph.latest(own) in self._kept

    def _add_box(self, op: Vertex, vertex: Vertex) -> bool:
        assert isinstance(op, Operation)
        assert isinstance(vertex, Operation)
        if op.regions:
            if not self._structure or not any(map(self._holds_something, op.blocks())):
                return False
            self._structure.box_of(op).owner = vertex
            return True
        callees = self._openable(op, vertex)
        if callees:
            flow, home = self._trace.module.derived(Calls).flow(op), self._home(op)
            kind = flow.kind if flow else "call"
            title = flow_title(self._trace, op) if kind != "call" else "call" if flow else "function"
            box = Box(self._graph, kind, title, anchor=vertex, tag="call", parent=home, owner=vertex, callees=callees)
            home.children.append(box)
        return bool(callees)

    def _holds_something(self, block: Block) -> bool:
        return bool(block.arguments) or any(self._trace.vertex_of(op) is not block.owner for op in block.operations)

    def _openable(self, op: Operation, vertex: Vertex) -> list[Callee]:
        graph, subject = self._graph, self._graph.subject
        names = {called_names(graph, trace, own) for trace, own in graph.sides_of(vertex)}
        has_left = self._trace.side == "before" and vertex is not op
        if len(names) > 1 or has_left:
            return []  # One box cannot show both sides' functions.
        callees = [callee for callee in self._callees[op] if callee.function and callee.function.roots]
        is_known = subject.partitions or all(subject.name_of(callee.function) for callee in callees)
        # What an op only names, and its title already says, is not worth a box.
        return [callee for callee in callees if callee.runs or not op.traits.title] if is_known else []


def called_names(graph: Graph, trace: Trace, op: Vertex) -> tuple[str, ...]:
    """Equal on both sides of a diff if the callees were only renamed."""
    callees = trace.module.derived(Calls).callees.get(op, ()) if isinstance(op, Operation) else ()
    return tuple(graph.subject.name_of(callee.function) or callee.name for callee in callees)
