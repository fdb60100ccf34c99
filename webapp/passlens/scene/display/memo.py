"""What one view of a tree made, for the next to reuse. Opening a group leaves most of a scene as it was."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(Generic[K, V]):
    """For each key, the last value and all that it was made from."""

    def __init__(self) -> None:
        self._known: dict[K, tuple[object, V]] = {}

    def get(self, key: K, inputs: object, make: Callable[[K], V]) -> V:
        """The `inputs` are compared by equality, and must not be changed afterwards."""
        known = self._known.get(key)
        if known is None or known[0] != inputs:
            known = self._known[key] = inputs, make(key)
        return known[1]
