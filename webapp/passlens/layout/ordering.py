"""The order within each row, so that few edges cross.

dot orders each box alone. That knows nothing of ports, so sweeps over the whole hierarchy then sort each row by its
neighbours, going into boxes and out again. What they find is kept only if it is clearly better: dot's order does not
change when a group opens, and so the picture stays put.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise

from passlens.layout.dot import Dot
from passlens.layout.earlier_order import follow_order
from passlens.layout.layers import Component, Connector, LayeredBox, Slot

_EFFORT = 2400
"""Slots times rounds of sweeps."""
_MOST_ROUNDS = 6
_WORTH_A_CHANGE = 0.9

Row = list[Slot]


def order(boxes: list[LayeredBox], earlier: Mapping[str, int], dot: Dot) -> int:
    """Members with a place in an `earlier` drawing keep that order. Returns about how many crossings are left."""
    for box in boxes:
        for component in box.components:
            _first_order(component, box, earlier, dot)
    crossings = 0
    for box in boxes:
        for component in box.components[bool(box.plan.group) :]:
            if len(component.rows) > 1 or component.rows[0][0].inner:
                crossings += _Sweeps(component).run()
    return crossings


def _first_order(component: Component, box: LayeredBox, earlier: Mapping[str, int], dot: Dot) -> None:
    rows = component.rows
    has_ports = box.plan.group is not None and component is box.components[0]
    body = rows[1:-1] if has_ports else rows
    if any(len(row) > 1 for row in body) and not (earlier and follow_order(body, earlier)):
        names = _names(rows, body, {id: number for number, id in enumerate(box.slots)})
        number = {name: index for index, name in enumerate(sorted(set(names.values())))}
        arcs = {(number[names[one.upper]], number[names[one.lower]]) for row in component.channels() for one in row}
        places = dot.order(len(number), sorted(arcs))
        for row in body:
            row.sort(key=lambda slot: places[number[names[slot]]])
    for index, pin in enumerate(box.header if has_ports else ()):
        pin.index, pin.share = index - len(box.header), -0.5 + index / 1000
    for row in rows:
        _number(row)


def _names(rows: list[Row], body: list[Row], members: dict[str, int]) -> dict[Slot, tuple[int, int, int]]:
    """A rank, and the members that a slot is or lies between. Parallel wires get one name, as do a border's ports."""
    source = {slot: members.get(slot.id or "", -1) for row in rows for slot in row}
    farthest = {slot: (slot.rank, member) for slot, member in source.items()}
    wires = [slot for row in body for slot in row if not slot.id]
    for slot in wires:
        source[slot] = source[slot.above[0].upper]
    for slot in reversed(wires):
        farthest[slot] = max(farthest[connector.lower] for connector in slot.below)
    return {slot: (slot.rank, source[slot], farthest[slot][1]) for slot in source}


def _number(row: Row) -> None:
    """Pins in a header keep the negative places that they were given, and arms and earlier members their order."""
    if len(taking_turns := [slot for slot in row if slot.turn is not None]) > 1:
        in_order = iter(sorted(taking_turns, key=lambda slot: slot.turn or 0))
        row[:] = [slot if slot.turn is None else next(in_order) for slot in row]
    if arms := [slot for slot in row if slot.arm is not None]:
        in_order = iter(sorted(arms, key=lambda slot: slot.arm or 0))
        row[:] = [slot if slot.arm is None else next(in_order) for slot in row]
    step = 1 / (len(row) + 1)
    for index, slot in enumerate(row):
        if slot.index >= 0:
            slot.index, slot.share = index, (index + 1) * step - 0.5


