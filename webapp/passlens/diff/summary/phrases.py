"""The pieces that a summary's lines are made of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from passlens.diff.counts import Counts
from passlens.ir import Operation
from passlens.ir.module import is_function
from passlens.wording import counted, head

_NOUNS = ("island", "launch", "cluster")
"""Wrappers that are called by their kind, and not by their op's name."""
_BRIEF = 48
_LISTED = 4


@dataclass(eq=False, repr=False)
class SummaryLine:
    """One change that several ops have in common, in words."""

    text: str
    kind: str
    """`error`, `added`, `removed`, `replaced`, `regrouped`, `metadata`, or a kind of change."""
    before: list[Operation] = field(default_factory=list)
    after: list[Operation] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)
    """Of its ops that no earlier line holds, so that the lines add up to the diff's counts."""


def times(count: int, what: str) -> str:
    return what if count == 1 else f"{count:,} × ({what})" if what[0].isdigit() else f"{count:,} × {what}"


def some(count: int, op: Operation) -> str:
    """A count of ops like this one: `3 islands`, `3 × add`."""
    return counted(count, op.traits.wrapper) if op.traits.wrapper in _NOUNS else times(count, op.name)


def subject(ops: Sequence[Operation]) -> str:
    """`conv conv1`, `24 × add` or `31 ops`."""
    first = ops[0]
    if len(ops) == 1 and first.label is not None:
        return f"function @{first.label}" if is_function(first) else f"{first.name} {first.label}"
    if all(map(is_function, ops)):
        return counted(len(ops), "function")
    return some(len(ops), first) if all(op.name == first.name for op in ops) else counted(len(ops), "op")


def mixture(names: Iterable[str]) -> str:
    """`mul + 2 reshape`."""
    counts = sorted(Counter(names).items())
    parts = [name if count == 1 else f"{count:,} {name}" for name, count in counts[:_LISTED]]
    rest = sum(count for _, count in counts[_LISTED:])
    return " + ".join([*parts, f"{rest:,} more"] if rest else parts)


def listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    rest = len(distinct) - _LISTED
    return ", ".join(distinct[:_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def brief(text: str) -> str:
    return head(text, _BRIEF)
