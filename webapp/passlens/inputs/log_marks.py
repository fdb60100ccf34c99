"""The lines of a log that mark its dumps."""

from __future__ import annotations

import re
from typing import NamedTuple

from passlens.inputs.files import Buffer
from passlens.inputs.text import decode
from passlens.registry import Seam

_MAX_LINE = 1 << 20
_MAX_COMPARED = 32 << 20
_WINDOW = 1 << 20


class Marker:
    """One kind of line that marks a dump, such as a pass manager's header."""

    needle: str
    """Text that each holds. Only lines with it are matched against the pattern."""
    pattern: re.Pattern[str]


LOG_MARKERS = Seam[Marker]("LOG_MARKERS")


class Mark(NamedTuple):
    start: int
    end: int
    """Past the line end."""
    marker: str
    match: re.Match[str]

    @property
    def margin(self) -> str:
        return self.match.string[: self.match.start()]


def find_marks(data: Buffer) -> list[Mark]:
    needles = {name: LOG_MARKERS[name].needle.encode() for name in LOG_MARKERS}
    marks = []
    position, last = 0, b""
    while position < len(data):
        # Most dumps repeat the one before, and comparing is several times faster than searching.
        start = position + len(last) if data[position : position + len(last)] == last else position
        found, name = _first(data, needles, start)
        if name is None:
            break
        # A log is mostly of one kind, and the nearest find bounds the search for the others.
        needles = {name: needles[name], **needles}
        line = data.rfind(b"\n", 0, found) + 1
        last = data[position:line] if line - position < _MAX_COMPARED else b""
        position = data.find(b"\n", found) + 1 or len(data)
        if match := _match(LOG_MARKERS[name], decode(data[line : min(position, line + _MAX_LINE)])):
            marks.append(Mark(line, position, name, match))
    return marks


def _first(data: Buffer, needles: dict[str, bytes], start: int) -> tuple[int, str | None]:
    """Searches a window at a time, so that a needle which never occurs is not sought to the end for each mark."""
    for window in range(start, len(data), _WINDOW):
        end, first = window + _WINDOW, None
        for name, needle in needles.items():
            if (found := data.find(needle, window, end + len(needle) - 1)) >= 0:
                end, first = found, name
        if first:
            return end, first
    return len(data), None


def _match(marker: Marker, line: str) -> re.Match[str] | None:
    match = marker.pattern.search(line)
    if match is None or "\n" in line[match.end() :].rstrip():  # Lines that end in a lone CR must be decoded first.
        return None
    margin = line[: match.start()]
    # A test's `// CHECK:` line or a string may quote a mark.
    return None if "//" in margin or margin.count('"') % 2 else match
