"""Finding hierarchy in a graph that has no names: sort it, look for repeats, and cut where few edges cross."""

from __future__ import annotations

import operator
from collections import Counter, deque
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

_GRAM = 6
_PERIODS_TRIED = 12
_LEAST_REPEATED = 8
_SAMPLE = 50_000
_SAMPLES = 2
_FURTHEST_MOVE = 1000


class Repeat(NamedTuple):
    start: int
    period: int
    times: int

    @property
    def end(self) -> int:
        return self.start + self.period * self.times


def deepest_first(inputs: Sequence[Sequence[int]], tokens: Sequence[int]) -> list[int]:
    """Each node after its inputs, the deepest of them first, so that layers come out one after another.

    The order of the text is no guide, as importers scramble it.
    """
    depths, used = _depths(inputs), {source for sources in inputs for source in sources}
    place: dict[int, int] = {}
    seen = [False] * len(inputs)

    def visit(root: int) -> None:
        pending = [root]
        while pending:
            node = pending.pop()
            if node < 0:
                place[~node] = len(place)
            elif not seen[node]:
                seen[node] = True
                pending.append(~node)
                sources = inputs[node]
                pending += sorted(sources, key=depths.__getitem__, reverse=True)[::-1]

    def anchor(sink: int) -> int:
        """Sinks that are alike follow the order of what they hang from."""
        return max((place[source] for source in inputs[sink] if source in place), default=len(inputs))

    sinks: dict[tuple[int, int], list[int]] = {}
    for node in range(len(inputs)):
        if node not in used:
            sinks.setdefault((-depths[node], tokens[node]), []).append(node)
    for _, alike in sorted(sinks.items()):
        for sink in sorted(alike, key=anchor):
            visit(sink)
    for node in sorted((node for node in range(len(inputs)) if not seen[node]), key=lambda node: -depths[node]):
        visit(node)
    return list(place)


def _depths(inputs: Sequence[Sequence[int]]) -> list[int]:
    users: list[list[int]] = [[] for _ in inputs]
    for node, sources in enumerate(inputs):
        for source in sources:
            users[source].append(node)
    waiting, depths = [len(sources) for sources in inputs], [0] * len(inputs)
    ready = deque(node for node, count in enumerate(waiting) if not count)
    for stuck in (None, *range(len(inputs))):
        if stuck is not None and waiting[stuck] > 0:  # In a cycle, the first node goes ahead.
            waiting[stuck] = 0
            ready.append(stuck)
        while ready:
            node = ready.popleft()
            depth = depths[node] + 1
            for user in users[node]:
                waiting[user] -= 1
                if waiting[user] >= 0 and depths[user] < depth:
                    depths[user] = depth
                if not waiting[user]:
                    ready.append(user)
    return depths


def live_counts(inputs: Sequence[Sequence[int]]) -> list[int]:
    """For each gap in the row (gap i lies ahead of place i), how many nodes ahead of it are used behind it."""
    last = list(range(len(inputs)))
    for index, sources in enumerate(inputs):
        for source in sources:
            if last[source] < index:
                last[source] = index
    steps = [0] * (len(inputs) + 1)
    for index, end in enumerate(last):
        steps[index + 1] += 1
        steps[end + 1] -= 1
    return list(accumulate(steps))


def repeats(tokens: Sequence[int], live: Callable[[int], int], shortest: float) -> list[Repeat]:
    """The stretches that repeat back to back, in order. Where two overlap, the longer one wins."""
    runs = []
    for period in _likely_periods(tokens):
        same, end = bytes(map(operator.eq, tokens, tokens[period:])) + b"\0", 0
        while (start := same.find(b"\1" * period, end)) >= 0:
            end = same.find(0, start)
            if end + period - start >= shortest:
                runs.append((start, end + period, period))
    taken = bytearray(len(tokens))
    found = []
    for first, last, period in sorted(runs, key=lambda run: (run[0] - run[1], run[2])):
        if (start := taken.find(0, first, last)) < 0:
            continue
        end = last if (blocked := taken.find(1, start, last)) < 0 else blocked
        times, slack = divmod(end - start, period)
        if times >= (2 if period >= _LEAST_REPEATED else 3) and times * period >= _LEAST_REPEATED:
            start = min(range(start, start + slack + 1), key=lambda gap: live(gap + period))
            found.append(repeat := Repeat(start, period, times))
            taken[start : repeat.end] = b"\x01" * (repeat.end - start)
    return sorted(repeat for repeat in found if repeat.end - repeat.start >= shortest)


def _likely_periods(tokens: Sequence[int]) -> list[int]:
    """How far apart short stretches recur. One that occurs once in each layer votes for the layer's length."""
    votes: Counter[int] = Counter()
    for start in range(0, len(tokens), max(_SAMPLE, len(tokens) // _SAMPLES + 1)):
        sample, seen = tokens[start : start + _SAMPLE], dict[tuple[int, ...], int]()
        for index, gram in enumerate(zip(*(sample[shift:] for shift in range(_GRAM)), strict=False)):
            if gram in seen:
                votes[index - seen[gram]] += 1
            seen[gram] = index
    return [period for period, _ in votes.most_common(_PERIODS_TRIED) if 2 * period <= len(tokens)]


def cuts(start: int, end: int, pieces: int, live: Callable[[int], int]) -> list[int]:
    """The borders of about equal pieces, each moved to the nearby gap that least crosses."""
    step = (end - start) / pieces
    reach = min(int(step / 3), _FURTHEST_MOVE)
    targets = (round(start + step * piece) for piece in range(1, pieces))
    inner = (min(range(at - reach, at + reach + 1), key=lambda gap: (live(gap), abs(gap - at))) for at in targets)
    return sorted({start, *inner, end})
