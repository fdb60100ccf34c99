"""From rows of cells under titles to a data set: which column names the ops, and which hold numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from passlens.data.model import Cell, DataColumn, DataRow, DataSet
from passlens.data.numbers import UNITS, WrittenNumber, decimal_marks, is_missing, written_number
from passlens.errors import InputError, LimitError
from passlens.registry import Seam

MAX_ROWS = 1_000_000
MAX_COLUMNS = 64
COLUMN_TITLES = Seam[tuple[str, ...]]("COLUMN_TITLES")
"""What a tool's tables call the column that names an `op`, or its `scope`: in lower case, letters and digits only."""
_KEY_TITLES = (
    *("key", *chain(*COLUMN_TITLES.every("op")), "opname", "nodename", "tensorname", "name", "label", "node", "tensor"),
    *("source", "sourceline", "location", "line", "layer", "op", "operation", "operator", "instruction", "id"),
)
"""The likeliest first."""
_SCOPE_TITLES = ("function", "fn", "computation", "subgraph", *chain(*COLUMN_TITLES.every("scope")), "module")


class Line(NamedTuple):
    place: str
    """For messages, as in `line 4`."""
    cells: Sequence[str | float | None]


def _plain(title: str) -> str:
    return re.sub(r"[\W_]", "", title).lower()


def is_key_title(title: str) -> bool:
    return _plain(title) in _KEY_TITLES


def data_set(name: str, titles: Sequence[str], lines: Sequence[Line], decimal_mark: str | None = ".") -> DataSet:
    """`decimal_mark` is the one to assume where no number in the table tells. With None, that is an error."""
    if len(lines) > MAX_ROWS or len(titles) > MAX_COLUMNS:
        raise LimitError(f"{name}: has more than {MAX_ROWS:,} rows or {MAX_COLUMNS} columns")
    columns = [
        [_tidied(line.cells[at]) if at < len(line.cells) else None for line in lines] for at in range(len(titles))
    ]
    keys, scopes, used = _keys(titles, columns, [line.cells for line in lines])
    others = [at for at in range(len(titles)) if at not in used and any(cell is not None for cell in columns[at])]
    reader = _Numbers(name, lines, [columns[at] for at in others], decimal_mark)
    read = [reader.column(_distinct_title(titles, at), columns[at]) for at in others]
    read.sort(key=lambda one: not one[0].numeric)
    rows = [DataRow(key, [cells[at] for _, cells in read], scopes[at]) for at, key in enumerate(keys) if key]
    if not (rows and read):
        raise InputError(f"{name}: holds no values. It needs a column of ops' names, and one of values beside it")
    return DataSet(name, [column for column, _ in read], rows)


def _tidied(cell: str | float | None) -> str | float | None:
    if isinstance(cell, str):
        return None if is_missing(cell.strip()) else cell.strip()
    return cell if cell is None or math.isfinite(cell) else None


def _distinct_title(titles: Sequence[str], at: int) -> str:
    title = " ".join(titles[at].split()) or ("value" if len(titles) == 2 else f"column {at + 1}")
    return f"{title} #{at + 1}" if titles[at] and titles[at] in titles[:at] else title


def _keys(
    titles: Sequence[str], columns: list[list[Cell]], written: Sequence[Sequence[Cell]]
) -> tuple[list[str], list[str], set[int]]:
    """Each row's key and scope, and the columns that those come from."""
    places = {_plain(title): at for at, title in reversed(list(enumerate(titles))) if any(columns[at])}

    def texts(at: int | None) -> list[str]:
        cells = (row[at] if at is not None and at < len(row) else None for row in written)
        return ["" if cell is None else cell.strip() if isinstance(cell, str) else f"{cell:.15g}" for cell in cells]

    textual = (
        at for at, cells in enumerate(columns) if any(isinstance(one, str) and not written_number(one) for one in cells)
    )
    title = next((title for title in _KEY_TITLES if title in places), None)
    key = places[title] if title else next(textual, 0)
    scope = next((places[title] for title in _SCOPE_TITLES if places.get(title, key) != key), None)
    keys, used = texts(key), {key, scope}
    if title in ("line", "sourceline"):
        files, used = texts(places.get("file")), used | {places.get("file")}
        keys = [f"{file}:{line}" if line.isdecimal() else line for file, line in zip(files, keys, strict=True)]
    # A first column may only number the rows, as the one with no title does that pandas writes.
    numberings = ([str(first + at) for at in range(len(keys))] for first in (0, 1))
    if key and len(titles) > 2 and _plain(titles[0]) in ("", "id", "index", "no", "row") and texts(0) in numberings:
        used.add(0)
    return keys, texts(scope), {at for at in used if at is not None}


class _Numbers:
    """One table has one decimal mark, so a number in any column can settle it for all."""

    def __init__(self, name: str, lines: Sequence[Line], columns: list[list[Cell]], assumed: str | None) -> None:
        self._name, self._lines, self._assumed = name, lines, assumed
        texts = {cell for cells in columns for cell in cells if isinstance(cell, str)}
        self._written = {text: written_number(text) for text in texts}
        self._marks = self._possible_marks([cell for cells in columns if self._is_numeric(cells) for cell in cells])

    def column(self, title: str, cells: list[Cell]) -> tuple[DataColumn, list[Cell]]:
        if not self._is_numeric(cells):
            return DataColumn(title, False), [f"{one:g}" if isinstance(one, int | float) else one for one in cells]
        units = {number.unit for cell in cells if (number := self._number(cell)) and number.unit}
        unit = min(sorted(units), key=lambda one: UNITS.get(one, ("", 1))[1], default="")
        marks = self._marks or self._possible_marks(cells)
        numbers = [
            self._value(title, line, cell, marks, unit, len(units) > 1)
            for line, cell in zip(self._lines, cells, strict=True)
        ]
        return DataColumn(f"{title} ({unit})" if unit and f"({unit})" not in title else title, True), numbers

    def _number(self, cell: Cell) -> WrittenNumber | None:
        return self._written[cell] if isinstance(cell, str) else None

    def _is_numeric(self, cells: list[Cell]) -> bool:
        texts = sum(isinstance(cell, str) and self._written[cell] is None for cell in cells)
        return 2 * texts < sum(cell is not None for cell in cells)

    def _possible_marks(self, cells: list[Cell]) -> set[str]:
        numbers = filter(None, map(self._number, set(cells)))
        return {".", ","}.intersection(*map(decimal_marks, numbers))

    def _value(self, title: str, line: Line, cell: Cell, marks: set[str], unit: str, mixed: bool) -> Cell:
        if not isinstance(cell, str):
            return cell
        where = f"{self._name}: {line.place}: {cell!r} under {title!r}"
        number = self._written[cell]
        if number is None:
            raise InputError(f"{where} is no number, as the others there are. Correct it, or leave it empty")
        values = {mark: number.value(mark) for mark in marks or decimal_marks(number)}
        if len(set(values.values())) > 1 and marks and self._assumed:
            values = {self._assumed: values[self._assumed]}
        if len(set(values.values())) > 1:
            readings = " or ".join(f"{value:g}" for value in sorted(filter(None, values.values())))
            raise InputError(
                f"{where} may be {readings}. Save the numbers with no thousands mark, or with more decimals"
            )
        value = next(iter(values.values())) or 0.0
        if mixed:
            (measure, size), (wanted, least) = (UNITS.get(one, (one, 1)) for one in (number.unit, unit))
            if measure != wanted:
                raise InputError(f"{where} cannot be expressed in {unit}, as other values there are")
            value *= size / least
        return value if math.isfinite(value) else None
