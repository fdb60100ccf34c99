"""A count over the whole IR after each pass, although a nested pass prints only a part of it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from itertools import takewhile

from passlens.ir import Module
from passlens.pipeline.document import Document
from passlens.pipeline.dump import Dump
from passlens.pipeline.history.pass_diffs import PassDiffs
from passlens.pipeline.states.pass_runs import PassRun, lane_of
from passlens.pipeline.states.versions import Version

Measure = Callable[[Module], int]


class Totals:
    def __init__(self, document: Document, measure: Measure) -> None:
        self._document, self._measure = document, measure
        self._measured: dict[Hashable, int] = {}
        self._lanes: dict[Hashable, Iterator[tuple[Dump, int]]] = {}
        self._totals: dict[Dump, int] = {}
        self._routes: dict[Hashable, set[Dump]] = {}
        self._working: dict[PassRun, bool] = {}

    def after(self, run: PassRun) -> int | None:
        """For a pass that runs others, which are listed after it, the count at its start."""
        return self._at(run.first if run.encloses else run.last)

    def credited(self, run: PassRun) -> int | None:
        """Like `after`, but the count changes only at the pass that changed it.

        A pass that does work of its own between those that it runs is one step, as it is in an op's history. It
        has the count at its end, and the passes inside it have none.
        """
        if run.last not in self._steps(run) or any(map(self._does_own_work, _parents(run))):
            return None
        return self._at(run.last) if self._does_own_work(run) else self.after(run)

    def _steps(self, run: PassRun) -> set[Dump]:
        """The dumps of its lane, without those printed while an inliner runs."""
        runs, lane = self._document.runs, lane_of(run.last)
        if lane not in self._routes:
            self._routes[lane] = set(runs.route(runs.lanes[lane][0]).dumps)
        return self._routes[lane]

    def _does_own_work(self, run: PassRun) -> bool:
        if run.encloses and run not in self._working:
            inner = [one for one in self._document.runs.all if one.parent is run]
            self._working[run] = run.last.role == "inliner" or self._net(run) != sum(map(self._net, inner))
        return self._working.get(run, False)

    def _net(self, run: PassRun) -> int:
        return self._growth(run.input, run.output)

    def _at(self, dump: Dump) -> int | None:
        if not dump.content.complete:
            return None
        lane = self._lanes.setdefault(lane_of(dump), self._running(dump))
        while dump not in self._totals:
            self._totals.update([next(lane)])
        return self._totals[dump]

    def _running(self, member: Dump) -> Iterator[tuple[Dump, int]]:
        runs = self._document.runs
        lane = [dump for dump in runs.lanes[lane_of(member)] if dump.content.complete]
        # Until a module is printed, the functions that will be printed before it stand for it.
        early = takewhile(lambda dump: not self._is_all(dump), lane)
        total = sum(self._of(Version(dump)) for dump in early if dump not in runs.previous)
        only_before = all(dump.when == "before" for dump in lane)
        for dump in lane:
            if self._is_all(dump):
                total = self._of(Version(dump))
            elif not only_before:
                total += self._growth(runs.previous.get(dump), Version(dump))
            run = runs.of[dump]
            outcome = total + (self._growth(run.input, run.output) if run.after is None else 0)
            total = outcome if only_before else total
            yield dump, outcome

    def _growth(self, before: Version | None, after: Version | None) -> int:
        return self._of(after) - self._of(before) if before and after and self._document.differs(before, after) else 0

    def _of(self, version: Version) -> int:
        if version.key not in self._measured:
            self._measured[version.key] = self._measure(self._document.derived(PassDiffs).read(version))
        return self._measured[version.key]

    def _is_all(self, dump: Dump) -> bool:
        previous = self._document.runs.previous.get(dump)
        return dump.whole or (dump.content.root.is_module and not (previous and previous.parent))


def _parents(run: PassRun) -> Iterator[PassRun]:
    while run.parent:
        run = run.parent
        yield run
