"""Cost in the picture, in a table that ranks ops, and in an op's details."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from passlens.analysis.cost import Costs
from passlens.ir import Module, Operation, Value
from passlens.panels.model import Column, Fact, Shown, Table, TableRow
from passlens.scene.colouring import Colouring, Scale, ValueOf
from passlens.wording import byte_count, counted, short_number


def _flops(number: float) -> str:
    return short_number(number) + (" FLOP" if number < 999.5 else "FLOP")


def _bytes(number: float) -> str:
    return byte_count(int(number))


def _colouring(title: str, field: str, format: Callable[[float], str]) -> Colouring:
    def values(module: Module) -> ValueOf:
        costs = module.derived(Costs)
        return lambda item: getattr(costs.of(item), field) or None if isinstance(item, Operation) else None

    def total(module: Module) -> float:
        return module.derived(Costs).totals()[field].known

    return Colouring(title, values, Scale(format, logarithmic=True), of_module=total)


FLOPS = _colouring("FLOPs", "flops", _flops)
BYTES = _colouring("bytes of results", "result_bytes", _bytes)
WEIGHTS = _colouring("bytes of weights", "weight_bytes", _bytes)

_COLUMNS = [
    Column("FLOPs", "number", summed=True),
    Column("Transcendentals", "number", summed=True),
    Column("Results", "bytes", summed=True),
    Column("Weights", "bytes", summed=True),
]


def _rank(row: TableRow) -> tuple[float, float]:
    """By arithmetic, and then by bytes."""
    flops, transcendentals, results, weights = (cell if isinstance(cell, int | float) else 0 for cell in row.cells)
    return flops + transcendentals, results + weights


def _rows(shown: Shown) -> list[TableRow]:
    rows = []
    for op, cost, calls in shown.module.derived(Costs).run_by(shown.function) if shown.function else ():
        cells = [0 if number is None else None if math.isnan(number) else number for number in cost]
        rows.append(TableRow(op, cells, note=f"over {counted(calls, 'call')}" if calls > 1 else ""))
    return sorted(rows, key=_rank, reverse=True)


TABLE = Table(
    "Cost",
    "From static shapes, for this function and all that it calls. A loop's body counts once, and each arm of a branch "
    "counts. A weight counts at the first op that reads it.",
    lambda shown: "Cost" if shown.function else None,
    lambda shown: _COLUMNS,
    _rows,
)


def facts(shown: Shown, item: Operation | Value) -> Iterator[Fact]:
    if not isinstance(item, Operation):
        return
    cost = shown.module.derived(Costs).of_whole(item)
    formats = _flops, short_number, _bytes, _bytes
    for column, number, format in zip(_COLUMNS, cost, formats, strict=True):
        if number:
            yield Fact(column.title, "unknown" if math.isnan(number) else format(number), section="Cost")
