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
from typing import NamedTuple

from passlens.layout.dot import Dot
from passlens.layout.ranking import depths, forward_order
from passlens.scene.model import Edge, Group, Node, Scene

TOP, BOTTOM = "^", "$"
"""A box's borders, in the place of a member's id."""

_HUB = 32
_FEW_USERS = 3
_LONGEST_ROW = 8
_KEPT_AT_A_HUB = 3
_MOST_CLUTTER = 200
"""For a stretch of wire: the ranks that it passes, times the most wires that run beside it."""
_LEAVES_IN_A_ROW = 6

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

    def pins(self, place: str) -> list[str]:
        return [one.id for one in self.members if self.group and isinstance(one, Node) and one.pin == place]

    def arms(self) -> list[str]:
        """The branches of an `if` or the like, which stand side by side in their own order."""
        return [one.id for one in self.members if self.group and isinstance(one, Group) and one.kind == "branch"]

    def fixed(self) -> list[str]:
        """The members that keep to a border."""
        return [*self.pins("top"), *self.arms(), *self.pins("bottom")]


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
        for route in _routes(scene):
            self._add(route)
        for id, box in self.boxes.items():
            places = _turn_downward(box)
            self._cut(id, set(_at_hubs(box, places)))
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
            box = next(box for box in sources if box in targets)
            self.boxes[box].hops.append(RoutePart(route, sources[box], targets[box]))

    def _cut(self, id: str | None, hops: set[RoutePart]) -> None:
        """An edge that is cut on its way in or out still runs to the box's border."""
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
    arriving = Counter((edge.target, edge.kind) for edge in scene.edges)
    leaving = Counter((edge.source, edge.kind) for edge in scene.edges)
    for edge in scene.edges:
        target, count = scene.by_id[edge.target], arriving[edge.target, edge.kind]
        is_fold = isinstance(target, Group) and target.is_fold and not target.is_open
        least = _FEW_USERS if edge.kind == "control" else _LONGEST_ROW if is_fold else math.inf
        yield Route(edge, edge.source, edge.target, gathers=count > least and count >= leaving[edge.source, edge.kind])


def _turn_downward(box: BoxPlan) -> dict[str, int]:
    """Reverse the few hops that close a cycle, and return an order of the members that all hops then follow."""
    number = {member.id: index for index, member in enumerate(box.members)}
    inner = [hop for hop in box.hops if hop.upper != TOP and hop.lower != BOTTOM and hop.route.edge.kind != "back"]
    order = forward_order(len(number), ((number[hop.upper], number[hop.lower], hop.route.edge.count) for hop in inner))
    places = dict(zip(number, order, strict=True)) | dict.fromkeys(box.pins("header"), -1)
    places |= {TOP: -2, BOTTOM: len(number)}
    for index, (route, upper, lower) in enumerate(box.hops):
        if places[upper] > places[lower]:
            route.upper, route.lower, route.upward = route.lower, route.upper, True
            route.gathers = False
            box.hops[index] = RoutePart(route, lower, upper)
    return places


def _at_hubs(box: BoxPlan, places: Mapping[str, int]) -> Iterator[RoutePart]:
    """A member or border with very many neighbours keeps the few that carry the flow on, if it has any.

    So does one whose neighbours would stand side by side in a long row. Leaves need not, as they can be staggered.
    """
    if len(box.hops) <= _LONGEST_ROW:
        return
    number = {id: index for index, id in enumerate(places)}
    pairs = {(number[hop.upper], number[hop.lower]) for hop in box.hops}
    degree = Counter(end for pair in pairs for end in pair)
    above = depths(list(places.values()), pairs)
    below = depths([-place for place in places.values()], ((lower, upper) for upper, lower in pairs))
    fixed = set(box.fixed())
    for outward, reach in ((True, below), (False, above)):
        fans: dict[str, dict[str, list[RoutePart]]] = {}
        for hop in box.hops:
            near, far = (hop.upper, hop.lower) if outward else (hop.lower, hop.upper)
            if not (hop.route.gathers and near == BOTTOM):
                fans.setdefault(near, {}).setdefault(far, []).append(hop)
        for fan in (fan for fan in fans.values() if len(fan) > _LONGEST_ROW):
            rows = Counter(
                (above[number[far]], below[number[far]]) for far in fan if degree[number[far]] > 1 and far not in fixed
            )
            if len(fan) > _HUB or max(rows.values(), default=0) > _LONGEST_ROW:
                flowing = sorted((far for far in fan if reach[number[far]] > 1), key=lambda far: -reach[number[far]])
                kept = flowing[:_KEPT_AT_A_HUB]
                yield from (hop for far, hops in fan.items() if far not in kept for hop in hops)


