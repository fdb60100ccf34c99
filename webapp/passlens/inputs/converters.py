"""The seam for files that only another tool can read. They become text on the way in, so their links need no tool."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from passlens.registry import Seam

HEAD_BYTES = 1 << 14


class Converter(NamedTuple):
    title: str
    """What it converts, for messages."""
    matches: Callable[[bytes], bool]
    """Is given a file's first `HEAD_BYTES`, for every file."""
    convert: Callable[[bytes], bytes]
    """Raises InputError with the reason, to which the file's name is added."""


CONVERTERS = Seam[Converter]("CONVERTERS")
