"""A shortcut for the lines that make up most of a large module: one op, written like an earlier one but for its names.

It knows no syntax: it copies what the full reader made of the earlier line, and leaves doubtful lines to that reader.
"""

from __future__ import annotations

import re
from collections import defaultdict
from sys import intern
from typing import Any, NamedTuple

from passlens.ir import Operation, Value
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.builder import MlirBuilder
from passlens.plugins.mlir.reader.dialects import syntax_of
from passlens.plugins.mlir.reader.tokens import LONGEST_REMEMBERED, USE

_WORDS = rf"[^%\n(]{{0,{LONGEST_REMEMBERED}}}+"
_TEXT = rf"{_WORDS}(?:(?<! loc)\({_WORDS})*+"
"""Up to a value, a location's `(` or the end of the line."""
_OPERANDS = rf"({USE}(?:, {USE})*+)({_TEXT})"
_LINE = lazy_pattern(
    rf"\n *+(%\w++) = ({_TEXT})(?:{_OPERANDS}(?:{_OPERANDS})?+)?+(?:(?<! loc)|\((#loc\d*+|unknown)\))"
    r'(?=\n *+(?:%\w++ = [A-Za-z_"]|\}))',
    re.ASCII,
)
"""A result, text with up to two lists of operands in it, and a location. The next line starts another op."""


class _Candidate(NamedTuple):
    """A line that was left to the full reader, with the numbers of ops and warnings before it."""

    line: re.Match[str]
    operations: int
    warnings: int


class _Template(NamedTuple):
    op: Operation
    operand_types: list[str | None]
    type: str | None
    """As it was read. A later use may fill in the type of the op's own result."""
    control: bool


class RepeatedLines:
    def __init__(self, builder: MlirBuilder) -> None:
        self._builder = builder
        self._text = builder.terms.text
        self._templates: defaultdict[str, dict[tuple[object, ...], _Template]] = defaultdict(dict)
        """By the default dialect, then by the text around the operands."""
        self._candidate: _Candidate | None = None

    def read(self, pos: int) -> int:
        """Reads as many lines as it can from the end of an op, and gives the offset after them."""
        if self._candidate:
            self._learn(self._candidate, pos)
            self._candidate = None
        text, builder, match = self._text, self._builder, _LINE.match
        line = match(text, pos)
        if line is None:
            return pos
        block, values, awaited = builder.scope.block, builder.scope.values, builder.forward_uses
        templates, operations, nearby = self._templates[builder.scope.dialect], builder.module.operations, values.get
        while line:
            result, head, uses, middle, more_uses, tail, location = line.groups()
            template = templates.get((head, middle, tail, more_uses and more_uses.count(",")))
            if template is None:
                self._candidate = _Candidate(line, len(operations), builder.module.warning_count)
                break
            original, operand_types, type, control = template
            operands: list[Any] = uses.split(", ") if uses else []
            if more_uses:
                operands += more_uses.split(", ")
            if len(operands) != len(operand_types) or result in values or result in awaited:
                break
            slot = 0  # Neither `enumerate` nor a comprehension: each would add a tenth to the time.
            for expected in operand_types:
                operands[slot] = value = nearby(operands[slot]) or builder.find(operands[slot])
                if value is None or value.type != expected:
                    return pos
                slot += 1  # noqa: SIM113
            op = Operation(len(operations), original.name, block, original.traits)
            op.operands, op.attributes, op.symbols = tuple(operands), original.attributes, original.symbols
            op.start, op.name_offset, op.location = line.start(1), line.start(2), location and intern(location)
            op.end = pos = line.end()
            values[result] = value = Value(op, 0, result, type, control)
            op.results = (value,)
            operations.append(op)
            block.operations.append(op)
            line = match(text, pos)
        return pos

    def _learn(self, candidate: _Candidate, pos: int) -> None:
        """Keeps the line's op if the line was all of it, and nothing but its names tied it to its place."""
        builder, line = self._builder, candidate.line
        operations = builder.module.operations
        if (
            pos != line.end()
            or len(operations) != candidate.operations + 1
            or builder.module.warning_count != candidate.warnings
        ):
            return
        _, head, uses, middle, more_uses, tail, location = line.groups()
        names = [name for listed in (uses, more_uses) if listed for name in listed.split(", ")]
        op, jumps = operations[-1], builder.scope.jumps
        if (
            (op.name_offset, op.location, op.label, len(op.results)) == (line.start(2), location, None, 1)
            and not (op.regions or op.traits.refined or syntax_of(op.name).operand_order)
            and not (jumps and jumps[-1][0] is op)
            and list(op.operands) == list(map(builder.find, names))
        ):
            result, operand_types = op.results[0], [operand.type for operand in op.operands]
            key = head, middle, tail, more_uses and more_uses.count(",")
            self._templates[builder.scope.dialect][key] = _Template(op, operand_types, result.type, result.control)
