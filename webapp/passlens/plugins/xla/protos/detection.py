"""Tells XLA's protos by their first bytes, without protobuf, which is slow to import."""

from __future__ import annotations

import re

from passlens.inputs import Buffer, wire
from passlens.patterns import lazy_pattern

_NAME = lazy_pattern(rb"[\w.<>()-][ -~]*")
_TEXT = r'(?:\s++|#.*+)*+(?:hlo_module\s*:?\s*\{|name: "[^"\n]*"\s+(?:entry_computation_name:|computations\s*\{))'
_WRAPPERS = 2
"""An HloSnapshot's first field is an HloProto, and that one's first field is the HloModuleProto."""


def is_text_proto(text: str) -> bool:
    return ("hlo_module" in text or "computation" in text) and re.match(_TEXT, text) is not None


def module_extent(data: Buffer) -> tuple[int, int] | None:
    """A module starts with its name and its entry's, then a computation: a name, then an instruction's name."""
    head, extent = data[:4096], (0, len(data))
    for _ in range(_WRAPPERS + 1):
        fields = _first_fields(head, extent[0], 3)
        if list(fields) == [1, 2, 3] and _NAME.fullmatch(head, *fields[1]) and _NAME.fullmatch(head, *fields[2]):
            # A GraphDef's first node starts alike, but its third field is the plain name of an input.
            inner = _first_fields(head, fields[3][0], 2)
            named = list(inner) == [1, 2] and _NAME.fullmatch(head, *inner[1]) and inner[2][1] <= fields[3][1]
            return extent if named and head.startswith(b"\n", inner[2][0]) else None
        if next(iter(fields), None) != 1:
            return None
        extent = fields[1]
    return None


def _first_fields(head: bytes, start: int, count: int) -> dict[int, tuple[int, int]]:
    found: dict[int, tuple[int, int]] = {}
    try:
        for number, kind, _, first, last in wire.fields(head, start, len(head)):
            if kind != wire.SIZED or len(found) == count or number in found:
                break
            found[number] = first, last
    except wire.DamageError:
        pass  # The head is only a part of the file.
    return found
