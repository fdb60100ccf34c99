"""An op's history: what it came from, each pass that changed it, and what became of it."""

from __future__ import annotations

import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from cachetools import LRUCache

from passlens.analysis.origins import Origins
from passlens.ir import Module, Operation
from passlens.ir.locations import SourceFrame
from passlens.pipeline.document import Document
from passlens.pipeline.history.addresses import Addresses
from passlens.pipeline.history.events import Branch, Event, Events
from passlens.pipeline.history.follower import Effect, Follower, Position, first_state
from passlens.pipeline.history.pass_diffs import PassDiffs

_KEPT = 16
_MOST_TRIED = 8


@dataclass
class History:
    events: list[Event] = field(default_factory=list)
    """The main line, from the first dump to the last."""
    complete: bool = False
    """False if time ran out. What was worked out is kept, so asking again gets further."""
    source: list[dict[str, object]] = field(default_factory=list)
    """The call stack of its earliest ancestor that has one, innermost frame first."""


def history(document: Document, module: Module, op: Operation, seconds: float = float("inf")) -> History:
    """The module must be one that the document gave out: a dump, or a side of a comparison."""
    if document.version_of(module) is None:
        return History(complete=True)
    return document.derived(_Histories).get(module, op, seconds)


class HistoryBuilder:
    """Works out one history, piece by piece. Each generator gives None wherever it may be stopped."""

    def __init__(self, document: Document, module: Module, op: Operation) -> None:
        self._document, self._events = document, Events(document)
        version, address = document.version_of(module), module.derived(Addresses).of(op)
        assert version
        self.start = Position(document.derived(PassDiffs).source_of(version, address).dump, address)
        self.stack: tuple[SourceFrame, ...] = module.derived(Origins).of(op)
        self.branches: list[tuple[Branch, Position]] = []
        """Those that lead forward, in the order in which they were found."""
        self._seen: set[Position] = set()

    def earlier(self) -> Iterator[Event | None]:
        """Latest first."""
        follower = Follower(self._document, self.start, forward=False)
        for effect in follower.effects():
            yield self._events.of(effect)[0] if effect else None
            if effect:
                module = self._document.derived(PassDiffs).read(effect.transition.after)
                self._note_origin(module, module.derived(Addresses).find(effect.address))
                if not effect.links:
                    return
        position = follower.position
        event, module, op = self._events.first_seen(first_state(self._document, position), position.address)
        self._note_origin(module, op)
        yield event

    def _note_origin(self, module: Module, op: Operation | None) -> None:
        self.stack = (op and module.derived(Origins).of(op)) or self.stack

    def later(self, start: Position | None = None) -> Iterator[Event | None]:
        """From the op, or from a branch up to where that joins a line that has been given."""
        is_main, spares = start is None, list[tuple[Branch, Position]]()
        effects = Follower(self._document, start or self.start, forward=True).effects()
        while (effect := next(effects, False)) is not False:
            if not isinstance(effect, Effect):
                yield None
                continue
            event, lines = self._events.of(effect)
            if is_main and event.kind == "removed" and (spare := (yield from self._surviving_branch(spares, effect))):
                event.kind, event.detail = "replaced", f"by the {spare[0].op} that dump {spare[0].dump} made of it"
                event.op = spare[0].op
                effects = Follower(self._document, spare[1], forward=True).effects()
            spares += [(line.branch, line.start) for line in reversed(lines) if line.may_take_over]
            self.branches += [(line.branch, line.start) for line in lines if line.branch in event.branches]
            yield event
            if effect.links:
                if (reached := effect.position(effect.links[0])) in self._seen:
                    return
                self._seen.add(reached)

    def _surviving_branch(
        self, spares: list[tuple[Branch, Position]], end: Effect
    ) -> Generator[None, None, tuple[Branch, Position] | None]:
        """The main line has ended. The latest branch that outlives it takes over, as an inlined copy does."""
        for _ in range(min(len(spares), _MOST_TRIED)):
            entry = spares.pop()
            position: Position | None = entry[1]
            for effect in Follower(self._document, entry[1], forward=True).effects():
                yield None
                if effect and effect.transition.after.dump.index > end.transition.after.dump.index:
                    break
                if effect:
                    position = effect.position(effect.links[0]) if effect.links else None
            if position and entry[0].certain:
                self.branches[:] = [other for other in self.branches if other[0] is not entry[0]]
                return entry[0], position
        return None


class _PartialHistory:
    """A history that each call of `work` extends."""

    def __init__(self, builder: HistoryBuilder) -> None:
        self._builder, self._events = builder, list[Event]()
        self._work = self._collect()
        self._complete = False

    def _collect(self) -> Iterator[None]:
        for event in self._builder.earlier():
            self._events[:0] = [event] if event else []
            yield
        for event in self._builder.later():
            self._events += [event] if event else []
            yield
        self._complete = True

    def work(self, seconds: float) -> History:
        deadline = time.monotonic() + seconds
        for _ in self._work:
            if time.monotonic() > deadline:
                break
        return History(list(self._events), self._complete, [frame._asdict() for frame in self._builder.stack])


class _Histories:
    """The latest histories of a document, so that a page can ask again until one is complete."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._latest: LRUCache[Position, _PartialHistory] = LRUCache(_KEPT)
        self._lock = threading.Lock()

    def get(self, module: Module, op: Operation, seconds: float) -> History:
        builder = HistoryBuilder(self._document, module, op)
        with self._lock:
            unfinished = self._latest.pop(builder.start, None) or _PartialHistory(builder)
            found = unfinished.work(seconds)  # If this fails, the next request starts afresh.
            self._latest[builder.start] = unfinished
            return found
