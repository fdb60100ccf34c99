"""Dividing a scene into one small problem for each box: its members' ranks, and the edges that run in it.

Graphviz's time follows how many ranks the edges span, and grows steeply with clusters, which also sprawl. So each open
group is laid out alone and placed like a node, with ports where edges pass its border. Edges that would only make a
thicket are not routed: they become stubs.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from passlens.layout.dot import Dot
from passlens.layout.pairs import BOTTOM, FEW_USERS, LONGEST_ROW, TOP, Members, at_hubs, rank_constraints
from passlens.layout.ranking import forward_order
from passlens.scene.model import Edge, Group, Node, Scene

_MOST_CLUTTER = 200
"""For a stretch of wire: the ranks that it passes, times the most wires that run beside it."""

Wire = tuple[str, tuple[object, ...]]
"""Edges of one style from one upper end run as one line until they part. Those that gather go by their lower end."""


@dataclass(eq=False, slots=True)
class Route:
    """An edge as it is drawn, from top to bottom."""

    edge: Edge
    upper: str
    lower: str
    """The ids of its ends. Where it is not routed inside a box, that box is the end."""
    upward: bool = False
    gathers: bool = False
    """It is one of many edges to one end, which join on their way there."""

    @property
    def wire(self) -> Wire:
        edge = self.edge
        style = edge.kind, edge.status, edge.side, edge.crossing, edge.crossed, self.upward, self.gathers
        return self.lower if self.gathers else self.upper, style


class RoutePart(NamedTuple):
    """The part of a route that lies in one box, between two of its members or borders."""

    route: Route
    upper: str
    lower: str


@dataclass(eq=False)
class BoxPlan:
    group: Group | None
    """None for the whole drawing."""
    members: list[Node | Group] = field(default_factory=list)
    hops: list[RoutePart] = field(default_factory=list)
    ranks: dict[str, int] = field(default_factory=dict)

    @cached_property
    def ids(self) -> Members:
        inside = self.members if self.group else []
        pins = [one for one in inside if isinstance(one, Node) and one.pin]
        header, top, bottom = (tuple(pin.id for pin in pins if pin.pin == at) for at in ("header", "top", "bottom"))
        arms = tuple(one.id for one in inside if one.kind == "branch")
        return Members(tuple(one.id for one in self.members), header, top, bottom, arms)


class Plan:
    def __init__(self, scene: Scene, dot: Dot) -> None:
        self.boxes: dict[str | None, BoxPlan] = {None: BoxPlan(None)}
        """Each ahead of those inside it."""
        self.stubs: dict[Edge, list[str]] = {}
        """The ends that an edge's line does not reach."""
        self._members: dict[str, dict[str | None, str]] = {}
        """For each element and each box around it, the member of that box that it is or lies in."""
        for element in scene.elements:
            self.boxes[element.parent].members.append(element)
            self._members[element.id] = {element.parent: element.id, **self._members.get(element.parent or "", {})}
            if isinstance(element, Group) and element.is_open:
                self.boxes[element.id] = BoxPlan(element)
        self.routes = list(_routes(scene))
        for route in self.routes:
            self._add(route)
        for id, box in self.boxes.items():
            places = _turn_downward(box)
            self._cut(id, _at_hubs(box, places))
            box.ranks = _ranks(box, dot)
            self._cut(
                id, {hop for hop in box.hops if box.ranks[hop.upper] == box.ranks[hop.lower] and hop.upper != TOP}
            )
            self._cut(id, set(_in_thickets(box)))
            self._pass_on(box)

    def _add(self, route: Route) -> None:
        edge = route.edge
        sources, targets = self._members[edge.source], self._members[edge.target]
        if edge.source == edge.target:
            self.stubs[edge] = [edge.source]
        elif edge.source in targets:
            self.boxes[edge.source].hops.append(RoutePart(route, TOP, targets[edge.source]))
        elif edge.target in sources:
            self.boxes[edge.target].hops.append(RoutePart(route, sources[edge.target], BOTTOM))
        else:
            box = next(filter(targets.__contains__, sources))
            self.boxes[box].hops.append(RoutePart(route, sources[box], targets[box]))

    def _cut(self, id: str | None, hops: set[RoutePart]) -> None:
        """An edge that is cut on its way in or out still runs to the box's border."""
        if not hops:
            return
        box = self.boxes[id]
        for route, upper, lower in filter(hops.__contains__, box.hops):
            ends = self.stubs.setdefault(route.edge, [])
            if id and upper == TOP and route.upper != id:
                ends.append(route.lower)
                route.lower = id
            elif id and lower == BOTTOM and route.lower != id:
                ends.append(route.upper)
                route.upper = id
            else:
                ends += [route.upper, route.lower]
        box.hops = [hop for hop in box.hops if hop not in hops]

    def _pass_on(self, box: BoxPlan) -> None:
        """Where an end lies deeper, the route goes on in the member that holds it."""
        for route, upper, lower in box.hops:
            if upper not in (TOP, route.upper):
                self.boxes[upper].hops.append(RoutePart(route, self._members[route.upper][upper], BOTTOM))
            if lower not in (BOTTOM, route.lower):
                self.boxes[lower].hops.append(RoutePart(route, TOP, self._members[route.lower][lower]))


