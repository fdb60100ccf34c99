"""A long, narrow component is cut where few wires pass, and set in columns like a page of text."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate, count, pairwise

from passlens.layout.across import NODE_GAP, WIRE_GAP
from passlens.layout.geometry import SCREEN_SHAPE, Point, Size
from passlens.layout.layers import NO_PORT, Component, Connector, Slot
from passlens.layout.tracks import TRACK_GAP

_TALL = 1100
_LEAST = 240
"""The first and the last column are at least this tall."""
_SHORTEST = 0.35
_ROW_GAP = 22
_MOST_WIRES = 4
_GUTTER = 18
_HEIGHTS = (0.85, 1.05, 1.3, 1.6, 2, 2.5)
"""The heights of column to try, as multiples of the ideal one."""
_FOR_SHAPE = 0.65
"""How much it counts to fit on a screen, against taking little area."""
_PER_WIRE = 0.03
"""A cut must shrink the drawing by this share for each wire that it makes climb, less for the first."""


class _Outline:
    """A component's rows, at the members' nominal sizes."""

    def __init__(self, component: Component) -> None:
        rows = [[slot.nominal for slot in row if slot.id] for row in component.rows]
        self.widths = [max(1, sum(width + NODE_GAP for width, _ in row) - NODE_GAP) for row in rows]
        self.tops = [0, *accumulate(max((height + _ROW_GAP for _, height in row), default=0) for row in rows)]

    def size(self, cuts: list[int]) -> Size:
        columns = list(pairwise([0, *cuts, len(self.widths)]))
        width = sum(max(self.widths[start:end]) + 2 * _GUTTER for start, end in columns) - 2 * _GUTTER
        return width, max(1, *(self.tops[end] - self.tops[start] - _ROW_GAP for start, end in columns))

    def is_even(self, cuts: list[int]) -> bool:
        """Only the last column may be much shorter than the rest, as other components can go under it."""
        heights = [self.tops[end] - self.tops[start] for start, end in pairwise([0, *cuts, len(self.widths)])]
        return all(height > _SHORTEST * max(heights) for height in heights[:-1])


def estimate_size(component: Component) -> Size:
    return _Outline(component).size(find_cuts(component))


def find_cuts(component: Component) -> list[int]:
    """The rows that begin a new column: those that bring it near a screen's shape and waste little room."""
    outline = _Outline(component)
    height = outline.tops[-1]
    if height < _TALL:
        return []
    wires = {row: _count_wires(channel) for row, channel in enumerate(component.channels(), 1)}
    wires = {
        row: passing
        for row, passing in wires.items()
        if 0 < passing <= _MOST_WIRES and _LEAST < outline.tops[row] < height - _LEAST
    }

    def cost(cuts: list[int]) -> float:
        width, height = outline.size(cuts)
        side, area = max(width / SCREEN_SHAPE, height), width * height
        size = math.pow(side, _FOR_SHAPE) * math.pow(area, (1 - _FOR_SHAPE) / 2)
        return size * (1 + _PER_WIRE * sum(wires[row] - 0.6 for row in cuts))

    # The height of a column, were all rows as wide as the middle one.
    ideal = math.sqrt(height * (sorted(outline.widths)[len(outline.widths) // 2] + 2 * _GUTTER) / SCREEN_SHAPE)
    limits = (max(ideal, _TALL / 2) * factor for factor in _HEIGHTS)
    choices = [_narrowest(outline, wires, limit) for limit in limits]
    uneven = [cuts for cuts in choices if not outline.is_even(cuts)]
    choices += [[row for row in cuts if row != dropped] for cuts in uneven for dropped in cuts]
    return min([[], *filter(outline.is_even, choices)], key=cost)


def _narrowest(outline: _Outline, wires: dict[int, float], limit: float) -> list[int]:
    """The cuts, of those with `wires`, that take the least width. A column passes the limit only if it must."""
    best: dict[int, tuple[float, list[int]]] = {0: (0, [])}
    for end in (*wires, len(outline.widths)):
        choices: list[tuple[float, int]] = []
        width, upto = 0.0, end
        for start in reversed(best):
            height = outline.tops[end] - outline.tops[start]
            if choices and height > limit:
                break
            width, upto = max(width, *outline.widths[start:upto]), start
            # The square makes columns of one height cheaper than uneven ones.
            own = width + _GUTTER * (2 + 6 * wires.get(end, 0) + (height / limit) ** 2)
            choices.append((best[start][0] + own, start))
        total, start = min(choices)
        best[end] = total, [*best[start][1], end]
    return best[len(outline.widths)][1][:-1]


def _count_wires(channel: list[Connector]) -> float:
    """One that only passes counts less, as it leaves the column early."""
    wires = {(one.upper, one.wire) for one in channel if not _is_input(one.upper)}
    return sum(1 if slot.id else 0.75 for slot, _ in wires)


def _is_input(slot: Slot) -> bool:
    """Nothing leads to it, so right ahead of a cut it goes to the next column with its users."""
    return bool(slot.id and slot.below) and not slot.above


@dataclass(eq=False)
class _Join:
    """A wire that goes on in a later column."""

    leaving: Connector
    entering: Slot
    source: Slot | None
    """The slot of the last row that it comes from, unless it leaves by the column's side."""
    skips: bool = False
    """The next column has no use for it, so it runs above that."""


def place_in_columns(component: Component, cuts: list[int], top: int, place: Callable[[Component, bool], None]) -> None:
    """`place` lays out a column, and is told whether it is the first. The others begin under `top`."""
    borders = pairwise([0, *cuts, len(component.rows)])
    columns = [Component([row.copy() for row in component.rows[start:end]]) for start, end in borders]
    gutters = [_cut(upper, lower) for upper, lower in pairwise(columns)]
    for column, (earlier, later) in reversed(list(zip(columns[1:], pairwise(gutters), strict=False))):
        _skip_column(column, earlier, later)
    for column in columns:
        place(column, column is columns[0])
    lanes = _lanes(gutters, top)
    start = max(lanes.values(), default=top) + 2 * TRACK_GAP  # A column's first track lies a little above it.
    component.width = columns[0].width
    component.height = bottom = columns[0].height
    mends = []
    for column, joins in zip(columns[1:], gutters, strict=True):
        gutter = component.width + _GUTTER + WIRE_GAP * (len(joins) - 1)
        column.move(gutter + _GUTTER, start)
        floor = bottom + TRACK_GAP * (sum(bool(join.source) for join in joins) + 1)
        component.width, bottom = gutter + _GUTTER + column.width, start + column.height
        component.height = max(component.height, floor, bottom)
        component.free_corner = gutter + _GUTTER, bottom + 2 * _GUTTER
        for number, join in enumerate(joins):
            mends.append((join, floor, gutter - WIRE_GAP * number))
            floor -= TRACK_GAP * bool(join.source)
    for join, floor, x in mends:  # Only now has the column that a wire skips to been moved.
        _mend(join, floor, [(x, lanes[join]), (join.entering.x, lanes[join])])


def _lanes(gutters: list[list[_Join]], top: int) -> dict[_Join, int]:
    """The height at which each wire runs to its column. Those that skip a column keep above the others.

    The first column reaches up among the lanes, so they leave out the heights at which wires come out of its side.
    """
    taken = [join.leaving.points[-2][1] for join in gutters[0] if not join.source]
    skipping = [join for joins in reversed(gutters) for join in reversed(joins) if join.skips]
    lanes: dict[_Join, int] = {}
    for joins in gutters:
        free = (y for y in count(top + TRACK_GAP, TRACK_GAP) if all(abs(y - other) > 3 for other in taken))
        lanes |= zip([*skipping, *(join for join in reversed(joins) if not join.skips)], free, strict=False)
    return lanes


def _cut(upper: Component, lower: Component) -> list[_Join]:
    """End each wire in the one column, and begin it anew in a new first row of the next."""
    joins, first_row, last_row = [], [], []
    for slot in upper.rows[-1].copy():
        if _is_input(slot):
            upper.rows[-1].remove(slot)
            first_row.append(slot)
            continue
        wires: dict[object, list[Connector]] = {}
        for one in sorted(slot.below, key=lambda one: (one.start.share, one.lower.index + one.end.share)):
            wires.setdefault(one.wire, []).append(one)
        for originals in wires.values():
            first_row.append(entering := Slot(0, below=originals))
            if by_the_foot := slot.id or len(slot.above) > 1:
                leaving = replace(originals[0], lower=Slot(0), end=NO_PORT)
                slot.below = [*(one for one in slot.below if one not in originals), leaving]
                last_row.append(leaving.lower)
            else:
                leaving = _leave_by_the_side(upper, slot)
            joins.append(_Join(leaving, entering, slot if by_the_foot else None))
            for original in originals:
                original.upper, original.start = entering, NO_PORT
    upper.rows.append(last_row)
    lower.rows.insert(0, first_row)
    return joins


def _leave_by_the_side(column: Component, passing: Slot) -> Connector:
    """A wire with no more users in this column need not run to its foot. Returns what is now its last connector."""
    for row in reversed(column.rows):
        row.remove(passing)
        last = passing.above[0]
        if (passing := last.upper).id or len(passing.below) > 1 or len(passing.above) > 1 or passing in column.rows[0]:
            break
    return last


def _skip_column(column: Component, earlier: list[_Join], later: list[_Join]) -> None:
    """A wire that would enter the column only to leave it at once stays out."""
    for join in earlier:
        onward = next((one for one in later if not one.source and join.entering.below == [one.leaving]), None)
        if onward:
            column.rows[0].remove(join.entering)
            later.remove(onward)
            join.entering, join.skips = onward.entering, True


def _mend(join: _Join, floor: float, arrival: list[Point]) -> None:
    leaving, gutter = join.leaving, arrival[0][0]
    if join.source is None:
        leaving.points[-2:] = [(gutter, leaving.points[-2][1]), *arrival]
        return
    for original in join.entering.below:
        original.points[:1] = [*leaving.points[:-1], (leaving.points[-1][0], floor), (gutter, floor), *arrival]
    # Each connector hangs under one slot, by which it is moved with its box. After a skip, that is where it always was.
    join.source.below = [one for one in join.source.below if one is not leaving] + join.entering.below * (
        not join.skips
    )
