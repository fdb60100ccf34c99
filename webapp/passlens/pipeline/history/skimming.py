"""Carrying an op past a pass that left it alone, by the text of the two dumps and without parsing either.

Whenever the text leaves any doubt, the two are compared in full.
"""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from passlens.analysis.dataflow import Dataflow
from passlens.diff.matching.sequences import MARGIN, CommonStretch, common_stretches
from passlens.ir import Module, Operation
from passlens.patterns import lazy_pattern
from passlens.pipeline.formats import FORMATS
from passlens.pipeline.states.versions import Version

WORTHWHILE_BYTES = 50_000
_VALUE = lazy_pattern(r"%[\w$.-]+")
_RESULTS = lazy_pattern(r"^[\s\w%$.,:-]*+=")
_ALIAS_NUMBER = lazy_pattern(r"#(?:[a-z_]+\d*)(?![\w.<])")


class _Text(NamedTuple):
    whole: str
    lines: list[str]
    skeletons: list[str]
    """The lines without the names that passes renumber."""


def _text(version: Version) -> _Text:
    whole = version.dump.content.text()
    # The aliases below the ops look so alike without their numbers that no change among them could be placed.
    below = whole.find("\n#", whole.rfind("\n}"))
    ops = whole if below < 0 or "%" in whole[below:] else whole[:below]
    return _Text(whole, ops.split("\n"), _ALIAS_NUMBER.sub("#", _VALUE.sub("%", ops)).split("\n"))


class Skimmer:
    """An op as lines of a dump: its own, those of the ops around it, and those of the ops that it reads."""

    def __init__(self, version: Version, module: Module, op: Operation) -> None:
        """The module has the text of the version, which is a whole dump."""
        self.version = version
        self._text = _text(version)
        self._own = _lines_of(module, op)
        self._depth = sum(_lines_of(module, holder)[0] == self._own[0] for holder in op.ancestors())
        source = module.derived(Dataflow).source
        makers = [one.owner for value in op.operands for one in (value, source(value)) if one.owner]
        around = [holder for one in (op, *makers) for holder in (one, *one.ancestors()) if holder is not op]
        self._context = sorted({line for one in around if not one.implied for line in _lines_of(module, one)})
        function = module.function_of(op)
        names_its_inputs = bool(op.operands) and not op.regions and not module.derived(Dataflow).forwarded
        self._function = function.op.label if function and function.op and names_its_inputs else None
        """Its function's name; None if its operands' names cannot tell it from a copy, as in an op with regions."""

    def find(self, module: Module) -> Operation | None:
        """The op in a module with the text of the version that has been reached."""
        on_line = (op for op in module.operations if not op.implied and _lines_of(module, op)[0] == self._own[0])
        return next((op for place, op in enumerate(on_line) if place == self._depth), None)

    def advance(self, version: Version) -> bool:
        """Goes on to the version if the op is surely the same there."""
        was, now = self._text, _text(version)
        stretches = common_stretches(was.skeletons, now.skeletons) or []
        first, last = self._own
        shifts = [_shift(stretches, first - MARGIN, last + MARGIN, len(was.lines))]
        shifts += [_shift(stretches, line, line, len(was.lines)) for line in self._context]
        moves = [shift for shift in shifts if shift is not None]
        if len(moves) < len(shifts):
            return False
        own = first + moves[0], last + moves[0]
        context = [line + shift for line, shift in zip(self._context, moves[1:], strict=True)]
        if self._meaning(was, self._own, self._context) != self._meaning(now, own, context):
            return False
        if self._may_be_copied(now, own[0], context, stretches):
            return False
        self.version, self._text, self._own, self._context = version, now, own, context
        return True

    def _may_be_copied(self, now: _Text, own: int, context: list[int], stretches: list[CommonStretch]) -> bool:
        """A new line like the op's may be a copy if it reads the same values or copies of them, or if it is inlined."""
        gaps = (now.skeletons[one.new + one.size : other.new] for one, other in pairwise(stretches))
        fresh, skeleton = {line.strip() for gap in gaps for line in gap}, now.skeletons[own].strip()
        if skeleton not in fresh:
            return False
        if self._function is None or any(now.skeletons[line].strip() in fresh for line in context):
            return True
        name = re.escape(self._function)  # A pattern that starts with plain text is found many times faster.
        if len(re.findall(rf"{name}(?<=[@%]{name})(?![\w$.-])", self._text.whole)) != 1:
            return True
        inputs = _inputs(now.lines[own])
        alike = (
            now.lines[line] for line, other in enumerate(now.skeletons) if line != own and other.strip() == skeleton
        )
        return any(not inputs.isdisjoint(_inputs(line)) for line in alike)

    def _meaning(self, text: _Text, own: tuple[int, int], context: list[int]) -> str:
        """The lines with their aliases expanded, and their values numbered in the order in which they come."""
        lines = "\n".join([*text.lines[own[0] : own[1] + 1], *(text.lines[line] for line in context)])
        if "#" in lines or "!" in lines:
            lines = FORMATS[self.version.dump.format].alias_expander(text.whole)(lines)
        numbers: dict[str, str] = {}
        return _VALUE.sub(lambda name: numbers.setdefault(name[0], f"%{len(numbers)}"), lines)


def _lines_of(module: Module, op: Operation) -> tuple[int, int]:
    """The op's first and last line, counted from 0."""
    source = module.source
    first, last = (source.position(offset)[0] - source.first_line for offset in (op.start, max(op.start, op.end - 1)))
    return first, last


def _shift(stretches: list[CommonStretch], first: int, last: int, count: int) -> int | None:
    """How far these lines have moved, if they are all in one stretch."""
    first, last = max(first, 0), min(last, count - 1)
    return next((new - old for old, new, size in stretches if old <= first and last < old + size), None)


def _inputs(line: str) -> set[str]:
    return set(_VALUE.findall(_RESULTS.sub("", line, count=1)))