def _routes(scene: Scene) -> Iterator[Route]:
    """Edges gather where it does not matter which is which: control edges, and those into a closed fold."""
    arriving = Counter([(edge.target, edge.kind) for edge in scene.edges])
    leaving = Counter([(edge.source, edge.kind) for edge in scene.edges])
    folds = {group.id for group in scene.groups if group.is_fold and not group.is_open}
    for edge in scene.edges:
        source, target, kind = edge.source, edge.target, edge.kind
        least = FEW_USERS if kind == "control" else LONGEST_ROW if target in folds else math.inf
        count = arriving[target, kind]
        yield Route(edge, source, target, gathers=count > least and count >= leaving[source, kind])


def _turn_downward(box: BoxPlan) -> dict[str, int]:
    """Reverse the few hops that close a cycle, and return an order of the members that all hops then follow."""
    number = {id: index for index, id in enumerate(box.ids.all)}
    arcs = [
        (number[upper], number[lower], route.edge.uses)
        for route, upper, lower in box.hops
        if upper != TOP and lower != BOTTOM and route.edge.kind != "back"
    ]
    order = forward_order(len(number), arcs)
    places = dict(zip(number, order, strict=True)) | dict.fromkeys(box.ids.header, -1)
    places |= {TOP: -2, BOTTOM: len(number)}
    for index, (route, upper, lower) in enumerate(box.hops):
        if places[upper] > places[lower]:
            route.upper, route.lower, route.upward = route.lower, route.upper, True
            route.gathers = False
            box.hops[index] = RoutePart(route, lower, upper)
    return places


def _at_hubs(box: BoxPlan, places: Mapping[str, int]) -> set[RoutePart]:
    if len(box.hops) <= LONGEST_ROW:
        return set()
    pairs = [(upper, lower, route.gathers and lower == BOTTOM) for route, upper, lower in box.hops]
    cut = at_hubs(box.ids, tuple(places.items()), tuple(dict.fromkeys(pairs)))
    return {hop for hop, pair in zip(box.hops, pairs, strict=True) if pair in cut}


def _ranks(box: BoxPlan, dot: Dot) -> dict[str, int]:
    pairs = frozenset([(upper, lower, route.edge.kind == "data") for route, upper, lower in box.hops])
    number, constraints = rank_constraints(box.ids, pairs)
    count = max(number.values()) + 1
    ranks = dot.solve(count, constraints) if count > 3 else [0, 2, 1]
    return {id: ranks[index] for id, index in number.items()}


def _in_thickets(box: BoxPlan) -> Iterator[RoutePart]:
    """The hops that run a long way among many others. The longest go first, which may save the rest."""
    ranks = box.ranks
    spans = [ranks[lower] - ranks[upper] - 1 for route, upper, lower in box.hops if not route.gathers]
    if max(spans, default=0) * (len(spans) - spans.count(0)) <= _MOST_CLUTTER:
        return  # Not even the longest beside all the others would be too much.
    wires: dict[Wire, list[RoutePart]] = {}
    for hop in sorted(box.hops, key=lambda hop: ranks[hop.lower]):
        if not hop.route.gathers:
            wires.setdefault(hop.route.wire, []).append(hop)
    stretches = []
    load: Counter[int] = Counter()
    for hops in wires.values():
        start = ranks[hops[0].upper] + 1
        for index, hop in enumerate(hops):
            stretches.append((range(start, ranks[hop.lower]), hops, index))
            load.update(stretches[-1][0])
            start = max(start, ranks[hop.lower])
    for passed, hops, index in sorted(stretches, key=lambda stretch: -len(stretch[0])):
        cluttered = len(passed) * max((load[rank] for rank in passed), default=0) > _MOST_CLUTTER
        if cluttered and index < len(hops) and hops[index].route.edge.kind != "back":
            load.subtract(range(passed.start, ranks[hops[-1].lower]))
            yield from hops[index:]
            del hops[index:]
