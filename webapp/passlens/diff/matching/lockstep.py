"""Pairs the ops of two large modules that are mostly alike by walking both in step.

Only the ops near a difference are left to the stages that weigh evidence, which cost ten times as much for each op.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from passlens.diff.matching.sequences import MARGIN, common_stretches
from passlens.diff.side import Side
from passlens.ir import Function, Operation, Value

SMALLEST = 1000


@dataclass
class Lockstep:
    pairs: dict[Operation, Operation] = field(default_factory=dict)
    unchanged: set[Operation] = field(default_factory=set)
    """Ops of `before` that are known to equal their partners, but perhaps for their order."""
    needed: tuple[Sequence[Operation], Sequence[Operation]] = (), ()
    """For each side, the ops that are left, with those that they read or lie in."""


def walk_in_step(before: Side, after: Side, functions: Mapping[Function, Function]) -> Lockstep:
    olds, news = before.module.operations, after.module.operations
    everything = Lockstep(needed=(olds, news))
    if before.conversion or min(len(olds), len(news)) < SMALLEST:
        return everything
    numbers: dict[Hashable, int] = {}
    aligned = dict(_aligned(olds, news, *(_signatures(side, numbers) for side in (before, after))))
    if 2 * len(aligned) < len(olds) or before.spelling.has_identities:
        return everything
    aligned |= {old.op: new.op for old, new in functions.items() if old.op and new.op}
    pairs = {old: new for old, new in aligned.items() if _is_wired_alike(old, new, aligned, before, after)}
    doubtful = aligned.keys() - pairs.keys() - {function.op for function in functions}
    unchanged = {
        op
        for op in pairs
        if (not op.regions or op.traits.wrapper) and not (doubtful and not doubtful.isdisjoint(_neighbours(op, before)))
    }
    settled = {pairs[op] for op in unchanged}
    needed = {one for op in olds if op not in unchanged for one in _with_context(op, before)}
    needed_after = {one for op in news if op not in settled for one in _with_context(op, after)}
    needed |= {old for old, new in pairs.items() if new in needed_after}
    needed_after |= {pairs[old] for old in needed if old in pairs}
    return Lockstep(pairs, unchanged, (sorted(needed, key=_place), sorted(needed_after, key=_place)))


def _place(op: Operation) -> int:
    return op.id


def _signatures(side: Side, numbers: dict[Hashable, int]) -> list[int]:
    """Equal numbers for ops that say the same about themselves."""
    said: dict[int, int] = {}
    found, placement = [], side.placements.of
    is_placed = bool(side.placements.devices)
    for op in side.module.operations:
        attributes = op.attributes
        if id(attributes) not in said:
            devices = (attributes.get(name) for name in side.device_attributes)
            said[id(attributes)] = numbers.setdefault((*side.normalized(attributes).items(), *devices), len(numbers))
        stem = op.label and side.stem(op)
        key = op.name, stem, said[id(attributes)], is_placed and placement(op).devices, *[v.type for v in op.results]
        found.append(numbers.setdefault(key, len(numbers)))
    return found


def _aligned(
    olds: Sequence[Operation], news: Sequence[Operation], was: list[int], now: list[int]
) -> Iterator[tuple[Operation, Operation]]:
    """Near a difference, only ops with large bodies."""
    for old, new, size in common_stretches(was, now) or ():
        first, last = MARGIN * (old + new > 0), size - MARGIN * (old + size < len(olds) or new + size < len(news))
        yield from zip(olds[old + first : old + max(first, last)], news[new + first :][: max(0, last)], strict=False)
        for at in (*range(min(first, size)), *range(max(last, 0), size)):
            if len(olds[old + at].children()) > MARGIN:
                yield olds[old + at], news[new + at]


def _is_wired_alike(
    old: Operation, new: Operation, aligned: Mapping[Operation, Operation], before: Side, after: Side
) -> bool:
    parent, olds, news = old.parent, old.operands, new.operands
    if parent is None or aligned.get(parent) is not new.parent or len(olds) != len(news):
        return False
    if old.traits.function or old.successors or new.successors or old.block.index or new.block.index:
        return False
    if len(parent.regions) > 1 and old.block.region.index != new.block.region.index:  # type: ignore[union-attr]
        return False
    if before.forwarded or after.forwarded:
        olds, news = [*olds, *map(before.source, olds)], [*news, *map(after.source, news)]
    for one, other in zip(olds, news, strict=True):
        owner = one.owner
        if owner is None or aligned.get(owner) is not other.owner or one.index != other.index:
            return False
        if (one.block or other.block or one.index is None) and not _is_same_place(one, other):
            return False
    return True


def _is_same_place(old: Value, new: Value) -> bool:
    """For block arguments, and for outputs that go by name."""
    if not (old.block and new.block and old.block.region and new.block.region):
        return old.block is new.block and old.name == new.name
    places = [
        (block.index, region.index, len(block.arguments))
        for block in (old.block, new.block)
        if (region := block.region)
    ]
    return places[0] == places[1] and not old.block.index


def _neighbours(op: Operation, side: Side) -> list[Operation | None]:
    """The op around it and the ops that it reads."""
    found = [op.parent, *[value.owner for value in op.operands]]
    return found + [side.source(value).owner for value in op.operands] if side.forwarded else found


def _with_context(op: Operation, side: Side) -> Iterator[Operation]:
    for one in (op, *filter(None, _neighbours(op, side))):
        yield from (one, *one.ancestors(), *filter(None, [side.dataflow.sole_op(one)]))
