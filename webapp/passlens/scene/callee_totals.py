"""Giving an op the sum of a colouring's numbers over the functions that it runs."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace

from passlens.analysis.calls import Calls
from passlens.ir import Function, Module, Operation, Value
from passlens.scene.colouring import UNKNOWN, Colouring, ValueOf


class _AtLeast(float):
    """A total that leaves out ops whose number is unknown."""


def with_callees(colouring: Colouring) -> Colouring:
    """For a colouring on a scale: a call, a loop or a fusion gets the total of the functions that it runs, too."""
    scale = colouring.scale
    assert scale

    def total(numbers: Iterable[float]) -> float:
        numbers = list(numbers)
        known = [number for number in numbers if not math.isnan(number)]
        is_exact = len(known) == len(numbers) and not any(isinstance(number, _AtLeast) for number in known)
        return scale.total(known) if is_exact else _AtLeast(scale.total(known)) if known else UNKNOWN

    def values(module: Module) -> ValueOf:
        own, callees = colouring.values(module), module.derived(Calls).callees
        totals: dict[Function, float | None] = {}

        def run_by(ops: Iterable[Operation | Value]) -> list[Function]:
            named = (callees.get(op, ()) for op in ops if isinstance(op, Operation))
            return [one.function for some in named for one in some if one.function and one.runs]

        def sum_of(ops: list[Operation | Value]) -> float | None:
            numbers = [one for one in (*map(own, ops), *map(totals.get, run_by(ops))) if isinstance(one, int | float)]
            return total(numbers) if numbers else None

        def value_of(item: Operation | Value) -> float | None:
            pending = [(function, False) for function in run_by([item])]
            while pending:  # Callees first. A call that closes a cycle counts for nothing.
                function, is_ready = pending.pop()
                if is_ready:
                    totals[function] = sum_of([*function.walk()])
                elif function not in totals:
                    totals[function] = None
                    pending += [(function, True), *((callee, False) for callee in run_by(function.walk()))]
            return sum_of([item])

        return lambda item: value_of(item) if item in callees else own(item)

    def format(number: float) -> str:
        return "≥ " * isinstance(number, _AtLeast) + scale.format(number)

    return replace(colouring, values=values, scale=scale._replace(format=format, total=total))
