"""Operations, values, blocks and regions, with MLIR's meanings. The nodes of other formats are operations too."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType

from passlens.ir.traits import Traits

NO_ATTRIBUTES: Mapping[str, str] = MappingProxyType({})
INLINE = "(inline)"
"""The attribute that holds what an op's custom syntax says beyond its operands, types and named attributes."""


class Value:
    """A result of `owner`, an argument of one of its blocks, or (with no owner) an input that nothing defines."""

    __slots__ = ("attributes", "block", "control", "index", "name", "owner", "type")

    location: str | None = None
    """What stands inside a block argument's `loc(...)`. `Module.resolve` expands its aliases."""
    start = -1
    """The offset of a block argument's name in the module's source text, or -1."""

    def __init__(
        self,
        owner: Operation | None,
        index: int | None,
        name: str,
        type: str | None = None,
        control: bool = False,
        block: Block | None = None,
    ) -> None:
        self.owner = owner
        self.index = index
        """None where the input does not tell, as for a control input or an output that is used by its name."""
        self.name = name
        """As a use would write it: `%3#1`, `split:1`, `^init`."""
        self.type = type
        """As written, with aliases resolved, or None where the input does not say. `parse_type` reads it."""
        self.control = control
        """Orders ops and carries no data: a control token, a chain or a control input."""
        self.block = block
        """Set for a block argument only."""
        self.attributes = NO_ATTRIBUTES
        """A function argument's attributes."""

    def __repr__(self) -> str:
        return f"<Value {self.name}>"


class BlockArgument(Value):
    """A value with a location and a place of its own. Results, which are far more, have their op's."""

    __slots__ = ("location", "start")

    def __init__(
        self, block: Block, name: str, type: str | None, control: bool, location: str | None = None, start: int = -1
    ) -> None:
        super().__init__(block.owner, len(block.arguments), name, type, control, block)
        self.location = location
        self.start = start


class Operation:
    __slots__ = (
        "attributes",
        "block",
        "end",
        "id",
        "implied",
        "label",
        "location",
        "name",
        "name_offset",
        "operands",
        "parent",
        "regions",
        "results",
        "start",
        "successors",
        "symbols",
        "traits",
    )

    def __init__(self, id: int, name: str, block: Block, traits: Traits, implied: bool = False) -> None:
        self.id = id
        """The index in `Module.operations`."""
        self.name = name
        """With its dialect, in formats that have dialects."""
        self.traits = traits
        self.implied = implied
        """The input does not hold it, as its syntax leaves it out: a terminator, most often."""
        self.label: str | None = None
        """The name of the node, function or symbol."""
        self.block = block
        self.parent = block.owner
        self.operands: Sequence[Value] = ()
        self.results: Sequence[Value] = ()
        self.regions: Sequence[Region] = ()
        self.successors: Sequence[tuple[Block, Sequence[Value]]] = ()
        """Each target block with the operands passed to it, which are among `operands` too."""
        self.attributes = NO_ATTRIBUTES
        """Attributes and properties alike. Values are whole, in MLIR's spelling, and made only when asked for."""
        self.symbols: Sequence[tuple[str, str]] = ()
        """References to symbols as (attribute, name without `@`), in order; nested names are joined by `::`."""
        self.location: str | None = None
        """What stands inside `loc(...)`. `Module.resolve` expands its aliases."""
        self.start = self.end = self.name_offset = -1
        """Offsets in the module's source text, or -1 where it has no place there."""

    def ancestors(self) -> Iterator[Operation]:
        """The ops that hold this one, innermost first."""
        parent = self.parent
        while parent is not None:
            yield parent
            parent = parent.parent

    def blocks(self) -> list[Block]:
        """The blocks of all its regions."""
        return [block for region in self.regions for block in region.blocks]

    def arguments(self) -> list[Value]:
        """The arguments of all its blocks."""
        return [argument for block in self.blocks() for argument in block.arguments]

    def children(self) -> Sequence[Operation]:
        if len(self.regions) == 1 and len(blocks := self.regions[0].blocks) == 1:
            return blocks[0].operations
        return [op for region in self.regions for block in region.blocks for op in block.operations]

    def __repr__(self) -> str:
        return f"<Operation {self.id} {self.name}>"


class Block:
    __slots__ = ("arguments", "index", "label", "operations", "owner", "region")

    def __init__(self, region: Region | None = None, index: int = 0) -> None:
        self.region = region
        """None for a module's outermost block."""
        self.owner = region.owner if region else None
        self.index = index
        self.label: str | None = None
        self.arguments: list[Value] = []
        self.operations: list[Operation] = []


class Region:
    __slots__ = ("blocks", "index", "owner")

    def __init__(self, owner: Operation, index: int) -> None:
        self.owner = owner
        self.index = index
        self.blocks: list[Block] = []


def walk(roots: Iterable[Operation]) -> Iterator[Operation]:
    """Each op before those that it holds, in the order of the text, at any depth."""
    pending = [iter(roots)]
    while pending:
        for op in pending[-1]:
            yield op
            if op.regions:
                pending.append(iter(op.children()))
                break
        else:
            pending.pop()
