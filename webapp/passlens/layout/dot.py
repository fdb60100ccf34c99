"""The two questions that layout asks Graphviz's dot. Both are in numbers only: users' text never reaches it."""

from __future__ import annotations

import hashlib
import threading
import time
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import orjson
from cachetools import LRUCache

from passlens.layout.engine import ENGINE, LayoutError
from passlens.layout.ranking import forward_order

SECONDS_PER_VIEW = 10.0
_LARGE = 400
_ANSWERS: LRUCache[bytes, Sequence[int]] = LRUCache(1_000_000, getsizeof=lambda answer: len(answer) + 50)
"""Opening a group leaves most questions as they were."""
_lock = threading.Lock()


class Constraint(NamedTuple):
    """`head` is at least `least` greater than `tail`, and each unit between them costs `weight`."""

    tail: int
    head: int
    least: int = 1
    weight: int = 1


class Dot:
    """For one view, whose questions share a time limit. If Graphviz fails, the answers are valid but not good."""

    def __init__(self) -> None:
        self.failure: str | None = None
        self._deadline = time.monotonic() + SECONDS_PER_VIEW

    def solve(self, count: int, constraints: Sequence[Constraint]) -> Sequence[int]:
        """The cheapest values for `count` variables under constraints that form no cycle.

        This is dot's ranking by network simplex. dot finds x coordinates by the same method, and so do we.
        """
        lines = (f"{tail}->{head}[minlen={least},weight={weight}]" for tail, head, least, weight in constraints)
        values = self._ask("phase=1" + " nslimit1=4" * (count > _LARGE), count, lines, "rank")
        if values and all(values[head] - values[tail] >= least for tail, head, least, _ in constraints):
            return values
        # Graphviz reports success even when a number was too large for it.
        self.failure = self.failure or "Graphviz gave a wrong answer"
        places = forward_order(count, ((tail, head, 1) for tail, head, _, _ in constraints))
        lowest = [0] * count
        for tail, head, least, _ in sorted(constraints, key=lambda constraint: places[constraint.tail]):
            lowest[head] = max(lowest[head], lowest[tail] + least)
        return lowest

    def order(self, count: int, arcs: Iterable[tuple[int, int]]) -> Sequence[int]:
        """Each node's place in its rank, so that few arcs cross. Every arc must lead to the next rank."""
        lines = (f"{tail}->{head}" for tail, head in arcs)
        return self._ask("phase=2" + " mclimit=0.3" * (count > _LARGE), count, lines, "order") or range(count)

    def _ask(self, settings: str, count: int, arcs: Iterable[str], attribute: str) -> Sequence[int] | None:
        source = " ".join(["digraph{", settings, 'node[shape=point,label=""]', *map(str, range(count)), *arcs, "}"])
        digest = hashlib.blake2b(source.encode(), digest_size=16).digest()
        with _lock:
            if known := _ANSWERS.get(digest):
                return known
        if self.failure:
            return None
        try:
            nodes = orjson.loads(ENGINE.run(source, max(0.01, self._deadline - time.monotonic())))["objects"]
            values = {node["name"]: int(node[attribute]) for node in nodes}
            answer = array("l", (values[str(number)] for number in range(count)))
        except LayoutError as error:
            self.failure = str(error)
            return None
        except (KeyError, ValueError):
            self.failure = "Graphviz lost a node"
            return None
        with _lock:
            _ANSWERS[digest] = answer
        return answer
