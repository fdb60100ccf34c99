"""Keeping what was slow to make, within one memory budget for the whole process."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from cachetools import LRUCache

T = TypeVar("T")


class _Cost(NamedTuple):
    weigh: Callable[[Any], int]
    holds: tuple[object, ...]


class Cache:
    """Values must allow weak references and be hashed by identity, as instances of ordinary classes are."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._alive: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self._costs: WeakKeyDictionary[object, _Cost] = WeakKeyDictionary()
        self._kept: LRUCache[object, int] = LRUCache(math.inf, getsizeof=int)
        self._making: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        """The bytes that are kept."""
        return int(self._kept.currsize)

    def get(
        self,
        key: Hashable,
        make: Callable[[], T],
        weigh: Callable[[T], int],
        holds: Iterable[object] = (),
        keep: bool = True,
    ) -> T:
        """The value is made once, even if threads ask together, and stays the same object while anyone holds it.

        `weigh` gives the value's own bytes. It is asked at each use, so a value may grow, and it must be quick.
        `holds` names the other values that this one keeps alive, as a diff does its two modules. They are counted
        once and leave the cache after it.
        A sweep over all dumps passes `keep=False`, so as not to push out what is on screen.
        """
        with self._lock:
            making = self._making.setdefault(key, threading.Lock())
        with making:
            value: T | None = self._alive.get(key)
            if value is None:
                value = self._alive[key] = make()
                self._costs[value] = _Cost(weigh, tuple(holds))
        if keep:
            self._keep(value)
        return value

    def forget(self, key: Hashable) -> None:
        """Let go of the key's value and of all that holds it."""
        if (value := self._alive.pop(key, None)) is None:
            return
        with self._lock:
            for kept in [kept for kept in self._kept if value in self._with_held(kept)]:
                del self._kept[kept]

    def _keep(self, value: object) -> None:
        with self._lock:
            is_new = value not in self._kept
            needed = {one: self._costs[one].weigh(one) for one in self._with_held(value) if one in self._costs}
            self._kept.update(needed)
            if is_new:
                # The newest value stays whatever it weighs, and leaves some room for its neighbours.
                limit = max(self.budget, sum(needed.values()) + self.budget // 4)
                while self._kept.currsize > limit:
                    self._kept.popitem()

    def _with_held(self, value: object) -> list[object]:
        """The value and all that it keeps alive, each ahead of those that it holds."""
        cost = self._costs.get(value)
        found = [value, *(one for held in (cost.holds if cost else ()) for one in self._with_held(held))]
        return list(dict.fromkeys(reversed(found)))[::-1]


_MEBIBYTES = os.environ.get("PASSLENS_MEMORY_MIB", "")
CACHE = Cache((int(_MEBIBYTES) if _MEBIBYTES.isdecimal() else 512) << 20)