def _ranks(box: BoxPlan, dot: Dot) -> dict[str, int]:
    """Only pairs of members count, so opening one of them changes no rank here."""
    header = box.pins("header")
    body = [member.id for member in box.members if member.id not in header]
    number = {TOP: 0, BOTTOM: 1} | dict.fromkeys(header, 0) | {id: index for index, id in enumerate(body, 2)}
    weights: dict[tuple[int, int], int] = {}
    users = Counter(upper for upper, _ in {(hop.upper, hop.lower) for hop in box.hops})
    ends = set(box.pins("bottom"))
    for route, upper, lower in box.hops:
        pair = number[upper], number[lower]
        # The edges of a value with many users share a wire, so each may be long at little cost.
        is_slack = users[upper] > _FEW_USERS or lower in ends
        weight = 1 if route.edge.kind != "data" or min(pair) < 2 else 2 if is_slack else 5
        weights[pair] = max(weights.get(pair, 0), weight)
    weights.pop((0, 0), None)
    fed, feeding = {lower for upper, lower in weights if upper}, {upper for upper, lower in weights if lower != 1}
    stagger = dict(_staggered(sorted(weights), {number[id] for id in box.fixed()}))
    weights |= {(0, number[id]): 100 for id in (*box.pins("top"), *box.arms()) if number[id] not in fed}
    weights |= {(number[id], 1): 100 for id in box.pins("bottom") if number[id] not in feeding}
    for id in body:
        if number[id] not in fed:
            weights.setdefault((0, number[id]), 0)
        if number[id] not in feeding:
            weights.setdefault((number[id], 1), 0)
    weights.setdefault((0, 1), 1)
    if box.pins("top"):  # They have the first row to themselves.
        fixed = set(box.fixed())
        stagger |= {(0, number[id]): 1 for id in body if id not in fixed and (0, number[id]) not in stagger}
    constraints = [(*pair, 1 + stagger.get(pair, 0), weight) for pair, weight in sorted(weights.items())]
    ranks = dot.solve(len(body) + 2, constraints) if len(body) > 1 else [0, 2, 1]
    return {id: ranks[index] for id, index in number.items()}


def _staggered(pairs: list[tuple[int, int]], fixed: set[int]) -> Iterator[tuple[tuple[int, int], int]]:
    """Many leaves on one member are spread over several ranks, or they would make one very long row."""
    degree = Counter(end for pair in pairs for end in pair)
    fans: dict[tuple[int, bool], list[tuple[int, int]]] = {}
    for pair in pairs:
        leaf = next((end for end in pair if degree[end] == 1 and end > 1 and end not in fixed), None)
        if leaf is not None:
            fans.setdefault((sum(pair) - leaf, leaf == pair[0]), []).append(pair)
    for (_, is_above), fan in fans.items():
        rows = math.ceil(len(fan) / _LEAVES_IN_A_ROW)
        for place, pair in enumerate(fan):  # They read in the order of the program, from the top.
            row = place * rows // len(fan)
            yield pair, rows - 1 - row if is_above else row


def _in_thickets(box: BoxPlan) -> Iterator[RoutePart]:
    """The hops that run a long way among many others. The longest go first, which may save the rest."""
    ranks = box.ranks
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
