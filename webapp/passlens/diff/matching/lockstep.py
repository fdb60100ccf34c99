"""Pairs the ops of two large modules that are mostly alike by walking both in step.

Only the ops near a difference are left to the stages that weigh evidence, which cost ten times as much for each op.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import compress
from operator import not_
from typing import NamedTuple

from passlens.diff.matching.sequences import MARGIN, common_stretches
from passlens.diff.side import Side
from passlens.ir import Function, Operation, Value

SMALLEST = 1000


_Partners = list[Operation | None]
"""By an op's id. With a million ops, a list is several times as fast as a dictionary."""


class Lockstep(NamedTuple):
    pairs: dict[Operation, Operation]
    needed: tuple[Sequence[Operation], Sequence[Operation]]
    """For each side, the ops that are left, with those that they read or lie in.

    The others are known to equal their partners, but perhaps for their order.
    """


def walk_in_step(before: Side, after: Side, functions: Mapping[Function, Function]) -> Lockstep:
    olds, news = before.module.operations, after.module.operations
    everything = Lockstep({}, (olds, news))
    if before.conversion or min(len(olds), len(news)) < max(SMALLEST, len(olds) / 2):
        return everything
    numbers: dict[Hashable, int] = {}
    new_of, old_of = _aligned(olds, news, *(_signatures(side, numbers) for side in (before, after)))
    if 2 * sum(map(bool, new_of)) < len(olds) or before.spelling.has_identities:
        return everything
    aligned = new_of.copy()
    for function, other in functions.items():
        if function.op and other.op:
            aligned[function.op.id] = other.op
    stretches = zip(olds, new_of, strict=True)
    rewired = {old: new for old, new in stretches if new and not _is_wired_alike(old, new, aligned, before, after)}
    for old, new in rewired.items():
        new_of[old.id] = old_of[new.id] = None
    unsure = _next_to(rewired.keys() - {function.op for function in functions}, before)
    unsure += [op for op in olds if op.regions and not op.traits.wrapper]
    needed = _with_context([*unsure, *compress(olds, map(not_, new_of))], before)
    needed_after = _with_context([*_partners(unsure, new_of), *compress(news, map(not_, old_of))], after)
    needed.update(_partners(needed_after, old_of))
    needed_after.update(_partners(needed, new_of))
    pairs = dict(zip(compress(olds, new_of), filter(None, new_of), strict=True))
    return Lockstep(pairs, (sorted(needed, key=_place), sorted(needed_after, key=_place)))


def _place(op: Operation) -> int:
    return op.id


def _partners(ops: Iterable[Operation], partners: _Partners) -> list[Operation]:
    return [partner for op in ops if (partner := partners[op.id])]


def _signatures(side: Side, numbers: dict[Hashable, int]) -> list[int]:
    """Equal numbers for ops that say the same about themselves."""
    said: dict[int, int] = {}
    found, placement = [], side.placements.of
    is_placed = bool(side.placements.devices)
    for op in side.module.operations:
        attributes, results = op.attributes, op.results
        if (content := said.get(id(attributes))) is None:
            devices = (attributes.get(name) for name in side.device_attributes)
            entries = *side.normalized(attributes).items(), *devices
            content = said[id(attributes)] = numbers.setdefault(entries, len(numbers))
        types = results[0].type if len(results) == 1 else tuple([value.type for value in results])
        key = op.name, op.label and side.stem(op), content, is_placed and placement(op).devices, types
        found.append(numbers.get(key) or numbers.setdefault(key, len(numbers)))
    return found


def _aligned(
    olds: Sequence[Operation], news: Sequence[Operation], was: list[int], now: list[int]
) -> tuple[_Partners, _Partners]:
    """For each side. Near a difference, only ops with large bodies get a partner."""
    new_of: _Partners = [None] * len(olds)
    old_of: _Partners = [None] * len(news)
    for old, new, size in common_stretches(was, now) or ():
        first, last = MARGIN * (old + new > 0), size - MARGIN * (old + size < len(olds) or new + size < len(news))
        margins = (*range(min(first, size)), *range(max(last, 0), size))
        large = ((at, at + 1) for at in margins if len(olds[old + at].children()) > MARGIN)
        for start, end in ((first, max(first, last)), *large):
            new_of[old + start : old + end] = news[new + start : new + end]
            old_of[new + start : new + end] = olds[old + start : old + end]
    return new_of, old_of


def _is_wired_alike(old: Operation, new: Operation, aligned: _Partners, before: Side, after: Side) -> bool:
    parent, olds, news = old.parent, old.operands, new.operands
    if parent is None or aligned[parent.id] is not new.parent or len(olds) != len(news):
        return False
    if old.traits.function or old.successors or new.successors or old.block.index or new.block.index:
        return False
    if len(parent.regions) > 1 and old.block.region.index != new.block.region.index:  # type: ignore[union-attr]
        return False
    if olds and (before.forwarded or after.forwarded):
        olds, news = [*olds, *map(before.source, olds)], [*news, *map(after.source, news)]
    for slot, one in enumerate(olds):
        owner, other = one.owner, news[slot]
        if owner is None or aligned[owner.id] is not other.owner or one.index != other.index:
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


def _next_to(doubtful: Collection[Operation], side: Side) -> list[Operation]:
    """The ops that lie in a doubtful one, or read one."""
    results = {value for value in side.forwarded if side.source(value).owner in doubtful} if doubtful else ()
    ops = side.module.operations if doubtful else ()
    readers = [op for op in ops for value in op.operands if value.owner in doubtful or value in results]
    return [*readers, *(inner for op in doubtful for inner in op.children())]


def _with_context(ops: Iterable[Operation], side: Side) -> set[Operation]:
    """The ops, the ops that they read, and the ancestors of both."""
    near = {
        one for op in ops for one in (op, *[v.owner for use in op.operands for v in (use, side.source(use))]) if one
    }
    near.update([holder for op in near for holder in op.ancestors()])
    return near.union(filter(None, map(side.dataflow.sole_op, near)))
