"""The pieces that a summary's lines are made of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from passlens.analysis import dialects
from passlens.ir import Operation
from passlens.ir.module import is_function
from passlens.wording import counted, head

_NOUNS = {dialects.ISLAND: "island", dialects.LAUNCH: "launch", dialects.CLUSTER: "cluster"}
_BRIEF = 48
_LISTED = 4


@dataclass
class SummaryLine:
    text: str
    kind: str
    """`error`, `added`, `removed`, `replaced`, `regrouped`, `metadata`, or a kind of change."""
    before: list[Operation] = field(default_factory=list)
    after: list[Operation] = field(default_factory=list)


def times(count: int, what: str) -> str:
    return what if count == 1 else f"{count:,} × ({what})" if what[0].isdigit() else f"{count:,} × {what}"


def some(count: int, name: str) -> str:
    """So many ops of one name: `3 islands`, `3 × tf.Add`."""
    return counted(count, _NOUNS[name]) if name in _NOUNS else times(count, name)


def subject(ops: Sequence[Operation]) -> str:
    """`Conv2D conv1`, `24 × tf.Add` or `31 ops`."""
    first = ops[0]
    if len(ops) == 1 and first.label is not None:
        return f"function @{first.label}" if is_function(first) else f"{first.name} {first.label}"
    if all(map(is_function, ops)):
        return counted(len(ops), "function")
    return some(len(ops), first.name) if all(op.name == first.name for op in ops) else counted(len(ops), "op")


def mixture(names: Iterable[str]) -> str:
    """`tf.Mul + 2 tf.Reshape`."""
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
