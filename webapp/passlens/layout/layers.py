"""Each box as rows of slots, with connectors that join one row to the next."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from passlens.layout.cards import pill_width
from passlens.layout.geometry import Point, Size
from passlens.layout.pairs import BOTTOM, TOP
from passlens.layout.plan import BoxPlan, Plan, Route, RoutePart, Wire
from passlens.scene.model import Group


@dataclass(eq=False, slots=True)
class Slot:
    """A place in a row: for a member, for a port, or for a wire that passes the row."""

    rank: int
    id: str | None = None
    """A member's."""
    inner: LayeredBox | None = None
    """What is inside, for an open group."""
    above: list[Connector] = field(default_factory=list)
    below: list[Connector] = field(default_factory=list)
    """A port has connectors on both sides of its border."""
    arm: int | None = None
    """For a branch of an `if` or the like, its number."""
    turn: int | None = None
    """Its place from the left in an earlier drawing, whose order is kept."""
    index: float = 0
    """Its place in its row."""
    share: float = 0
    """For a port, its place along the border: from -0.5 to 0.5."""
    x: float = 0
    y: float = 0
    width: int = 0
    height: int = 0
    nominal: Size = (0, 0)
    """The size that columns and shelves are chosen by. It stays the same when the user opens a group."""

    @property
    def centre(self) -> float:
        return self.x + self.width // 2


NO_PORT = Slot(0)


@dataclass(eq=False, slots=True)
class Connector:
    """The part of a wire between two rows."""

    upper: Slot
    lower: Slot
    wire: int
    """Its wire's number."""
    is_data: bool
    gathers: bool
    start: Slot = NO_PORT
    end: Slot = NO_PORT
    """The ports that it goes on through, where `upper` or `lower` is a box."""
    edges: int = 0
    """How many run along it."""
    start_x: float = 0
    end_x: float = 0
    points: list[Point] = field(default_factory=list)


@dataclass(eq=False)
class Component:
    """Members that are connected, in rows from top to bottom."""

    rows: list[list[Slot]]
    width: float = 0
    height: float = 0
    free_corner: Point | None = None
    """If it is set in columns, where the room under the last one begins."""

    def channels(self) -> Iterator[list[Connector]]:
        """The connectors between each row and the next."""
        return ([connector for slot in row for connector in slot.below] for row in self.rows[:-1])

    def move(self, right: float, down: float) -> None:
        if not (right or down):
            return
        for row in self.rows:
            for slot in row:
                slot.x, slot.y = slot.x + right, slot.y + down
        for channel in self.channels():
            for connector in channel:
                connector.points = [(x + right, y + down) for x, y in connector.points]


