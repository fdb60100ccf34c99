"""Addresses for ops, which hold in every dump in which the op's function is unchanged."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from passlens.ir import Module, Operation
from passlens.ir.model import walk


class Owner(NamedTuple):
    """A function, or an op outside all functions. Names repeat, so a hash of its ops' names is part of it."""

    symbol: str | None
    shape: int
    occurrence: int


class OpAddress(NamedTuple):
    owner: Owner
    position: int


class Numbering:
    """Gives each address of a module a number. It holds no op, so it can outlive the module."""

    def __init__(self, sizes: dict[Owner, int]) -> None:
        self._owners = list(sizes)
        self._starts = [0, *accumulate(sizes.values())]
        self._start_of = dict(zip(self._owners, self._starts, strict=False))

    def number(self, address: OpAddress) -> int | None:
        start = self._start_of.get(address.owner)
        return None if start is None else start + address.position

    def address(self, number: int) -> OpAddress:
        owner = bisect_right(self._starts, number) - 1
        return OpAddress(self._owners[owner], number - self._starts[owner])


class Addresses:
    """Get one with `module.derived(Addresses)`."""

    def __init__(self, module: Module) -> None:
        self.ops: list[Operation] = []
        sizes: dict[Owner, int] = {}
        seen: Counter[int] = Counter()
        for ops in _ops_by_owner(module):
            label = ops[0].label if module.ordered else None
            if not module.ordered:  # Each dump may list them in another order.
                ops.sort(key=lambda op: op.label or "")
            shape = hash(tuple((op.name, op.label, *op.symbols) for op in ops))
            sizes[Owner(label, shape, seen[shape])] = len(ops)
            seen[shape] += 1
            self.ops += ops
        self.numbering = Numbering(sizes)
        self.numbers = {op: number for number, op in enumerate(self.ops)}

    def of(self, op: Operation) -> OpAddress:
        return self.numbering.address(self.numbers[op])

    def find(self, address: OpAddress) -> Operation | None:
        number = self.numbering.number(address)
        return None if number is None else self.ops[number]


def _ops_by_owner(module: Module) -> Iterator[list[Operation]]:
    for function in module.functions.values():
        if function.op:
            yield [function.op, *function.walk()]
        elif module.ordered and not module.named:
            yield from (list(walk([root])) for root in function.roots)
        else:
            yield list(function.walk())
    yield from ([op] for op in module.operations if module.function_of(op) is None)
