"""Grows a matching along the edges from the pairs that it has, the best supported pairs first."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heappop, heappush

from passlens.diff.matching.evidence import ENOUGH, SURE, Evidence
from passlens.diff.matching.graph import NONE, Edge, MatchGraph

_MAX_PAIRS = 36
"""Neighbours of one kind are all tried against each other only up to this many pairs."""
_MAX_RIVALS = 16
_MARGIN = 0.1
_FEW = 4
_MAX_MEMBERS = 2000
"""A larger body is left to the fingerprints."""
_REACH, _MAX_REACHED = 4, 32

Group = tuple[list[int], list[int]]


class Matcher:
    """Holds the matching so far. Each new pair leads it to propose pairs among their neighbours."""

    def __init__(self, graph: MatchGraph) -> None:
        self.graph = graph
        self.partner = [NONE] * len(graph.items)
        self.evidence = Evidence(graph, self.partner)
        self._fresh: deque[int] = deque()
        """Matched nodes whose neighbours have not been looked at."""
        self._stalled: deque[int] = deque()
        """Matched nodes from which to look further, past ops that only one side has."""
        self._proposed: list[tuple[float, int, int]] = []
        self._doubtful: list[tuple[float, int, int]] = []
        self._rivals: dict[int, dict[int, float]] = {}
        self._hints: dict[tuple[int, int], float] = {}

    def match(self, old: int, new: int) -> None:
        if self.partner[old] == NONE == self.partner[new]:
            self.partner[old], self.partner[new] = new, old
            self._fresh.append(old)

    def propose(self, old: int, new: int, hint: float = 0.0) -> None:
        """`hint` is evidence that the score cannot see."""
        if hint:
            self._hints[old, new] = min(self._hints.get((old, new), 0.0) + hint, 2.0)
        score = self.score(old, new)
        if score >= ENOUGH:
            for node, rival in ((old, new), (new, old)):
                rivals = self._rivals.setdefault(node, {})
                if len(rivals) < _MAX_RIVALS or rival in rivals:
                    rivals[rival] = score
            heappush(self._proposed, (-score, old, new))

    def score(self, old: int, new: int) -> float:
        return self.evidence.score(old, new) + self._hints.get((old, new), 0.0)

    def groups(self, nodes: Iterable[int], signature: Callable[[int], Hashable]) -> Iterator[Group]:
        """The unmatched nodes with equal signatures, as those of `before` and those of `after`."""
        partner, split = self.partner, self.graph.split
        groups: dict[Hashable, Group] = {}
        for node in nodes:
            if partner[node] == NONE:
                key = signature(node)
                (groups.get(key) or groups.setdefault(key, ([], [])))[node >= split].append(node)
        return (group for group in groups.values() if group[0] and group[1])

    def settle(self, with_doubts: bool) -> None:
        """Matches all that follows. With doubts, also weak pairs and ties: one at a time, as each may decide others."""
        while True:
            if self._fresh:
                self._look_around(self._fresh.popleft())
            elif self._proposed:
                self._consider(*heappop(self._proposed))
            elif self._stalled:
                self._look_further(self._stalled.popleft())
            elif with_doubts and self._doubtful:
                self._decide(*heappop(self._doubtful))
            else:
                return

    def _consider(self, rank: float, old: int, new: int) -> None:
        partner = self.partner
        if partner[old] != NONE or partner[new] != NONE:
            return
        contested = any(
            score > -rank - _MARGIN and rival != other and partner[rival] == NONE
            for node, other in ((old, new), (new, old))
            for rival, score in self._rivals[node].items()
        )
        if contested or -rank < SURE:
            heappush(self._doubtful, (rank, old, new))
        else:
            self.match(old, new)

    def _decide(self, rank: float, old: int, new: int) -> None:
        if self.partner[old] == NONE == self.partner[new]:
            score = self.score(old, new)
            if score >= -rank:
                self.match(old, new)
            elif score >= ENOUGH:
                heappush(self._doubtful, (-score, old, new))

    def _look_around(self, old: int) -> None:
        graph, partner = self.graph, self.partner
        new = partner[old]
        stalled = False
        for edges in (graph.inputs, graph.users):
            olds = [node for node, _, _ in edges[old] if partner[node] == NONE]
            if olds and (news := [node for node, _, _ in edges[new] if partner[node] == NONE]):
                if self._match_obvious(olds, news):
                    continue
                stalled = True
                self._propose_alike(olds + news)
                if edges is graph.inputs and len(olds) * len(news) > _MAX_PAIRS:
                    self._propose_by_slot(edges[old], edges[new])
        if stalled:
            self._stalled.append(old)
        if 0 < len(graph.members.get(old, ())) <= _MAX_MEMBERS and new in graph.members:
            self._propose_alike(graph.members[old] + graph.members[new])
        outer, other = graph.holder[old], graph.holder[new]
        if NONE not in (outer, other) and self._may_match(outer, other):
            self.propose(outer, other)

    def _match_obvious(self, olds: list[int], news: list[int]) -> bool:
        """Matches neighbours that are each of a kind of their own and plainly the same, if all are."""
        kinds = {self.graph.kind[node] for node in olds[: _FEW + 1]}
        if not len(olds) == len(news) == len(kinds) <= _FEW or not all(map(self._is_obvious, olds, news)):
            return False
        for pair in zip(olds, news, strict=True):
            self.match(*pair)
        return True

    def _is_obvious(self, old: int, new: int) -> bool:
        """Equal nodes with equal neighbours, which nothing else has claimed. Most are, and need no score."""
        graph, partner = self.graph, self.partner
        key = graph.key
        if key[old] != key[new] or old in self._rivals or new in self._rivals or graph.scope[old] != graph.scope[new]:
            return False
        for edges in (graph.inputs, graph.users):
            if not len(edges[old]) == len(edges[new]) <= _FEW:
                return False
            for (one, slot, _), (other, other_slot, _) in zip(edges[old], edges[new], strict=True):
                alike = partner[one] == other or (partner[one] == NONE == partner[other] and key[one] == key[other])
                if not alike or slot != other_slot:
                    return False
        return True

    def _may_match(self, old: int, new: int) -> bool:
        return self.partner[old] == NONE == self.partner[new] and self.graph.kind[old] == self.graph.kind[new]

    def _propose_by_slot(self, olds: list[Edge], news: list[Edge]) -> None:
        for (old, slot, _), (new, other_slot, _) in zip(olds, news, strict=False):
            if slot == other_slot >= 0 and self._may_match(old, new):
                self.propose(old, new)

    def _propose_alike(self, nodes: list[int], hint: Callable[[int, int], float] | None = None) -> None:
        graph, evidence = self.graph, self.evidence
        for olds, news in self.groups(dict.fromkeys(nodes), graph.kind.__getitem__):
            parts: Iterable[Group] = [(olds, news)]
            if len(olds) * len(news) > _MAX_PAIRS:
                parts = self.groups(olds + news, lambda node: (graph.key[node], evidence.shape(node)))
            for some, others in parts:
                if len(some) * len(others) <= _MAX_PAIRS:
                    for old in some:
                        for new in others:
                            self.propose(old, new, hint(old, new) if hint else 0.0)

    def _look_further(self, old: int) -> None:
        for edges in (self.graph.inputs, self.graph.users):
            olds = self._reach(old, edges)
            if olds and (news := self._reach(self.partner[old], edges)):
                self._propose_reached(olds | news)

    def _propose_reached(self, distance: dict[int, int]) -> None:
        def hint(old: int, new: int) -> float:
            steps = distance[old] + distance[new]
            return 3.0 / steps if steps > 2 else 0.0

        self._propose_alike(list(distance), hint)

    def _reach(self, start: int, edges: list[list[Edge]]) -> dict[int, int]:
        """The unmatched nodes within a few steps over unmatched nodes, with the steps to each."""
        distance: dict[int, int] = {}
        layer = [start]
        for steps in range(1, _REACH + 1):
            found = (other for node in layer for other, _, _ in edges[node][: _MAX_REACHED + 1])
            layer = [node for node in dict.fromkeys(found) if self.partner[node] == NONE and node not in distance]
            if len(distance) + len(layer) > _MAX_REACHED:
                break
            distance |= dict.fromkeys(layer, steps)
        return distance
