"""The text that a module was read from, and problems located in it."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

_EXCERPT_RADIUS = 80


class Problem(NamedTuple):
    """An error or a warning. Line and column are 1-based, in the file, and absent for binary input."""

    message: str
    line: int | None = None
    column: int | None = None
    excerpt: str = ""
    """The source line, cut down to the part around the column."""
    caret: int = 0
    """Where the column falls in the excerpt."""

    def describe(self, file: str) -> str:
        """The problem as compilers print theirs: place, message, source line and caret."""
        place = file if self.line is None else f"{file}:{self.line}:{self.column}"
        picture = f"\n{self.excerpt}\n{' ' * self.caret}^" if self.excerpt else ""
        return f"{place}: {self.message}{picture}"


class InputLine(NamedTuple):
    """Where a line of a module that was pieced together stands in the input."""

    file: str
    line: int
    shift: int
    """How many columns it has been moved to the right."""


class Source:
    """One module's text: a whole file, or the chunk or dump of it that starts at `first_line`."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        self.text = text
        self.first_line = first_line

    @cached_property
    def line_starts(self) -> array[int]:
        starts = array("q", [0])
        starts.extend(map(re.Match.end, re.finditer("\n", self.text)))
        return starts

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column in the file of an offset in the text."""
        row = bisect_right(self.line_starts, offset) - 1
        return self.first_line + row, offset - self.line_starts[row] + 1

    def line_span(self, line: int) -> tuple[int, int]:
        """The offsets of a line of the file, without its line end."""
        row, starts = line - self.first_line, self.line_starts
        return starts[row], starts[row + 1] - 1 if row + 1 < len(starts) else len(self.text)

    def problem(self, offset: int, message: str) -> Problem:
        line, column = self.position(offset)
        start, end = self.line_span(line)
        start = max(start, offset - _EXCERPT_RADIUS)
        excerpt = self.text[start : min(end, offset + _EXCERPT_RADIUS)].replace("\t", " ")
        return Problem(message, line, column, excerpt, offset - start)
