"""Counting ops as a reader of the text does, who does not see the terminators that the syntax leaves out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from passlens.diff.result import MOVES, Diff
from passlens.ir import Module, Operation


@dataclass(frozen=True)
class Counts:
    added: int = 0
    removed: int = 0
    changed: int = 0
    moved: int = 0

    @property
    def total(self) -> int:
        return self.added + self.removed + self.changed + self.moved


def count_ops(module: Module) -> int:
    return sum(not op.implied for op in module.operations)


def count_changes(diff: Diff) -> Counts:
    return tally(statuses(diff).values())


def tally(found: Iterable[str]) -> Counts:
    return Counts(**Counter(found))


def statuses(diff: Diff) -> dict[Operation, str]:
    """Each op that counts as a difference, with the field of `Counts` that it counts in."""
    found = {op: "moved" if MOVES.issuperset(kinds) else "changed" for op, kinds in diff.changes.items()}
    return found | dict.fromkeys(countable(diff.added), "added") | dict.fromkeys(countable(diff.removed), "removed")


def countable(ops: Sequence[Operation]) -> list[Operation]:
    """An implied op, or an island's terminator, that comes or goes with its parent is a part of it."""
    together = set(ops)
    return [op for op in ops if op.parent not in together or not (op.implied or _ends_island(op))]


def _ends_island(op: Operation) -> bool:
    return op.traits.terminator and op.parent is not None and op.parent.traits.wrapper == "island"
