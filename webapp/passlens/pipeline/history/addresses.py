"""Naming an op so that the name holds in every dump in which its function is unchanged."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from passlens.ir import Module, Operation
from passlens.ir.model import walk


class Owner(NamedTuple):
    """A function, or an op outside all functions. Names repeat, so the kinds of its ops are part of it."""

    symbol: str | None
    shape: int
    occurrence: int


class Place(NamedTuple):
    owner: Owner
    position: int


class Layout:
    """Numbers a module's places. It holds no op, so it can outlive the module."""

    def __init__(self, sizes: dict[Owner, int]) -> None:
        self._owners = list(sizes)
        self._starts = [0]
        for size in sizes.values():
            self._starts.append(self._starts[-1] + size)
        self._start_of = dict(zip(self._owners, self._starts, strict=False))

    def number(self, place: Place) -> int | None:
        start = self._start_of.get(place.owner)
        return None if start is None else start + place.position

    def place(self, number: int) -> Place:
        owner = bisect_right(self._starts, number) - 1
        return Place(self._owners[owner], number - self._starts[owner])


class Places:
    """Get one with `module.derived(Places)`."""

    def __init__(self, module: Module) -> None:
        self.ops: list[Operation] = []
        sizes: dict[Owner, int] = {}
        seen: Counter[int] = Counter()
        for ops in _owners(module):
            shape = hash(tuple((op.name, op.label, *op.symbols) for op in ops))
            sizes[Owner(ops[0].label, shape, seen[shape])] = len(ops)
            seen[shape] += 1
            self.ops += ops
        self.layout = Layout(sizes)
        self.numbers = {op: number for number, op in enumerate(self.ops)}

    def of(self, op: Operation) -> Place:
        return self.layout.place(self.numbers[op])

    def find(self, place: Place) -> Operation | None:
        number = self.layout.number(place)
        return None if number is None else self.ops[number]


def _owners(module: Module) -> Iterator[list[Operation]]:
    for function in module.functions.values():
        if module.format == "graphdef":  # The order of nodes means nothing, and differs from dump to dump.
            yield sorted(walk([function.op] if function.op else function.roots), key=lambda op: op.label or "")
        else:
            yield from (list(walk([root])) for root in ([function.op] if function.op else function.roots))
    yield from ([op] for op in module.operations if module.function_of(op) is None)
