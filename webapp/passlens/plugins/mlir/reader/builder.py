"""Builds the module as it is read, and ties each use to its definition."""

from __future__ import annotations

import sys
from collections.abc import Generator, Sequence
from typing import NamedTuple

from passlens.ir import Block, Module, Operation, Region, Value
from passlens.ir.model import BlockArgument
from passlens.ir.module import is_function
from passlens.ir.traits import traits_of
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.dialects import is_control
from passlens.plugins.mlir.reader.terms import Argument, OpFields, Terms
from passlens.plugins.mlir.reader.tokens import VALUE, ParseError
from passlens.plugins.mlir.reader.traits import combined, infer_functions

MAX_DEPTH = 1000
MAX_RESULTS = 100_000
_CHARACTERS_PER_VALUE = 16
_PRINTED_NAMES = lazy_pattern(r"%\w++(?:, %\w++)*+")
_OF_SEVERAL_SPELLINGS = lazy_pattern(r"#|!quant|affine_map|strided|!\w++<|!llvm")
"""Types that may be equal although their texts differ."""
_RESULT_GROUP = lazy_pattern(rf"//[^\n]*+|({VALUE})(?:\s*+:\s*+(\d++))?")


class PendingRegion(NamedTuple):
    """A region to be read."""

    owner: Operation
    start: int
    """The offset after its `{`."""
    arguments: Sequence[Argument] = ()
    dialect: str | None = None
    """The dialect of ops written without one, if that changes here."""


Steps = Generator[PendingRegion, int, int]
"""Reads an op. It yields each region, is sent the offset after it, and returns the offset after the op."""


class BranchTarget(NamedTuple):
    label: str
    offset: int
    operands: slice | None
    """Which of the op's operands it passes, where the syntax shows that."""


class RegionScope:
    """The names defined in one open region."""

    __slots__ = ("block", "dialect", "first_id", "jumps", "outer", "values")

    def __init__(self, outer: RegionScope | None, block: Block, dialect: str, first_id: int) -> None:
        self.outer = outer
        self.block = block
        self.dialect = dialect
        self.first_id = first_id
        self.values: dict[str, Value] = {}
        self.jumps: list[tuple[Operation, list[BranchTarget]]] = []


