"""Ops in custom syntax: a general rule reads them all, and a dialect's table refines it."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.ir import Operation
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.builder import BranchTarget, MlirBuilder, PendingRegion, Steps
from passlens.plugins.mlir.reader.custom_to_generic import generic_fields, split_types
from passlens.plugins.mlir.reader.declarations import declare_symbol, normalize_function, split_bindings
from passlens.plugins.mlir.reader.dialects import default_dialect, full_name, syntax_of
from passlens.plugins.mlir.reader.statement import Statement
from passlens.plugins.mlir.reader.syntax import Syntax
from passlens.plugins.mlir.reader.terms import Argument, OpFields
from passlens.plugins.mlir.reader.tokens import RESULTS, SPACE, USE, expected, rest_of_line, skip_group

_USES = lazy_pattern(f"({USE})")
_SURELY_ENDS = lazy_pattern(rf"{SPACE}(?:\}}|loc\(|{RESULTS} = [A-Za-z_\"])")
_PASSED = lazy_pattern(r"\s*+\(")


def _reorder_operands(op: Operation, order: Sequence[int]) -> None:
    """Puts the operands in that order, unless that would lose one, as it may in malformed text."""
    written = op.operands
    if all(0 <= place < len(written) for place in order):
        ordered = [written[place] for place in order]
        if {value.name for value in ordered} == {value.name for value in written}:
            op.operands = ordered


class CustomReader:
    def __init__(self, builder: MlirBuilder) -> None:
        self._builder = builder
        self._terms = builder.terms
        self._text = builder.terms.text
        self._known_fields: dict[tuple[object, ...], tuple[OpFields, Sequence[int] | None]] = {}
        """For ops of one line, by all but the names of values; with the order of their operands, if that differs."""

    def read(self, written_name: str, results: list[str], start: int, pos: int) -> int | Steps:
        """Reads the op whose name ends at `pos`. Gives its end, or the steps that are left."""
        builder, name_offset = self._builder, pos - len(written_name)
        name: str | None = written_name
        if "." not in written_name:
            name = full_name(written_name, builder.scope.dialect, bool(results), self._text.startswith(" @", pos))
        if name is None:
            raise expected(self._text, name_offset, "an operation")
        op = builder.add(name, start, name_offset, builder.scope.block)
        line = rest_of_line(self._text, pos)
        parts = _USES.split(line)
        uses = parts[1::2]
        # An op that sorts its operands may also list one once that is written twice.
        repeats = tuple(map(uses.index, uses)) if syntax_of(name).operand_order else ()
        key = (name, (len(results), repeats), *parts[::2])
        if line and key in self._known_fields and _SURELY_ENDS.match(self._text, pos + len(line)):
            op.operands = [builder.use(op, use) for use in uses]
            fields, order = self._known_fields[key]
            if order is not None:
                _reorder_operands(op, order)
            return builder.complete(op, fields, results, pos + len(line))
        return self._read_statement(op, results, pos, key, line)

    def _read_statement(self, op: Operation, results: list[str], pos: int, key: tuple[object, ...], line: str) -> Steps:
        builder, syntax = self._builder, syntax_of(op.name)
        statement = Statement(self._terms, syntax, op, pos, builder.scope.dialect)
        region = statement.read_to_region()
        arguments = [] if results else declare_symbol(self._terms, statement, op, syntax, region is not None)
        while region is not None:
            if not (statement.regions and syntax.shares_arguments):
                arguments = self._region_arguments(statement, op, syntax, region, arguments, len(results))
            self._take_uses(statement, op)
            if not statement.regions:  # an op whose regions are cut off keeps these
                op.attributes, op.symbols, op.label, _, _ = self._terms.fields(statement.attributes, (), ())
            statement.add_region(region - 1, (yield PendingRegion(op, region, arguments, default_dialect(op.name))))
            arguments = arguments if syntax.shares_arguments else []
            region = statement.read_to_region()
        jumps = self._take_uses(statement, op)
        self._check_finished(statement, op, syntax, results)
        written = split_types(self._terms, statement.items, op, len(results))
        fields = generic_fields(self._terms, statement, written, syntax)
        order = syntax.operand_order(written) if syntax.operand_order else None
        if statement.end == pos + len(line) and len(key) - 3 == len(op.operands) and not (op.regions or jumps):
            self._known_fields[key] = fields, order
        if order is not None:
            _reorder_operands(op, order)
        end = builder.complete(op, fields, results, statement.end)
        if op.label is not None:
            normalize_function(op)
        if syntax.last_region_first:
            op.regions = [op.regions[-1], *op.regions[:-1]]
            for index, moved in enumerate(op.regions):
                moved.index = index
        return end

    def _region_arguments(
        self, statement: Statement, op: Operation, syntax: Syntax, region: int, declared: list[Argument], count: int
    ) -> list[Argument]:
        if not (statement.references or syntax.arguments):
            return declared
        arguments = (
            [] if syntax.rebinds_operands else declared + split_bindings(self._builder, statement, syntax, region)
        )
        if syntax.arguments is None:
            return arguments
        self._take_uses(statement, op)
        return syntax.arguments(split_types(self._terms, statement.items, op, count), arguments)

    def _take_uses(self, statement: Statement, op: Operation) -> bool:
        """Turns the references so far into operands and successors. Says whether there were successors."""
        if not statement.references:
            return False
        operands, jumps = list(op.operands), []
        passed_end = 0
        for name, start, end, *_ in statement.references:
            if name[0] == "^":
                passed = _PASSED.match(self._text, end)
                passed_end = skip_group(self._text, passed.end() - 1) if passed else end
                jumps.append(BranchTarget(name, start, slice(len(operands), len(operands))))
                continue
            operands.append(self._builder.use(op, name))
            if start < passed_end and (so_far := jumps[-1].operands):
                jumps[-1] = jumps[-1]._replace(operands=slice(so_far.start, len(operands)))
        op.operands, statement.references = operands, []
        if jumps:
            self._builder.scope.jumps.append((op, jumps))
        return bool(jumps)

    def _check_finished(self, statement: Statement, op: Operation, syntax: Syntax, results: list[str]) -> None:
        last = statement.last
        if statement.end == len(self._text) and op.parent:  # its last operand may be cut short
            raise expected(self._text, statement.end, f"the rest of {op.name}")
        if last in (",", "=", "attributes"):
            raise expected(self._text, statement.end, f"more after {last!r}")
        if (last == ":" and (results or op.operands)) or (last == "->" and (results or syntax.ends_with_region)):
            raise expected(self._text, statement.end, "a type")
        if syntax.has_regions and syntax.known and not (op.regions or syntax.optional_regions):
            raise expected(self._text, statement.end, f"the '{{' that opens the region of {op.name}")
