"""Which plain ops get no node: copies beside plumbing, constants, and variable reads."""

from __future__ import annotations

from collections import Counter

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import data_only, port
from passlens.analysis.names import Names
from passlens.ir import Operation, Value
from passlens.scene.graph.conditions import in_large_island
from passlens.scene.graph.naming import origin
from passlens.scene.graph.trace import Pin, Trace, Use, Vertex

_MOST_READS = 5
"""On one node."""
_ROOMY = 200


def absorb_copies(trace: Trace, callers_pins: Trace | None) -> None:
    """An op that only copies a value out of plumbing, or into it, is plumbing too."""
    waiting = [op for op in trace.notable if _is_copy(trace, op)]
    if not waiting or not (trace.plumbing or any(op.traits.flow for op in trace.notable)):
        return
    takers = {
        trace.dataflow.source(use.source): Use(holder, vertex)
        for holder in filter(None, (trace, callers_pins))
        for vertex, uses in holder.inputs.items()
        if isinstance(vertex, Pin) and vertex.role in ("next", "result", "condition")
        for use in uses
        if use.trace is trace and isinstance(use.source, Value)
    }
    while found := [(op, shown) for op in waiting if (shown := _stand_in(trace, op, takers)) is not None]:
        for op, shown in found:
            operands = data_only(op.operands)
            trace.plumbing[op] = shown
            for result in data_only(op.results):
                trace.onward[result] = [trace.use(operands[min(port(result), len(operands) - 1)], op)]
                if result in takers and len(operands) == 1:
                    takers.setdefault(trace.dataflow.source(operands[0]), takers[result])
        waiting = [op for op in waiting if op not in trace.plumbing]


def _is_copy(trace: Trace, op: Operation) -> bool:
    if not op.traits.identity or op in trace.plumbing or not data_only(op.operands) or in_large_island(trace, op):
        return False
    name = trace.module.derived(Names).of(op)
    is_named_output = name and "/" not in name and not trace.users.get(op)
    return not is_named_output and all(use.kind == "data" for use in trace.uses(op))


def _stand_in(trace: Trace, op: Operation, takers: dict[Value, Use]) -> list[Use] | None:
    given = data_only(op.operands)[0]
    producer, users = trace.producer(given), trace.users.get(op, ())
    flow = producer.traits.flow if isinstance(producer, Operation) else None
    if producer in trace.plumbing or (flow and flow.kind != "call"):
        holder, source = origin(trace, given)
        if isinstance(source, Pin):
            return [Use(holder, source)]
        return trace.plumbing.get(producer) or [Use(trace, given)]
    taker = next((takers[result] for result in op.results if result in takers), None)
    if taker and isinstance(taker.source, Pin) and all(user in trace.plumbing for user in users):
        is_returned = taker.source.owner is None and taker.source.role == "result" and not _is_gate(taker.source)
        return None if is_returned or trace.waiters.get(op) else [taker]
    return None


def _is_gate(pin: Pin) -> bool:
    return isinstance(pin.op, Operation) and pin.op.traits.gate is not None


def make_badges(trace: Trace) -> None:
    """Constants and variable reads are written on their users, which takes a third of most graphs off the page."""
    callers, users, waiters = trace.module.derived(Calls).callees, trace.users, trace.waiters
    reads: dict[Operation, Operation] = {}
    for op in trace.notable:
        if op.regions or op in callers or op not in users:
            continue
        if op.traits.constant:
            has_inputs = (op.operands or op in trace.inputs) and trace.uses(op)
            if not (has_inputs or op in waiters):
                trace.badges[op] = None
        elif op.traits.loads and len(users[op]) == 1 and [use.kind for use in trace.uses(op)] == ["data"]:
            reads[op] = users[op][0]
    is_roomy = len(trace.vertices) <= _ROOMY
    read_counts = Counter(reads.values())
    for read, user in reads.items():
        is_plain = not (user.regions or user in callers or user in reads or user in trace.plumbing)
        # In a traced function each read has a control edge to the end, which is worth a node only if there is room.
        if is_plain and read_counts[user] <= _MOST_READS and not (is_roomy and read in waiters):
            trace.badges[read] = user
            variable = trace.producer(trace.uses(read)[0].source)
            if _is_only_read(trace, variable, is_roomy):
                trace.badges[variable] = user


def _is_only_read(trace: Trace, variable: Vertex, is_roomy: bool) -> bool:
    """A variable that is only read once shares the badge of its read. So does an argument, if room is short."""
    if len(trace.users.get(variable, ())) != 1 or variable in trace.waiters or variable in trace.plumbing:
        return False
    is_handle = variable.traits.variable is not None if isinstance(variable, Operation) else not is_roomy
    return is_handle and not trace.uses(variable)
