"""What leads from one dump to the next: a pass within a lane, or a boundary between formats or streams."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from passlens.pipeline.document import Document
from passlens.pipeline.dump import Dump
from passlens.pipeline.formats import FORMATS
from passlens.pipeline.history.addresses import OpAddress
from passlens.pipeline.states.pass_runs import lane_of
from passlens.pipeline.states.versions import Version

PARTITION = "partition"


class Transition(NamedTuple):
    """Two states that follow each other."""

    before: Version
    after: Version
    boundary: str = ""
    """What to call the step, if it leads into another lane."""

    def ends(self, forward: bool) -> tuple[Version, Version]:
        """The state that it starts from in that direction, and the state that it reaches."""
        return (self.before, self.after) if forward else (self.after, self.before)

    def skips(self, address: OpAddress) -> bool:
        """A pass on another function need not be read."""
        dump = self.after.dump
        if self.boundary or dump.whole:
            return False
        return dump.content.root.is_function and dump.content.root.symbol != address.owner.symbol


class Transitions:
    """Get one with `document.derived(Transitions)`."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._out: dict[Dump, list[Transition]] = defaultdict(list)
        self._in: dict[Dump, list[Transition]] = defaultdict(list)
        streams: dict[str | None, list[Dump]] = defaultdict(list)
        for dump in document.dumps:
            if dump.content.complete and dump.origin != "chunk":
                streams[dump.stream].append(dump)
        for first, *rest in streams.values():
            for one, other in pairwise((first, *rest)):
                if lane_of(one) != lane_of(other):
                    verb = "export" if other.format == first.format else "import"
                    self._join(one, other, f"{verb} to {FORMATS[other.format].title}")
            if (source := first.partition_of or first.continues) and source in streams:
                title = PARTITION if first.partition_of else f"start of {first.stream}"
                earlier = [dump for dump in streams[source] if first.continues or dump.format == first.format]
                self._join(_last_whole(earlier or streams[source]), first, title)
            for *_, last in streams.values() if first.compiles else ():
                if last.format != first.format and first.compiles and first.compiles in last.content.text():
                    self._join(last, first, f"import to {FORMATS[first.format].title}")

    def _join(self, one: Dump, other: Dump, title: str) -> None:
        transition = Transition(Version(one), Version(other), title)
        self._out[one].append(transition)
        self._in[other].append(transition)

    def starting_at(self, start: Dump, forward: bool, *via: Dump) -> Iterator[Transition]:
        """Each change of the IR to the end of the dump's lane, and each boundary on the way."""
        lane, previous = self._document.runs.route(start, *via)
        at = lane.index(start)
        for dump in lane[at:] if forward else lane[at::-1]:
            yield from () if forward else self._in.get(dump, ())
            before = previous.get(dump)
            if before and not (forward and dump is start) and self._differs(before, dump):
                yield Transition(before, Version(dump))
            yield from self._out.get(dump, ()) if forward else ()

    def _differs(self, before: Version, dump: Dump) -> bool:
        # Files that hold the same graph may still list its ops in another order.
        if dump.origin == "file":
            return before.key != dump.content.digest
        return self._document.differs(before, Version(dump))

    def first_states(self, start: Dump) -> Iterator[Dump]:
        """The dumps up to this one that show something of which no earlier state is known, latest first."""
        lane, previous = self._document.runs.route(start)
        return (dump for dump in lane[lane.index(start) :: -1] if dump not in previous or previous[dump].assumed)

    def between(self, start: Dump, end: Dump) -> tuple[list[Transition], bool] | None:
        """The transitions from one dump to another, and whether they lead forward. None if no way joins the two."""
        for forward in (True, False):
            boundaries = self._boundaries(*((start, end) if forward else (end, start)))
            if boundaries is not None:
                first, last = (start, end) if forward else (end, start)
                transitions: list[Transition] = []
                for boundary in boundaries:
                    transitions += [*self._within(first, boundary.before.dump), boundary]
                    first = boundary.after.dump
                transitions += self._within(first, last)
                return (transitions if forward else transitions[::-1]), forward
        return None

    def _within(self, first: Dump, last: Dump) -> Iterator[Transition]:
        for transition in self.starting_at(first, True, last):
            if not transition.boundary:
                if transition.after.dump.index > last.index:
                    return
                yield transition

    def _boundaries(self, first: Dump, last: Dump) -> list[Transition] | None:
        """The fewest that lead from one dump on to the other."""
        ways: dict[Dump, list[Transition]] = {first: []}
        reached = [first]
        for dump in reached:
            if lane_of(dump) == lane_of(last) and dump.index <= last.index:
                return ways[dump]
            for source, transitions in self._out.items():
                for transition in (
                    transitions if lane_of(source) == lane_of(dump) and source.index >= dump.index else ()
                ):
                    if transition.after.dump not in ways:
                        ways[transition.after.dump] = [*ways[dump], transition]
                        reached.append(transition.after.dump)
        return None


def _last_whole(dumps: list[Dump]) -> Dump:
    return next((dump for dump in reversed(dumps) if dump.whole or dump.content.root.is_module), dumps[-1])
