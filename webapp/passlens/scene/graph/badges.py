"""Which plain ops get no node: copies beside plumbing, constants, and variable reads."""

from __future__ import annotations

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import data_only, port
from passlens.analysis.names import Names
from passlens.ir import Operation, Value
from passlens.scene.graph.conditions import in_large_island
from passlens.scene.graph.naming import origin
from passlens.scene.graph.trace import Pin, Trace, Use, Vertex

_ROOMY = 200
"""A graph of up to this many vertices has room to draw its reads that have control edges as nodes."""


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
    if not op.traits.identity or op in trace.plumbing or not data_only(op.operands):
        return False
    if in_large_island(trace, op) and not all(_only_decides(op, user, trace) for user in trace.users.get(op, ())):
        return False
    name = trace.module.derived(Names).of(op)
    is_named_output = name and "/" not in name and not trace.users.get(op)
    return not is_named_output and all(use.kind == "data" for use in trace.uses(op))


def _only_decides(op: Operation, user: Operation, trace: Trace) -> bool:
    """Whether the user is a switch that takes it as its predicate."""
    return user.traits.gate == "switch" and trace.producer(user.operands[0]) is not op


def _stand_in(trace: Trace, op: Operation, takers: dict[Value, Use]) -> list[Use] | None:
    given = data_only(op.operands)[0]
    producer, users = trace.producer(given), trace.users.get(op, ())
    if producer in trace.plumbing or (isinstance(producer, Operation) and producer.traits.is_loop_or_branch):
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
    callers, users, waiters, badges = trace.module.derived(Calls).callees, trace.users, trace.waiters, trace.badges
    takers: list[Operation] = []
    for op in trace.notable:
        if op.regions or op in callers or op not in users:
            continue
        if op.traits.constant:
            has_inputs = (op.operands or op in trace.inputs) and trace.uses(op)
            if not (has_inputs or op in waiters):
                badges[op] = None
        elif (op.traits.loads or op.traits.broadcasts) and [use.kind for use in trace.uses(op)] == ["data"]:
            takers.append(op)
    for op in takers:
        source = trace.producer(op.operands[0])
        if op.traits.broadcasts:
            if op not in waiters and source in badges and isinstance(source, Operation) and source.traits.constant:
                badges[op] = None
        elif op not in waiters:
            badges[op] = None
        elif len(trace.vertices) > _ROOMY and len(users[op]) == 1 and _is_plain(trace, users[op][0]):
            # In a traced function each read has a control edge to the end. That is worth a node only if there is room.
            badges[op] = users[op][0]
    for variable in {trace.producer(op.operands[0]): None for op in takers if op.traits.loads}:
        if _is_only_read(trace, variable):
            badges[variable] = None


def _is_plain(trace: Trace, op: Operation) -> bool:
    is_call = op in trace.module.derived(Calls).callees
    return not (op.regions or is_call or op.traits.loads or op in trace.plumbing)


def _is_only_read(trace: Trace, variable: Vertex) -> bool:
    """Whether all uses of the variable are reads drawn as badges. It then becomes a part of those."""
    is_handle = variable.traits.variable is not None if isinstance(variable, Operation) else isinstance(variable, Value)
    if not is_handle or variable in trace.waiters or variable in trace.plumbing or variable in trace.undefined:
        return False
    return not trace.uses(variable) and all(user in trace.badges for user in trace.users[variable])
