"""What each change of the IR did, in a form small enough to keep for a whole pipeline."""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from passlens.diff.counts import Counts, count_changes
from passlens.ir import Module, Operation
from passlens.pipeline.document import Document
from passlens.pipeline.history.addresses import Layout, Place, Places
from passlens.pipeline.states.versions import Version

if TYPE_CHECKING:
    from passlens.diff.result import Diff

_GONE = -1


@dataclass(frozen=True)
class Side:
    """One side of a step, with the way across to the other. Ops go by their numbers in the layout."""

    layout: Layout
    across: array[int]
    stand_ins: dict[int, int]
    """For an op that is only on this side, one that it replaces or is replaced by."""
    changed: frozenset[int]


@dataclass(frozen=True)
class Step:
    before: Side
    after: Side
    counts: Counts | None
    """None if a side could not be read to its end."""

    def cross(self, place: Place, forward: bool, stand_in: bool = False) -> tuple[Place | None, bool]:
        """Where the op is on the other side, and whether the step did something to it."""
        near, far = (self.before, self.after) if forward else (self.after, self.before)
        number = near.layout.number(place)
        if number is None:
            return place, False
        other = near.across[number]
        if other == _GONE and stand_in:
            other = near.stand_ins.get(number, _GONE)
        return (None, True) if other == _GONE else (far.layout.place(other), number in near.changed)


class Steps:
    """Get one with `document.derived(Steps)`."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._steps: dict[Hashable, Step] = {}
        self._twins: dict[Hashable, Version] = {}
        self._layouts: dict[Hashable, Layout] = {}
        self._held: deque[Module] = deque(maxlen=2)

    def known(self, before: Version, after: Version) -> bool:
        return (before.key, after.key) in self._steps

    def between(self, before: Version, after: Version) -> Step:
        if not self.known(before, after):
            versions = self._twin(before), self._twin(after)
            diff = self._document.compare(*versions, keep=False)
            self._held += diff.before, diff.after
            step = self._steps[before.key, after.key] = _condense(diff)
            self._layouts |= {before.key: step.before.layout, after.key: step.after.layout}
        return self._steps[before.key, after.key]

    def read(self, version: Version) -> Module:
        """A module with the version's text, though perhaps from other lines of the log."""
        module = self._document.read(self._twin(version), keep=False)
        if module not in self._held:
            self._held.append(module)
        return module

    def layout(self, version: Version) -> Layout:
        if version.key not in self._layouts:
            self._layouts[version.key] = self.read(version).derived(Places).layout
        return self._layouts[version.key]

    def _twin(self, version: Version) -> Version:
        """One pass's output is the next one's input, in another dump. This way it is parsed once."""
        return self._twins.setdefault(version.key, version)


def _likeness(link: tuple[Operation, Operation]) -> tuple[bool, bool]:
    """Of the many ops that replace `stablehlo.while`, the eye should stay on `scf.while`."""
    old, new = link
    return old.name.rpartition(".")[2] == new.name.rpartition(".")[2], bool(old.regions) == bool(new.regions)


def _condense(diff: Diff) -> Step:
    old, new = diff.before.derived(Places), diff.after.derived(Places)
    forward, backward = array("i", [_GONE]) * len(old.ops), array("i", [_GONE]) * len(new.ops)
    for before, after in diff.after_of.items():
        first, second = old.numbers[before], new.numbers[after]
        forward[first], backward[second] = second, first
    links = sorted(((source, op) for op, sources in diff.derived.items() for source in sources), key=_likeness)
    derived = [(old.numbers[source], new.numbers[op]) for source, op in links]
    changed = frozenset(new.numbers[op] for op in diff.changes)
    return Step(
        Side(old.layout, forward, dict(derived), frozenset(backward[number] for number in changed)),
        Side(new.layout, backward, {op: source for source, op in derived}, changed),
        None if diff.partial else count_changes(diff),
    )
