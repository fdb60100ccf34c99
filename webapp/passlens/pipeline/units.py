"""The functions and modules in a dump's text, which nested passes run on and print alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

Slot = tuple[str, str | None, int]
"""An op's name, its symbol, and how many with both come before it in their parent."""
Path = tuple[Slot, ...]
"""From the outermost module, which has the empty path, to an op in it."""


@dataclass(frozen=True, eq=False, repr=False)
class Unit:
    """An op that passes can run on. It spans whole lines, without the last line end."""

    name: str
    symbol: str | None
    start: int
    end: int
    indent: int = 0
    is_module: bool = True
    is_function: bool = False
    children: tuple[Unit, ...] = ()
    holds_modules: bool = False
    symbols: frozenset[str] = frozenset()
    """Those defined anywhere inside it."""

    @property
    def key(self) -> tuple[str, str | None]:
        return self.name, self.symbol

    @cached_property
    def slots(self) -> dict[Slot, Unit]:
        seen: Counter[tuple[str, str | None]] = Counter()
        slots = {}
        for child in self.children:
            slots[*child.key, seen[child.key]] = child
            seen[child.key] += 1
        return slots

    def paths(self) -> Iterator[tuple[Path, Unit]]:
        """The units inside it, each with the path that leads there."""
        for slot, child in self.slots.items():
            yield (slot,), child
            yield from (((slot, *path), unit) for path, unit in child.paths())

    def inner(self) -> Iterator[Unit]:
        for child in self.children:
            yield child
            yield from child.inner()
