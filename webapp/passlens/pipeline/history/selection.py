"""Finding an op again in another dump, so that the selection carries over from pass to pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from passlens.ir import Module, Operation
from passlens.ir.keys import Keys
from passlens.pipeline.document import Document
from passlens.pipeline.dump import Dump
from passlens.pipeline.history.addresses import Place, Places
from passlens.pipeline.history.pass_diffs import Steps
from passlens.pipeline.states.runs import lane_of
from passlens.pipeline.states.versions import Version

_MOST_NEW_STEPS = 3
"""Beyond this many comparisons, one direct comparison has to do."""


def follow(document: Document, module: Module, ops: Sequence[Operation], target: Module) -> list[Operation | None]:
    """Each op's counterpart in the target, or what replaced it. Both modules must come from the document."""
    start, end = document.version_of(module), document.version_of(target)
    if module is target:
        return list(ops)
    steps, places = document.derived(Steps), module.derived(Places)
    if start and end and start.dump.stream and start.dump.stream == end.dump.stream and module.format != target.format:
        return _directly(document, start, end, [places.of(op) for op in ops], target)
    if start is None or end is None or lane_of(start.dump) != lane_of(end.dump):
        return [namesake(module, op, target) for op in ops]
    changes = list(_changes_among(document, [part.dump for version in (start, end) for part in version.parts()]))
    if sum(not steps.known(before, Version(dump)) for before, dump in changes) > _MOST_NEW_STEPS:
        return _directly(document, start, end, [places.of(op) for op in ops], target)

    def carry(op: Operation) -> Operation | None:
        time = source_of(document, start, places.of(op)).index
        for part in end.parts():
            place: Place | None = places.of(op)
            forward = part.dump.index > time
            first, last = sorted((time, part.dump.index))
            for before, dump in changes if forward else reversed(changes):
                if place and first < dump.index <= last:
                    place, _ = steps.between(before, Version(dump)).cross(place, forward, stand_in=True)
            if place and (found := target.derived(Places).find(place)):
                return found
        return None

    return [carry(op) for op in ops]


def _changes_among(document: Document, ends: list[Dump]) -> Iterator[tuple[Version, Dump]]:
    """The dumps from the earliest to the latest of these that differ from the last known state, with that state."""
    dumps, previous = document.runs.route(*ends)
    after, through = min(end.index for end in ends), max(end.index for end in ends)
    for dump in dumps:
        if after < dump.index <= through and (before := previous.get(dump)) and differs(document, before, dump):
            yield before, dump


def differs(document: Document, before: Version, dump: Dump) -> bool:
    # Files that hold the same graph may still list its ops in another order.
    return before.key != dump.content.digest if dump.origin == "file" else document.differs(before, Version(dump))


def source_of(document: Document, version: Version, place: Place) -> Dump:
    """Of the dumps that a version is pieced together from, the one that the op comes from."""
    *inner, outer = version.parts()
    return next((part.dump for part in inner if holds(document, part, place)), outer.dump)


def holds(document: Document, version: Version, place: Place) -> bool:
    return document.derived(Steps).layout(version).number(place) is not None


def namesake(module: Module, op: Operation, target: Module) -> Operation | None:
    """A GraphDef node keeps its name from one stream to the next."""
    found = None
    if module.format == target.format == "graphdef":
        found = target.derived(Keys).find(module.derived(Keys).of(op))
    return found if isinstance(found, Operation) else None


def _directly(
    document: Document, start: Version, end: Version, places: list[Place], target: Module
) -> list[Operation | None]:
    forward = start.dump.index < end.dump.index
    step = document.derived(Steps).between(*((start, end) if forward else (end, start)))
    crossed = (step.cross(place, forward, stand_in=True)[0] for place in places)
    return [place and target.derived(Places).find(place) for place in crossed]
