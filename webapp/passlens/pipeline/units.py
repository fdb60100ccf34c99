"""The functions and modules in a dump's text, which nested passes run on and print alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, eq=False, slots=True)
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

    def inner(self) -> Iterator[Unit]:
        for child in self.children:
            yield child
            yield from child.inner()
