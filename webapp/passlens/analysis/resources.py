"""Who reads and writes a variable, and which ops must share a device."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from passlens.analysis.attributes import read_trait
from passlens.analysis.bindings import Bindings
from passlens.analysis.dataflow import Dataflow, data_only, definer, port
from passlens.ir import Module, Operation, Value
from passlens.ir.types import parse_type

Access = Literal["read", "write", "use"]


def is_resource(item: Operation | Value) -> bool:
    if isinstance(item, Operation) and item.traits.variable:
        return True
    return any(parse_type(value.type).handle for value in (item.results if isinstance(item, Operation) else [item]))


def variable_name(op: Operation) -> str | None:
    return (op.traits.variable(op)[1] or None) if op.traits.variable else None


def accesses(module: Module, variable: Operation | Value) -> list[tuple[Access, Operation]]:
    """The ops that touch a variable: past ops that hand it on, into regions and callees, and by its shared name."""
    if not is_resource(variable):
        return []
    dataflow = module.derived(Dataflow)
    if isinstance(variable, Value):
        handles = [variable]
    else:
        makers = module.derived(_named_handles)[_identity(variable)] if variable_name(variable) else [variable]
        handles = [value for op in makers for value in data_only(op.results)]
    seen = set(handles)
    found: dict[Operation, Access] = {}
    while handles:
        handle = handles.pop()
        for user in {user: None for value, user in dataflow.users(definer(handle)) if value is handle}:
            places = [at for at, value in enumerate(data_only(user.operands)) if dataflow.source(value) is handle]
            traits = user.traits
            if traits.gate or traits.hands_on:
                onward = data_only(user.results)
            elif traits.identity:
                onward = [result for result in data_only(user.results) if port(result) in places]
            else:
                writes = any(place < traits.writes for place in places)
                found[user] = "write" if writes else "read" if traits.reads or traits.writes else "use"
                onward = _inside(module, user, handle)
            handles += [value for value in onward if value not in seen]
            seen.update(onward)
    return [(found[op], op) for op in sorted(found, key=lambda op: op.id)]


def colocated_with(op: Operation) -> Sequence[str]:
    """The names of the ops that must share its device."""
    return read_trait(op, lambda traits: traits.colocation) or ()


def _identity(handle: Operation) -> tuple[str, ...]:
    return handle.name, *(handle.traits.variable(handle) if handle.traits.variable else ())


def _named_handles(module: Module) -> dict[tuple[str, ...], list[Operation]]:
    handles: dict[tuple[str, ...], list[Operation]] = {}
    for op in filter(variable_name, module.operations):
        handles.setdefault(_identity(op), []).append(op)
    return handles


def _inside(module: Module, op: Operation, handle: Value) -> list[Value]:
    """What stands for the handle in the op's bodies and, as a loop keeps its variables in place, among its results."""
    passing, source = module.derived(Bindings).of(op), module.derived(Dataflow).source
    if passing is None:
        return []
    onward = [one.target for one in passing.bindings if isinstance(one.source, Value) and source(one.source) is handle]
    for variable in passing.variables:
        if variable.initial and source(variable.initial) is handle:
            onward += filter(None, (*variable.arguments, variable.result))
    return onward
