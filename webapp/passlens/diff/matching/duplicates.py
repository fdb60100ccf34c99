"""Of identical ops that became one, the first is the one that stays, so that no move is invented."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cache

from passlens.diff.matching.graph import CONTROL, NONE, MatchGraph


def settle_duplicates(graph: MatchGraph, partner: list[int]) -> None:
    if NONE not in partner[: graph.split]:
        return
    first_like = _first_alike(graph)
    readers = cache(lambda new: {user for user, _, _ in graph.users[new]})
    for node in reversed(range(graph.split)):  # Users first: their choice decides that of their inputs.
        first, new = first_like[node], partner[node]
        could_swap = new != NONE and partner[first] == NONE and graph.is_anonymous(node)
        if could_swap and any(partner[user] in readers(new) for user, _, _ in graph.users[first]):
            partner[node], partner[first], partner[new] = NONE, new, first


def _first_alike(graph: MatchGraph) -> list[int]:
    """For each node of `before`, the first in its holder that computes the same from the same."""
    first_like = list(range(graph.split))
    seen: dict[Hashable, int] = {}
    for node in range(graph.split):
        if graph.kind[node] != graph.argument and node not in graph.members and node not in graph.wrappers:
            inputs = [
                (first_like[producer], output) for producer, slot, output in graph.inputs[node] if slot != CONTROL
            ]
            meaning = graph.key[node], graph.holder[node], *inputs
            first_like[node] = seen.setdefault(meaning, node)
    return first_like
