"""Which removed ops each added op replaces."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Hashable, Sequence
from functools import lru_cache

from passlens.diff.matching.graph import CONTROL, NONE, Flow
from passlens.diff.side import Side
from passlens.ir import Operation

_SMALL = 8
"""More removed ops than this are never said to have become one thing."""
_NEAR, _MAX_CONE = 16, 48


class Derivation:
    """Starts where a surviving op reads an added op in place of a removed one, and works upstream from there."""

    def __init__(self, flow: Flow, partner: Sequence[int], sides: tuple[Side, Side]) -> None:
        self._flow, self._partner, self._op, self._producers = flow, partner, flow.op, flow.producers
        self._lone = [
            other == NONE and node not in flow.wrappers and isinstance(flow.items[node], Operation)
            for node, other in enumerate(partner)
        ]
        self._origins: dict[int, dict[int, None]] = {}
        self._twins: dict[int, int] = {}
        """Removed and added nodes that give the same value, each by the other."""
        self._pending: deque[tuple[int, int]] = deque()
        self._located: set[int] = set()
        if not any(self._lone[: flow.split]) or not any(self._lone[flow.split :]):
            return
        self._by_locations(sides)
        self._by_users()
        self._follow()
        self._by_producers()
        self._follow()
        self._hand_down()

    def links(self) -> dict[Operation, list[Operation]]:
        return {self._op(new): [self._op(old) for old in sorted(olds)] for new, olds in sorted(self._origins.items())}

    def _link(self, olds: Sequence[int], news: Sequence[int]) -> None:
        for new in news:
            self._origins.setdefault(new, {}).update(dict.fromkeys(olds))

    def _twin(self, old: int, new: int) -> None:
        if self._lone[old] and self._lone[new] and not (old in self._twins and new in self._twins):
            self._twins.setdefault(old, new)
            self._twins.setdefault(new, old)
            self._pending.append((old, new))

    def _by_locations(self, sides: tuple[Side, Side]) -> None:
        """A rewrite gives its new ops the location of the op that it replaces."""
        groups: dict[str, tuple[list[int], list[int]]] = {}
        for node, lone in enumerate(self._lone):
            if lone and (location := self._op(node).location):
                is_new = node >= self._flow.split
                groups.setdefault(sides[is_new].spelling.of(location), ([], []))[is_new].append(node)
        for place, (olds, news) in groups.items():
            if len(olds) == 1 and place != "unknown":
                self._link(olds, news)
        self._located = set(self._origins)

    def _by_users(self) -> None:
        for old in range(self._flow.split):
            new = self._partner[old]
            if new != NONE and any(map(self._lone.__getitem__, self._producers(old))):
                olds, news = self._producers(old), self._producers(new)
                for pair in zip(olds, news, strict=True) if len(olds) == len(news) else ():
                    self._twin(*pair)

    def _by_producers(self) -> None:
        """For ops that nothing reads, such as stores: those that are made from the same surviving values."""
        flow = self._flow
        read = {producer for node, lone in enumerate(self._lone) if lone for producer in self._producers(node)}
        for by_name in (True, False):
            groups: dict[Hashable, tuple[list[int], list[int]]] = {}
            for node, lone in enumerate(self._lone):
                unread = lone and node not in self._twins and node not in read
                if (
                    unread
                    and all(slot == CONTROL for _, slot, _ in flow.users[node])
                    and (border := self._cone(node)[1])
                ):
                    key = frozenset(border), by_name and _stem(self._op(node).name)
                    groups.setdefault(key, ([], []))[node >= flow.split].append(node)
            for olds, news in groups.values():
                for pair in zip(olds, news, strict=True) if len(olds) == len(news) else ():
                    self._twin(*pair)

    def _identity(self, node: int) -> int:
        other = self._partner[node] if self._partner[node] != NONE else self._twins.get(node, NONE)
        return min(node, other)

    def _follow(self) -> None:
        while self._pending:
            old, new = self._pending.popleft()
            if any(self._lone[node] for node in self._producers(old)):
                self._find_earlier_twins(old, new)
            (olds, old_border), (news, new_border) = self._cone(old), self._cone(new)
            if old_border and new_border and not old_border & new_border and not self._are_alike(old, new):
                continue
            if self._is_large(olds) or len(news) >= _MAX_CONE:
                olds, news = [old], [new]
            self._link(olds, [node for node in news if node not in self._located])

    def _is_large(self, cone: list[int]) -> bool:
        return sum(bool(self._producers(node)) for node in cone) > _SMALL

    def _are_alike(self, old: int, new: int) -> bool:
        """`tf.AddV2` and `mhlo.add`, or `tf.Mul` and `stablehlo.multiply`."""
        return _alike(self._op(old), self._op(new))

    def _is_spelled_out(self, old: int, new: int) -> bool:
        """As `stablehlo.add` is by a `linalg.generic` around `arith.addf`, whose last operands are its outputs."""
        body = self._op(new).children()
        return (
            len(body) == 2 and _alike(self._op(old), body[0]) and len(self._producers(old)) < len(self._producers(new))
        )

    def _find_earlier_twins(self, old: int, new: int) -> None:
        """In a lowering each op has its own counterpart, perhaps behind some new helpers. In a fusion it has not."""
        olds, news = self._producers(old), self._producers(new)
        old_cone, new_cone = self._cone(old)[0], self._cone(new)[0]
        in_step = len(olds) == len(news) and (self._are_alike(old, new) or len(old_cone) == len(new_cone))
        in_step = in_step or self._is_spelled_out(old, new)
        types = self._flow.types
        for slot, producer in enumerate(olds):
            if self._lone[producer] and (in_step or self._is_large(old_cone)):
                near = self._cone(news[slot])[0] if in_step and self._lone[news[slot]] else [] if in_step else new_cone
                fitting = [node for node in near[:_NEAR] if types[node] == types[producer] and node not in self._twins]
                alike = [node for node in fitting if self._are_alike(producer, node)]
                for twin in (fitting if in_step else alike or fitting)[:1]:
                    self._twin(producer, twin)

    def _cone(self, root: int) -> tuple[list[int], set[int]]:
        """The unmatched ops that feed it, up to those that are accounted for; and those, nearest first."""
        cone, seen, border = [root], {root}, set()
        for node in cone:
            for producer in self._producers(node):
                if not self._lone[producer] or producer in self._twins:
                    border.add(self._identity(producer))
                elif producer not in seen and len(cone) < _MAX_CONE:
                    seen.add(producer)
                    cone.append(producer)
        return cone, border - {NONE}

    def _hand_down(self) -> None:
        """The body of a new op comes from where that op does."""
        for node in range(self._flow.split, len(self._lone)):
            holder = self._flow.holder[node]
            if self._lone[node] and node not in self._origins and holder in self._origins:
                self._origins[node] = self._origins[holder]


def _alike(old: Operation, new: Operation) -> bool:
    one, other = sorted((_stem(old.name), _stem(new.name)), key=len)
    return one in other


@lru_cache(maxsize=8192)
def _stem(name: str) -> str:
    return re.sub(r"_|V\d+$", "", name.rpartition(".")[2]).lower()
