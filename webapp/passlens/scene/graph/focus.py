"""Focus views: an op's neighbourhood, all that feeds it or that it feeds, and the paths between two ops."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import terminator
from passlens.ir import Operation, Value
from passlens.ir.model import walk
from passlens.scene.graph.boxes import Graph
from passlens.scene.graph.trace import Pin, Trace, Vertex
from passlens.scene.subject import OpOrArg

if TYPE_CHECKING:
    import networkx as nx

_NEAR = 2
_HUB = 24


class Focus(NamedTuple):
    mode: str
    """`near`, `inputs`, `users`, `path`, or `only` for just the starts."""
    starts: tuple[OpOrArg, ...]
    ends: tuple[OpOrArg, ...] = ()
    """Of a path."""


def narrow(graphs: list[Graph], focus: Focus, notes: list[str]) -> set[Vertex] | None:
    """The vertices in focus, or None if the focus means nothing here. Sets each graph's `neighbours`."""
    starts, ends = (_vertices_for(graphs, items, notes) for items in (focus.starts, focus.ends))
    if not starts or (focus.mode == "path" and not ends):
        notes.append("An op of the focus is not in this function or in what it calls, so all of it is shown.")
        return None
    minor = {
        graph.latest(own) for graph in graphs for trace in graph.traces for own in (*trace.plumbing, *trace.badges)
    }
    # In a diff, a removed edge and an added one make no path.
    sides = [_dependencies(graphs, side) for side in dict.fromkeys(trace.side for trace in graphs[0].traces)]
    found = set().union(*(_in_focus(side, focus.mode, starts, ends, minor) for side in sides))
    kept = found | starts | ends
    if not found:
        notes.append("No path leads from either op to the other.")
    elif focus.mode in ("near", "inputs", "users") and (name := _called_function(graphs[0])):
        notes.append(f"This stops at the borders of @{name}; its callers are not followed.")
    for graph in graphs:
        for item in (*focus.starts, *focus.ends):
            if any(own in trace.badges for trace, own in graph.sides_of(item)) and item in minor:
                graph.show(item)
        for trace in graph.traces:
            kept |= {graph.latest(own) for own in _belonging(graph, trace, kept)}
    outside = {user for side in sides for user in _next_outside(side, kept, minor)}
    for graph in graphs:
        graph.neighbours = [
            vertex for trace in graph.traces for own in trace.vertices if (vertex := graph.latest(own)) in outside
        ]
    return kept


def _vertices_for(graphs: list[Graph], items: tuple[OpOrArg, ...], notes: list[str]) -> set[Vertex]:
    """An op with regions stands for all that it holds. One in another function is stood for by the calls to there."""
    found: set[Vertex] = set()
    for graph in graphs:
        subject = graph.subject
        for trace in graph.traces:
            held, calls = set(trace.vertices), trace.module.derived(Calls)
            for item in items:
                own = subject.earlier(item) if trace.side == "before" else item
                inside = [own, *_held_by(own)] if own else []
                vertices = [vertex for one in inside if (vertex := trace.vertex_of(one)) in held]
                home = subject.function_of(item)
                if not vertices and home and home != subject.name_of(trace.function):
                    vertices = [
                        op for op in trace.notable if op in calls.callees and home in _reached(graph, trace, op)
                    ]
                    note = f"An op of the focus lies in @{home}, so the calls that lead there stand for it."
                    notes += [note] if vertices and note not in notes else []
                found.update(map(graph.latest, vertices))
                uses = (use for vertex in vertices for use in trace.plumbing.get(vertex, ()))
                found.update(graph.latest(use.source) for use in uses if isinstance(use.source, Pin))
    return found


def _held_by(item: OpOrArg) -> Iterator[OpOrArg]:
    for op in walk([item]) if isinstance(item, Operation) else ():
        yield op
        yield from op.arguments()


def _reached(graph: Graph, trace: Trace, call: Operation) -> set[str | None]:
    calls = trace.module.derived(Calls)
    functions = (
        one for callee in calls.callees[call] if callee.function for one in calls.reached_from(callee.function)
    )
    return set(map(graph.subject.name_of, functions))


def _called_function(graph: Graph) -> str | None:
    subject, name = graph.subject, graph.subject.name_of(graph.function)
    calls = (callees for module in subject.modules for callees in module.derived(Calls).callees.values())
    return name if any(subject.name_of(callee.function) == name for callees in calls for callee in callees) else None


def _dependencies(graphs: list[Graph], side: str) -> nx.DiGraph[Vertex]:
    import networkx as nx  # Slow to import, and no first view needs it.

    found: nx.DiGraph[Vertex] = nx.DiGraph()
    for graph in graphs:
        for trace in (trace for trace in graph.traces if trace.side == side):
            found.add_nodes_from(map(graph.latest, trace.vertices))
            found.add_edges_from((graph.latest(source), graph.latest(user)) for source, user in _edges(trace))
    return found


