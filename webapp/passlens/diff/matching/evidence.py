"""Scores how likely two nodes of one kind are to be the same op."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import cache

from passlens.diff.matching.fingerprints import Fingerprints
from passlens.diff.matching.graph import CONTROL, NONE, Edge, MatchGraph
from passlens.diff.rules import types_agree
from passlens.ir import Operation
from passlens.ir.locations import Origin
from passlens.ir.types import parse_type

SURE = 4.0
"""A pair that scores this, and that nothing rivals, is matched at once."""
ENOUGH = 2.0
"""A pair that scores less is never matched."""
_SAMPLE = 8
_MAX_ADAPTERS = 3
Slots = dict[int, set[tuple[int, int]]]


def _same_shape(old: str, new: str) -> bool:
    shape = parse_type(old).shape
    return bool(shape) and shape == parse_type(new).shape


class Evidence:
    def __init__(self, graph: MatchGraph, partner: list[int]) -> None:
        self._graph = graph
        self._partner = partner
        self.prints: list[Fingerprints] = []
        self.origins: Mapping[int, frozenset[Origin]] = {}
        """Set once the locations have been found to agree with the structure."""
        self.shape = cache(self._shape)
        self._wide: dict[int, Slots] = {}
        olds, news = Counter(graph.kind[: graph.split]), Counter(graph.kind[graph.split :])
        self._surplus = [
            {kind for kind in one if one[kind] > 2 * other[kind]} for one, other in ((olds, news), (news, olds))
        ]
        """For each side, the kinds of op that the other side mostly lacks."""

    def score(self, old: int, new: int) -> float:
        graph = self._graph
        total = self._by_attributes(graph.attributes[old], graph.attributes[new])
        total += self._by_types(graph.types[old], graph.types[new])
        total += 0.25 * (graph.device[old] == graph.device[new]) + 0.125 * (self.region(old) == self.region(new))
        total -= 1.5 * (graph.scope[old] != graph.scope[new])
        if old in self.origins and new in self.origins:
            total += -1.5 if self.origins[old].isdisjoint(self.origins[new]) else 0.5
        for prints in self.prints:
            total += 0.25 * ((prints.up[old] == prints.up[new]) + (prints.down[old] == prints.down[new]))
        (old_inputs, old_users), (new_inputs, new_users) = self.shape(old), self.shape(new)
        total += 0.375 * ((old_inputs == new_inputs) + (old_users == new_users))
        return total + self._by_inputs(old, new) + self._by_users(old, new) + self._by_nesting(old, new)

    def _by_attributes(self, old: int, new: int) -> float:
        """Passes add and drop attributes more readily than they change one."""
        if old == new:
            return 1.0
        olds, news = self._graph.meanings.get(old), self._graph.meanings.get(new)
        if not isinstance(olds, frozenset) or not isinstance(news, frozenset):
            return -0.5
        values = dict(olds)
        return -0.5 if any(values.get(name, value) != value for name, value in news) else 0.5

    def _by_types(self, old: int, new: int) -> float:
        if old == new:
            return 0.5
        olds, news = self._graph.meanings.get(old), self._graph.meanings.get(new)
        if not isinstance(olds, tuple) or not isinstance(news, tuple) or len(olds) != len(news):
            return -0.25
        if all(map(types_agree, olds, news)):
            return 0.125
        return -0.25 if all(map(_same_shape, olds, news)) else -1.0

    def _by_inputs(self, old: int, new: int) -> float:
        graph, partner = self._graph, self._partner
        if len(graph.inputs[old]) > len(graph.inputs[new]):
            old, new = new, old
        theirs, total = self._slots(graph.inputs[new]), 0.0
        for place, (producer, slot, output) in enumerate(graph.inputs[old][:_SAMPLE]):
            slots = theirs.get(partner[producer])
            if slots:
                total += self._rarity(producer) * (0.5 if slot == CONTROL else 2.0 if (slot, output) in slots else 1.25)
            elif slot != CONTROL:
                rival = graph.inputs[new][place][0]
                if graph.key[rival] == graph.key[producer] and not graph.inputs[producer] and not graph.inputs[rival]:
                    total += 0.25  # One copy of a constant is as good as another.
                elif partner[producer] != NONE and partner[rival] != NONE:
                    total -= 1.0
                elif partner[self._behind_adapters(producer)] == self._behind_adapters(rival):
                    total += 1.5 * self._rarity(self._behind_adapters(rival))
                elif graph.kind[rival] != graph.kind[producer]:
                    total -= 0.25
        return total

    def _rarity(self, producer: int) -> float:
        """Sharing a constant that has a hundred users says little."""
        return 1.0 if len(self._graph.users[producer]) <= 3 else 0.5

    def _behind_adapters(self, node: int) -> int:
        """Past ops that a pass put in or took out everywhere, such as casts or a quantize and its dequantize."""
        graph, surplus = self._graph, self._surplus[node >= self._graph.split]
        for _ in range(_MAX_ADAPTERS):
            if self._partner[node] != NONE or graph.kind[node] not in surplus or len(graph.inputs[node]) != 1:
                break
            node = graph.inputs[node][0][0]
        return node

    def _by_users(self, old: int, new: int) -> float:
        graph, partner = self._graph, self._partner
        if len(graph.users[old]) > len(graph.users[new]):
            old, new = new, old
        theirs, total, strangers = self._slots(graph.users[new]), 0.0, 0
        for user, slot, output in graph.users[old][:_SAMPLE]:
            slots = theirs.get(partner[user])
            if slots:
                # Where the user gained or lost operands, the others have shifted.
                is_in_place = (slot, output) in slots and len(graph.inputs[user]) == len(graph.inputs[partner[user]])
                total += 0.5 if slot == CONTROL else 2.5 if is_in_place else 1.25
            elif partner[user] != NONE and slot != CONTROL:
                strangers += 1
        return total - 0.5 * min(strangers, 2)

    def _by_nesting(self, old: int, new: int) -> float:
        graph, partner = self._graph, self._partner
        old_holder, new_holder = graph.holder[old], graph.holder[new]
        total = 0.0
        if old_holder != NONE and new_holder != NONE:
            if partner[old_holder] == new_holder:
                total += 1.5 if graph.holder[old_holder] != NONE and not self._is_function(old_holder) else 0.25
            elif partner[old_holder] != NONE and partner[new_holder] != NONE:
                total -= 0.5
        if old in graph.members and new in graph.members:
            total += graph.content[old] == graph.content[new]
            held = graph.members[old]
            others = [partner[member] for member in held[:: 1 + len(held) // _SAMPLE] if partner[member] != NONE]
            if others:
                total += 4.0 * sum(graph.holder[other] == new for other in others) / len(others) - 1.0
        return total

    def _is_function(self, node: int) -> bool:
        item = self._graph.items[node]
        return isinstance(item, Operation) and item.label is not None

    def _shape(self, node: int) -> tuple[int, int]:
        """Hashes of the kinds of its producers and of its users."""
        kind = self._graph.kind
        inputs, users = (
            sum(hash((kind[other], slot)) for other, slot, _ in edges[node] if slot != CONTROL)
            for edges in (self._graph.inputs, self._graph.users)
        )
        return inputs, users

    def region(self, node: int) -> int:
        item = self._graph.items[node]
        return item.block.region.index if item.block and item.block.region else 0

    def _slots(self, edges: list[Edge]) -> Slots:
        """Kept for hubs only: making them anew would take quadratic time, and keeping all much memory."""
        slots = self._wide.get(id(edges))
        if slots is None:
            slots = {}
            for other, slot, output in edges:
                slots.setdefault(other, set()).add((slot, output))
            if len(edges) > _SAMPLE:
                self._wide[id(edges)] = slots
        return slots
