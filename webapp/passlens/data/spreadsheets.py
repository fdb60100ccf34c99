"""CSV as spreadsheets and scripts save it: with any delimiter, a title above the header, empty rows and a total."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from itertools import islice

from passlens.data.model import DataSet
from passlens.data.numbers import is_missing, written_number
from passlens.data.tables import Line, data_set, is_key_title
from passlens.errors import InputError
from passlens.patterns import lazy_pattern

_DELIMITERS = "\t;|, "
"""Where two fit alike, the earlier wins: a comma may be a decimal mark, and a space part of a title."""
_STATED_DELIMITER = lazy_pattern(r'"?sep=(.)"?[^\n]*\n', re.IGNORECASE)
_TOTAL = lazy_pattern(r"(grand |sub)?totals?:?", re.IGNORECASE)
_ROWS_SAMPLED = 200
_Row = tuple[int, list[str]]
"""The number of a line, and its cells."""


def read_csv(name: str, text: str) -> DataSet:
    stated = _STATED_DELIMITER.match(text)
    text = "\n" + text[stated.end() :] if stated else text
    try:
        delimiter = stated[1] if stated else max(_DELIMITERS, key=lambda one: _fit(text, one))
        rows = _rows(text, delimiter)
    except (csv.Error, ValueError) as error:
        raise InputError(f"{name}: cannot be read as CSV: {error}") from None
    start, titles = _header(rows)
    width = len(titles)
    body = [(line, cells) for line, cells in rows[start:] if sum(map(bool, cells)) > 1 and cells != titles]
    if body and _TOTAL.fullmatch(next(filter(None, body[-1][1]))):
        body.pop()
    for line, cells in body:
        if len(cells) > width:
            raise InputError(
                f"{name}: line {line}: has {len(cells)} cells, but the header has {width}. "
                f"Quote any cell that holds {delimiter!r}"
            )
    # Commas part cells where the decimal mark is a point. Elsewhere, a comma in a number can be either mark.
    has_commas = any(re.search(r"\d,\d", cell) for _, cells in body for cell in cells if written_number(cell))
    decimal_mark = "." if delimiter == "," or (delimiter != ";" and not has_commas) else None
    return data_set(name, titles, [Line(f"line {line}", cells) for line, cells in body], decimal_mark)


def _rows(text: str, delimiter: str, most: int | None = None) -> list[_Row]:
    """The rows, without comments, empty rows, and the empty cells that end a row."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    for written in islice(reader, most):
        cells = [_unguarded(cell.strip()) for cell in written]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not cells[0].startswith("# "):
            rows.append((reader.line_num, cells))
    return rows


def _unguarded(cell: str) -> str:
    """Exporters write `="12.10"` or `'12.10` to keep a spreadsheet from taking text for a number."""
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell.removeprefix("'") if cell.count("'") == 1 else cell


def _fit(text: str, delimiter: str) -> int:
    """How many rows have the commonest number of cells, where that is more than one."""
    widths = Counter(len(cells) for _, cells in _rows(text, delimiter, _ROWS_SAMPLED) if len(cells) > 1)
    return max(widths.values(), default=0) if delimiter != " " else min(sum(widths.values()), 1)


def _header(rows: list[_Row]) -> tuple[int, list[str]]:
    """Where the values start, and their titles. A table with no header has empty titles."""
    filled = [sum(map(bool, cells)) for _, cells in rows[:_ROWS_SAMPLED]]
    wordy = [at for at, count in enumerate(filled) if count > 1 and not any(map(written_number, rows[at][1]))]
    start = next((at for at, count in enumerate(filled) if count > 1 and any(map(is_key_title, rows[at][1]))), None)
    if start is None:
        first_values = next((at for at, count in enumerate(filled) if count > 1 and at not in wordy), len(rows))
        above = [at for at in wordy if at < first_values and not any(cell and is_missing(cell) for cell in rows[at][1])]
        start = max(above, key=filled.__getitem__, default=None)
    if start is None:
        return 0, [""] * max((len(cells) for _, cells in rows), default=0)
    return start + 1, rows[start][1]
