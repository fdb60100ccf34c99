"""Ops that went because an identical one stays, as after common subexpression elimination."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cache

from passlens.diff.matching.graph import CONTROL, NONE, Flow


def settle_duplicates(flow: Flow, partner: list[int]) -> set[int]:
    """Makes the first of identical ops the one that stays, so that no move is invented.

    Returns the unmatched nodes of `before` whose users now read an identical, matched one.
    """
    if NONE not in partner[: flow.split]:
        return set()
    first_like = _first_alike(flow)
    readers = cache(lambda new: {user for user, _, _ in flow.users[new]})
    for node in reversed(range(flow.split)):  # Users first: their choice decides that of their inputs.
        first, new = first_like[node], partner[node]
        could_swap = new != NONE and partner[first] == NONE and flow.is_anonymous(node)
        if could_swap and any(partner[user] in readers(new) for user, _, _ in flow.users[first]):
            partner[node], partner[first], partner[new] = NONE, new, first
    staying = {first_like[node]: partner[node] for node in range(flow.split) if partner[node] != NONE}
    merged: set[int] = set()
    for node in reversed(range(flow.split)):
        if partner[node] == NONE and first_like[node] in staying:
            heirs = (staying[first_like[user]] if user in merged else partner[user] for user, _, _ in flow.users[node])
            if not readers(staying[first_like[node]]).isdisjoint(heirs):
                merged.add(node)
    return merged


def _first_alike(flow: Flow) -> list[int]:
    """For each node of `before`, the first in its holder that computes the same from the same."""
    first_like = list(range(flow.split))
    seen: dict[Hashable, int] = {}
    for node in range(flow.split):
        if flow.kind[node] != flow.argument and node not in flow.members and node not in flow.wrappers:
            inputs = [(first_like[producer], output) for producer, slot, output in flow.inputs[node] if slot != CONTROL]
            meaning = flow.key[node], flow.holder[node], *inputs
            first_like[node] = seen.setdefault(meaning, node)
    return first_like
