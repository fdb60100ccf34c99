"""Opening the paths of a command line."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.cli.terminal import say
from passlens.inputs import InputFile, gather, title_of
from passlens.pipeline import Document, open_document, open_paths
from passlens.wording import counted

_MOST_NAMED = 3


def open_and_warn(paths: Sequence[str]) -> Document:
    return warn_about(open_paths(paths))


def warn_about(document: Document) -> Document:
    for warning in document.warnings:
        say(f"warning: {warning}", err=True)
    return document


def open_for_diff(before: str, after: str) -> tuple[Document, Document, bool]:
    """Both inputs, and whether they may differ in IR that cannot be compared."""
    sides = gather(before), gather(after)
    first = warn_about(open_document([sides[0]], title_of([before])))
    second = warn_about(open_document([sides[1]], title_of([after])))
    unread = _differing(sorted({*first.unread, *second.unread}), *sides)
    if unread:
        reasons = dict([*first.skipped, *second.skipped])
        say(f"warning: {counted(len(unread), 'file')} that may hold IR could not be compared:", err=True)
        for name in unread[:_MOST_NAMED]:
            say(f"  {name}: {reasons[name]}", err=True)
        if len(unread) > _MOST_NAMED:
            say(f"  and {len(unread) - _MOST_NAMED:,} more", err=True)
    return first, second, bool(unread or first.warnings or second.warnings)


def _differing(names: list[str], *sides: Sequence[InputFile]) -> list[str]:
    """A file that cannot be read is still equal to one with the same bytes."""
    old, new = ({file.name: file for file in files} for files in sides)
    return [name for name in names if not (name in old and name in new and _same_bytes(old[name], new[name]))]


def _same_bytes(first: InputFile, second: InputFile) -> bool:
    return first.size == second.size and memoryview(first.data) == memoryview(second.data)
