"""Components that no edge joins are set on shelves, in about a screen's shape."""

from __future__ import annotations

import math
from collections.abc import Sequence

from passlens.layout.geometry import SCREEN_SHAPE, Point, Size, Skyline

_GAP = 18
_WIDTHS = (0.5, 0.7, 0.85, 1, 1.2, 1.5, 2)
"""The widths to try, as multiples of the ideal one."""


def pack(sizes: Sequence[Size], estimates: Sequence[Size], keep_first_clear: bool, level: bool = False) -> list[Point]:
    """Where each goes. The estimates decide who shares a shelf, so opening a group only pushes its neighbours aside.

    If the first has wires to the borders above and below it, the rest keep to its right. They may do so anyway.
    With `level`, each shelf is level, so that they read in order like lines of text.
    """
    area = sum((width + _GAP) * (height + _GAP) for width, height in estimates)
    choices = [
        (beside, _shelves(estimates, beside, math.sqrt(area * SCREEN_SHAPE) * factor))
        for beside in ([True] if keep_first_clear else [False] if level else [False, True])
        for factor in _WIDTHS
    ]
    beside, starts = min(choices, key=lambda one: _waste(estimates, _places(estimates, one[0], one[1], level)))
    return _places(sizes, beside, starts, level)


def tuck_in(sizes: Sequence[Size], estimates: Sequence[Size], corner: Point, places: list[Point]) -> list[Point]:
    """The rest in the first one's free corner, if that wastes less than their `places` do."""
    rest = pack(sizes[1:], estimates[1:], keep_first_clear=False)
    tucked = [(0, 0), *((x + corner[0], y + corner[1]) for x, y in rest)]
    return min(places, tucked, key=lambda choice: _waste(sizes, choice))


def _shelves(sizes: Sequence[Size], beside: bool, room: float) -> frozenset[int]:
    """The numbers of those that begin a shelf."""
    left = sizes[0][0] + _GAP if beside else 0
    x, starts = math.inf, set()
    for number in range(beside, len(sizes)):
        if x + sizes[number][0] > room:
            x = left
            starts.add(number)
        x += sizes[number][0] + _GAP
    return frozenset(starts)


def _places(sizes: Sequence[Size], beside: bool, starts: frozenset[int], level: bool) -> list[Point]:
    """Each rises as far as those above it allow, or as far as its whole shelf can."""
    skyline, places, x, shelf = Skyline(0.0), [], 0.0, 0.0
    for number, (width, height) in enumerate(sizes):
        if number in starts:
            x = sizes[0][0] + _GAP if beside else 0
            shelf = max(skyline.over(x, math.inf))
        y = shelf if level else max(skyline.over(x, x + width + _GAP))
        skyline.put(x, x + width + _GAP, y + height + _GAP)
        places.append((x, y))
        x += width + _GAP
    return places


def _waste(sizes: Sequence[Size], places: list[Point]) -> float:
    width, height = (
        max(place[axis] + size[axis] for place, size in zip(places, sizes, strict=True)) for axis in (0, 1)
    )
    return width * height * math.exp(0.5 * abs(math.log(width / height / SCREEN_SHAPE)))
