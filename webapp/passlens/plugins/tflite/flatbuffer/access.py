"""Reading vectors and strings through the schema's generated classes, which trust the file."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import cache
from typing import Any

import tflite
from passlens.inputs import Buffer

Table = Any
"""An instance of one of the generated classes."""

DAMAGE = (struct.error, IndexError, KeyError, OverflowError, TypeError, ValueError)
"""What the generated classes raise when an offset leads nowhere."""
_ELEMENTS_PER_BYTE = 4


class Access:
    """Counts what is read, as offsets may share their targets and so make a small file stand for a huge model."""

    def __init__(self, data: Buffer) -> None:
        self.data = data
        self.cut_off = False
        """Something lies past the end of the file."""
        self.unread: set[str] = set()
        """What the model holds that this schema does not reach."""
        self._left = _ELEMENTS_PER_BYTE * len(data)

    def spend(self, count: int) -> None:
        self._left -= count
        if self._left < 0:
            raise ValueError("the file holds more than it has room for")

    def tables(self, table: Table, field: str) -> Iterator[Table]:
        for index in range(getattr(table, f"{field}Length")()):
            self.spend(16)
            yield getattr(table, field)(index)

    def numbers(self, table: Table, field: str) -> list[Any]:
        count = getattr(table, f"{field}Length")()
        self.spend(count)
        return getattr(table, f"{field}AsNumpy")().tolist() if count else []

    def bytes_of(self, table: Table, field: str) -> bytes:
        count = getattr(table, f"{field}Length")()
        self.spend(count)
        return getattr(table, f"{field}AsNumpy")().tobytes() if count else b""

    def text(self, encoded: bytes | None) -> str:
        self.spend(len(encoded or b""))
        return (encoded or b"").decode(errors="replace")


@cache
def names_of(enum: type) -> dict[int, str]:
    """The names of a generated enum's values."""
    return {number: name for name, number in vars(enum).items() if not name.startswith("_")}


def union_member(union: type, kind: int, member: Table) -> Table:
    """The member of a union as an instance of its class. None if it is absent, or newer than the schema."""
    name = names_of(union).get(kind)
    if not kind or name is None or member is None:
        return None
    table = getattr(tflite, name)()
    table.Init(member.Bytes, member.Pos)
    return table
