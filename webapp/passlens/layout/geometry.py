"""Points and rectangles, in pixels from the top left."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from math import inf
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
Point = tuple[float, float]
Size = tuple[float, float]

SCREEN_SHAPE = 1.6
"""A screen's width over its height."""


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Skyline(Generic[T]):
    """For each x, the last thing that was put there."""

    def __init__(self, ground: T) -> None:
        self.starts = [-inf]
        self._tops = [ground]

    def over(self, left: float, right: float) -> list[T]:
        return self._tops[bisect_right(self.starts, left) - 1 : bisect_left(self.starts, right)]

    def put(self, left: float, right: float, top: T) -> None:
        first, last = bisect_left(self.starts, left), bisect_right(self.starts, right)
        self._tops[first:last] = [top, self._tops[last - 1]]
        self.starts[first:last] = [left, right]
