"""One-line forms such as `tf_executor.island wraps`. Each implies a region and a terminator."""

from __future__ import annotations

from passlens.ir import Operation
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.builder import MlirBuilder, Steps
from passlens.plugins.mlir.reader.generic import GenericReader
from passlens.plugins.mlir.reader.syntax import OneLine
from passlens.plugins.mlir.reader.tokens import SPACE, STRING, skip_space

_HEAD = lazy_pattern(rf"{SPACE}(\([^()]*+\))?{SPACE}(\w++){SPACE}({STRING})")
_ATTRIBUTES = lazy_pattern(r"[^\S\n]*+\{")


class WrapperReader:
    """name (`(` uses `)`)? keyword generic-operation dictionary?"""

    def __init__(self, builder: MlirBuilder, generic: GenericReader) -> None:
        self._builder = builder
        self._generic = generic
        self._text = builder.terms.text

    def read(self, name: str, wrapper: OneLine, results: list[str], start: int, pos: int) -> int | Steps | None:
        """None if the op is written with a region instead."""
        builder = self._builder
        head = _HEAD.match(self._text, pos)
        if head is None or head[2] != wrapper.keyword:
            return None
        op = builder.add(name, start, pos - len(name), builder.scope.block)
        if head[1]:
            op.operands, _ = self._generic.read_operands(op, head.start(1))
        outcome = self._generic.read(head[3], [], head.start(3), head.end(), builder.add_region(op))
        if isinstance(outcome, int):
            return self._complete(op, wrapper, results, outcome)
        return self._read_rest(op, wrapper, results, outcome)

    def _read_rest(self, op: Operation, wrapper: OneLine, results: list[str], steps: Steps) -> Steps:
        return self._complete(op, wrapper, results, (yield from steps))

    def _complete(self, op: Operation, wrapper: OneLine, results: list[str], end: int) -> int:
        builder, block = self._builder, op.regions[0].blocks[0]
        wrapped = block.operations[0]
        builder.add(wrapper.terminator, -1, -1, block).operands = wrapped.results
        types = [value.type for value in wrapped.results]
        types.append(wrapper.token)
        for value, name in zip(wrapped.results, results, strict=False):
            value.name = name
        if not self._text.startswith("\n", end) and _ATTRIBUTES.match(self._text, end):
            attributes, end = builder.terms.read_dictionary(skip_space(self._text, end))
            end = builder.complete(op, builder.terms.fields(attributes, (), types), results, end)
        else:
            builder.define_results(op, results, types)
            if wrapped.location is not None:  # the wrapper's own may follow
                op.location, end = builder.terms.read_location(end)
        op.location, op.end = op.location or wrapped.location, end
        return end
