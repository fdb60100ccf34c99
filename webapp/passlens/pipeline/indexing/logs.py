"""Indexing a log: one pass over its bytes finds every dump, and parses none."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, NamedTuple

from passlens.inputs import Buffer, InputFile
from passlens.inputs.log_marks import Mark
from passlens.inputs.text import decode, margin_like, without_margin
from passlens.ir import Problem
from passlens.pipeline.conventions import LOG_CONVENTIONS
from passlens.pipeline.dump import Content, Dump, check_size, digest_of
from passlens.pipeline.formats import FORMATS, Printed
from passlens.pipeline.indexing.diagnostics import with_diagnostics


class _Stretch(NamedTuple):
    """The bytes between two marks."""

    read: Callable[[int, int], bytes]
    start: int
    end: int
    margin: re.Pattern[str] | None
    format: str
    headed: bool
    skip: int = 0
    """How many dumps come first in it."""

    def split(self, raw: bytes) -> Printed:
        text = without_margin(decode(raw), self.margin)
        if text.endswith(" ", 0, text.find("\n")):  # A terminal pads the lines that are copied from it.
            text = "\n".join(line.rstrip() for line in text.split("\n"))
        if not self.headed:
            return self._last_in(text)
        for _ in range(self.skip):
            text = FORMATS[self.format].split_printed(text, headed=True).tail
        return FORMATS[self.format].split_printed(text, headed=True)

    def text(self) -> str:
        return self.split(self.read(self.start, self.end)).ir

    def _last_in(self, text: str) -> Printed:
        """A verbose log quotes other graphs ahead of the one that it dumps."""
        split = FORMATS[self.format].split_printed
        leads, printed = [], split(text, headed=False)
        while (following := split(printed.tail, headed=False)).ir:
            leads.append(printed.lead + "\n" * printed.ir.count("\n"))
            printed = following
        return printed._replace(lead="".join(leads) + printed.lead)


def index_log(file: InputFile, data: Buffer, read: Callable[[int, int], bytes], marks: list[Mark]) -> list[Dump]:
    """No dumps for a file of IR that merely has a header among its comments, as a test made from a dump may.

    `read` gives a part of `data` again later.
    """
    log = _Log(file, data, read)
    for above, below in zip([None, *marks], [*marks, None], strict=True):
        log.add(above, below)
    if len(marks) == 1 and LOG_CONVENTIONS[marks[0].marker].is_comment(log.gaps[0], log.gaps[-1]):
        return []
    *dumps, last = log.dumps
    last_line = log.gaps[-1].rpartition("\n")[2]
    if LOG_CONVENTIONS[marks[-1].marker].is_cut(log.gaps[-1]):
        last, log.gaps[-1] = last.cut_off(), log.gaps[-1].removesuffix(last_line)
    elif dumps and not _is_complete(last) and _is_complete(dumps[-1]):  # Else the log was trimmed by hand.
        last = last.cut_off()
    dumps = with_diagnostics([*dumps, last], log.gaps)
    for marker in dict.fromkeys(mark.marker for mark in marks):
        dumps = LOG_CONVENTIONS[marker].finish(dumps)
    return dumps


class _Log:
    def __init__(self, file: InputFile, data: Buffer, read: Callable[[int, int], bytes]) -> None:
        self.dumps: list[Dump] = []
        self.gaps = [""]
        """The text ahead of each dump, and then the text after the last."""
        self._file, self._data, self._read = file, data, read
        self._line = 1
        self._known: dict[bytes, dict[Hashable, Any]] = {}
        self._waiting: list[tuple[int, Mark]] = []
        """The headers with no IR below them, each with its dump's place."""
        self._last: tuple[bytes, _Stretch, Printed, int, Content] | None = None

    def add(self, above: Mark | None, below: Mark | None) -> None:
        header = above if above and LOG_CONVENTIONS[above.marker].above else None
        footer = below if below and not LOG_CONVENTIONS[below.marker].above else None
        mark = header or footer or above or below
        assert mark
        start, end = above.end if above else 0, below.start if below else len(self._data)
        margin = margin_like(mark.margin)
        if header or footer:
            check_size(self._file.name, end - start)
            format = LOG_CONVENTIONS[mark.marker].format_of(mark.match)
            lines = self._add_dump(_Stretch(self._read, start, end, margin, format, bool(header)), header, footer)
        else:
            raw = self._data[start:end]
            self.gaps[-1] += without_margin(decode(raw), margin)
            lines = raw.count(b"\n")
        self._line += lines + 1

    def _add_dump(self, stretch: _Stretch, header: Mark | None, footer: Mark | None) -> int:
        printed, lines, content = self._examine(stretch)
        self.gaps[-1] += printed.lead
        first_line = self._line + printed.lead.count("\n")
        line = self._line - 1 if header else first_line
        dump = Dump(self._file.name, content, line, first_line, origin="pass", mtime=self._file.mtime)
        for mark in filter(None, (header, footer)):
            dump = _described(dump, mark)
        if printed.mended is not None:
            message = "other output cut into this dump here, and was taken out"
            dump = replace(dump, warnings=(Problem(message, first_line + printed.mended, 1),))
        self.dumps.append(dump)
        self.gaps.append(self._fill_waiting(stretch, printed, first_line))
        if header and not printed.ir:
            self._waiting.append((len(self.dumps) - 1, header))
        return lines

    def _fill_waiting(self, stretch: _Stretch, printed: Printed, line: int) -> str:
        """Gives waiting headers their IR, and returns the text that is left.

        With threads, other passes can print between a header and its IR, which then follows theirs.
        """
        while self._waiting and _starts_with_ir(printed.tail, stretch.format):
            place, header = self._waiting.pop()
            line += printed.ir.count("\n")
            stretch = stretch._replace(skip=stretch.skip + 1)
            printed, _, content = self._examine(stretch)
            line += printed.lead.count("\n")
            self.dumps[place] = _described(replace(self.dumps[place], content=content, first_line=line), header)
        return printed.tail

    def _examine(self, stretch: _Stretch) -> tuple[Printed, int, Content]:
        """Most passes change nothing, so most stretches repeat the one before, and cost one comparison."""
        raw = self._data[stretch.start : stretch.end]
        if self._last:
            last_raw, last, printed, lines, content = self._last
            if raw == last_raw and stretch._replace(start=last.start, end=last.end) == last:
                return printed, lines, content
        printed, lines = stretch.split(raw), raw.count(b"\n")
        digest = digest_of(printed.ir)
        if digest not in self._known:  # Worked out now, while the text is at hand.
            self._known[digest] = {"digest": digest, "root": FORMATS[stretch.format].outline(printed.ir)}
        content = Content(stretch.format, stretch.text, len(printed.ir), printed.complete, known=self._known[digest])
        self._last = raw, stretch, printed, lines, content
        return printed, lines, content


def _is_complete(dump: Dump) -> bool:
    return FORMATS[dump.format].is_complete(dump.content.text())


def _described(dump: Dump, mark: Mark) -> Dump:
    return LOG_CONVENTIONS[mark.marker].describe(dump, mark.match)


def _starts_with_ir(text: str, format: str) -> bool:
    printed = FORMATS[format].split_printed(text, headed=True)
    return bool(printed.ir) and not printed.lead.strip()
