"""Putting the passes of two runs in step, though either has extra or missing ones.

Passes on different functions may run in any order, and with threads they do. So the passes on a module are paired
first, and between two such pairs the passes on each of its functions, in the same way.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from passlens.pipeline.alignment.compilations import PassResult, without_digits
from passlens.pipeline.units import Slot

Pair = tuple[PassResult | None, PassResult | None]
_MOST_CANDIDATES = 100
"""Of a pass that runs very often, only so many runs around the expected place are considered."""


def interleave(first: Sequence[PassResult], second: Sequence[PassResult], depth: int = 0) -> Iterator[Pair]:
    """The results all lie in one op, whose path has the length `depth`."""
    has_own = all(any(len(result.path) == depth for result in results) for results in (first, second))
    pairs = _best_pairs(_by_function(first, depth), _by_function(second, depth)) if has_own else []
    places = {result: place for results in (first, second) for place, result in enumerate(results)}
    start_a = start_b = 0
    for one, other in pairs:
        if len(one.path) == depth:
            yield from _between(first[start_a : places[one]], second[start_b : places[other]], depth)
            yield one, other
            start_a, start_b = places[one] + 1, places[other] + 1
    yield from _between(first[start_a:], second[start_b:], depth)


def _by_function(results: Sequence[PassResult], depth: int) -> list[PassResult]:
    """Sorts each stretch of nested passes by function, so that threads do not change the order."""
    stretches = groupby(results, lambda result: len(result.path) == depth)
    return [result for _, stretch in stretches for result in sorted(stretch, key=lambda one: str(one.path[depth:][:1]))]


def _between(first: Sequence[PassResult], second: Sequence[PassResult], depth: int) -> Iterator[Pair]:
    """Merges the results between two pairs. Those on the op itself have no partner, and keep their run's order."""
    chains = [deque(interleave(*results, depth + 1)) for results in _nested(first, second, depth)]
    alone = [deque(result for result in results if len(result.path) == depth) for results in (first, second)]

    def is_due(pair: Pair) -> bool:
        """A pass on a function that the other run is about to remove is a result of that, and so comes after it."""
        for own, result, other in zip(alone, pair, reversed(pair), strict=True):
            if own and (result.place > own[0].place if result else other and _removes(own[0], other.path[depth])):
                return False
        return True

    def is_free(side: int) -> bool:
        waiting = (result for chain in chains for pair in chain if (result := pair[side]))
        return bool(alone[side]) and all(result.place > alone[side][0].place for result in waiting)

    while True:
        for chain in chains:
            while chain and is_due(chain[0]):
                yield chain.popleft()
        if not any(alone):
            return
        # Of two passes that have no partner, one that may have changed nothing goes first.
        b_first = is_free(1) and bool(alone[0]) and alone[0][0].changed and not alone[1][0].changed
        if (is_free(0) and not b_first) or not alone[1]:
            yield alone[0].popleft(), None
        else:
            yield None, alone[1].popleft()


def _removes(result: PassResult, slot: Slot) -> bool:
    return result.output is not None and slot not in result.output.top.slots


def _nested(
    first: Sequence[PassResult], second: Sequence[PassResult], depth: int
) -> list[tuple[list[PassResult], list[PassResult]]]:
    """The results of each op inside, in both runs. A counter in its name may differ."""
    slots = [
        {result.path[depth]: None for result in results if len(result.path) > depth} for results in (first, second)
    ]
    unpaired: dict[Hashable, list[Slot]] = defaultdict(list)
    for slot in slots[0]:
        if slot not in slots[1]:
            unpaired[slot[0], without_digits(slot[1])].append(slot)
    renamed = {
        slot: namesakes.pop(0)
        for slot in slots[1]
        if slot not in slots[0] and (namesakes := unpaired[slot[0], without_digits(slot[1])])
    }
    groups: dict[Slot, tuple[list[PassResult], list[PassResult]]] = defaultdict(lambda: ([], []))
    for side, results in enumerate((first, second)):
        for result in results:
            if len(result.path) > depth:
                groups[renamed.get(result.path[depth], result.path[depth])][side].append(result)
    return list(groups.values())


class _Chain(NamedTuple):
    weight: int
    pair: tuple[PassResult, PassResult] | None = None
    earlier: _Chain | None = None


def _best_pairs(first: Sequence[PassResult], second: Sequence[PassResult]) -> list[tuple[PassResult, PassResult]]:
    """The heaviest common subsequence. A Fenwick tree holds the best chain that ends before each place in `second`."""
    places: dict[Hashable, list[int]] = defaultdict(list)
    for place, result in enumerate(second):
        places[_kind(result)].append(place)
    tree = [_Chain(0)] * (len(second) + 1)

    def best_before(end: int) -> _Chain:
        best = tree[0]
        while end:
            best, end = tree[end] if tree[end].weight > best.weight else best, end & (end - 1)
        return best

    for number, one in enumerate(first):
        candidates = places[_kind(one)]
        start = max(0, bisect_left(candidates, number * len(second) // len(first)) - _MOST_CANDIDATES)
        for place in reversed(candidates[start : start + 2 * _MOST_CANDIDATES]):
            earlier, other = best_before(place), second[place]
            in_context = number == place == 0 or first[number - 1].name == second[place - 1].name
            chain = _Chain(earlier.weight + _weight(one, other) + in_context, (one, other), earlier)
            node = place + 1
            while node < len(tree) and chain.weight >= tree[node].weight:
                tree[node], node = chain, node + (node & -node)
    pairs, last = [], best_before(len(second))
    while last.pair and last.earlier:
        pairs.append(last.pair)
        last = last.earlier
    return pairs[::-1]


def _kind(result: PassResult) -> Hashable:
    return result.name, result.counts, result.dump.format, tuple(without_digits(symbol) for _, symbol, _ in result.path)


def _weight(one: PassResult, other: PassResult) -> int:
    """How much pairing two passes is worth. Each pair counts, and runs of a pass that did the same count more."""
    if not one.counts:
        return 1
    same = one.outcome is not None and one.outcome == other.outcome
    return 12 + 4 * same + 2 * bool(one.changed and other.changed) + 4 * bool(same and one.changed and other.changed)
