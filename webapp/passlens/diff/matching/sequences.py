"""Aligns two long sequences that differ in a few places, in far less time than a general diff takes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

MARGIN = 16
"""This near to a difference, the alignment is not to be trusted."""
_SYNC = 4
_REACHES = (16, 256, 4096)


class CommonStretch(NamedTuple):
    """A stretch that both sequences have."""

    old: int
    new: int
    size: int


def common_stretches(olds: Sequence[Hashable], news: Sequence[Hashable]) -> list[CommonStretch] | None:
    """The stretches that both have, in order. None if they repeat so much that an insertion could lie anywhere."""
    head = _equal_length(olds, news, 0, 0, min(len(olds), len(news)))
    tail = _equal_length(olds[::-1], news[::-1], 0, 0, min(len(olds), len(news)) - head)
    old_end, new_end = len(olds) - tail, len(news) - tail
    found = [CommonStretch(0, 0, head)]
    old = new = head
    while start := _next_agreement(olds, news, range(old, old_end), range(new, new_end)):
        size = _equal_length(olds, news, *start, min(old_end - start[0], new_end - start[1]))
        found.append(CommonStretch(*start, size))
        old, new = start[0] + size, start[1] + size
    found.append(CommonStretch(old_end, new_end, tail))
    for one, other in pairwise(found):
        old, new = one.old + one.size, one.new + one.size
        if (old == other.old and _slides(news, new, other.new)) or (new == other.new and _slides(olds, old, other.old)):
            return None
    return found


def _equal_length(olds: Sequence[Hashable], news: Sequence[Hashable], old: int, new: int, most: int) -> int:
    """Slices are compared at the speed of C."""
    length, step = 0, 1 << 10
    while step:
        end = length + step
        if end <= most and olds[old + length : old + end] == news[new + length : new + end]:
            length = end
        else:
            step //= 4
    return length


def _next_agreement(
    olds: Sequence[Hashable], news: Sequence[Hashable], old_range: range, new_range: range
) -> tuple[int, int] | None:
    """The nearest places from which a few items are equal."""
    for reach in _REACHES:
        starts = {tuple(news[new : new + _SYNC]): new for new in reversed(new_range[: -_SYNC + 1][:reach])}
        places = ((old, starts.get(tuple(olds[old : old + _SYNC]))) for old in old_range[: -_SYNC + 1][:reach])
        if found := [(old, new) for old, new in places if new is not None]:
            return min(found, key=sum)
    return None


def _slides(items: Sequence[Hashable], start: int, end: int) -> bool:
    before = start >= MARGIN and items[start - MARGIN : start] == items[end - MARGIN : end]
    after = end + MARGIN <= len(items) and items[start : start + MARGIN] == items[end : end + MARGIN]
    return start < end and (before or after)
