"""Opening the paths of a command line."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.cli.terminal import say
from passlens.inputs import InputFile, gather, title_of
from passlens.pipeline import Document, Dump, open_document, open_paths
from passlens.pipeline.dump import digest_of
from passlens.wording import counted

_MOST_NAMED = 3


def open_and_warn(paths: Sequence[str]) -> Document:
    return warn_about(open_paths(paths))


def open_passes(path: str) -> Document:
    """For a command that says which pass did what."""
    document = open_and_warn([path])
    if document.assumption:
        say(f"note: {document.assumption}", err=True)
    return document


def warn_about(document: Document) -> Document:
    for warning in document.warnings:
        say(f"warning: {warning}", err=True)
    return document


def open_for_diff(before: str, after: str) -> tuple[Document, Document, bool]:
    """Both inputs, and whether they may differ in IR that cannot be compared."""
    sides = gather(before), gather(after)
    first = warn_about(open_document([sides[0]], title_of([before])))
    second = warn_about(open_document([sides[1]], title_of([after])))
    unread = _unequal(_named(sides[0], first.unread), _named(sides[1], second.unread))
    if unread:
        reasons = dict([*first.skipped, *second.skipped])
        say(f"warning: {counted(len(unread), 'file')} that may hold IR could not be compared:", err=True)
        for name in unread[:_MOST_NAMED]:
            say(f"  {name}: {reasons[name]}", err=True)
        if len(unread) > _MOST_NAMED:
            say(f"  and {len(unread) - _MOST_NAMED:,} more", err=True)
    return first, second, bool(unread or first.warnings or second.warnings)


def _named(files: Sequence[InputFile], names: Sequence[str]) -> list[InputFile]:
    wanted = set(names)
    return [file for file in files if file.name in wanted]


def _unequal(first: list[InputFile], second: list[InputFile]) -> list[str]:
    """A file that cannot be read is still equal to one with the same bytes, under any name."""
    sizes = {file.size for file in first} & {file.size for file in second}
    keys = {file: digest_of(file.data) if file.size in sizes else file for file in (*first, *second)}
    shared = {keys[file] for file in first} & {keys[file] for file in second}
    return sorted({file.name for file, key in keys.items() if key not in shared})


def dump_at(document: Document, index: int) -> Dump:
    """A negative index counts from the end."""
    return document.dumps[index] if -len(document.dumps) <= index < 0 else document.dump(index)
