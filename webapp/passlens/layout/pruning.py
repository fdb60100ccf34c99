"""Which arcs of one layout are not worth routing: those of a hub, of a crowded border, and the longest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from passlens.layout.ranking import depths, ranks

Pair = tuple[int, int]
_HUB = 20
_KEPT_AT_A_HUB = 3
_NEAR_BORDER = 2
_FAR_FROM_BORDER = 16


@dataclass
class Sketch:
    """A layout's graph, with its nodes numbered."""

    places: Sequence[int]
    """An order that all arcs follow."""
    lanes: dict[Pair, int]
    """For each pair of nodes that is joined, how many lines run side by side."""
    precious: set[Pair]
    """Back edges, which make a loop look like one."""
    pins: dict[int, str]
    most_ports: int
    allowed: int
    """How many ranks all lines together may pass over. This is what Graphviz's time follows."""


def prune(sketch: Sketch) -> set[Pair]:
    above = depths(sketch.places, sketch.lanes)
    below = depths([-place for place in sketch.places], ((head, tail) for tail, head in sketch.lanes))
    dropped = {*_at_hubs(sketch, above, below), *_at_borders(sketch, above, below)}
    kept = [pair for pair in sketch.lanes if pair not in dropped]
    rank = ranks(sketch.places, kept)
    lowest, highest = min(rank, default=0), max(rank, default=0)
    for port, pin in sketch.pins.items():
        rank[port] = lowest if pin == "top" else highest
    passed = {(tail, head): max(0, rank[head] - rank[tail] - 1) for tail, head in kept}
    cost = sum(count * sketch.lanes[pair] for pair, count in passed.items())
    for pair in sorted(kept, key=lambda pair: (pair in sketch.precious, -passed[pair])):
        strays = passed[pair] > _FAR_FROM_BORDER and len(sketch.pins) > 4 and any(end in sketch.pins for end in pair)
        if strays or (cost > sketch.allowed and passed[pair]):
            cost -= passed[pair] * sketch.lanes[pair]
            dropped.add(pair)
    return dropped


def _at_hubs(sketch: Sketch, above: list[int], below: list[int]) -> Iterator[Pair]:
    """A hub keeps the few neighbours that carry the flow on, if it has any."""
    for end, reach in ((0, below), (1, above)):
        fans: dict[int, list[Pair]] = {}
        for pair in sketch.lanes:
            fans.setdefault(pair[end], []).append(pair)
        for fan in (fan for fan in fans.values() if len(fan) > _HUB):
            flowing = sorted((-reach[pair[1 - end]], pair) for pair in fan if reach[pair[1 - end]] > 1)
            yield from set(fan) - {pair for _, pair in flowing[:_KEPT_AT_A_HUB]}


def _at_borders(sketch: Sketch, above: list[int], below: list[int]) -> Iterator[Pair]:
    """Where a border has many ports, only the edges that end close to it go on inside."""
    for end, pin, distance in ((0, "top", above), (1, "bottom", below)):
        passing = [pair for pair in sketch.lanes if sketch.pins.get(pair[end]) == pin]
        if len({pair[end] for pair in passing}) > sketch.most_ports:
            near = [pair for pair in passing if distance[pair[1 - end]] <= _NEAR_BORDER]
            yield from set(passing) - set(near if len(near) <= 2 * sketch.most_ports else ())
