"""A long, narrow component is cut where few wires pass, and set in columns like a page of text."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate, pairwise

from passlens.layout.across import NODE_GAP, WIRE_GAP
from passlens.layout.geometry import SCREEN_SHAPE, Size
from passlens.layout.layers import NO_PORT, Component, Connector, Slot
from passlens.layout.tracks import TRACK_GAP

_TALL = 1100
_ROW_GAP = 22
_MOST_WIRES = 4
_GUTTER = 18


def estimate_size(component: Component) -> Size:
    """From the members' nominal sizes, in as many columns as it will have."""
    width, bottoms = _outline(component)
    columns = len(find_cuts(component)) + 1
    return (width + 2 * _GUTTER) * columns - 2 * _GUTTER, max(1, bottoms[-1] / columns - _ROW_GAP)


def _outline(component: Component) -> tuple[float, list[float]]:
    """Its width in one column, and where each row ends."""
    rows = [[slot.nominal for slot in row if slot.id] for row in component.rows]
    width = max(sum(width + NODE_GAP for width, _ in row) - NODE_GAP for row in rows)
    return max(width, 1), list(accumulate(max((height + _ROW_GAP for _, height in row), default=0) for row in rows))


def find_cuts(component: Component) -> list[int]:
    """The rows that begin a new column."""
    width, bottoms = _outline(component)
    count = round(math.sqrt(bottoms[-1] * SCREEN_SHAPE / (width + 4 * _GUTTER)) - 0.2)
    if bottoms[-1] < _TALL or count < 2:
        return []
    wires = [len({(one.upper, one.wire) for one in channel}) for channel in component.channels()]
    height = bottoms[-1] / count
    cuts: list[int] = []
    for column in range(1, count):
        misses = [abs(bottom - column * height) / height for bottom in bottoms[:-1]]
        near = [row for row, miss in enumerate(misses) if miss < 0.4 and wires[row] <= _MOST_WIRES]
        if near:
            cuts.append(1 + min(near, key=lambda row: wires[row] + 5 * misses[row]))
    return cuts


def place_in_columns(component: Component, cuts: list[int], top: int, place: Callable[[Component, bool], None]) -> None:
    """`place` lays out a column, and is told whether it is the first. The others begin under `top`."""
    columns = [Component(component.rows[start:end]) for start, end in pairwise([0, *cuts, len(component.rows)])]
    joins = [_cut(upper, lower) for upper, lower in pairwise(columns)]
    for column in columns:
        place(column, column is columns[0])
    component.width, component.height = columns[0].width, columns[0].height
    turns = {}
    for (previous, column), count in zip(pairwise(columns), map(len, joins), strict=True):
        gutter = component.width + _GUTTER + WIRE_GAP * (count - 1)
        column.move(gutter + _GUTTER, top + TRACK_GAP * (count + 1))
        floor = previous.rows[-1][0].y + TRACK_GAP * (count + 1)
        for number, (leaving, entering) in enumerate(zip(previous.rows[-1], column.rows[0], strict=True)):
            low, x, high = floor - TRACK_GAP * number, gutter - WIRE_GAP * number, top + TRACK_GAP * (count - number)
            turns[entering] = [(leaving.x, low), (x, low), (x, high), (entering.x, high)]
        component.width = gutter + _GUTTER + column.width
        component.height = max(component.height, floor, top + TRACK_GAP * (count + 1) + column.height)
    for join in joins:
        for first_half, entering, originals in join:
            for original in originals:
                _mend(original, first_half, turns[entering])


def _cut(upper: Component, lower: Component) -> list[tuple[Connector, Slot, list[Connector]]]:
    """End each wire in a new last row of the one column, and begin it anew in a new first row of the next."""
    wires: dict[object, list[Connector]] = {}
    for slot in upper.rows[-1]:
        for one in sorted(slot.below, key=lambda one: (one.start.share, one.lower.index + one.end.share)):
            wires.setdefault((slot, one.wire), []).append(one)
        slot.below = []
    joins = []
    for originals in wires.values():
        first_half, entering = replace(originals[0], lower=Slot(0), end=NO_PORT), Slot(0, below=originals)
        first_half.upper.below.append(first_half)
        for original in originals:
            original.upper, original.start = entering, NO_PORT
        joins.append((first_half, entering, originals))
    upper.rows.append([first_half.lower for first_half, _, _ in joins])
    lower.rows.insert(0, [entering for _, entering, _ in joins])
    return joins


def _mend(original: Connector, first_half: Connector, turns: list[tuple[float, float]]) -> None:
    original.points[:1] = [*first_half.points[:-1], *turns]
    original.upper = first_half.upper
    below = original.upper.below
    below[:] = [*(one for one in below if one is not first_half), original]
