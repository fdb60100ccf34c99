"""Finds the inlined copies of a graph's functions by name: inlining puts a prefix such as `call/` before each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from passlens.diff.side import Side
from passlens.ir import Function, Operation

_MAX_NAMESAKES = 256
Pairs = list[tuple[Operation, Operation]]


def inlined_by_name(before: Side, after: Side, news: Iterable[Operation]) -> Iterator[tuple[Function, Pairs]]:
    """Each copy of a function among `news`, as the function's ops with their copies.

    A prefix is a copy of the function that it shares the most names with, if that is most of the function's.
    """
    if not all(side.module.named and side.names_identify for side in (before, after)):
        return
    prefixed = [(new, new.label) for new in news if new.label and "/" in new.label]
    named: dict[str, list[tuple[Function, Operation]]] = defaultdict(list)
    sizes: Counter[Function] = Counter()
    for function in before.module.functions.values() if prefixed else ():
        for old in function.walk() if function.op else ():
            if old.label and not old.traits.function:
                named[old.label].append((function, old))
                sizes[function] += 1
    found: dict[str, dict[Function, Pairs]] = defaultdict(lambda: defaultdict(list))
    for new, label in prefixed if named else ():
        for cut in (at + 1 for at, letter in enumerate(label) if letter == "/"):
            for function, old in named.get(label[cut:], [])[:_MAX_NAMESAKES]:
                found[label[:cut]][function].append((old, new))
    for shared in found.values():
        best, *rivals = sorted(shared.items(), key=lambda entry: -len(entry[1]))
        function, pairs = best
        if len(pairs) > max(1, sizes[function] // 2, *(len(others) for _, others in rivals)):
            yield best
