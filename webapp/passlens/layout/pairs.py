"""What follows from which members of a box are joined. Opening one of them changes no pair, so answers are kept."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from passlens.layout.dot import Constraint
from passlens.layout.ranking import depths

TOP, BOTTOM = "^", "$"
"""A box's borders, in the place of a member's id."""

FEW_USERS = 3
LONGEST_ROW = 8
_HUB = 32
_KEPT_AT_A_HUB = 3
_LEAVES_IN_A_ROW = 6
_BOXES_KEPT = 256

Pair = tuple[str, str, bool]
"""The upper member, the lower one, and a fact about an edge between them."""


class Members(NamedTuple):
    """The ids of a box's members, and of those that have a set place."""

    all: tuple[str, ...]
    header: tuple[str, ...] = ()
    top: tuple[str, ...] = ()
    bottom: tuple[str, ...] = ()
    arms: tuple[str, ...] = ()
    """The branches of an `if` or the like, which stand side by side in their own order."""

    @property
    def fixed(self) -> tuple[str, ...]:
        """Those that keep to a border."""
        return *self.top, *self.arms, *self.bottom


@lru_cache(maxsize=_BOXES_KEPT)
def at_hubs(members: Members, order: tuple[tuple[str, int], ...], joined: tuple[Pair, ...]) -> frozenset[Pair]:
    """The pairs to leave unrouted. `joined` says of each whether its edges gather at the bottom border.

    A member or border with very many neighbours keeps the few that carry the flow on, if it has any.
    So does one whose neighbours would stand side by side in a long row. Leaves need not, as they can be staggered.
    """
    number, places = {id: index for index, (id, _) in enumerate(order)}, [place for _, place in order]
    pairs = {(number[upper], number[lower]) for upper, lower, _ in joined}
    degree = Counter(end for pair in pairs for end in pair)
    above = depths(places, pairs)
    below = depths([-place for place in places], ((lower, upper) for upper, lower in pairs))
    fixed, cut = set(members.fixed), set[Pair]()
    for outward, reach in ((True, below), (False, above)):
        fans: dict[str, dict[str, list[Pair]]] = {}
        for pair in joined:
            near, far = pair[:2] if outward else pair[1::-1]
            if outward or not pair[2]:
                fans.setdefault(near, {}).setdefault(far, []).append(pair)
        for fan in (fan for fan in fans.values() if len(fan) > LONGEST_ROW):
            rows = Counter(
                (above[number[far]], below[number[far]]) for far in fan if degree[number[far]] > 1 and far not in fixed
            )
            if len(fan) > _HUB or max(rows.values(), default=0) > LONGEST_ROW:
                flowing = sorted((far for far in fan if reach[number[far]] > 1), key=lambda far: -reach[number[far]])
                cut.update(pair for far in fan.keys() - flowing[:_KEPT_AT_A_HUB] for pair in fan[far])
    return frozenset(cut)


@lru_cache(maxsize=_BOXES_KEPT)
def rank_constraints(members: Members, joined: frozenset[Pair]) -> tuple[Mapping[str, int], Sequence[Constraint]]:
    """The variable for each member's rank, and what holds between them. `joined` says which pairs carry data."""
    body = [id for id in members.all if id not in members.header]
    number = {TOP: 0, BOTTOM: 1} | dict.fromkeys(members.header, 0) | {id: index for index, id in enumerate(body, 2)}
    weights: dict[tuple[int, int], int] = {}
    users = Counter(upper for upper, _ in {pair[:2] for pair in joined})
    for upper, lower, is_data in joined:
        pair = number[upper], number[lower]
        # The edges of a value with many users share a wire, so each may be long at little cost.
        is_slack = users[upper] > FEW_USERS or lower in members.bottom
        weight = 1 if not is_data or min(pair) < 2 else 2 if is_slack else 5
        weights[pair] = max(weights.get(pair, 0), weight)
    weights.pop((0, 0), None)
    fed, feeding = {lower for upper, lower in weights if upper}, {upper for upper, lower in weights if lower != 1}
    fixed = set(members.fixed)
    stagger = dict(_staggered(sorted(weights), {number[id] for id in fixed}))
    weights |= {(0, number[id]): 100 for id in (*members.top, *members.arms) if number[id] not in fed}
    weights |= {(number[id], 1): 100 for id in members.bottom if number[id] not in feeding}
    for id in body:
        if number[id] not in fed:
            weights.setdefault((0, number[id]), 0)
        if number[id] not in feeding:
            weights.setdefault((number[id], 1), 0)
    weights.setdefault((0, 1), 1)
    if members.top:  # They have the first row to themselves.
        stagger |= {(0, number[id]): 1 for id in body if id not in fixed and (0, number[id]) not in stagger}
    return number, [(*pair, 1 + stagger.get(pair, 0), weight) for pair, weight in sorted(weights.items())]


def _staggered(pairs: list[tuple[int, int]], fixed: set[int]) -> Iterator[tuple[tuple[int, int], int]]:
    """Many leaves on one member are spread over several ranks, or they would make one very long row."""
    degree = Counter(end for pair in pairs for end in pair)
    fans: dict[tuple[int, bool], list[tuple[int, int]]] = {}
    for pair in pairs:
        leaf = next((end for end in pair if degree[end] == 1 and end > 1 and end not in fixed), None)
        if leaf is not None:
            fans.setdefault((sum(pair) - leaf, leaf == pair[0]), []).append(pair)
    for (_, is_above), fan in fans.items():
        rows = math.ceil(len(fan) / _LEAVES_IN_A_ROW)
        for place, pair in enumerate(fan):  # They read in the order of the program, from the top.
            row = place * rows // len(fan)
            yield pair, rows - 1 - row if is_above else row
