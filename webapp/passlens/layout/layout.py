"""Where everything in a scene goes: ranks from the outside in, one order for all, then sizes from the inside out."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cache

from passlens.layout.across import WIRE_GAP, place_across
from passlens.layout.cards import HEADER_HEIGHT, Card, set_card
from passlens.layout.columns import estimate_size, find_cuts, place_in_columns
from passlens.layout.dot import Dot
from passlens.layout.down import place_down
from passlens.layout.earlier_order import read_order
from passlens.layout.geometry import Point, Rect
from passlens.layout.layers import Component, Connector, LayeredBox, build_layers, dismantle
from passlens.layout.ordering import order
from passlens.layout.packing import pack, tuck_in
from passlens.layout.plan import Plan
from passlens.layout.stubs import make_stubs
from passlens.scene.model import Group, Scene

MARGIN = 16
_PADDING = 10
_HAIRPIN = 14
"""Less than any node is tall."""
_CLOSED_GROUP = (170, 64)


@dataclass(frozen=True)
class Layout:
    """All by id."""

    width: int
    height: int
    cards: Mapping[str, Card]
    rects: Mapping[str, Rect]
    routes: Mapping[str, tuple[Point, ...]]
    """An edge's corners, from source to target. A stub has none, or a line that stops at a box."""
    gathered: Container[str]
    """The control edges that join others on their way to a common target."""
    crossings: int
    """About how many pairs of edges cross."""
    failure: str | None
    """Why the layout is a simpler one."""


def lay_out(scene: Scene) -> Layout:
    dot = Dot()
    plan = Plan(scene, dot)
    boxes, connectors = build_layers(plan)
    crossings = order(boxes, read_order(scene.option("order") or "", scene.by_id), dot)
    stubs = make_stubs(scene, plan.stubs)
    wires = _most_wires(boxes)
    cards = {
        one.id: set_card(one, tuple(stubs.get(one.id, ())), WIRE_GAP * wires[one.id] + 12) for one in scene.elements
    }
    for box in reversed(boxes):
        _arrange(box, cards, dot)
    rects: dict[str, Rect] = {}
    for box in boxes:
        x, y = rects[box.plan.group.id][:2] if box.plan.group else (0, 0)
        rects |= {id: Rect(slot.x + x, slot.y + y, slot.width, slot.height) for id, slot in box.slots.items()}
        for component in box.components:
            component.move(x, y)
    corners = cache(_corners)  # Many edges take the same way, to a box's border.
    routes = {one.edge.id: corners(*way)[:: -1 if one.upward else 1] for one, way in connectors.items() if way}
    gathered = {
        route.edge.id for route, way in connectors.items() if way and route.gathers and route.edge.kind == "control"
    }
    dismantle(connectors.values())
    return Layout(boxes[0].width, boxes[0].height, cards, rects, routes, gathered, crossings, dot.failure)


def _most_wires(boxes: list[LayeredBox]) -> Counter[str]:
    """For each member, how many lines meet its busier side."""
    slots = (item for box in boxes for item in box.slots.items())
    return Counter({id: max(len(slot.above), len({one.wire for one in slot.below})) for id, slot in slots})


def _arrange(box: LayeredBox, cards: Mapping[str, Card], dot: Dot) -> None:
    """Place all that is in a box, relative to its corner, and so find its size."""
    for member, slot in zip(box.plan.members, box.slots.values(), strict=True):
        size = slot.inner or cards[member.id]
        slot.width, slot.height = size.width, size.height
        toggles = isinstance(member, Group) and (member.opened or not member.is_open)
        slot.nominal = _CLOSED_GROUP if toggles else (size.width, size.height)
    for pin in box.header:
        pin.y = (HEADER_HEIGHT - pin.height) // 2
    header = cards[box.plan.group.id] if box.plan.group else None
    main = box.components[0] if header else None
    for component in box.components:
        _place(component, box, header.width - _PADDING if header and component is main else 0, dot)
    has_body = bool(main and len(main.rows) > 2)
    packed = box.components[bool(main and not has_body) :]
    margin, top = (_PADDING, HEADER_HEIGHT + 2) if header else (MARGIN, MARGIN)
    width, height = (main.width, main.height) if main else (0, 0)
    places: list[Point] = [(0, 0)]
    if len(packed) > 1:
        sizes, estimates = [(one.width, one.height) for one in packed], list(map(estimate_size, packed))
        places = pack(sizes, estimates, has_body, level=box.is_sequence)
        if (corner := packed[0].free_corner) and not box.is_sequence and not (main and has_body and main.rows[-1]):
            places = tuck_in(sizes, estimates, corner, places)
    for component, (x, y) in zip(packed, places, strict=False):
        if component is not main:
            component.move(margin + x, top + y)
            width, height = max(width, x + component.width), max(height, top + y + component.height)
    box.width, box.height = math.ceil(width + 2 * margin), math.ceil(height + margin)
    if header and main:
        main.move(margin, 0)
        taken = [(one.x, one.x + one.width) for one in main.rows[0]]
        box.width = header.finish_header(max(box.width, header.width), taken)
        _finish_ports(main, box)


def _place(component: Component, box: LayeredBox, title_width: int, dot: Dot) -> None:
    if len(component.rows) == 1 and not title_width:  # One member, with no edges.
        component.width, component.height = component.rows[0][0].width, component.rows[0][0].height
        return
    pins = {box.slots[id]: "top" for id in box.plan.ids.top} | {box.slots[id]: "bottom" for id in box.plan.ids.bottom}
    header_height = HEADER_HEIGHT if title_width else 0

    def place(column: Component, is_first: bool) -> None:
        place_across(column, title_width * is_first, dot)
        place_down(column, header_height * is_first, pins)
        if is_first and column is not component:
            column.width = max(column.width, title_width)

    if cuts := find_cuts(component):
        place_in_columns(component, cuts, header_height, place)
    else:
        place(component, True)


def _finish_ports(main: Component, box: LayeredBox) -> None:
    """Lines run on to the bottom border. Ports that lead nowhere inside go to the middle, if they are alone there."""
    for port in main.rows[-1]:
        for connector in port.above:
            connector.points[-1] = (port.x, box.height)
    if main.rows[-1] and not any(port.above for port in main.rows[-1]):
        shift = box.width // 2 - (main.rows[-1][0].x + main.rows[-1][-1].x) // 2
        for port in main.rows[-1]:
            port.x += shift


def _corners(*connectors: Connector) -> tuple[Point, ...]:
    corners = _bends([point for connector in connectors for point in connector.points])
    has_hairpins = False
    for at in range(1, len(corners) - 4):
        (start, high), (turn, _), (_, low), (end, _) = corners[at : at + 4]
        if 0 < low - high <= _HAIRPIN and (turn - start) * (end - turn) < 0:  # It would go aside and straight back.
            nearer = min(start, end, key=lambda x: abs(x - turn))
            corners[at + 1 : at + 3] = (nearer, high), (nearer, low)
            has_hairpins = True
    corners, last = _bends(corners) if has_hairpins else corners, connectors[-1]
    if last.end.id:  # A pin in a header lies a little under the border.
        corners[-1] = (corners[-1][0], last.end.y)
    return tuple(corners)


def _bends(points: list[Point]) -> list[Point]:
    """Without those in the middle of a straight stretch."""
    for axis in (0, 1):
        inner = zip(points, points[1:], points[2:], strict=False)
        bends = [point for before, point, after in inner if not before[axis] == point[axis] == after[axis]]
        points = [points[0], *bends, points[-1]]
    return points
