"""Keeping what was worked out from an object on that object."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Self, TypeVar, TypeVarTuple

T = TypeVar("T")
Args = TypeVarTuple("Args")


class KeepsDerived:
    """A base class with a cache, for objects that no longer change."""

    def derived(self, compute: Callable[[Self, *Args], T], *args: *Args) -> T:
        """`compute(self, *args)`, worked out once and kept for as long as the object lives."""
        key = (compute, args) if args else compute
        if key not in self._derived:
            self._derived.setdefault(key, compute(self, *args))
        result: T = self._derived[key]
        return result

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}
