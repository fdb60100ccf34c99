"""Functions of one name in different inner modules, as they are printed before any dump shows those modules."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile

from passlens.pipeline.dump import Dump


def tell_namesakes_apart(dumps: Sequence[Dump]) -> dict[Dump, int | None]:
    """For each such dump, which of the functions it shows; None if threads have mixed them up.

    Without threads, all passes run on one function and then on the next, so their names repeat.
    """
    early = list(takewhile(lambda dump: not (dump.whole or dump.content.root.is_module), dumps))
    printed: dict[tuple[str, str | None], list[Dump]] = defaultdict(list)
    for dump in early:
        printed[dump.content.root.key].append(dump)
    if len(early) < len(dumps):
        counts = Counter(unit.key for unit in dumps[len(early)].content.root.inner())
    else:  # With no module at all, a function that has no namesake shows how many passes there are.
        fewest = min(map(len, printed.values()), default=1)
        counts = Counter({key: len(own) // fewest for key, own in printed.items() if _repeats(own, fewest)})
    found: dict[Dump, int | None] = {}
    for key, own in printed.items():
        if counts[key] > 1 and len({dump.when for dump in own}) == 1:
            period = len(own) // counts[key]
            in_turn = _repeats(own, period)
            found |= {dump: place // period if in_turn else None for place, dump in enumerate(own)}
    return found


def _repeats(dumps: Sequence[Dump], period: int) -> bool:
    names = [dump.pass_name for dump in dumps]
    return period > 0 and names == names[:period] * (len(names) // period)
