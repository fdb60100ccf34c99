"""Colourings: a value for each op, how a group sums it, and its scale."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from passlens.analysis.calls import Calls
from passlens.ir import Function, Module, Operation, Value
from passlens.registry import Seam

UNKNOWN = math.nan
"""The value of an op that has one, which cannot be worked out. Test for it with `math.isnan`."""

ValueOf = Callable[[Operation | Value], str | tuple[str, ...] | float | None]
"""For an op or argument: its category or categories; on a scale, its number; None if the colouring says nothing."""


@dataclass(frozen=True)
class Scale:
    format: Callable[[float], str] = "{:.3g}".format
    total: Callable[[Iterable[float]], float] = math.fsum
    """What a closed group shows for the numbers of its ops."""
    logarithmic: bool = False


@dataclass(frozen=True, eq=False)
class Colouring:
    title: str
    """Completes "Colour by …"."""
    values: Callable[[Module], ValueOf]
    scale: Scale | None = None
    """None if the values are categories."""
    colours: Mapping[str, int] = field(default_factory=dict)
    """Categories with a fixed colour, from 0 to 9. The others get one from their name."""
    neutral: str = "none"
    """The category of ops with no value, which is grey."""
    applies: Callable[[Module], bool] = lambda module: True
    """Whether the menu offers it. It is asked for every view, so it must be quick."""
    of_module: Callable[[Module], float] | None = None
    """One number for a whole module, which the timeline then plots over the passes."""
    is_placement: bool = False
    """It says where ops run, so it is the default if it applies and no op has a device."""


COLOURINGS = Seam[Colouring]("COLOURINGS")
"""For `color=NAME`."""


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

    return replace(colouring, values=values, scale=replace(scale, format=format, total=total))
