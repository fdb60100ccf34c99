"""A quick estimate of the ranks that Graphviz will choose, which tells what a layout will cost."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence


def forward_order(count: int, arcs: Iterable[tuple[int, int, int]]) -> list[int]:
    """Each node's place in an order that few of the weighted arcs go against."""
    onward: list[list[tuple[int, int]]] = [[] for _ in range(count)]
    waiting, leaving = [0] * count, [0] * count
    for tail, head, weight in arcs:
        if tail != head:
            onward[tail].append((head, weight))
            waiting[head] += weight
            leaving[tail] += weight
    places: dict[int, int] = {}
    ready = [node for node in range(count) if not waiting[node]]
    while len(places) < count:
        if ready:
            node = heapq.heappop(ready)
        else:
            left = (node for node in range(count) if node not in places and leaving[node])
            node = min(left, key=lambda node: waiting[node] / (waiting[node] + leaving[node]))
        places[node] = len(places)
        for head, weight in onward[node]:
            waiting[head] -= weight
            if not waiting[head] and head not in places:
                heapq.heappush(ready, head)
    return [places[node] for node in range(count)]


def ranks(places: Sequence[int], arcs: Sequence[tuple[int, int]]) -> list[int]:
    """For arcs that follow the order: longest paths, then each node that mostly feeds others pulled down to them."""
    above: list[list[int]] = [[] for _ in places]
    below: list[list[int]] = [[] for _ in places]
    for tail, head in arcs:
        below[tail].append(head)
        above[head].append(tail)
    order = sorted(range(len(places)), key=places.__getitem__)
    rank = depths(places, arcs)
    free = [False] * len(places)
    for node in order:
        free[node] = all(free[tail] and len(below[tail]) == 1 for tail in above[node])
    for node in reversed(order):
        if below[node] and (free[node] or len(below[node]) > len(above[node])):
            rank[node] = min(rank[head] for head in below[node]) - 1
    return rank


def in_cycles(arcs: set[tuple[int, int]]) -> set[int]:
    """The nodes that lie on a cycle or between two: what is left when sources and sinks are peeled off."""
    arcs = {(tail, head) for tail, head in arcs if tail != head}
    while True:
        inner = {tail for tail, _ in arcs} & {head for _, head in arcs}
        remaining = {(tail, head) for tail, head in arcs if tail in inner and head in inner}
        if len(remaining) == len(arcs):
            return inner
        arcs = remaining


def depths(places: Sequence[int], arcs: Iterable[tuple[int, int]]) -> list[int]:
    """For arcs that follow the order, the longest path to each node."""
    depth = [0] * len(places)
    for tail, head in sorted(arcs, key=lambda arc: places[arc[0]]):
        depth[head] = max(depth[head], depth[tail] + 1)
    return depth
