"""Cost in the picture, in a table that ranks ops, and in an op's details."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from passlens.analysis.cost import Costs, CostTotal, bytes_of
from passlens.ir import Module, Operation, Value
from passlens.panels.model import Column, Fact, Shown, Table, TableRow
from passlens.scene.callee_totals import with_callees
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

    def total(module: Module) -> CostTotal:
        return module.derived(Costs).totals()[field]

    return with_callees(Colouring(title, values, Scale(format, logarithmic=True), of_module=total))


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
    """Sorts by arithmetic, and then by bytes."""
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
    "For this function and all that it calls. A shape with a ? has an unknown cost, so fix the batch size to see it. "
    "A loop's body counts once, each arm of a branch counts, and a weight counts at its first reader.",
    lambda shown: "Cost" if shown.function else None,
    lambda shown: _COLUMNS,
    _rows,
)


def _why_unknown(op: Operation) -> str:
    is_dynamic = any(math.isnan(bytes_of(value) or 0) for value in (*op.operands, *op.results))
    return "a shape is not static" if is_dynamic else "there is no rule for this op"


def facts(shown: Shown, item: Operation | Value) -> Iterator[Fact]:
    if not isinstance(item, Operation):
        return
    cost = shown.module.derived(Costs).of_whole(item)
    if math.isnan(cost.flops or 0):
        yield Fact("FLOPs", "unknown", _why_unknown(item), section="Cost")
        cost = cost._replace(flops=None, transcendentals=None)
    formats = _flops, short_number, _bytes, _bytes
    for column, number, format in zip(_COLUMNS, cost, formats, strict=True):
        if number:
            yield Fact(column.title, "unknown" if math.isnan(number) else format(number), section="Cost")
