"""Dividing a scene into layouts that Graphviz does quickly.

Its cost follows how many ranks the edges span, and grows steeply with clusters, which also sprawl. So each open
group is laid out alone and placed as a box, with ports where edges pass its border. Only groups that edges leave and
come back to, such as two devices that take turns, become real clusters. The longest edges and those of a hub are not
routed at all: they become stubs.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from passlens.layout.pruning import Sketch, prune
from passlens.layout.ranking import forward_order, in_cycles
from passlens.scene.elements import Edge, Element
from passlens.scene.parts import FOLDS
from passlens.scene.view import View

_MOST_NESTED = 190
_MOST_PORTS = 12
_MOST_TIES = 6


class Port(NamedTuple):
    """Edges of one style from one upper end share their way through a border."""

    pin: str
    upper: Element
    style: tuple[object, ...]


class Anchor(NamedTuple):
    """A point in a cluster, for the edges that enter or leave the cluster as a whole."""

    cluster: Element
    leaving: bool


Spot = Element | Port | Anchor


class End(NamedTuple):
    spot: Spot
    port: Port | None = None
    """Where the spot is a box laid out alone, the port that the edge goes on through."""


class Hop(NamedTuple):
    """The part of an edge that lies in one unit, from top to bottom."""

    edge: Edge
    upper: End
    lower: End


@dataclass(eq=False)
class Unit:
    """What one layout places."""

    box: Element | None
    members: list[Element] = field(default_factory=list)
    """Nodes, closed groups and boxes that are laid out alone."""
    clusters: list[Element] = field(default_factory=list)
    hops: list[Hop] = field(default_factory=list)
    ties: list[tuple[Spot, Spot]] = field(default_factory=list)
    """Unseen arcs that keep an anchor above or below what its cluster holds."""


class Plan:
    def __init__(self, scene: View, nested: bool) -> None:
        self.units = [Unit(None)]
        """Each ahead of those inside it."""
        self.alone: dict[Element, Unit] = {}
        self.stubs: dict[Edge, list[Element]] = {}
        """The ends that an edge's route does not reach."""
        self.upward: set[Edge] = set()
        self._unit_of: dict[Element, Unit] = {}
        self._divide(scene, nested)
        own: dict[Unit, list[tuple[Edge, Spot, Spot]]] = {unit: [] for unit in self.units}
        for edge in scene.edges:
            if (
                edge.source in edge.target.ancestors()
                or edge.target in edge.source.ancestors()
                or (edge.source is edge.target and edge.source.is_open)
            ):
                self.stubs[edge] = [edge.source, edge.target]
                continue
            sources, targets = self._chain(edge.source, True), self._chain(edge.target, False)
            unit = next(unit for unit in sources if unit in targets)
            own[unit].append((edge, sources[unit], targets[unit]))
        for unit in self.units:
            self._route(unit, own[unit])
        self._close_ports()

    def _divide(self, scene: View, nested: bool) -> None:
        for unit in self.units:  # Grows as boxes are found.
            unit.members = unit.box.children if unit.box else [one for one in scene.elements if one.parent is None]
            while nested and (tangled := _tangled(unit.members, scene.edges)):
                members = [inner for one in unit.members for inner in (one.children if one in tangled else [one])]
                if len(members) + len(unit.clusters) > _MOST_NESTED:
                    break
                unit.members, unit.clusters = members, unit.clusters + tangled
            self._unit_of |= dict.fromkeys((*unit.members, *unit.clusters), unit)
            self.units += [self.alone.setdefault(box, Unit(box)) for box in unit.members if box.is_open]

    def _chain(self, element: Element, leaving: bool) -> dict[Unit, Spot]:
        """What stands for the element in its own unit and in each around that."""
        unit = self._unit_of[element]
        is_cluster = element.is_open and element not in self.alone
        chain: dict[Unit, Spot] = {unit: Anchor(element, leaving) if is_cluster else element}
        while unit.box:
            chain[outer := self._unit_of[unit.box]] = unit.box
            unit = outer
        return chain

    def _route(self, unit: Unit, own: list[tuple[Edge, Spot, Spot]]) -> None:
        through = [(hop.upper.spot, hop.lower.spot) for hop in unit.hops]
        ends = (spot for pair in (*through, *((source, target) for _, source, target in own)) for spot in pair)
        index = {spot: number for number, spot in enumerate(dict.fromkeys((*unit.members, *ends)))}
        ties = _ties([spot for spot in index if isinstance(spot, Anchor)], unit, own)
        forward = [(a, b, len(edge.links)) for edge, a, b in own if edge.kind != "back"]
        forward += [(a, b, 1) for a, b in ties]
        places = forward_order(len(index), ((index[a], index[b], weight) for a, b, weight in forward))
        for spot, number in index.items():
            if isinstance(spot, Port):
                places[number] = -1 if spot.pin == "top" else len(index)
        unit.ties = [(a, b) for a, b in ties if places[index[a]] < places[index[b]]]
        fresh = []
        for edge, source, target in own:
            if places[index[source]] > places[index[target]]:
                self.upward.add(edge)
                source, target = target, source
            fresh.append(Hop(edge, End(source), End(target)))
        unit.hops += fresh
        self._prune(unit, index, places)
        unit.hops = [self._pass_on(hop) for hop in unit.hops]

    def _pass_on(self, hop: Hop) -> Hop:
        """Where an end lies inside a box that is laid out alone, continue the edge in there."""
        edge, upward = hop.edge, hop.edge in self.upward
        top, bottom = self._ends(edge)
        upper, lower = hop.upper, hop.lower
        if isinstance(upper.spot, Element) and upper.spot is not top:
            inner, upper = self.alone[upper.spot], End(upper.spot, port := self._port("bottom", edge))
            inner.hops.append(Hop(edge, End(self._chain(top, not upward)[inner]), End(port)))
        if isinstance(lower.spot, Element) and lower.spot is not bottom:
            inner, lower = self.alone[lower.spot], End(lower.spot, port := self._port("top", edge))
            inner.hops.append(Hop(edge, End(port), End(self._chain(bottom, upward)[inner])))
        return Hop(edge, upper, lower)

    def _prune(self, unit: Unit, index: dict[Spot, int], places: list[int]) -> None:
        """An edge that is dropped on its way in from a port still runs up to the box."""
        bundles: dict[tuple[int, int], list[Hop]] = {}
        for hop in unit.hops:
            if hop.upper.spot != hop.lower.spot:
                bundles.setdefault((index[hop.upper.spot], index[hop.lower.spot]), []).append(hop)
        size, is_fold = len(unit.members), unit.box is not None and unit.box.kind in FOLDS
        sketch = Sketch(
            places,
            {pair: min(_MOST_PORTS, len({self._port("", hop.edge) for hop in hops})) for pair, hops in bundles.items()},
            {pair for pair, hops in bundles.items() if hops[0].edge.kind == "back"},
            {number: spot.pin for spot, number in index.items() if isinstance(spot, Port)},
            _MOST_PORTS // 2 if is_fold else _MOST_PORTS,
            allowed=min(40 + 6 * size, 260 + 3 * size) + 200 * bool(unit.clusters),
        )
        dropped = {hop: None for pair in sorted(prune(sketch)) for hop in bundles[pair]}
        for edge, upper, lower in dropped:
            top, bottom = self._ends(edge)
            cut = [bottom] if isinstance(upper.spot, Port) else [top] if isinstance(lower.spot, Port) else [top, bottom]
            self.stubs.setdefault(edge, []).extend(cut)
        unit.hops = [hop for hop in unit.hops if hop not in dropped]

    def _ends(self, edge: Edge) -> tuple[Element, Element]:
        return (edge.target, edge.source) if edge in self.upward else (edge.source, edge.target)

    def _port(self, pin: str, edge: Edge) -> Port:
        return Port(pin, self._ends(edge)[0], (edge.kind, edge.status, edge.crossing, edge in self.upward))

    def _close_ports(self) -> None:
        """Where an edge does not go on inside a box, it ends anywhere on the border."""
        going_on = {(unit.box, hop.edge) for unit in self.units for hop in unit.hops}

        def settled(edge: Edge, end: End) -> End:
            return end if (end.spot, edge) in going_on else End(end.spot)

        for unit in self.units:
            unit.hops = [Hop(edge, settled(edge, upper), settled(edge, lower)) for edge, upper, lower in unit.hops]