class LayeredBox:
    """In a group's box, the first component has the ports as its first and last rows."""

    def __init__(self, plan: BoxPlan) -> None:
        self.plan = plan
        self.slots = {member.id: Slot(plan.ranks[member.id], member.id) for member in plan.members}
        for number, id in enumerate(plan.ids.arms):
            self.slots[id].arm = number
        self.header = [self.slots[id] for id in plan.ids.header]
        """The pins beside the title. Edges from outside end right on them."""
        self.components: list[Component] = []
        self.is_sequence = False
        """Its components are loops or lie in one, and so may depend on each other through memory."""
        self.width = self.height = 0
        self._ports: dict[str, dict[Hashable, Slot]] = {TOP: {}, BOTTOM: {}}
        self._wires: dict[int, tuple[dict[int, Slot], dict[tuple[Slot, Slot], Connector]]] = {}
        """For each, its slots in the rows that it passes, and its connectors by their ends."""
        self._connectors: list[Connector] = []

    def port(self, border: str, route: Route, wire: int) -> Slot:
        if self.header and border == TOP and self.slots.get(route.lower) in self.header:
            return self.slots[route.lower]
        ends_here = self.plan.group is not None and self.plan.group.id in (route.upper, route.lower)
        ports = self._ports[border]
        port = ports.get((wire, ends_here)) or ports.setdefault((wire, ends_here), Slot(self.plan.ranks[border]))
        if border == TOP and ends_here and route.edge.tag and route.lower == route.edge.target:
            port.width = pill_width(route.edge.tag)
        return port

    def connect(self, hop: RoutePart, wire: int) -> list[Connector]:
        route = hop.route
        upper = self.port(TOP, route, wire) if hop.upper == TOP else self.slots[hop.upper]
        lower = self.port(BOTTOM, route, wire) if hop.lower == BOTTOM else self.slots[hop.lower]
        end = lower.inner.port(TOP, route, wire) if lower.inner else lower
        passing, known = self._wires.get(wire) or self._wires.setdefault(wire, ({}, {}))
        connectors = []
        for rank in range(upper.rank + 1, lower.rank + 1):
            slot = lower if rank == lower.rank else passing.get(rank) or passing.setdefault(rank, Slot(rank))
            ends = upper, end if slot is lower else slot
            connector = known.get(ends) or known.setdefault(ends, self._connector(route, wire, upper, slot))
            connector.edges += 1
            connectors.append(connector)
            upper = slot
        return connectors

    def _connector(self, route: Route, wire: int, upper: Slot, lower: Slot) -> Connector:
        new = Connector(upper, lower, wire, route.edge.kind == "data", route.gathers)
        self._connectors.append(new)
        upper.below.append(new)
        lower.above.append(new)
        if upper.inner:
            new.start = upper.inner.port(BOTTOM, route, wire)
            new.start.below.append(new)
        if lower.inner:
            new.end = lower.inner.port(TOP, route, wire)
            new.end.above.append(new)
        return new

    def split(self) -> None:
        """Sort the slots into components and their rows."""
        tops, bottoms = [*self.header, *self._ports[TOP].values()], list(self._ports[BOTTOM].values())
        border = {*tops, *bottoms}
        neighbours: dict[Slot, list[Slot]] = {slot: [] for slot in (*self.slots.values(), *border)}
        for connector in self._connectors:
            neighbours.setdefault(connector.upper, []).append(connector.lower)
            neighbours.setdefault(connector.lower, []).append(connector.upper)
        seen: set[Slot] = set()

        def rows_from(starts: list[Slot]) -> list[list[Slot]]:
            seen.update(starts)
            ranks: dict[int, list[Slot]] = {}
            for slot in starts:  # Grows.
                if slot not in border:
                    ranks.setdefault(slot.rank, []).append(slot)
                starts += (fresh := [other for other in dict.fromkeys(neighbours[slot]) if other not in seen])
                seen.update(fresh)
            return [ranks[rank] for rank in sorted(ranks)]

        if self.plan.group:
            fixed = [self.slots[id] for id in self.plan.ids.fixed]
            self.components.append(Component([tops, *rows_from([*tops, *bottoms, *fixed]), bottoms]))
        others = [Component(rows_from([slot])) for slot in self.slots.values() if slot not in seen]
        self.components += self._in_reading_order(others)

    def _in_reading_order(self, components: list[Component]) -> list[Component]:
        """In a sequence, that of the program with single nodes last. Otherwise the largest first."""
        plan = self.plan
        if not components:
            return []
        places = {member.id: place for place, member in enumerate(plan.members)}
        groups = {member.id: member for member in plan.members if isinstance(member, Group)}
        ids = {one: [slot.id for row in one.rows for slot in row if slot.id] for one in components}
        loops = sum(any(id in groups and groups[id].kind == "while" for id in ids[one]) for one in components)
        in_loop = plan.group is not None and plan.group.kind == "while"
        self.is_sequence = in_loop or loops > 1
        if not self.is_sequence:
            return sorted(
                components, key=lambda one: -sum(groups[id].count + 1 if id in groups else 1 for id in ids[one])
            )
        single = {one for one in components if not in_loop and len(ids[one]) == 1 and ids[one][0] not in groups}
        return sorted(components, key=lambda one: (one in single, max(map(places.__getitem__, ids[one]))))


def dismantle(routes: Iterable[Iterable[Connector]]) -> None:
    """Slots and connectors refer to each other, and would otherwise be left to the much slower garbage collector."""
    for connector in set(chain.from_iterable(routes)):
        connector.upper = connector.lower = connector.start = connector.end = NO_PORT


def build_layers(plan: Plan) -> tuple[list[LayeredBox], dict[Route, list[Connector]]]:
    """The boxes, each ahead of those inside it, and each route's connectors from top to bottom."""
    boxes = {id: LayeredBox(box) for id, box in plan.boxes.items()}
    routes: dict[Route, list[Connector]] = {route: [] for route in plan.routes}
    numbers: dict[Wire, int] = {}
    wires = {route: numbers.setdefault(route.wire, len(numbers)) for route in routes}
    for box in boxes.values():
        for id, slot in box.slots.items():
            slot.inner = boxes.get(id)
        for hop in box.plan.hops:
            way = routes[hop.route]
            at = 0 if hop.lower == BOTTOM else len(way)
            way[at:at] = box.connect(hop, wires[hop.route])
        box.split()
    return list(boxes.values()), routes