class _Sweeps:
    """Over one component, and the parts of its boxes that hang on their ports."""

    def __init__(self, component: Component) -> None:
        self._down, self._up = list(_rows(component, 1)), list(_rows(component, -1))
        self._channels = [channel for channel in _channels(component) if len(channel) > 1]

    def run(self) -> int:
        """Returns the crossings of the order that it chose."""
        self._settle()
        least, best = self._crossings(), self._save()
        bar = least * _WORTH_A_CHANGE
        rounds = min(_MOST_ROUNDS, max(1, _EFFORT // max(1, sum(map(len, self._down)))))
        has_arms = any(slot.arm for row in self._down for slot in row)
        counts: list[int] = []
        for number in range(rounds):
            if not has_arms and counts[-4:-2] == counts[-2:] != []:
                break  # The rounds have begun to repeat.
            if has_arms and number and number == rounds // 2:
                self._mirror()  # dot knew nothing of the arms' order, so its mirror image may suit that better.
            for rows, downward in ((self._down, True), (self._up, False)):
                if not least:
                    return 0
                for row in rows:
                    _sort(row, downward)
                _swap_neighbours(rows)
                counts.append(self._crossings())
                if counts[-1] < min(least, bar):
                    least, best = counts[-1], self._save()
        self._restore(best)
        for rows in (self._down, self._up):
            _swap_neighbours(rows)
        return least

    def _settle(self) -> None:
        """Put ports and parallel wires in order, moving members as little as that needs."""
        for rows, downward in ((self._up, False), (self._down, True)):
            for row in rows:
                _sort_wires(row, downward)
        for rows in (self._up, self._down):
            _swap_neighbours(rows)

    def _mirror(self) -> None:
        for row in self._down:
            row[:] = [*(slot for slot in row if slot.index < 0), *(slot for slot in reversed(row) if slot.index >= 0)]
            _number(row)

    def _crossings(self) -> int:
        total = 0
        for channel in self._channels:
            seen: list[tuple[float, int]] = []
            ends = [(one.upper.index + one.start.share, one.lower.index + one.end.share, one.edges) for one in channel]
            for _, end, edges in sorted(ends):
                place = len(seen)
                while place and seen[place - 1][0] > end:
                    place -= 1
                    total += edges * seen[place][1]
                seen.insert(place, (end, edges))
        return total

    def _save(self) -> list[Row]:
        return [row.copy() for row in self._down]

    def _restore(self, saved: list[Row]) -> None:
        for row, slots in zip(self._down, saved, strict=True):
            row[:] = slots
            _number(row)


def _rows(component: Component, step: int) -> Iterator[Row]:
    """Those with a choice of order, downward or upward. A row comes ahead of the rows in its boxes."""
    for row in component.rows[::step]:
        if len(row) > 1:
            yield row
        for slot in row:
            if slot.inner:
                yield from _rows(slot.inner.components[0], step)


def _channels(component: Component) -> Iterator[list[Connector]]:
    yield from component.channels()
    for slot in (slot for row in component.rows for slot in row):
        if slot.inner:
            yield from _channels(slot.inner.components[0])


def _sort(row: Row, downward: bool, first: int = 0, last: int | None = None) -> None:
    """By the mean place of each slot's neighbours in the row before. A slot with none keeps its place."""
    pulls = []
    for at, slot in enumerate(row[first:last], first):
        connectors = slot.above if downward else slot.below
        if connectors and slot.index >= 0:
            total = 0.0
            for one in connectors:
                total += one.upper.index + one.start.share if downward else one.lower.index + one.end.share
            pulls.append((total / len(connectors), at))
    if (in_order := sorted(pulls)) == pulls:
        return
    for (_, at), slot in zip(pulls, [row[at] for _, at in in_order], strict=True):
        row[at] = slot
    _number(row)


def _sort_wires(row: Row, downward: bool) -> None:
    members = [-1, *(at for at, slot in enumerate(row) if slot.id), len(row)]
    for left, right in pairwise(members):
        if right - left > 2:
            _sort(row, downward, left + 1, right)


def _swap_neighbours(rows: list[Row]) -> None:
    """A swap that gains nothing is made too if the two cross, as it hands the crossing on to a row that may undo it."""
    for row in rows:
        swapped = False
        for at in range(len(row) - 1):
            left, right = row[at], row[at + 1]
            now, other = _crossings_between(left, right)
            if now and left.index >= 0 and (other < now or (other == now and not (left.id and right.id))):
                row[at], row[at + 1], swapped = right, left, True
        if swapped:
            _number(row)


def _crossings_between(left: Slot, right: Slot) -> tuple[int, int]:
    """As they stand, and if they changed places. Most of the time of ordering goes here, so it calls nothing."""
    now = other = 0
    for one in left.above:
        place = one.upper.index + one.start.share
        for two in right.above:
            if (gap := place - (two.upper.index + two.start.share)) > 0:
                now += one.edges * two.edges
            elif gap < 0:
                other += one.edges * two.edges
    for one in left.below:
        place = one.lower.index + one.end.share
        for two in right.below:
            if (gap := place - (two.lower.index + two.end.share)) > 0:
                now += one.edges * two.edges
            elif gap < 0:
                other += one.edges * two.edges
    return now, other
