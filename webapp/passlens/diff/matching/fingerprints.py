"""Hashes of all that lies upstream and downstream of a node. They do not depend on the order of the ops."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.diff.matching.graph import CONTROL, NONE, Edge, MatchGraph


class Fingerprints:
    """Hashes of the unmatched nodes. A matched node stands for itself, so what lies beyond it no longer counts."""

    def __init__(self, graph: MatchGraph, partner: Sequence[int], labels: Sequence[int], with_control: bool) -> None:
        self.nodes = [node for node, other in enumerate(partner) if other == NONE]
        self._labels = [
            label if other == NONE else hash((min(node, other), NONE))
            for node, (label, other) in enumerate(zip(labels, partner, strict=True))
        ]
        self._ignored = CONTROL - 1 if with_control else CONTROL
        order = self._order(graph, partner)
        self.up = self._spread(order, graph.inputs)
        self.down = self._spread(order[::-1], graph.users)

    def _order(self, graph: MatchGraph, partner: Sequence[int]) -> list[list[int]]:
        """Layers, each fed by earlier ones only. The nodes in and between cycles form one layer in the middle."""
        left = [other == NONE for other in partner]
        head = self._peel(self.nodes, left, graph.inputs, graph.users)
        tail = self._peel([node for node in self.nodes if left[node]], left, graph.users, graph.inputs)
        return [*head, [node for node in self.nodes if left[node]], *reversed(tail)]

    def _peel(
        self, nodes: list[int], left: list[bool], sources: list[list[Edge]], targets: list[list[Edge]]
    ) -> list[list[int]]:
        ignored, waiting = self._ignored, {}
        for node in nodes:
            count = 0
            for other, slot, _ in sources[node]:
                if left[other] and slot != ignored:
                    count += 1
            waiting[node] = count
        layers, layer = [], [node for node in nodes if not waiting[node]]
        while layer:
            layers.append(layer)
            layer = []
            for node in layers[-1]:
                left[node] = False
                for other, slot, _ in targets[node]:
                    if left[other] and slot != ignored:
                        waiting[other] -= 1
                        if not waiting[other]:
                            layer.append(other)
        return layers

    def _spread(self, layers: list[list[int]], edges: list[list[Edge]]) -> list[int]:
        ignored, hashes = self._ignored, self._labels.copy()
        for layer in layers:
            fresh = []
            for node in layer:
                total = 0
                for other, slot, output in edges[node]:
                    if slot != ignored:
                        total += hash((hashes[other], slot, output))
                fresh.append(hash((hashes[node], total)))
            for node, value in zip(layer, fresh, strict=True):
                hashes[node] = value
        return hashes
