"""The fewest ops whose moving explains a new order."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping

from passlens.ir import Block, Module, Operation
from passlens.ir.model import walk


def reordered(before: Module, after: Module, after_of: Mapping[Operation, Operation]) -> set[Operation]:
    """Ops of `after`. Only ops that share a block on both sides are in any order to each other.

    `after_of` is in the order of `before`.
    """
    if not (before.ordered and after.ordered) or _is_rising(after_of.values()):
        return set()
    together: dict[tuple[Block, Block], list[Operation]] = defaultdict(list)
    for old, new in after_of.items():
        is_stored_apart = old.traits.constant and (before.binary or after.binary)
        if (new.label is None or new.results) and not is_stored_apart:  # Symbols are found by name.
            together[old.block, new.block].append(new)
    moved: set[Operation] = set()
    for blocks, ops in together.items():
        if not _is_rising(ops) and all(map(_is_ordered, blocks)):
            moved.update(set(ops).difference(longest_run(ops)))
    return moved


def _is_rising(ops: Iterable[Operation]) -> bool:
    ids = [op.id for op in ops]
    return ids == sorted(ids)


def _is_ordered(block: Block) -> bool:
    owner = block.owner
    if owner and (owner.traits.unordered or owner.traits.module or _is_in_graph(owner)):
        return False
    # Only a graph region may use a value ahead of its definition.
    return not any(
        value.owner and not value.block and value.owner.block is block and value.owner.id > op.id
        for op in walk(block.operations)
        for value in op.operands
    )


def _is_in_graph(op: Operation) -> bool:
    return any(holder.traits.function and holder.traits.unordered for holder in op.ancestors())


def longest_run(ops: list[Operation]) -> list[Operation]:
    """A longest subsequence with rising ids."""
    if _is_rising(ops):
        return ops
    ends: list[Operation] = []
    previous: dict[Operation, Operation | None] = {}
    for op in ops:
        length = bisect_left(ends, op.id, key=lambda end: end.id)
        previous[op] = ends[length - 1] if length else None
        ends[length : length + 1] = [op]
    run: list[Operation] = []
    last: Operation | None = ends[-1]
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]
