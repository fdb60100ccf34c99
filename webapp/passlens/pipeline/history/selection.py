"""Finding an op again in another dump, or all that came of it."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from passlens.ir import Module, Operation
from passlens.ir.keys import Keys
from passlens.pipeline.document import Document
from passlens.pipeline.history.addresses import Addresses, OpAddress
from passlens.pipeline.history.hops import links_across
from passlens.pipeline.history.pass_diffs import PassDiffs, Relation
from passlens.pipeline.history.routes import Leg, Routes
from passlens.wording import counted

PATIENCE_SECONDS = 4.0
_MOST_CARRIED = 64
_BY_WEAKNESS: tuple[Relation, ...] = ("same", "copy", "merged", "derived", "possible")
Kin = dict[OpAddress, Relation]
"""An op's relatives in one state, the main one first, each with the weakest relation on the way to it."""


class Successor(NamedTuple):
    op: Operation
    note: str
    """Empty if it is the same op."""
    certain: bool


@dataclass
class Relatives:
    certain: list[Operation]
    possible: list[Operation]
    complete: bool = True
    """False if time ran out, and nothing is listed. Asking again gets further."""


def follow(document: Document, module: Module, ops: Sequence[Operation], target: Module) -> list[Operation | None]:
    return [found.op if found else None for found in successors(document, module, ops, target)]


def successors(
    document: Document, module: Module, ops: Sequence[Operation], target: Module, seconds: float = PATIENCE_SECONDS
) -> list[Successor | None]:
    """Each op's main successor in a later module, or its main ancestor in an earlier one.

    Both modules must come from the document. If following each pass takes too long, the two are compared directly.
    """
    if module is target:
        return [Successor(op, "", True) for op in ops]
    deadline = time.monotonic() + seconds
    found: list[Successor | None] = []
    for op in ops:
        way = _Way(document, module, op, target)
        kin = way.travel(deadline, _MOST_CARRIED)
        found.append(_successor(op, way.leap() if kin is None else kin, way.forward))
    return found


def relatives(
    document: Document, module: Module, op: Operation, target: Module, seconds: float = float("inf")
) -> Relatives:
    """All the op's descendants in a later module, or all its ancestors in an earlier one."""
    kin = {op: "same"} if module is target else _Way(document, module, op, target).travel(time.monotonic() + seconds)
    if kin is None:
        return Relatives([], [], complete=False)
    # Passes share constants among all that need one, so they are relatives only if there are no others.
    kin = {one: how for one, how in kin.items() if not one.traits.constant} or kin
    possible = [one for one, how in kin.items() if how == "possible"]
    return Relatives([one for one, how in kin.items() if how != "possible"], possible)


def _successor(op: Operation, kin: dict[Operation, Relation], forward: bool) -> Successor | None:
    if not kin:
        return None
    (main, relation), *others = kin.items()
    if relation == "same":
        return Successor(main, "", True)
    verbs = {
        "copy": ("was copied as", "is a copy of"),
        "merged": ("was merged into", "took in"),
        "derived": ("became", "came from"),
        "possible": ("may have become", "may have come from"),
    }
    more = sum(not (other.traits.constant or other.traits.terminator) for other, _ in others)
    rest = "" if not more else " and many more" if len(kin) >= _MOST_CARRIED else f" and {counted(more, 'more op')}"
    return Successor(main, f"{op.name} {verbs[relation][not forward]} {main.name}{rest}", relation != "possible")


class _Way:
    """From an op to a module."""

    def __init__(self, document: Document, module: Module, op: Operation, target: Module) -> None:
        self._diffs, self._routes = document.derived(PassDiffs), document.derived(Routes)
        self._module, self._op, self._target = module, op, target
        self._address = module.derived(Addresses).of(op)
        self._start, self._end = document.version_of(module), document.version_of(target)
        self.forward = True

    def travel(self, deadline: float, most: int | None = None) -> dict[Operation, Relation] | None:
        """None if time ran out. With `most`, only so many relatives are carried along."""
        if self._start is None or self._end is None:
            return self._namesake()
        parts = sorted({part.dump for part in self._end.parts()}, key=lambda dump: dump.index)
        route = self._routes.between(self._diffs.source_of(self._start, self._address).dump, parts[-1])
        if route is None:
            return self._namesake()
        legs, self.forward = route
        kin: Kin = {self._address: "same"}
        found: dict[Operation, Relation] = {}
        for leg in legs:
            # A module that is pieced together has each function as it was at another time.
            while self.forward and parts and not leg.border and parts[0].index < leg.after.dump.index:
                found = self._found(kin) or found
                parts.pop(0)
            if not all(map(leg.passes_by, kin)):
                if time.monotonic() > deadline and not self._diffs.known(leg.before, leg.after):
                    return None
                kin = self._across(kin, leg, most)
        return self._found(kin) or found

    def leap(self) -> dict[Operation, Relation]:
        """By one comparison over many passes, which tells only of an op that stayed."""
        assert self._start and self._end
        leg = Leg(*((self._start, self._end) if self.forward else (self._end, self._start)))
        kin = self._across({self._address: "same"}, leg, _MOST_CARRIED)
        return self._found({address: how if how == "same" else "possible" for address, how in kin.items()})

    def _across(self, kin: Kin, leg: Leg, most: int | None) -> Kin:
        reached: Kin = {}
        for address, relation in self._links(kin, leg):
            if most is None or len(reached) < most or address in reached:
                reached[address] = min(reached.get(address, relation), relation, key=_BY_WEAKNESS.index)
        return reached

    def _links(self, kin: Kin, leg: Leg) -> Iterator[tuple[OpAddress, Relation]]:
        for address, relation in kin.items():
            links = links_across(self._diffs, leg, address, self.forward)
            if links is None and not leg.border:
                yield address, relation
            for other, how in links or ():
                yield other, max(relation, how, key=_BY_WEAKNESS.index)

    def _found(self, kin: Kin) -> dict[Operation, Relation]:
        find = self._target.derived(Addresses).find
        return {op: relation for address, relation in kin.items() if (op := find(address))}

    def _namesake(self) -> dict[Operation, Relation]:
        """A named node keeps its name from one stream to the next."""
        module, target = self._module, self._target
        if module.named and module.format == target.format and not module.generated_labels:
            found = target.derived(Keys).find(module.derived(Keys).of(self._op))
            return {found: "same"} if isinstance(found, Operation) else {}
        return {}
