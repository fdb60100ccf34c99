"""How each value is split over devices. Only what the IR states is told; nothing is propagated."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from passlens.analysis.attributes import attribute_names, result_attributes
from passlens.analysis.dataflow import data_only
from passlens.analysis.kinds import kind_of
from passlens.analysis.meshes import Axis, Mesh, partitioning
from passlens.analysis.tuples import Tuples
from passlens.ir import Module, Operation, Value
from passlens.ir.types import Type, parse_type
from passlens.registry import Seam

if TYPE_CHECKING:
    from passlens.analysis.bindings import Bindings


class Split(NamedTuple):
    """How one dimension is split."""

    ways: int | None
    """None if its mesh is missing."""
    axes: tuple[Axis, ...] | None = None
    """None if they have no names."""
    positions: tuple[int, ...] | None = None
    """For each device by number, which piece it holds."""
    open: bool = False
    """The compiler may split it further."""

    def __str__(self) -> str:
        stated = "+".join(map(str, self.axes)) if self.axes else "" if self.ways == 1 else str(self.ways)
        return f"{stated}?" if self.open else stated or "–"


@dataclass(frozen=True, repr=False)
class Sharding:
    """How one value is spread over devices."""

    kind: Literal["split", "replicated", "single", "manual", "unknown"]
    """`single`: whole on one device. `manual`: the program itself handles each device's piece."""
    splits: tuple[Split, ...] = ()
    device: int | None = None
    """The single one."""
    unreduced: tuple[str, ...] | None = None
    """Set if each device holds a partial result: the axes along which they are still to be summed, if named."""
    partly_manual: bool = False

    @classmethod
    def along(cls, mesh: Mesh | None, dimensions: Sequence[tuple[Sequence[Axis], bool]]) -> Sharding:
        """From the axes that split each dimension, and whether it is open."""
        splits = (
            Split(mesh.size(axes), tuple(axes), mesh.positions(axes), open)
            if mesh and axes
            else Split(None if axes else 1, tuple(axes), None, open)
            for axes, open in dimensions
        )
        return cls("split", tuple(splits))

    @cached_property
    def short(self) -> str:
        """The sharding in brief: `data × – × model`, or `2 × – × 4` where the axes have no names."""
        words = " × ".join(map(str, self.splits))
        if self.kind == "single":
            words = f"device {self.device}"
        elif self.kind != "split" or set(words) <= set("– ×"):
            words = "replicated" if self.kind == "split" else self.kind
        if self.unreduced is not None:
            unreduced = f"unreduced over {'+'.join(self.unreduced)}" if self.unreduced else "unreduced"
            words = unreduced if words == "replicated" else f"{words}, {unreduced}"
        return words + ", partly manual" * self.partly_manual

    def shards(self, type: Type) -> list[int] | None:
        """How many ways each dimension is split."""
        if self.kind in ("replicated", "single"):
            return None if type.shape is None else [1] * len(type.shape)
        ways = [split.ways for split in self.splits if split.ways]
        return ways if self.kind == "split" and len(ways) == len(self.splits) else None

    def differs(self, other: Sharding) -> bool:
        """Whether data must move between devices, or be cut, to get from one to the other. False if that is unknown."""
        pair = (self, other)
        if any(one.kind in ("manual", "unknown") or any(split.open for split in one.splits) for one in pair):
            return False
        if self.device != other.device or (self.unreduced is None) != (other.unreduced is None):
            return True
        mine, theirs = ({at: split for at, split in enumerate(one.splits) if split.ways != 1} for one in pair)
        return mine.keys() != theirs.keys() or any(_splits_differ(mine[at], theirs[at]) for at in mine)


def _splits_differ(one: Split, other: Split) -> bool:
    if one.positions and other.positions:
        return one.positions != other.positions
    return one.axes != other.axes if one.axes and other.axes else one.ways != other.ways


SHARDINGS = Seam[Callable[[str, Mapping[str, Mesh]], Sequence[Sharding]]]("SHARDINGS")
"""By an attribute's name: from its value and the module's meshes, one sharding for all results, or one for each."""


