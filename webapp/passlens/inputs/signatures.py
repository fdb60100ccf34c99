"""Telling by a file's first bytes what to unpack, and by its name what to leave unread."""

from __future__ import annotations

import re
from collections.abc import Iterable

from passlens.inputs.files import Buffer
from passlens.patterns import lazy_pattern
from passlens.registry import Seam

NOT_INPUT_BESIDE = Seam[frozenset[str]]("NOT_INPUT_BESIDE")
"""For the name of a model's main file, the files and folders beside it that hold no graph, such as its weights."""
SIGNATURES = Seam[tuple[str | bytes, ...]]("SIGNATURES")
"""Patterns by which a browser tells the files of a folder that are worth sending. Python and JavaScript must read them
alike. One in raw bytes matches the start of a binary file; one in text is sought anywhere in a text file."""
SOURCE_OR_DOCUMENT = (
    r"\.(?:pyi?|ipynb|c|cc|cpp|cu|h|hpp|inc|td|rs|go|java|js|ts|sh|bzl|cmake|patch|diff|md|rst|org|tex|html?|eml)$"
)
"""The names of a folder's files that are never input. Tests and notes quote IR, and must not be shared for it."""
NAMED_AS_OUTPUT = (
    r"(?:(?:^|[/._-])(?:logs?|(?:std)?(?:err|out)|errors?|output|dumps?|passes)|\.\w*ir|\.pbtxt)"
    r"(?:[._-]?\d+)*(?:\.txt)?(?:\.(?:gz|bz2|xz|zst))?$"
)
"""The names of those that are input even if other text comes ahead of their IR."""
MOST_QUOTED_DUMPS = 2
"""A file with more dumps of passes than this is a log, whatever its name."""

_PACKING = lazy_pattern(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<bzip2>BZh\d1AY&SY)|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd)|(?P<tar>.{257}ustar[\0 ])",
    re.DOTALL,
)


def packing(data: Buffer) -> str | None:
    match = _PACKING.match(data[:512])
    return match.lastgroup if match else None


def not_input_beside(names: Iterable[str]) -> set[str]:
    return {other for name in names for others in NOT_INPUT_BESIDE.every(name) for other in others}
