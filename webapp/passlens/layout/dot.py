"""The two questions that layout asks Graphviz's dot."""

from __future__ import annotations

import hashlib
import threading
import time
from array import array
from collections.abc import Sequence

import orjson
from cachetools import LRUCache

from passlens.layout.engine import ENGINE, LayoutError, Problem
from passlens.layout.ranking import forward_order

SECONDS_PER_VIEW = 10.0
_LARGE = 400
_ANSWERS: LRUCache[bytes, Sequence[int]] = LRUCache(1_000_000, getsizeof=lambda answer: len(answer) + 50)
"""Opening a group leaves most questions as they were."""
_lock = threading.Lock()

Constraint = tuple[int, int, int, int]
"""`tail, head, least, weight`: `head` is at least `least` greater than `tail`, and each unit between costs `weight`."""


class Dot:
    """For one view, whose questions share a time limit. If Graphviz fails, the answers are valid but not good."""

    def __init__(self) -> None:
        self.failure: str | None = None
        self._deadline = time.monotonic() + SECONDS_PER_VIEW

    def solve(self, count: int, constraints: Sequence[Constraint]) -> Sequence[int]:
        """The cheapest values for `count` variables under constraints that form no cycle.

        This is dot's ranking by network simplex. dot finds x coordinates by the same method, and so do we.
        """
        values = self._ask(
            Problem({"phase": 1} | ({"nslimit1": 4} if count > _LARGE else {}), count, constraints, "rank")
        )
        if values and all(values[head] - values[tail] >= least for tail, head, least, _ in constraints):
            return values
        # Graphviz reports success even when a number was too large for it.
        self.failure = self.failure or "Graphviz gave a wrong answer"
        places = forward_order(count, [(tail, head, 1) for tail, head, _, _ in constraints])
        lowest = [0] * count
        for tail, head, least, _ in sorted(constraints, key=lambda constraint: places[constraint[0]]):
            lowest[head] = max(lowest[head], lowest[tail] + least)
        return lowest

    def order(self, count: int, arcs: Sequence[tuple[int, int]]) -> Sequence[int]:
        """Each node's place in its rank, so that few arcs cross. Every arc must lead to the next rank."""
        effort = {"mclimit": 0.3} if count > _LARGE else {}
        return self._ask(Problem({"phase": 2, **effort}, count, arcs, "order")) or range(count)

    def _ask(self, problem: Problem) -> Sequence[int] | None:
        digest = hashlib.blake2b(orjson.dumps([*problem]), digest_size=16).digest()
        with _lock:
            if known := _ANSWERS.get(digest):
                return known
        if self.failure:
            return None
        try:
            answer = array("l", ENGINE.run(problem, max(0.01, self._deadline - time.monotonic())))
        except LayoutError as error:
            self.failure = str(error)
            return None
        with _lock:
            _ANSWERS[digest] = answer
        return answer
