"""Finds the ops that a compiler's diagnostics are about."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from passlens.analysis.origins import Origins, same_file
from passlens.ir import Module, Operation
from passlens.ir.locations import LocationReader, Origin, SourceFrame
from passlens.patterns import lazy_pattern
from passlens.pipeline.document import Document
from passlens.pipeline.formats import FORMATS, narrowed
from passlens.pipeline.indexing.diagnostics import MESSAGE, output_pattern

_PLAIN_PLACE = lazy_pattern(r"([^\s\"(]+?):(\d{1,9})(?::(\d{1,9}))?: ")
_WRITTEN_LOCATION = lazy_pattern(r'(?:loc\(|callsite\(|fused[\[<]|"[^"\n]*"[:(]).*?[)\]\d"](?=: )')
_ECHO = lazy_pattern(r"\n(.*)\n( *)~*\^")
_MOST_MESSAGES = 200


class Message(NamedTuple):
    severity: str
    """`error`, `warning`, `note` or `remark`; empty for other output."""
    text: str
    ops: list[Operation]
    """The op that it is about. Several mean that it is one of those, and none that it cannot be told."""


class _Diagnostic(NamedTuple):
    severity: str
    text: str
    origins: tuple[Origin, ...]


def locate(document: Document, index: int, module: Module) -> list[Message]:
    """The diagnostics of the dump's pass, in order, each with its op in the module."""
    said = list(_split(document.run(index).diagnostics))
    messages: list[Message] = []
    for start, end in _at_one_place(said):
        ops = _ops_meant(module, said[start:end]) if start < _MOST_MESSAGES else []
        messages += [Message(one.severity, one.text, ops) for one in said[start:end]]
    return messages


def _split(output: str) -> Iterator[_Diagnostic]:
    starts = list(MESSAGE.finditer(output))
    if lead := output[: starts[0].start() if starts else None].strip("\n"):
        yield _Diagnostic("", lead, ())
    for found, end in zip(starts, [*(one.start() for one in starts[1:]), len(output)], strict=False):
        yield _Diagnostic(found["severity"], output[found.start() : end].strip("\n"), _origins(found))


def _origins(found: re.Match[str]) -> tuple[Origin, ...]:
    """The place stands ahead of the severity or, from Python's bindings and TensorFlow, after it."""
    written = _WRITTEN_LOCATION.match(found.string, found.end()) or _WRITTEN_LOCATION.search(found["place"])
    if written:
        return LocationReader({}).origins(written[0])
    places = _PLAIN_PLACE.findall(found["place"])
    return tuple(Origin(None, (SourceFrame(file, int(line), int(column or 0)),)) for file, line, column in places[-1:])


def _at_one_place(said: list[_Diagnostic]) -> Iterator[tuple[int, int]]:
    """A message, the notes with its location and those that give its call stack are about one op."""
    starts = [place for place, one in enumerate(said) if one.severity != "note" or place == 0]
    caller = output_pattern("caller")
    for start, end in pairwise([*starts, len(said)]):
        same = [place for place in range(start, end) if said[place].origins == said[start].origins]
        callers = [place for place in range(start, end) if caller.search(said[place].text.partition("\n")[0])]
        together = max(*same, *callers, start) + 1
        yield start, together
        yield from ((place, place + 1) for place in range(together, end))


def _ops_meant(module: Module, said: list[_Diagnostic]) -> list[Operation]:
    """Each kind of evidence narrows the candidates down, unless it would leave none."""
    located = _located(module, said[0].origins) or _echoed(module, said[0].text)
    for caller in said[1:]:
        located = narrowed(located, set(_located(module, caller.origins)).__contains__)
    mention = FORMATS[module.format].mentioned(module, "\n".join(one.text for one in said), located)
    if located:
        return narrowed(located, lambda op: op in mention.ops)
    return mention.ops if mention.exact or len(mention.ops) == 1 else []


def _located(module: Module, wanted: tuple[Origin, ...]) -> list[Operation]:
    """The ops with this location. A note on a caller gives only one frame of it."""
    origins = module.derived(Origins)
    ops = [op for op in module.operations if op.location and not op.implied] if wanted else []
    names, frames = {one.name for one in wanted} - {None}, [one.stack[0] for one in wanted if one.stack]

    def has_frame(op: Operation, depth: int | None) -> bool:
        own = (frame for stack in origins.stacks(op) for frame in stack[:depth])
        return any(_same_place(frame, other) for frame in own for other in frames)

    def has_name(op: Operation) -> bool:
        return not names.isdisjoint(part.name for part in origins.parts(op))

    found = [op for op in ops if has_frame(op, 1)] or [op for op in ops if has_frame(op, None) or has_name(op)]
    return narrowed(narrowed(found, has_name), lambda op: origins.parts(op) == wanted)


def _same_place(frame: SourceFrame, said: SourceFrame) -> bool:
    return frame.line == said.line and said.column in (0, frame.column) and same_file(frame.file, said.file)


def _echoed(module: Module, text: str) -> list[Operation]:
    """Where the module is the very text that the compiler read, the line above the caret is one of its own."""
    echo = _ECHO.search(text)
    if echo is None or module.binary or not echo[1].strip():
        return []
    source, line = module.source.text, echo[1].strip()
    caret = len(echo[2]) - (len(echo[1]) - len(echo[1].lstrip()))
    written = (op for op in module.operations if op.name_offset >= caret >= 0)
    return [op for op in written if source.startswith(line, op.name_offset - caret)]