def _tangled(members: list[Element], edges: list[Edge]) -> list[Element]:
    """The open groups that edges leave and come back to. Folds are never among them: opening one must not reshuffle
    the picture around it."""
    boxes = [
        one
        for one in members
        if one.is_open and not (one.kind in FOLDS and one.branch.instance.outline.folding.crowded)
    ]
    if not boxes:
        return []
    holder: dict[Element, int] = {}
    for number, member in enumerate(members):
        pending = [member]
        while pending:
            holder[inner := pending.pop()] = number
            pending += inner.children
    inside = (edge for edge in edges if edge.kind != "back" and edge.source in holder and edge.target in holder)
    cyclic = in_cycles({(holder[edge.source], holder[edge.target]) for edge in inside})
    return [box for box in boxes if holder[box] in cyclic]


def _ties(anchors: list[Anchor], unit: Unit, own: list[tuple[Edge, Spot, Spot]]) -> list[tuple[Spot, Spot]]:
    ties: list[tuple[Spot, Spot]] = []
    for anchor in anchors:
        inside = {member: None for member in unit.members if anchor.cluster in member.ancestors()}
        inner = [(a, b) for edge, a, b in own if a in inside and b in inside and edge.kind != "back"]
        covered = {a if anchor.leaving else b for a, b in inner}
        outermost = [member for member in inside if member not in covered][:_MOST_TIES]
        ties += [(member, anchor) if anchor.leaving else (anchor, member) for member in outermost]
    return ties
