"""x coordinates: where each slot lies in its row, and where each connector meets it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from passlens.layout.dot import Constraint, Dot
from passlens.layout.layers import Component, Connector, Slot

NODE_GAP = 14
WIRE_GAP = 8
_BESIDE_NODE = 10
_CORNER = 10
"""No edge meets a node closer to its corner."""
_SPREAD = 16
_MANY_SLOTS = 600
_STRAIGHT_ROWS = 4
_HEIGHT_PER_WEIGHT = 80


def place_across(component: Component, title_width: int, dot: Dot) -> None:
    """The first row begins after the title."""
    number = _variables(component)
    connectors = [connector for channel in component.channels() for connector in channel]
    if len(number) > 1:
        size = max(number.values()) + 1
        constraints = _row_constraints(component, number, title_width)
        # A wire that the title has pushed aside turns under it, and so leaves no empty room there.
        pushed = set(component.rows[0] if title_width else ())
        for connector in connectors:
            upper, lower = number[connector.upper], number.get(connector.lower)
            if lower is not None and lower != upper:
                # A helper variable that lies left of both ends costs the distance between them.
                offset = int(_start_offset(connector) - _end_offset(connector))
                weight = 2 if connector.upper in pushed else _weight(connector)
                constraints.append((size, upper, max(0, -offset), weight))
                constraints.append((size, lower, max(0, offset), weight))
                size += 1
        values = dot.solve(size, constraints)
        for slot, variable in number.items():
            slot.x = values[variable] - values[0]
    elif component.rows[0]:
        component.rows[0][0].x = title_width
    component.width = max((slot.x + slot.width for slot in number), default=0)
    for connector in connectors:
        if connector.lower not in number:  # It leaves by the side, for the next column.
            connector.lower.x = component.width + WIRE_GAP
    _attach(component)


def _variables(component: Component) -> dict[Slot, int]:
    """The variable for each slot's x, from 2 on.

    In a large component, wires that do not cross keep one for a few rows. That saves time, and costs a little width.
    """
    stretch = _STRAIGHT_ROWS if sum(map(len, component.rows)) > _MANY_SLOTS else 1
    number: dict[Slot, int] = {}
    fresh = 2
    places: dict[Slot, int] = {}
    for rank, row in enumerate(component.rows):
        last = -1
        for slot in row:
            upper = slot.above[0].upper if slot.above and not slot.id else slot
            if places.get(upper, -1) > last:
                number[slot], last = number[upper], places[upper]
            else:
                number[slot], fresh = fresh, fresh + 1
        places = {slot: place for place, slot in enumerate(row) if not slot.id} if rank % stretch else {}
    return number


def _row_constraints(component: Component, number: dict[Slot, int], title_width: int) -> list[Constraint]:
    """Variables 0 and 1 are the left and the right side. Width costs more in a taller component, as area does."""
    height = sum(max((slot.height for slot in row), default=0) for row in component.rows)
    gaps = [(0, 1, title_width, 2 + height // _HEIGHT_PER_WEIGHT)]
    for row in filter(None, component.rows):
        is_first = row is component.rows[0]
        stays = 1000 * bool(is_first and title_width and row[0].id)  # A pin in the header stays beside the title.
        gaps.append((0, number[row[0]], title_width * is_first, stays))
        for left, right in pairwise(row):
            gap = NODE_GAP if left.id and right.id else _BESIDE_NODE if left.id or right.id else WIRE_GAP
            gaps.append((number[left], number[right], left.width + gap, stays if right.id else 0))
        gaps.append((number[row[-1]], 1, row[-1].width, 0))
    return list(dict.fromkeys(gaps))


def _weight(connector: Connector) -> int:
    """Long wires are kept straightest, and data comes before control."""
    members = bool(connector.upper.id) + bool(connector.lower.id)
    return (8, 3, 4)[members] if connector.is_data else (6, 1, 2)[members]


def _start_offset(connector: Connector) -> float:
    return connector.start.centre if connector.upper.inner else connector.upper.width // 2


def _end_offset(connector: Connector) -> float:
    return connector.end.centre if connector.lower.inner else connector.lower.width // 2


def _attach(component: Component) -> None:
    """Along a node's top and bottom, connectors go where they can run straight."""
    for channel in component.channels():
        for connector in channel:
            connector.start_x = connector.upper.x + _start_offset(connector)
            connector.end_x = connector.lower.x + _end_offset(connector)
    for upper_row, lower_row in pairwise(component.rows):
        for slot in upper_row:
            if slot.id and slot.below and not slot.inner:
                _attach_below(slot)
        for slot in lower_row:
            if slot.id and slot.above and not slot.inner:
                slot.above.sort(key=lambda connector: connector.start_x)
                for connector, x in zip(slot.above, _spread(slot, [one.start_x for one in slot.above]), strict=True):
                    connector.end_x = x


def _attach_below(slot: Slot) -> None:
    if len(slot.below) == 1:
        (slot.below[0].start_x,) = _spread(slot, [slot.below[0].end_x])
        return
    wires: dict[int, list[Connector]] = {}
    for connector in slot.below:
        wires.setdefault(connector.wire, []).append(connector)
    aims = [(min((one.end_x for one in wire), key=lambda x: abs(x - slot.centre)), wire) for wire in wires.values()]
    aims.sort(key=lambda aim: aim[0])
    for (_, wire), x in zip(aims, _spread(slot, [x for x, _ in aims]), strict=True):
        for connector in wire:
            connector.start_x = x


def _spread(slot: Slot, aims: Sequence[float]) -> list[float]:
    """Places along a node for lines that aim at these x, in ascending order."""
    left, right, count = slot.x + _CORNER, slot.x + slot.width - _CORNER, len(aims)
    if count == 1:
        return [aims[0] if left <= aims[0] <= right else slot.centre]
    gap = min(_SPREAD, (right - left) // (count - 1))
    places = [slot.centre + round(gap * (index - (count - 1) / 2)) for index in range(count)]
    straight = [index for index, x in enumerate(aims) if left <= x <= right]
    if not straight:
        return places
    first = min(straight, key=lambda index: abs(aims[index] - slot.centre))
    places[first] = min(max(aims[first], left + gap * first), right - gap * (count - 1 - first))
    for index in range(first + 1, count):
        fits = places[index - 1] + WIRE_GAP <= aims[index] <= right - gap * (count - 1 - index)
        places[index] = aims[index] if fits else places[index - 1] + gap
    for index in reversed(range(first)):
        fits = left + gap * index <= aims[index] <= places[index + 1] - WIRE_GAP
        places[index] = aims[index] if fits else places[index + 1] - gap
    return places
