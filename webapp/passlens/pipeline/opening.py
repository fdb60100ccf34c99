"""From files to a Document."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from passlens.inputs import InputFile, gather, title_of
from passlens.patterns import lazy_pattern
from passlens.pipeline.document import Document, Kind
from passlens.pipeline.dump import Dump
from passlens.pipeline.indexing.directory import SkippedFiles, index_files
from passlens.pipeline.indexing.scanning import scan

_NAMESPACES_AND_OPTIONS = lazy_pattern(r"(?:\w+|\(anonymous namespace\)|\{anonymous\})::|(?<=\w)\{.*")


def open_paths(paths: Sequence[str]) -> Document:
    return open_document([gather(path) for path in paths], title_of(paths))


def open_document(sides: Sequence[Sequence[InputFile]], title: str) -> Document:
    """A side is the files of one path. Two graphs are a pair, and more a sequence. No IR raises InputError."""
    sides = as_sides(sides)
    passed_over = SkippedFiles()
    found = [scan(files[0]) if len(files) == 1 else index_files(files, title, passed_over) for files in sides]
    return join_sides(found, title, passed_over)


def as_sides(paths: Sequence[Sequence[InputFile]]) -> Sequence[Sequence[InputFile]]:
    """More than two lone files are taken as one directory."""
    return [[files[0] for files in paths]] if len(paths) > 2 and all(len(files) == 1 for files in paths) else paths


def join_sides(sides: Sequence[list[Dump]], title: str, passed_over: SkippedFiles | None = None) -> Document:
    """One document from the dumps of each side."""
    passed_over = passed_over or SkippedFiles()
    found = [sides[0], *([replace(dump, side=side) for dump in dumps] for side, dumps in enumerate(sides[1:], 1))]
    dumps = [dump for side in found for dump in side]
    kind = _kind(found)
    if kind == "pair":
        dumps = [_plain(dump) for dump in dumps]
    elif len(found) > 1:
        dumps = [dump.qualified(_label(dump.side, kind)) for dump in dumps]
    dumps = [replace(dump, index=index, title=_title(dump, kind)) for index, dump in enumerate(dumps)]
    return Document(title, kind, dumps, passed_over.reasons, passed_over.unread)


def _kind(sides: Sequence[list[Dump]]) -> Kind:
    dumps = [dump for side in sides for dump in side]
    if len(dumps) == len(sides) == 2:
        return "pair"
    if len(dumps) == 1:
        return "pipeline" if dumps[0].failed or (dumps[0].diagnostics and dumps[0].origin == "pass") else "graph"
    if len(sides) == 2 and all(any(dump.origin in ("pass", "stage") for dump in side) for side in sides):
        return "runs"
    origins = {dump.origin for dump in dumps}
    return "chunks" if "chunk" in origins and origins <= {"chunk", "file"} else "pipeline"


def _label(side: int, kind: Kind) -> str:
    return f"run {'AB'[side]}" if kind == "runs" else f"input {side + 1}"


def _plain(dump: Dump) -> Dump:
    """Two files that were picked for comparison are compared, whatever their names and headers say."""
    return replace(dump, origin="file", whole=True, failed=False, when=None, stream=None, partition_of=None)


def _title(dump: Dump, kind: Kind) -> str:
    if kind in ("pair", "graph"):
        return posixpath.basename(dump.file)
    if dump.title and not (dump.failed and dump.origin == "chunk"):
        return dump.title
    if dump.pass_name:
        return _NAMESPACES_AND_OPTIONS.sub("", dump.pass_name)
    return f"line {dump.line}" if dump.origin == "pass" else posixpath.basename(dump.file)
