"""Orders and depths in a graph whose nodes are numbered."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence


def forward_order(count: int, arcs: Sequence[tuple[int, int, int]]) -> list[int]:
    """Each node's place in an order that few of the weighted arcs go against."""
    if all(tail <= head for tail, head, _ in arcs):
        return list(range(count))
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


def depths(places: Sequence[int], arcs: Iterable[tuple[int, int]]) -> list[int]:
    """For arcs that follow the order, the longest path to each node."""
    depth = [0] * len(places)
    for tail, head in sorted(arcs, key=lambda arc: places[arc[0]]):
        depth[head] = max(depth[head], depth[tail] + 1)
    return depth