class MlirBuilder:
    def __init__(self, module: Module, terms: Terms) -> None:
        self.module = module
        self.terms = terms
        self.scope = RegionScope(None, module.body, "", 0)
        self._depth = 0
        self._value_limit = self._values_left = MAX_RESULTS + len(terms.text) // _CHARACTERS_PER_VALUE
        self.forward_uses: dict[str, list[tuple[Operation, Value]]] = {}
        """Uses ahead of any definition, by name, each with the placeholder that is its operand meanwhile."""
        self._placeholders: dict[Value, Value] = {}
        self._users_of_placeholders: set[Operation] = set()
        self._jumps: list[tuple[Operation, list[BranchTarget], list[Block]]] = []

    def add(self, name: str, start: int, name_offset: int, block: Block) -> Operation:
        operations = self.module.operations
        op = Operation(len(operations), sys.intern(name), block, traits_of(name), start < 0)
        op.start, op.name_offset = start, name_offset
        operations.append(op)
        block.operations.append(op)
        return op

    def complete(self, op: Operation, fields: OpFields, results: list[str], end: int) -> int:
        """Gives the op its attributes, location and results. Returns the offset after it."""
        op.attributes, op.symbols, op.label, operand_types, types = fields
        op.location, end = self.terms.read_location(end)
        if operand_types:
            for operand, type in zip(op.operands, operand_types, strict=False):
                if operand.type != type:
                    self._apply_operand_types(op, operand_types)
                    break
        if results or types:
            self.define_results(op, results, types)
        if op.traits.refined:
            op.traits = combined(op.traits, op.traits.refined(op))
        op.end = end
        return end

    def _apply_operand_types(self, op: Operation, types: Sequence[str]) -> None:
        """Fills in types that definitions left out. A type that contradicts the definition is kept as an attribute."""
        operands = op.operands
        if len(operands) > len(types):  # custom syntax may leave out the types of control operands
            operands = [operand for operand in operands if not operand.control]
        if len(operands) != len(types):
            return
        contradicted: dict[str, str] = {}
        for slot, (operand, type) in enumerate(zip(operands, types, strict=True)):
            if operand.type is None:
                operand.type, operand.control = type, is_control(type)
            elif operand.type != type and not _OF_SEVERAL_SPELLINGS.search(type + operand.type):
                self.module.warn(f"{operand.name} is used as {type}, but is {operand.type}", op.name_offset)
                contradicted[f"(type of operand {slot})"] = type
        if contradicted:
            op.attributes = {**op.attributes, **contradicted}

    def result_names(self, written: str | None, offset: int) -> list[str]:
        """`%a, %b:2` gives `%a`, `%b#0` and `%b#1`."""
        if not written:
            return []
        if written[1:].isalnum():
            return [written]
        if written.endswith(":2") and written[1:-2].isdecimal():  # most islands
            return [f"{written[:-2]}#0", f"{written[:-2]}#1"]
        if _PRINTED_NAMES.fullmatch(written):
            return written.split(", ")
        names: list[str] = []
        for name, count in _RESULT_GROUP.findall(written):
            if len(count) > 9 or len(names) + int(count or 1) > MAX_RESULTS:
                raise ParseError(offset, f"an op can have at most {MAX_RESULTS:,} results")
            if name:
                names += [f"{name}#{index}" for index in range(int(count))] if count else [name]
        return names

    def define_results(self, op: Operation, names: list[str], types: Sequence[str | None]) -> None:
        if len(names) != len(types):
            if names:
                self.module.warn(
                    f"{op.name} has {len(types)} result types, but {len(names)} results are named", op.start
                )
                types = [None] * len(names)
            else:
                names = [""] * len(types)
        if not names:
            return
        if len(names) > 1:
            self._count_values(len(names) - 1, op.start)
        results: list[Value] = []
        op.results = results
        for index, name in enumerate(names):
            type = types[index]
            value = Value(op, index, name, type, is_control(type))
            results.append(value)
            if name:
                self._define(value, op.start)

    def define_arguments(self, block: Block, arguments: Sequence[Argument], offset: int) -> None:
        self._count_values(max(len(arguments) - 1, 0), offset)
        for argument in arguments:
            type = argument.type
            value = BlockArgument(block, argument.name, type, is_control(type), argument.location, argument.start)
            if argument.attributes:
                value.attributes = self.terms.spelling.mapping(argument.attributes)
            block.arguments.append(value)
            self._define(value, offset)

    def define_inputs(self, arguments: Sequence[Argument], offset: int) -> None:
        for argument in arguments:
            value = Value(None, None, argument.name, argument.type, is_control(argument.type))
            self.module.inputs.append(value)
            self._define(value, offset)

    def _count_values(self, count: int, offset: int) -> None:
        """A few characters, such as `%v:100000`, can define many values. Real IR spends text on each."""
        self._values_left -= count
        if self._values_left < 0:
            limit = f"{self._value_limit:,} results and arguments, which is the limit for a module of this length"
            raise ParseError(offset, f"its ops have more than {limit}")

    def _define(self, value: Value, offset: int) -> None:
        scope, name = self.scope, value.name.removesuffix("#0")
        if name in scope.values:
            self.module.warn(f"{name} is defined again; later uses mean this definition", offset)
        scope.values[name] = value
        if name in self.forward_uses:
            uses = self.forward_uses[name]
            while uses and uses[-1][0].id >= scope.first_id:
                self._placeholders[uses.pop()[1]] = value

    def find(self, name: str) -> Value | None:
        name = name.removesuffix("#0")
        scope: RegionScope | None = self.scope
        while scope is not None:
            if name in scope.values:
                return scope.values[name]
            scope = scope.outer
        return None

    def use(self, op: Operation, name: str) -> Value:
        value = self.find(name)
        if value is None:
            value = Value(None, None, name)
            self.forward_uses.setdefault(name.removesuffix("#0"), []).append((op, value))
            self._users_of_placeholders.add(op)
        return value

    def add_region(self, owner: Operation) -> Block:
        """Gives the op one more region. Returns its entry block."""
        region = Region(owner, len(owner.regions))
        if isinstance(owner.regions, list):
            owner.regions.append(region)
        else:
            owner.regions = [region]
        region.blocks.append(Block(region))
        return region.blocks[0]

    def open_region(self, body: PendingRegion) -> None:
        if self._depth == MAX_DEPTH:
            raise ParseError(body.start - 1, f"regions are nested more than {MAX_DEPTH:,} deep, which is the limit")
        self._depth += 1
        block = self.add_region(body.owner)
        self.scope = RegionScope(self.scope, block, body.dialect or self.scope.dialect, len(self.module.operations))
        if body.arguments:
            self.define_arguments(block, body.arguments, body.start - 1)

    def open_block(self, label: str, arguments: Sequence[Argument], offset: int) -> None:
        block = self.scope.block
        region = block.region
        if region is None:  # the inside of a block, pasted with its label
            self.define_inputs(arguments, offset)
            return
        if block.operations or block.label or (block.arguments and arguments):
            block = self.scope.block = Block(region, block.index + 1)
            region.blocks.append(block)
        block.label = label
        self.define_arguments(block, arguments, offset)

    def close_region(self) -> None:
        scope = self.scope
        block, region = scope.block, scope.block.region
        if scope.jumps:
            self._jumps += [(op, jumps, region.blocks if region else []) for op, jumps in scope.jumps]
        if region and not (block.operations or block.label or block.arguments):
            region.blocks.clear()
        self.scope = scope.outer or scope
        self._depth -= 1

    def abandon(self, end: int) -> None:
        """After an error: ops that hold others end here, and an op that was only half read is taken back."""
        operations = self.module.operations
        while operations and operations[-1].end < 0 <= operations[-1].start and not operations[-1].regions:
            operations.pop().block.operations.pop()
        for op in operations:
            if op.end < 0 <= op.start:
                op.end = max(end, op.name_offset)

    def finish(self) -> None:
        """Resolves what had to wait for the whole text: forward references, inputs and branch targets."""
        while self._depth >= 0:
            self.close_region()
        infer_functions(self.module.operations)
        self._make_inputs()
        for op in self._users_of_placeholders:
            op.operands = [self._placeholders.get(operand, operand) for operand in op.operands]
        labelled: dict[int, dict[str | None, Block]] = {}
        for op, jumps, blocks in self._jumps:
            if id(blocks) not in labelled:
                labelled[id(blocks)] = {block.label: block for block in blocks}
            self._link(op, jumps, labelled[id(blocks)])

    def _make_inputs(self) -> None:
        inputs: dict[tuple[str, Operation | None], Value] = {}
        uses = [
            (op, name, value) for name, waiting in self.forward_uses.items() for op, value in waiting if op.end >= 0
        ]
        for op, name, value in sorted(uses, key=lambda use: use[0].id):
            function = next(filter(is_function, op.ancestors()), None)
            shared = self._placeholders[value] = inputs.setdefault((name, function), value)
            if shared.type is None:
                shared.type, shared.control = value.type, value.control
            if shared is value and function and not self.module.error:
                self.module.warn(f"{value.name} is not defined", op.name_offset)
        self.module.inputs += inputs.values()

    def _link(self, op: Operation, jumps: list[BranchTarget], blocks: dict[str | None, Block]) -> None:
        successors: list[tuple[Block, Sequence[Value]]] = []
        end = len(op.operands)
        for label, offset, passed in reversed(jumps):
            block = blocks.get(label)
            if block is None:
                if not self.module.error:
                    self.module.warn(f"there is no block {label}", offset)
                continue
            if passed is None:  # generic syntax lists what each successor takes last, in order
                passed = slice(max(end - len(block.arguments), 0), end)
                end = passed.start
            successors.append((block, op.operands[passed]))
        op.successors = successors[::-1]
