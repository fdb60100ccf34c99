"""A user's values as a table, and in an op's details."""

from __future__ import annotations

import math
from collections.abc import Iterator

from passlens.data.matching import matches
from passlens.ir import Operation, Value
from passlens.panels.model import Column, Fact, Shown, Table, TableRow
from passlens.wording import counted, plain_number


def _columns(shown: Shown) -> list[Column]:
    columns = shown.data.columns if shown.data else ()
    return [Column(one.title, "number" if one.numeric else "text", one.numeric and one.adds_up) for one in columns]


def _rows(shown: Shown) -> list[TableRow]:
    if shown.data is None:
        return []
    found, columns = matches(shown.data, shown.module), range(len(shown.data.columns))
    rows = [TableRow(op, [_cell(found.value(op, column)) for column in columns]) for op in found.shares]
    return sorted(rows, key=lambda row: -first if isinstance(first := row.cells[0], int | float) else math.inf)


def _cell(value: float | tuple[str, ...] | None) -> str | float | None:
    if isinstance(value, tuple):
        return ", ".join(value)
    return "" if value is None else None if math.isnan(value) else value


DATA = Table(
    "Data", "Your values, for the ops that they name.", lambda shown: "Data" if shown.data else None, _columns, _rows
)


def data_facts(shown: Shown, item: Operation | Value) -> Iterator[Fact]:
    if shown.data is None or not isinstance(item, Operation):
        return
    for row, among in matches(shown.data, shown.module).shares.get(item, ()):
        note = f"for {row.key.removeprefix(':')}, which names {counted(among, 'op')}" if among > 1 else ""
        for column, cell in zip(shown.data.columns, row.cells, strict=True):
            text = "unknown" if cell is None else cell if isinstance(cell, str) else plain_number(cell, digits=10)
            yield Fact(column.title, text, note)
