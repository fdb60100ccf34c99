"""The list of pass runs. It is there at once, and its figures are filled in in the background."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass

from passlens.diff.counts import Counts, count_ops
from passlens.pipeline.background import BackgroundJob
from passlens.pipeline.document import Document, Status
from passlens.pipeline.history.pass_diffs import PassDiffs
from passlens.pipeline.history.totals import Totals
from passlens.pipeline.states.pass_runs import PassRun

_PATIENCE_SECONDS = 0.25


@dataclass
class TimelineRow:
    """One run of a pass."""

    dump: int
    """The dump to open for it."""
    dumps: list[int]
    """Its before and after dumps."""
    title: str
    argument: str | None
    function: str | None
    stream: str | None
    format: str
    depth: int
    """How many passes it runs inside."""
    diagnostics: str
    status: Status = "pending"
    counts: Counts | None = None
    """What it changed. All zero if only locations or spelling differ."""
    ops: int | None = None
    """In the whole IR of its stream, after it."""


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    finished: bool
    error: str | None


class Timeline:
    """Get one with `document.derived(Timeline)`."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._rows = {run: _row(run) for run in document.runs.all}
        self.rows = list(self._rows.values())
        self._done = 0
        self._job = BackgroundJob(self._fill_in())
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for run, row in self._rows.items():
            if time.monotonic() < deadline and run.first.origin != "file":
                row.status = document.status(run)

    def poll(self) -> Progress:
        """Starts or continues the work, which rests when nobody has asked for a while."""
        self._job.keep_going()
        return Progress(self._done, len(self.rows), self._job.finished, self._job.error)

    def finish(self) -> None:
        self._job.finish()

    def _fill_in(self) -> Iterator[None]:
        document = self._document
        for run, row in self._rows.items():
            if row.status == "pending" and run.first.origin != "file":
                row.status = document.status(run)
                yield
        steps, totals = document.derived(PassDiffs), Totals(document, count_ops)
        for run, row in self._rows.items():
            row.status = document.status(run)
            if row.status == "changed" and run.input and run.output:
                # One parse or comparison at a time, so that a request never shares the processor for long.
                for version in (run.input, run.output) if not steps.known(run.input, run.output) else ():
                    steps.read(version)
                    yield
                row.counts = steps.between(run.input, run.output).counts
            row.ops = totals.after(run)
            self._done += 1
            yield


def _row(run: PassRun) -> TimelineRow:
    dump, indices = run.last, [dump.index for dump in (run.before, run.after) if dump]
    return TimelineRow(
        dump.index,
        indices,
        dump.title,
        dump.argument,
        dump.function,
        dump.stream,
        dump.format,
        run.depth,
        run.diagnostics,
    )
