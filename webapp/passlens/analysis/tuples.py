"""Sees through tuples, so that a loop that carries one tuple looks like a loop that carries its arrays."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from passlens.ir import Module, Operation, Value
from passlens.ir.types import parse_type

_MOST_LEAVES = 1 << 20
"""A few lines of tuples of tuples can hold exponentially many. A larger tuple is left whole."""


class Tuples:
    """Get one with `module.derived(Tuples)`."""

    def __init__(self, module: Module) -> None:
        self._ops = [op for op in module.operations if (op.traits.packs or op.traits.picks) and op.results]
        self._members: dict[Value, list[Value]] = {}
        self._picked: dict[Value, Value] = {}
        self._leaves: dict[Value, list[Value]] = {}
        for op in self._ops:  # Each use comes after its definition, so one pass resolves every chain.
            result, operands = op.results[0], [value for value in op.operands if not value.control]
            if op.traits.packs:
                members = [self._picked.get(value, value) for value in operands]
                if members and sum(len(self.leaves(value)) for value in members) <= _MOST_LEAVES:
                    self._members[result] = members
                    self._leaves[result] = self.flat(members)
            elif op.traits.picks and len(operands) == 1:
                members = self._members_of(self._picked.get(operands[0], operands[0]))
                if 0 <= (index := op.traits.picks(op)) < len(members):
                    self._picked[result] = members[index]

    def leaves(self, value: Value) -> list[Value]:
        """The members of a tuple, flattened; any other value gives just itself.

        A tuple that is an op's result gets a placeholder for each member, named `tuple#0`, with that op as its owner.
        """
        if not self._ops:
            return [value]
        value = self._picked.get(value, value)
        if value not in self._leaves:
            members = self._members_of(value)
            self._leaves[value] = self.flat(members) if members else [value]
        return self._leaves[value]

    def flat(self, values: Iterable[Value]) -> list[Value]:
        return [leaf for value in values for leaf in self.leaves(value)] if self._ops else list(values)

    def is_plumbing(self, op: Operation) -> bool:
        """Whether the op only packs or picks, and is seen through."""
        packed = op.traits.packs and bool(op.results) and op.results[0] in self._members
        return packed or (op.traits.picks is not None and bool(op.results) and op.results[0] in self._picked)

    def plumbing(self, leaf: Value) -> list[Operation]:
        """The ops that are seen through and carry this value."""
        return self._carriers.get(leaf, [])

    @cached_property
    def _carriers(self) -> dict[Value, list[Operation]]:
        carriers: dict[Value, list[Operation]] = {}
        for op in filter(self.is_plumbing, self._ops):
            for leaf in dict.fromkeys(self.leaves(op.results[0])):
                carriers.setdefault(leaf, []).append(op)
        return carriers

    def _members_of(self, value: Value) -> list[Value]:
        if value not in self._members:
            members = parse_type(value.type).members
            if not members or value.owner is None or value.owner.traits.packs:
                return []
            self._members[value] = [
                Value(value.owner, index, f"{value.name}#{index}", member.written, block=value.block)
                for index, member in enumerate(members)
            ]
        return self._members[value]
