"""Merging the two sides of a diff into one graph, so that nothing moves between Before and After."""

from __future__ import annotations

from collections.abc import Iterator

from passlens.analysis.calls import Calls
from passlens.analysis.frames import Frames
from passlens.ir import Operation, Value
from passlens.scene.graph.boxes import Graph
from passlens.scene.graph.trace import Pin, Trace, Vertex
from passlens.scene.model import Status


def merge_sides(graph: Graph) -> None:
    if graph.subject.diff is None:
        return
    _add_changed_frames(graph)
    if len(graph.traces) > 1:
        _pair_pins(graph)
    graph.versions = {trace: {graph.latest(own): own for own in trace.vertices} for trace in graph.traces}
    for trace in reversed(graph.traces):
        for vertex, own in graph.versions[trace].items():
            if not isinstance(own, Pin) and (status := _status(graph, trace, own)):
                graph.statuses[vertex] = status
    for op in _with_changed_reducers(graph, graph.traces[0]):
        graph.statuses.setdefault(graph.latest(op), "changed")
    shown: set[Vertex] = set()
    for trace in graph.traces:
        for own in [*trace.badges, *trace.plumbing]:
            # A copy of what got a node no longer belongs to the pin behind that.
            copied = own.operands[:1] if shown and isinstance(own, Operation) and own.traits.identity else ()
            if _needs_node(graph, trace, own) or any(graph.latest(trace.producer(one)) in shown for one in copied):
                graph.show(graph.latest(own))
                shown.add(graph.latest(own))


def _pair_pins(graph: Graph) -> None:
    later, earlier = ([one for one in trace.inputs if isinstance(one, Pin)] for trace in graph.traces)
    by_key = {graph.key(pin): pin for pin in later}
    pairs = graph.later_pins = {pin: by_key[key] for pin in earlier if (key := graph.key(pin)) in by_key}
    # A predicate is keyed by the first of its switches, which a pass may remove or put later.
    taken = set(pairs.values())
    by_switch: dict[Vertex, Pin] = {switch: pin for pin in later for switch in pin.switches}
    for pin in earlier:
        for twin in filter(None, map(by_switch.get, map(graph.latest, pin.switches))):
            if pin not in pairs and twin not in taken:
                pairs[pin] = twin
                taken.add(twin)


def move_between_functions(graph: Graph, trace: Trace, op: Operation) -> tuple[str, str] | None:
    """For an op that went from one function to another: `to` or `from`, and the other function's name."""
    subject, diff = graph.subject, graph.subject.diff
    if diff is None:
        return None
    is_before = trace.side == "before"
    other = (diff.after_of if is_before else diff.before_of).get(op)
    name = subject.name_of((diff.after if is_before else diff.before).function_of(other)) if other else None
    if name is None or name == subject.name_of(trace.function):
        return None
    return "to" if is_before else "from", name


def _status(graph: Graph, trace: Trace, own: Operation | Value) -> Status:
    status = graph.subject.status(own)
    if isinstance(own, Value) or status in ("added", "removed"):
        return status
    if move_between_functions(graph, trace, own):
        return "moved" if trace.side == "before" else status or "moved"
    if status != "changed" and trace.island_of(own):
        around = set(map(graph.subject.status, trace.parts(own)[1:])) - {""}
        return "changed" if "changed" in around else "moved" if around else status
    if not status and own in trace.dataflow.forwarders and any(map(graph.subject.status, trace.parts(own))):
        return "changed"
    return status


def _with_changed_reducers(graph: Graph, trace: Trace) -> Iterator[Operation]:
    """A reducer is drawn only as a word on its op, so nothing else in view would show that it differs."""
    subject, callees = graph.subject, trace.module.derived(Calls).callees
    for op in trace.notable:
        reducers = (one.function for one in callees.get(op, ()) if op.traits.title and not one.runs)
        if any(subject.changes_within(subject.name_of(function)).keys() - {"moved"} for function in reducers):
            yield op


def _needs_node(graph: Graph, trace: Trace, own: Vertex) -> bool:
    """Whether a badge or plumbing must be a node: it is one on the other side, or no pin would show its change."""
    vertex = graph.latest(own)
    sides = list(graph.sides_of(vertex))
    roles = {(one in side.plumbing, one in side.badges) for side, one in sides}
    hosts = {host and graph.latest(host) for side, one in sides for host in [side.badges.get(one)]}
    if len(roles) > 1 or len(hosts) > 1:
        return True
    status = graph.statuses.get(vertex)
    if not status or own not in trace.plumbing or own in trace.seen_through or isinstance(own, Pin):
        return False
    if any(isinstance(use.source, Pin) for use in trace.plumbing[own]):
        return False
    return status not in ("added", "removed", "moved") or status != _status_around(graph, trace, own)


def _status_around(graph: Graph, trace: Trace, own: Operation | Value) -> Status:
    """The status of the loop, branch or function that the plumbing serves."""
    if isinstance(own, Value):
        return graph.subject.status(own.owner) if own.owner else ""
    frames = trace.module.derived(Frames)
    context = frames.contexts.get(trace.island_of(own) or own)
    construct = frames.borders.get(own) or (context[-1].construct if context else None)
    holder = construct.first if construct else own.parent
    return graph.subject.status(holder) if holder else ""


def _add_changed_frames(graph: Graph) -> None:
    """The module, the function and its graph op are not drawn, unless they themselves differ."""
    subject = graph.subject
    for trace in graph.traces:
        function = trace.function
        inner = function.op or next(iter(function.roots), None) if function else None
        around = (
            [op for op in (inner, *inner.ancestors()) if op is function.op or op.traits.module]
            if inner and function
            else []
        )
        changed = [op for op in around if subject.status(op) == "changed"]
        for op in (*changed, *(op for op in trace.undrawn if subject.status(op) in ("changed", "added", "removed"))):
            if op in changed or not (
                function and function.op and subject.status(function.op) == subject.status(op) != "changed"
            ):
                trace.vertices.append(op)
                trace.inputs[op] = []
