"""A user's values as colourings."""

from __future__ import annotations

import math
from functools import partial

from passlens.data.model import DataSet
from passlens.ir import Module, Operation
from passlens.patterns import lazy_pattern
from passlens.pipeline import Document
from passlens.scene.callee_totals import with_callees
from passlens.scene.colouring import Colouring, Scale, ValueOf
from passlens.wording import plain_number

_UNIT = lazy_pattern(r"[([]([^\s)\]]{1,6})[)\]]$")
_MOST_STREAMS_TRIED = 8
_WIDE_RANGE = 100
"""Past this ratio of the greatest value to the least, even steps would give all but a few ops one colour."""


def data_sets(document: Document) -> dict[str, DataSet]:
    """The data sets that a view's `data` may name. They are added to `document.derived(data_sets)`."""
    return {}


def dump_for(data: DataSet, document: Document) -> int:
    """The dump to open first. A profile names the ops as they are at the end of a stream."""
    if document.kind != "pipeline":
        return document.default_index
    from passlens.data.matching import matches

    ends = sorted({dump.stream: dump for dump in document.dumps}.values(), key=lambda dump: -dump.content.size)
    tried = [document.default_index, *(dump.index for dump in ends[:_MOST_STREAMS_TRIED])]
    return max(tried, key=lambda index: len(matches(data, document.module(index)).matched))


def data_colourings(data: DataSet) -> dict[str, Colouring]:
    return {f"data:{column.title}": _colouring(data, place) for place, column in enumerate(data.columns)}


def _colouring(data: DataSet, place: int) -> Colouring:
    column, values = data.columns[place], partial(_values, data, place)
    if not column.numeric:
        return Colouring(column.title, values, neutral="no data")
    stated = _UNIT.search(column.title)
    unit = f" {stated[1]}" if stated else ""
    numbers = [cell for row in data.rows if isinstance(cell := row.cells[place], int | float) and cell]
    is_wide = bool(numbers) and max(numbers) > _WIDE_RANGE * min(numbers) > 0
    scale = Scale(lambda number: plain_number(number) + unit, math.fsum if column.adds_up else max, is_wide)
    return with_callees(Colouring(column.title, values, scale, neutral="no data"))


def _values(data: DataSet, place: int, module: Module) -> ValueOf:
    from passlens.data.matching import matches

    found = matches(data, module)
    return lambda item: found.value(item, place) if isinstance(item, Operation) else None