def _edges(trace: Trace) -> Iterator[tuple[Vertex, Vertex]]:
    for vertex in trace.vertices:
        for use in trace.uses(vertex):
            value = use.trace.dataflow.source(use.source) if isinstance(use.source, Value) else None
            onward = use.trace.onward.get(value, ()) if value else ()
            producer = use.trace.producer(use.source)
            # Plumbing that hands a value on is a step of the way, unless a pin stands for it.
            is_step = producer in use.trace.plumbing and not any(isinstance(one.source, Pin) for one in onward)
            sources = [one.trace.producer(one.source) for one in onward if not is_step] or [producer]
            if use.kind == "control" and not onward:
                sources = [
                    one.source for one in trace.plumbing.get(producer, ()) if isinstance(one.source, Pin)
                ] or sources
            for source in sources:
                # A control edge of an island orders every op in it.
                inner_sources = _wrapped(trace, source) if use.kind == "control" else [source]
                users = _wrapped(trace, vertex) if use.kind == "control" else [vertex]
                yield from ((one, vertex) for one in inner_sources)
                yield from ((source, user) for user in users)
                yield from ((one, user) for one in inner_sources[1:] for user in users[1:])
        if isinstance(vertex, Pin):
            yield from ((pin, vertex) for pin in vertex.follows)
    for op in (op for op in trace.notable if op.regions and op not in trace.dataflow.forwarders):
        # Where it is not known how values pass, each may reach each.
        for block in op.blocks():
            if (end := terminator(block)) and end not in trace.plumbing:
                yield end, op
            unwired = [one for one in block.arguments if one not in trace.plumbing and one not in trace.inputs]
            yield from ((use.trace.producer(use.source), one) for one in unwired for use in trace.uses(op))


def _wrapped(trace: Trace, vertex: Vertex) -> list[Vertex]:
    if not isinstance(vertex, Operation) or vertex not in trace.dataflow.forwarders:
        return [vertex]
    return list(dict.fromkeys(map(trace.vertex_of, walk([vertex]))))


def _in_focus(
    graph: nx.DiGraph[Vertex], mode: str, starts: set[Vertex], ends: set[Vertex], minor: set[Vertex]
) -> set[Vertex]:
    import networkx as nx

    def reach(vertices: set[Vertex], upstream: bool) -> set[Vertex]:
        sources = [vertex for vertex in vertices if vertex in graph]
        layers = nx.bfs_layers(graph.reverse(copy=False) if upstream else graph, sources)
        return {vertex for layer in layers for vertex in layer}

    def steps(source: Vertex, target: Vertex, _: object) -> int | None:
        """What has no node is no step. Nothing is reached through a hub or a constant."""
        is_constant = isinstance(source, Operation) and source.traits.constant
        if source not in starts and (graph.degree(source) > _HUB or is_constant):
            return None
        return int(target not in minor)

    if mode in ("inputs", "users"):
        return reach(starts, upstream=mode == "inputs")
    if mode == "path":
        return (reach(starts, False) & reach(ends, True)) | (reach(ends, False) & reach(starts, True))
    present = {vertex for vertex in starts if vertex in graph}
    if mode == "only" or not present:
        return present
    either_way = graph.to_undirected(as_view=True)
    return set(nx.multi_source_dijkstra_path_length(either_way, present, cutoff=_NEAR, weight=steps))


def _belonging(graph: Graph, trace: Trace, kept: set[Vertex]) -> Iterator[Vertex]:
    """What the vertices in focus need: the ops around them, their pins' plumbing, and their badges."""
    owners: set[Vertex] = set()
    for own in trace.vertices:
        if graph.latest(own) in kept:
            inner = (own.owner or own.op) if isinstance(own, Pin) else own
            op = inner.owner if isinstance(inner, Value) else inner
            owners.update([op, *op.ancestors()] if op else ())
    yield from (own for own in trace.vertices if own in owners and isinstance(own, Operation) and own.regions)
    for own, uses in trace.plumbing.items():
        if any(isinstance(use.source, Pin) and graph.latest(use.source) in kept for use in uses):
            yield own
    for own in trace.badges:
        if any(graph.latest(user) in kept for user in trace.badge_users(own)):
            yield own


def _next_outside(graph: nx.DiGraph[Vertex], kept: set[Vertex], minor: set[Vertex]) -> set[Vertex]:
    pending, found = [vertex for vertex in kept if vertex in graph], set[Vertex]()
    for vertex in pending:
        fresh = set(graph.successors(vertex)) - kept - found
        found |= fresh
        pending += fresh & minor
    return found
