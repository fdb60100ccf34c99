"""Where everything in a scene goes: each unit of the plan is solved, innermost first, and the results are joined."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field

from passlens.layout.cards import Card, set_card
from passlens.layout.engine import LayoutError
from passlens.layout.plan import Anchor, End, Plan, Port, Spot, Unit
from passlens.layout.problem import PADDING, Arc, Cluster, Curve, Node, Problem, Rect, Solution
from passlens.layout.solving import Solver
from passlens.layout.stubs import make_stubs
from passlens.scene.elements import Edge, Element
from passlens.scene.view import View

MARGIN = 16
_FEW_PORTS = 4
_LEAVES_IN_A_ROW = 6
_WIDEST_ROW = 1300
_WIDE = 400
"""Edges into a box wider than this run a long way sideways."""


@dataclass
class Layout:
    cards: dict[Element, Card]
    width: int = 0
    height: int = 0
    rects: dict[Element, Rect] = field(default_factory=dict)
    routes: dict[Edge, list[Curve]] = field(default_factory=dict)
    """From source to target, with straight lines between the curves. A stub has none, or one that stops at a box."""
    failure: str | None = None
    """Why a simpler layout was used."""


@dataclass
class _Solved:
    solution: Solution
    spots: dict[Spot, int]
    arcs: list[int]
    """For each hop, its arc."""
    width: int
    height: int
    left: float
    top: float
    """Where the solution lies in its box."""

    def port_x(self, port: Port) -> int:
        return round(self.left + self.solution.nodes[self.spots[port]].x) + 1


def lay_out(scene: View) -> Layout:
    solver = Solver()
    try:
        layout = _lay_out(scene, Plan(scene, nested=True), solver)
    except LayoutError:
        layout = _lay_out(scene, Plan(scene, nested=False), solver)
    layout.failure = str(solver.failure) if solver.failure else None
    return layout


def _lay_out(scene: View, plan: Plan, solver: Solver) -> Layout:
    stubs = make_stubs(scene, plan.stubs)
    layout = Layout({element: set_card(element, stubs.get(element, [])) for element in scene.elements})
    solved: dict[Element | None, _Solved] = {}
    for unit in reversed(plan.units):
        solved[unit.box] = _solve(unit, layout.cards, solved, solver)
    layout.width, layout.height = solved[None].width, solved[None].height
    for unit in plan.units:
        _place(unit, solved[unit.box], layout)
    for edge in plan.upward & layout.routes.keys():
        layout.routes[edge] = [curve[::-1] for curve in reversed(layout.routes[edge])]
    return layout


def _solve(unit: Unit, cards: dict[Element, Card], solved: dict[Element | None, _Solved], solver: Solver) -> _Solved:
    cluster_at: dict[Element | None, int] = {cluster: number for number, cluster in enumerate(unit.clusters)}
    ends = [end for hop in unit.hops for end in (hop.upper, hop.lower)]
    every: list[Spot] = [*unit.members, *(end.spot for end in ends)]
    spots = {spot: number for number, spot in enumerate(dict.fromkeys(every))}

    def port_x(end: End) -> int | None:
        return solved[end.spot].port_x(end.port) if end.port and isinstance(end.spot, Element) else None

    def node(spot: Spot) -> Node:
        if isinstance(spot, Port):
            return Node(2, 2, pin=spot.pin)
        if isinstance(spot, Anchor):
            return Node(2, 2, cluster_at[spot.cluster])
        size = solved[spot] if spot.is_open else cards[spot]
        ports = {x for end in ends if end.spot is spot and (x := port_x(end))} if spot.is_open else ()
        return Node(size.width, size.height, cluster_at.get(spot.parent), ports=tuple(sorted(ports)))

    def border(end: End) -> int | None:
        return cluster_at[end.spot.cluster] if isinstance(end.spot, Anchor) else None

    wide = any(solved[box].width > _WIDE for box in unit.members if box.is_open)
    busy = len(unit.members) > 1 and sum(isinstance(spot, Port) for spot in spots) > _FEW_PORTS
    arcs: dict[tuple[Arc, object], int] = {}
    hop_arcs = []
    for edge, upper, lower in unit.hops:
        arc = Arc(spots[upper.spot], spots[lower.spot], port_x(upper), port_x(lower), border(upper), border(lower))
        # Short edges between plain nodes pull hardest, or nodes would drift apart towards far-off ports.
        if not any(end.port or isinstance(end.spot, Port) for end in (upper, lower)):
            arc = arc._replace(weight=4 if edge.kind == "data" else 2)
        elif upper.port or lower.port:
            from_border = isinstance(upper.spot, Port) or isinstance(lower.spot, Port)
            roomy = busy if from_border else wide or (upper.port and lower.port)  # A rank in which to cross others.
            arc = arc._replace(length=2 if roomy else 1)
        hop_arcs.append(arcs.setdefault((arc, (edge.kind, edge.status, edge.crossing)), len(arcs)))
    ties = (Arc(spots[a], spots[b], visible=False) for a, b in unit.ties if a in spots and b in spots)
    clusters = (
        Cluster(cluster_at.get(one.parent), cards[one].width - 16, cards[one].height - 10) for one in unit.clusters
    )
    nodes = tuple(map(node, spots))
    staggered = _staggered([arc for arc, _ in arcs], spots, nodes)
    solution = solver.solve(Problem(nodes, (*staggered, *ties), tuple(clusters)))
    header = cards[unit.box] if unit.box else Card()
    margin = PADDING if unit.box else MARGIN
    width = max(math.ceil(solution.width) + 2 * margin, header.width)
    top = header.height + 4 if unit.box else margin
    height = math.ceil(top + solution.height + margin)
    return _Solved(solution, spots, hop_arcs, width, height, (width - solution.width) / 2, top)


def _staggered(arcs: list[Arc], spots: dict[Spot, int], nodes: tuple[Node, ...]) -> list[Arc]:
    """Many leaves on one node are spread over three ranks, or they would make one very long row."""
    degree = Counter(end for arc in arcs for end in (arc.tail, arc.head))
    leaves = {number for spot, number in spots.items() if degree[number] == 1 and isinstance(spot, Element)}
    fans: dict[tuple[int, bool], list[int]] = {}
    for number, arc in enumerate(arcs):
        if arc.tail in leaves or arc.head in leaves:
            fans.setdefault((arc.head, True) if arc.tail in leaves else (arc.tail, False), []).append(number)
    for (_, inward), fan in fans.items():
        widths = [nodes[arcs[number].tail if inward else arcs[number].head].width for number in fan]
        if len(fan) > _LEAVES_IN_A_ROW or (sum(widths) > _WIDEST_ROW and max(widths) <= _WIDE):
            for place, number in enumerate(fan):
                arcs[number] = arcs[number]._replace(length=arcs[number].length + place % 3)
    return arcs


def _place(unit: Unit, solved: _Solved, layout: Layout) -> None:
    box = layout.rects[unit.box] if unit.box else Rect(0, 0, 0, 0)
    x, y, solution = box.x + solved.left, box.y + solved.top, solved.solution
    for member in unit.members:
        layout.rects[member] = solution.nodes[solved.spots[member]].moved(x, y)
    for cluster, rect in zip(unit.clusters, solution.clusters, strict=True):
        layout.rects[cluster] = rect.moved(x, y)
    for hop, arc in zip(unit.hops, solved.arcs, strict=True):
        # Outer units come first, so a piece that ends at a port goes ahead of what is there already.
        route = layout.routes.setdefault(hop.edge, [])
        curve = [(px + x, py + y) for px, py in solution.curves[arc]]
        route.insert(0 if isinstance(hop.lower.spot, Port) else len(route), curve)
