"""The pin that says whether a loop goes on, or which branch runs."""

from __future__ import annotations

from collections.abc import Callable

from passlens.analysis.bindings import OpBindings
from passlens.analysis.dataflow import data_only
from passlens.ir import Operation, Value
from passlens.scene.graph.naming import Condition, describe_condition, origin, sign_of, value_name
from passlens.scene.graph.trace import Pin, Trace, Use
from passlens.scene.subject import Subject
from passlens.wording import head

SELECTORS = {"cond": "predicate", "case": "index"}
"""The title of a branch's pin, where the value has no name or short formula."""


def set_predicate(pin: Pin, trace: Trace, value: Value, decides: Callable[[Operation], bool]) -> None:
    """Title a branch's pin. `decides` tells whether a user of the value is the branch itself."""
    condition = describe_condition(trace, value)
    if condition is None or not any(sign_of(op) for op in condition.ops):
        source = trace.producer(origin(trace, value)[1])
        if not (isinstance(source, Operation) and source.operands):
            pin.title = value_name(trace, value)
        return
    pin.title, ops = condition.text, list(condition.ops)
    for op in ops:  # Grows by the copies on the way.
        is_whole = trace.dataflow.original(op.results[0]) is trace.dataflow.original(value)
        users = [user for user in trace.users.get(op, ()) if user not in ops and not (is_whole and decides(user))]
        if trace.waiters.get(op) or in_large_island(trace, op) or not all(user.traits.identity for user in users):
            return
        ops += dict.fromkeys(users)
    pin.spells = [(trace, op) for op in dict.fromkeys(ops)]


def set_test(subject: Subject, pin: Use, trace: Trace, value: Value, user: Operation) -> None:
    """Feed a loop's pin with its condition. A short one that serves nothing else is written on the pin instead."""
    assert isinstance(pin.source, Pin)
    condition = describe_condition(trace, value)
    ops = condition.ops if condition else []
    # In a diff, both sides must choose alike, or edges would seem to differ.
    statuses = {subject.status(op) for op in (*ops, user)}
    alike = statuses in ({""}, {"added"}, {"removed"})
    is_telling = any(map(sign_of, ops)) or isinstance(origin(trace, value)[1], Pin)
    if not (condition and is_telling):
        pin.trace.inputs[pin.source].append(trace.use(value, user))
    elif alike and all(_serves_only(trace, op, [*ops, user]) for op in ops) and not _computes(trace, condition, user):
        pin.source.role, pin.source.title = "condition", condition.text
        pin.trace.inputs[pin.source] += condition.leaves
        for op in ops:
            trace.absorb(op, pin)
    else:
        pin.source.note = condition.text
        pin.trace.inputs[pin.source].append(trace.use(value, user))


def _computes(trace: Trace, condition: Condition, user: Operation) -> bool:
    """Whether it names what an op inside the loop computes, which would need an edge up to the header."""
    values = (trace.dataflow.original(use.source) for use in condition.leaves if isinstance(use.source, Value))
    ops = (value.owner for value in values if value.owner and not value.block and value not in trace.onward)
    return any(not op.traits.constant and (user.traits.gate or op.block is user.block) for op in ops)


def in_large_island(trace: Trace, op: Operation) -> bool:
    """Users open an island of several ops to see which it holds, so each of them keeps its node."""
    return op.parent is not None and op.parent.traits.wrapper == "island" and not trace.island_of(op)


def _serves_only(trace: Trace, op: Operation, others: list[Operation]) -> bool:
    """A fusion keeps its node, as that is the way to its ops."""
    users, needs_node = trace.users.get(op, ()), op.traits.fused or in_large_island(trace, op)
    return len(users) == 1 and users[0] in others and not trace.waiters.get(op) and not needs_node


def range_text(trace: Trace, op: Operation, passing: OpBindings) -> str:
    """A counted loop's counters and bounds, as its own syntax writes them where it has any."""
    counters = [counter.name for counter in passing.counters]
    bounds = [value_name(trace, value) for value in data_only(passing.controls)]
    if passing.flow and passing.flow.bounds and (written := passing.flow.bounds(op, counters, bounds)):
        return head(written, 64)
    count = len(counters)
    if count and len(bounds) - 3 * count in (0, len(op.results)):  # Initial values may follow the steps.
        ranges = zip(counters, bounds, bounds[count:], bounds[2 * count :], strict=False)
        texts = (f"{name} = {low} to {high}" + f" step {step}" * (step != "1") for name, low, high, step in ranges)
        return head(", ".join(texts), 64)
    return head(" in ".join(filter(None, (", ".join(counters), ", ".join(bounds)))), 64)
