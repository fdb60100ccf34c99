"""Counting ops as a reader of the text does, who sees no `yield` in `island wraps` and no `return` in a GraphDef."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from passlens.ir import Module, Operation

if TYPE_CHECKING:
    from passlens.diff.result import Diff

MOVES = frozenset({"parent", "order"})


@dataclass(frozen=True)
class Counts:
    added: int
    removed: int
    changed: int
    moved: int


def is_written(module: Module, op: Operation) -> bool:
    return op.label is not None if module.format == "graphdef" else op.name_offset >= 0


def count_ops(module: Module) -> int:
    return sum(is_written(module, op) for op in module.operations)


def count_changes(diff: Diff) -> Counts:
    moved = sum(map(MOVES.issuperset, diff.changes.values()))
    added, removed = countable(diff.after, diff.added), countable(diff.before, diff.removed)
    return Counts(len(added), len(removed), len(diff.changes) - moved, moved)


def countable(module: Module, ops: Sequence[Operation]) -> list[Operation]:
    """An implied op, or an island's yield, that comes or goes with its parent is a part of it."""
    together = set(ops)
    return [
        op for op in ops if op.parent not in together or (is_written(module, op) and op.name != "tf_executor.yield")
    ]
