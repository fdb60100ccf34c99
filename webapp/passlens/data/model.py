"""A table of values for ops, in the one form that every source is read into and that the store keeps."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import orjson

from passlens.patterns import lazy_pattern

Cell = float | str | None
"""None where the table gives no value."""

_WORD = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|/s(?:ec)?\b")
_DOES_NOT_ADD = lazy_pattern(
    r"(abs|rel|max)?(err(or)?|diff(erence)?)|delta|ratio|rate|scale|score|accuracy|util(i[sz]ation)?|occupancy|intensity"
    r"|speedup|p?sq?nr|cos(ine)?|sim(ilarity)?|sparsity|range|norm|r?mse|mae|max(imum)?|min(imum)?|std(dev)?"
    r"|var(iance)?|rank|cdf|id|index|throughput|bandwidth|efficiency|/s(ec)?"
)


class DataColumn(NamedTuple):
    title: str
    numeric: bool

    @property
    def adds_up(self) -> bool:
        """Times and sizes do. Of errors, ratios and the like, a group shows the greatest."""
        words = [word.lower() for word in _WORD.findall(self.title)]
        return not any(_DOES_NOT_ADD.fullmatch(one) for word in words for one in (word, word.removesuffix("s")))


class DataRow(NamedTuple):
    key: str
    """An op's name or key, a place in the user's source such as `train.py:24`, or `:24` for a line of the IR."""
    cells: list[Cell]
    scope: str = ""
    """The function or the module that the op lies in, if the table says."""


@dataclass(frozen=True, eq=False, repr=False)
class DataSet:
    """A table of a user's values for ops."""

    name: str
    columns: list[DataColumn]
    rows: list[DataRow]

    def encoded(self) -> bytes:
        content = {"name": self.name, "columns": list(map(list, self.columns)), "rows": list(map(list, self.rows))}
        return orjson.dumps(content)

    def records(self) -> list[dict[str, Cell]]:
        """The rows, as a user could have written them in JSON."""
        titles = [column.title for column in self.columns]
        return [
            dict(zip(titles, row.cells, strict=True)) | {"key": row.key, "function": row.scope} for row in self.rows
        ]

    @classmethod
    def decoded(cls, encoded: bytes) -> DataSet:
        content = orjson.loads(encoded)
        columns = [DataColumn(*column) for column in content["columns"]]
        return cls(content["name"], columns, [DataRow(*row) for row in content["rows"]])
