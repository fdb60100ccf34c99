"""The seams for dump conventions: from the names of files, or the headers in a log, to passes in their order."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from passlens.inputs import InputFile
from passlens.inputs.log_marks import Marker
from passlens.pipeline.dump import Dump
from passlens.registry import Seam


@dataclass(eq=False, repr=False)
class Folder:
    """The files of a directory or archive, as a convention sees them."""

    dumps: list[Dump]
    """One for each file that holds a single module and is not yet claimed, in the natural order of their names."""
    others: list[InputFile]
    """The files that hold no IR, or only quote some among other text."""
    files: Mapping[str, InputFile] = field(default_factory=dict)
    """All of them, by name."""
    root: str = ""
    """The folder that absolute names share. Streams are named without it, as they show in links and exports."""
    used: list[InputFile] = field(default_factory=list)
    by_products: dict[InputFile, str] = field(default_factory=dict)
    duplicates: dict[Dump, str] = field(default_factory=dict)

    def use(self, file: InputFile) -> None:
        """Keeps one of `others` as a part of the input."""
        self.used.append(file)

    def ignore(self, file: InputFile, reason: str) -> None:
        """Leaves out one of `others` that the compiler writes beside its dumps, and that holds no state of the IR."""
        self.by_products[file] = reason

    def pass_over(self, dump: Dump, reason: str) -> None:
        """Leaves out one of `dumps` that repeats another."""
        self.duplicates[dump] = reason

    def tell_apart(self, dumps: Sequence[Dump]) -> list[Dump]:
        """Puts the folder into each stream's name that occurs in several, as two runs of one script use the same."""
        folders: dict[str | None, set[str]] = defaultdict(set)
        for dump in dumps:
            folders[dump.stream].add(posixpath.dirname(dump.file))
        return [
            dump.qualified(posixpath.dirname(dump.file.removeprefix(self.root)))
            if dump.stream and len(folders[dump.stream]) > 1
            else dump
            for dump in dumps
        ]


CONVENTIONS = Seam[Callable[[Folder], list[Dump]]]("CONVENTIONS")
"""Each returns updated copies of the dumps whose names it knows, stream by stream and in order. That claims them."""


class LogConvention(Marker):
    """How a tool marks the dumps in its log."""

    above = True
    """Whether the line stands above its dump or below it."""

    def format_of(self, match: re.Match[str]) -> str:
        raise NotImplementedError

    def describe(self, dump: Dump, match: re.Match[str]) -> Dump:
        """The dump with what the line tells."""
        raise NotImplementedError

    def is_comment(self, lead: str, tail: str) -> bool:
        """Whether a file's only such line is a mere comment, judged by the text before and after its dump."""
        return False

    def is_cut(self, tail: str) -> bool:
        """Whether the text after a log's last dump is the beginning of another."""
        return False

    def finish(self, dumps: list[Dump]) -> list[Dump]:
        """All the log's dumps, with what only their sequence tells."""
        return dumps


LOG_CONVENTIONS = Seam[LogConvention]("LOG_MARKERS")


def natural_key(name: str) -> tuple[Any, ...]:
    """`2` before `10`, and `before` before `after`."""
    parts = re.split(r"([0-9]{1,30})", name.lower().replace("after", "before\x7f"))
    return tuple(int(part) if place % 2 else part for place, part in enumerate(parts))
