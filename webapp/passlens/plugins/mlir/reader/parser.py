"""The walk through a module's text. Regions nest on a stack of its own, so depth costs no recursion."""

from __future__ import annotations

import re

from passlens.activity import activity
from passlens.ir import Module, Source
from passlens.ir.collector import collector_paused
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.builder import MlirBuilder, Steps
from passlens.plugins.mlir.reader.custom import CustomReader
from passlens.plugins.mlir.reader.definitions import Definitions
from passlens.plugins.mlir.reader.dialects import syntax_of
from passlens.plugins.mlir.reader.generic import GenericReader
from passlens.plugins.mlir.reader.pretty_locations import blank_pretty_locations
from passlens.plugins.mlir.reader.repeated_lines import RepeatedLines
from passlens.plugins.mlir.reader.terms import Terms
from passlens.plugins.mlir.reader.tokens import (
    LABEL,
    NAME,
    RESULTS,
    SPACE,
    STRING,
    ParseError,
    expected,
    match_end,
    skip_space,
    skip_token,
)
from passlens.plugins.mlir.reader.wrappers import WrapperReader

_NEXT = lazy_pattern(rf"{SPACE}()(?:(\}})|(?:({RESULTS}){SPACE}={SPACE})?+(?:({STRING})|({NAME})))")
_LABEL = lazy_pattern(LABEL)
_RESULTS = lazy_pattern(RESULTS)


def read_mlir(text: str, file: str, first_line: int = 1) -> Module:
    """Reads one chunk or dump. Bad text gives a module with an `error` and the ops that came before it."""
    module = Module("mlir", file, lambda: Source(text, first_line))
    with collector_paused(), activity(lambda: _progress(module, len(text))):
        _MlirParser(text, module).read()
    return module


def _progress(module: Module, length: int) -> str | None:
    latest = module.operations[-1:]
    return f"Reading {module.file_name}, {latest[0].name_offset / length:.0%}" if latest and length > 1 << 20 else None


class _MlirParser:
    def __init__(self, text: str, module: Module) -> None:
        text, locations, aliases = blank_pretty_locations(text)
        self._text = text
        self._module = module
        self._terms = Terms(text, locations)
        self._builder = MlirBuilder(module, self._terms)
        self._definitions = Definitions(self._terms, aliases)
        self._generic = GenericReader(self._builder)
        self._custom = CustomReader(self._builder)
        self._wrappers = WrapperReader(self._builder, self._generic)
        self._repeated = RepeatedLines(self._builder)
        self._unfinished: list[Steps] = []

    def read(self) -> None:
        try:
            self._read_operations()
        except ParseError as error:
            self._module.error = self._module.source.problem(error.offset, str(error))
            while self._unfinished:
                self._unfinished.pop().close()
            self._builder.abandon(error.offset)
        self._builder.finish()
        self._module.aliases = self._terms.spelling.mapping(self._definitions.aliases)
        self._module.metadata = self._terms.spelling.mapping(self._definitions.metadata)

    def _read_operations(self) -> None:
        """operation ::= (results `=`)? (generic-operation | custom-operation)"""
        text, builder, unfinished = self._text, self._builder, self._unfinished
        pos = 0
        while True:
            pos = self._repeated.read(pos)
            match = _NEXT.match(text, pos)
            if match is None:
                pos = skip_space(text, pos)
                if pos == len(text) and not unfinished:
                    return
                pos = self._read_other(pos)
                continue
            _, closer, written_results, quoted, name = match.groups()
            start, pos = match.start(1), match.end()
            if closer:
                if not unfinished:
                    raise ParseError(start, "this '}' closes nothing")
                builder.close_region()
                pos = self._resume(unfinished.pop(), pos)
                continue
            results = builder.result_names(written_results, start)
            if quoted:
                outcome = self._generic.read(quoted, results, start, pos, builder.scope.block)
            elif (short := syntax_of(name).one_line) and (
                wrapped := self._wrappers.read(name, short, results, start, pos)
            ):
                outcome = wrapped
            else:
                outcome = self._custom.read(name, results, start, pos)
            pos = outcome if isinstance(outcome, int) else self._resume(outcome, None)

    def _resume(self, steps: Steps, after_region: int | None) -> int:
        """Reads on in an op, up to its next region or its end."""
        try:
            body = next(steps) if after_region is None else steps.send(after_region)
        except StopIteration as finished:
            end: int = finished.value
            return end
        self._unfinished.append(steps)
        self._builder.open_region(body)
        return body.start

    def _read_other(self, pos: int) -> int:
        text = self._text
        if label := _LABEL.match(text, pos):
            return self._read_block_label(label)
        if (end := self._definitions.read(pos)) is not None:
            return end
        if (end := match_end(_RESULTS, text, pos)) > pos:
            raise expected(text, skip_token(text, end, "="), "an operation's name")
        owner = self._builder.scope.block.owner
        if owner is None:
            raise expected(text, pos, "an operation")
        line, _ = self._module.source.position(owner.name_offset)
        raise expected(text, pos, f"an operation or the '}}' that closes the {owner.name} of line {line}")

    def _read_block_label(self, label: re.Match[str]) -> int:
        """block-label ::= `^` name arguments? `:`"""
        pos = skip_space(self._text, label.end())
        arguments, pos = self._terms.read_arguments(pos) if self._text.startswith("(", pos) else ([], pos)
        pos = skip_token(self._text, pos, ":")
        self._builder.open_block(label[0], arguments, label.start())
        return pos
