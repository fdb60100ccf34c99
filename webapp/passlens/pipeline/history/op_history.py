"""An op's history: the pass that created it, each that changed or moved it, and the one that removed it."""

from __future__ import annotations

import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from passlens.ir import Module, Operation
from passlens.pipeline.document import Document
from passlens.pipeline.dump import Dump
from passlens.pipeline.history.addresses import Place, Places
from passlens.pipeline.history.conversions import Conversions
from passlens.pipeline.history.events import Event, Events
from passlens.pipeline.history.pass_diffs import Steps
from passlens.pipeline.history.selection import differs, holds, namesake, source_of
from passlens.pipeline.states.versions import Version


@dataclass
class History:
    events: list[Event] = field(default_factory=list)
    complete: bool = False
    """False if time ran out. What was worked out is kept, so asking again gets further."""


def history(document: Document, module: Module, op: Operation, seconds: float = float("inf")) -> History:
    """The module must be one that the document gave out: a dump, or a side of a comparison."""
    version = document.version_of(module)
    if version is None:
        return History(complete=True)
    deadline = time.monotonic() + seconds
    place = module.derived(Places).of(op)
    start, walk, found = source_of(document, version, place), _Walk(document), History()
    for events, backward in ((walk.back(start, place), True), (walk.on(start, place), False)):
        for event in events:
            if event:
                found.events.insert(0 if backward else len(found.events), event)
            elif time.monotonic() > deadline:
                return found
    found.complete = True
    return found


class _Walk:
    """Yields None after each piece of new work, where it may be stopped."""

    def __init__(self, document: Document) -> None:
        self._document, self._runs = document, document.runs
        self._steps, self._events = document.derived(Steps), document.derived(Events)
        self._conversions = document.derived(Conversions)

    def on(self, start: Dump, place: Place) -> Iterator[Event | None]:
        lane, previous = self._runs.route(start)
        for dump in lane[lane.index(start) :]:
            crossed = place if dump is start else (yield from self._cross(previous.get(dump), dump, place, True))
            if crossed is None:
                return
            place = crossed
            if (other := self._conversions.after.get(dump)) and (later := self._converted(dump, place, other)):
                yield self._events.converted(other, later)
                yield from self.on(other, later)
                return
        yield from self._into_partition(lane[-1], place)

    def back(self, start: Dump, place: Place) -> Iterator[Event | None]:
        lane, previous = self._runs.route(start)
        earliest = start, place
        for dump in lane[lane.index(start) :: -1]:
            if (other := self._conversions.before.get(dump)) and (earlier := self._converted(dump, place, other)):
                yield self._events.converted(dump, place)
                yield from self.back(other, earlier)
                return
            before = previous.get(dump)
            if (before is None or before.assumed) and holds(self._document, Version(dump), place):
                earliest = dump, place
                if before is None:
                    break
            crossed = yield from self._cross(before, dump, place, forward=False)
            if crossed is None:
                return
            place = crossed
        yield from self._origin(*earliest)

    def _cross(
        self, before: Version | None, dump: Dump, place: Place, forward: bool
    ) -> Generator[Event | None, None, Place | None]:
        if before is None or not differs(self._document, before, dump) or self._elsewhere(dump, place):
            return place
        known = self._steps.known(before, Version(dump))
        step = self._steps.between(before, Version(dump))
        crossed, touched = step.cross(place, forward)
        if touched and crossed is None and step.counts is None:
            yield self._events.lost(dump)
        elif touched:
            ends = (place, crossed) if forward else (crossed, place)
            known = known and self._events.known(before, dump, *ends)
            yield self._events.at_step(before, dump, *ends)
        if not known:
            yield None
        return crossed

    def _converted(self, dump: Dump, place: Place, other: Dump) -> Place | None:
        """The op in the neighbouring dump of the other format."""
        forward = dump.index < other.index
        step = self._steps.between(*map(Version, (dump, other) if forward else (other, dump)))
        return step.cross(place, forward)[0] if holds(self._document, Version(dump), place) else None

    def _elsewhere(self, dump: Dump, place: Place) -> bool:
        """A pass on another function need not be read."""
        return not dump.whole and dump.content.root.is_function and dump.content.root.symbol != place.owner.symbol

    def _origin(self, dump: Dump, place: Place) -> Iterator[Event | None]:
        whole = self._runs.lanes.get((dump.partition_of, dump.format)) if dump.partition_of else None
        if whole is None:
            yield self._events.first_seen(dump, place)
            return
        earlier = self._same_node(dump, place, whole[-1])
        yield self._events.partitioned(dump, place, created=earlier is None)
        if earlier:
            yield from self.back(whole[-1], earlier)

    def _into_partition(self, last: Dump, place: Place) -> Iterator[Event | None]:
        for first, *_ in self._runs.lanes.values():
            if last.stream and first.partition_of == last.stream and (later := self._same_node(last, place, first)):
                yield self._events.partitioned(first, later, created=False)
                yield from self.on(first, later)
                return

    def _same_node(self, dump: Dump, place: Place, other: Dump) -> Place | None:
        module, target = self._steps.read(Version(dump)), self._steps.read(Version(other))
        op = module.derived(Places).find(place)
        found = namesake(module, op, target) if op else None
        return target.derived(Places).of(found) if found else None
