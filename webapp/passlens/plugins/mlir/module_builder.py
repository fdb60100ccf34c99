"""Builds a module from a binary format whose tensors have names, and prints it as MLIR for the source panel."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from io import StringIO

from passlens.ir import Block, Module, Operation, Region, Source, Value
from passlens.ir.attributes import Deferred, DeferredAttributes, bare_or_quoted, briefly, dictionary, quote
from passlens.ir.model import BlockArgument
from passlens.ir.traits import Traits, traits_of


class ModuleBuilder:
    def __init__(self, format: str, file: str) -> None:
        self.module = module = Module(
            format,
            file,
            lambda: _ModulePrinter().source(module),
            binary=True,
            named=True,
            generated_labels=True,
            ordered=False,
        )

    def add(
        self,
        block: Block,
        name: str,
        label: str | None = None,
        attributes: Mapping[str, str | Deferred] | None = None,
        traits: Traits | None = None,
        implied: bool = False,
    ) -> Operation:
        """`traits` are added to those of the name."""
        known = traits_of(name)
        op = Operation(len(self.module.operations), name, block, known | traits if traits else known, implied)
        op.label, op.location = label, quote(label) if label and not op.traits.function else None
        if attributes:
            op.attributes = DeferredAttributes(attributes)
        self.module.operations.append(op)
        block.operations.append(op)
        return op

    def add_region(self, op: Operation, arguments: Sequence[tuple[str, str | None]]) -> Block:
        """Gives the op one more region, whose arguments have these names and types."""
        region = Region(op, len(op.regions))
        block = Block(region)
        region.blocks.append(block)
        op.regions = [*op.regions, region]
        for name, type in arguments:
            block.arguments.append(
                BlockArgument(block, name, type, control=False, location=quote(name) if name else None)
            )
        return block

    def add_terminator(self, block: Block, name: str, operands: Sequence[Value]) -> None:
        self.add(block, name, implied=True).operands = list(operands)

    def undefined(self, name: str, type: str | None) -> Value:
        """A marked input that stands for a tensor which nothing gives a value."""
        self.module.warn(f"the tensor `{name}` is used, but nothing gives it a value")
        self.module.inputs.append(Value(None, None, name, type))
        return self.module.inputs[-1]

    def leave_unread(self, what: str) -> None:
        self.module.unread = f"{what} are not read"
        self.module.warn(f"{self.module.unread}, so they are neither shown nor compared")


def set_results(op: Operation, results: Sequence[tuple[str, str | None]]) -> Sequence[Value]:
    op.results = [Value(op, index, name, type) for index, (name, type) in enumerate(results)]
    return op.results


class _ModulePrinter:
    """Prints in the manner of MLIR's generic syntax, but with the tensors' own names, and gives the ops offsets."""

    def __init__(self) -> None:
        self._out = StringIO()

    def source(self, module: Module) -> Source:
        for key, value in module.metadata.items():
            self._out.write(f"// {bare_or_quoted(key)} = {value}\n")
        for op in module.body.operations:
            self._operation(op, "")
        return Source(self._out.getvalue())

    def _operation(self, op: Operation, margin: str) -> None:
        op.start = self._out.tell() + len(margin)
        self._out.write(margin + (f"{_names(op.results)} = " if op.results else ""))
        op.name_offset = self._out.tell()
        name = bare_or_quoted(op.name)
        self._out.write(
            f"{name} @{bare_or_quoted(op.label or '')}" if op.traits.function else f"{name}({_names(op.operands)})"
        )
        self._out.write(_attributes(op.attributes))
        if op.results:
            self._out.write(" -> " + ", ".join(value.type or "?" for value in op.results))
        for region in op.regions:
            self._block(region.blocks[0], margin)
        op.end = self._out.tell()
        self._out.write("\n")

    def _block(self, block: Block, margin: str) -> None:
        self._out.write(" (")
        for value in block.arguments:
            self._out.write(", " if value.index else "")
            if isinstance(value, BlockArgument):
                value.start = self._out.tell()
            self._out.write(f"{_names([value])}: {value.type or '?'}{_attributes(value.attributes)}")
        self._out.write(") {\n")
        for op in block.operations:
            self._operation(op, margin + "  ")
        self._out.write(margin + "}")


def _names(values: Sequence[Value]) -> str:
    return ", ".join(f"%{bare_or_quoted(value.name)}" for value in values)


def _attributes(attributes: Mapping[str, str]) -> str:
    return f" {dictionary(briefly(attributes))}" if attributes else ""
