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
from passlens.pipeline.history.follower import links_across
from passlens.pipeline.history.pass_diffs import PassDiffs, Relation
from passlens.pipeline.history.transitions import Transition, Transitions
from passlens.wording import counted

PATIENCE_SECONDS = 4.0
_MOST_CARRIED = 64
_BY_WEAKNESS: tuple[Relation, ...] = ("same", "copy", "merged", "derived", "possible")
Related = dict[OpAddress, Relation]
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
        finder = _RelativesFinder(document, module, op, target)
        related = finder.through_each_pass(deadline, _MOST_CARRIED)
        found.append(_successor(op, finder.in_one_comparison() if related is None else related, finder.forward))
    return found


def relatives(
    document: Document, module: Module, op: Operation, target: Module, seconds: float = float("inf")
) -> Relatives:
    """All the op's descendants in a later module, or all its ancestors in an earlier one."""
    related = (
        {op: "same"}
        if module is target
        else _RelativesFinder(document, module, op, target).through_each_pass(time.monotonic() + seconds)
    )
    if related is None:
        return Relatives([], [], complete=False)
    # Passes share constants among all that need one, so they are relatives only if there are no others.
    related = {one: how for one, how in related.items() if not one.traits.constant} or related
    possible = [one for one, how in related.items() if how == "possible"]
    return Relatives([one for one, how in related.items() if how != "possible"], possible)


def _successor(op: Operation, related: dict[Operation, Relation], forward: bool) -> Successor | None:
    if not related:
        return None
    (main, relation), *others = related.items()
    if relation == "same":
        return Successor(main, "", True)
    verbs = {
        "copy": ("was copied as", "is a copy of"),
        "merged": ("was merged into", "took in"),
        "derived": ("became", "came from"),
        "possible": ("may have become", "may have come from"),
    }
    more = sum(not (other.traits.constant or other.traits.terminator) for other, _ in others)
    rest = "" if not more else " and many more" if len(related) >= _MOST_CARRIED else f" and {counted(more, 'more op')}"
    return Successor(main, f"{op.name} {verbs[relation][not forward]} {main.name}{rest}", relation != "possible")


class _RelativesFinder:
    """Finds an op's relatives in another module of the document."""

    def __init__(self, document: Document, module: Module, op: Operation, target: Module) -> None:
        self._diffs, self._transitions = document.derived(PassDiffs), document.derived(Transitions)
        self._module, self._op, self._target = module, op, target
        self._address = module.derived(Addresses).of(op)
        self._start, self._end = document.version_of(module), document.version_of(target)
        self.forward = True

    def through_each_pass(self, deadline: float, most: int | None = None) -> dict[Operation, Relation] | None:
        """None if time ran out. With `most`, only so many relatives are carried along."""
        if self._start is None or self._end is None:
            return self._by_name()
        parts = sorted({part.dump for part in self._end.parts()}, key=lambda dump: dump.index)
        route = self._transitions.between(self._diffs.source_of(self._start, self._address).dump, parts[-1])
        if route is None:
            return self._by_name()
        transitions, self.forward = route
        related: Related = {self._address: "same"}
        found: dict[Operation, Relation] = {}
        for transition in transitions:
            # A module that is pieced together has each function as it was at another time.
            while self.forward and parts and not transition.boundary and parts[0].index < transition.after.dump.index:
                found = self._found(related) or found
                parts.pop(0)
            if not all(map(transition.skips, related)):
                if time.monotonic() > deadline and not self._diffs.known(transition.before, transition.after):
                    return None
                related = self._across(related, transition, most)
        return self._found(related) or found

    def in_one_comparison(self) -> dict[Operation, Relation]:
        """Finds the op by one comparison across many passes, which is certain only of an op that stayed."""
        assert self._start and self._end
        transition = Transition(*((self._start, self._end) if self.forward else (self._end, self._start)))
        related = self._across({self._address: "same"}, transition, _MOST_CARRIED)
        return self._found({address: how if how == "same" else "possible" for address, how in related.items()})

    def _across(self, related: Related, transition: Transition, most: int | None) -> Related:
        reached: Related = {}
        for address, relation in self._links(related, transition):
            if most is None or len(reached) < most or address in reached:
                reached[address] = min(reached.get(address, relation), relation, key=_BY_WEAKNESS.index)
        return reached

    def _links(self, related: Related, transition: Transition) -> Iterator[tuple[OpAddress, Relation]]:
        for address, relation in related.items():
            links = links_across(self._diffs, transition, address, self.forward)
            if links is None and not transition.boundary:
                yield address, relation
            for other, how in links or ():
                yield other, max(relation, how, key=_BY_WEAKNESS.index)

    def _found(self, related: Related) -> dict[Operation, Relation]:
        find = self._target.derived(Addresses).find
        return {op: relation for address, relation in related.items() if (op := find(address))}

    def _by_name(self) -> dict[Operation, Relation]:
        """A named node keeps its name from one stream to the next."""
        module, target = self._module, self._target
        if module.named and module.format == target.format and not module.generated_labels:
            found = target.derived(Keys).find(module.derived(Keys).of(self._op))
            return {found: "same"} if isinstance(found, Operation) else {}
        return {}