class Shardings:
    """Get one with `module.derived(Shardings)`."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self.attributes = [name for name in SHARDINGS if name in module.derived(attribute_names)]
        """Those that state a sharding somewhere in the module."""
        self._known: dict[tuple[str, str], Sequence[Sharding]] = {}

    @cached_property
    def any(self) -> bool:
        if not self.attributes:
            return False
        return any(map(self.all_of, self._module.arguments)) or any(map(self.all_of, self._module.operations))

    def read(self, attribute: str, text: str) -> Sequence[Sharding]:
        if (attribute, text) not in self._known:
            stated = SHARDINGS[attribute](text, self._module.derived(partitioning).meshes)
            self._known[attribute, text] = [self._named(sharding) for sharding in stated]
        return self._known[attribute, text]

    def of(self, value: Value) -> Sharding | None:
        """The sharding of an argument, a result or a member of a tuple."""
        owner = value.owner
        if owner is None or value.control or not self.attributes:
            return None
        if value.block and owner.traits.function:
            return next(iter(self._stated(value.attributes)), None)
        stated = self._stated(owner.attributes)
        if value.block:  # A loop's variables are sharded as its results.
            carried = value.block.arguments if owner.traits.is_loop else []
            return stated[carried.index(value)] if stated and len(carried) == len(stated) else None
        if len(stated) < 2:
            return stated[0] if stated else None
        leaves = self._module.derived(Tuples).flat(data_only(owner.results))
        return stated[leaves.index(value)] if len(leaves) == len(stated) and value in leaves else None

    def all_of(self, item: Operation | Value) -> Sequence[Sharding]:
        """A value's sharding, or an op's: one for each of its results, or one for all."""
        if isinstance(item, Operation):
            return self._stated(item.attributes)
        return [sharding] if (sharding := self.of(item)) else []

    def shards(self, op: Operation) -> list[int] | None:
        """How many ways each dimension of the op's one result is split."""
        stated, results = self._stated(op.attributes), op.results
        if len(stated) != 1 or len(results := data_only(results)) > 1:
            return None
        type = parse_type(results[0].type if results else None)
        return None if type.element == "tuple" else stated[0].shards(type)

    def shapes(self, value: Value) -> tuple[Type, Type] | None:
        """The type of the whole value, and of the piece on each device. Uneven pieces are padded to the largest."""
        sharding, type = self.of(value), parse_type(value.type)
        shards = sharding.shards(type) if sharding else None
        if shards is None or type.shape is None or len(shards) != len(type.shape):
            return None
        sizes = list(zip(type.shape, shards, strict=True))
        if self._module.derived(partitioning).done:
            return replace(type, shape=tuple(size and size * ways for size, ways in sizes)), type
        return type, replace(type, shape=tuple(size and -(-size // ways) for size, ways in sizes))

    def change(self, value: Value, user: Operation) -> tuple[Sharding, Sharding] | None:
        """The value's sharding and the other one that this user needs it in, where both are stated."""
        had = self.of(value)
        if had is None:
            return None
        return next(((had, wanted) for wanted in self._wanted(value, user) if wanted and had.differs(wanted)), None)

    @cached_property
    def _bindings(self) -> Bindings:
        from passlens.analysis.bindings import Bindings

        return self._module.derived(Bindings)

    def _wanted(self, value: Value, user: Operation) -> list[Sharding | None]:
        """The shardings that the user needs the value in. Its result's counts only for a copy or an elementwise op."""
        holder = user.parent
        if user.traits.terminator and holder and holder.traits.function and "res_attrs" in holder.attributes:
            returned = zip(user.operands, result_attributes(holder.attributes), strict=False)
            return [sharding for operand, stated in returned if operand is value for sharding in self._stated(stated)]
        for op in (user, holder) if user.traits.terminator else (user,):
            if op and (passing := self._bindings.of(op)):
                return [self.of(one.target) for one in passing.bindings if one.source is value and one.by is user]
        results = data_only(user.results)
        copies = user.traits.identity or (user.traits.reshards and user.traits.reshards(user))
        if len(results) != 1 or not (copies or kind_of(user) == "elementwise"):
            return []
        same_shape = parse_type(value.type).shape == parse_type(results[0].type).shape
        return [self.of(results[0])] if same_shape else []

    def _stated(self, attributes: Mapping[str, str]) -> Sequence[Sharding]:
        for name in self.attributes:
            if (text := attributes.get(name)) and (stated := self.read(name, text)):
                return stated
        return ()

    def _named(self, sharding: Sharding) -> Sharding:
        """The sharding with the axes' names, if the module's meshes explain every split."""
        unnamed = {
            at: split.positions for at, split in enumerate(sharding.splits) if not split.axes and split.ways != 1
        }

        def names(mesh: Mesh) -> tuple[tuple[Axis, ...] | None, ...] | None:
            found = tuple(mesh.axes_along(positions or ()) for positions in unnamed.values())
            return None if None in found else found

        found = dict(zip(unnamed, self._module.derived(partitioning).agreed(names) or (), strict=False))
        splits = (split._replace(axes=found.get(at, split.axes)) for at, split in enumerate(sharding.splits))
        return replace(sharding, splits=tuple(splits))
