"""Search across passes: how many ops match a query after each."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator

from cachetools import LRUCache

from passlens.ir import Module
from passlens.pipeline.background import BackgroundJob
from passlens.pipeline.document import Document
from passlens.pipeline.history.pass_diffs import PassDiffs
from passlens.pipeline.history.totals import Measure, Totals
from passlens.pipeline.states.versions import Version
from passlens.pipeline.timeline import Progress

CanMatch = Callable[[Module], bool]
"""False for a module that was printed without what the query looks in, such as locations."""
_QUERIES_KEPT = 8


class MatchCounts:
    def __init__(self, document: Document, count: Measure, can_match: CanMatch | None) -> None:
        self._runs, self._diffs, self._can_match = document.runs.all, document.derived(PassDiffs), can_match
        self.counts: list[int | None] = []
        """For each row of the timeline that has been searched so far."""
        self.job = BackgroundJob(self._search(Totals(document, count)))

    def poll(self) -> Progress:
        self.job.keep_going()
        return Progress(len(self.counts), len(self._runs), self.job.finished, self.job.error)

    def _search(self, totals: Totals) -> Iterator[None]:
        for run in self._runs:
            count = totals.credited(run)
            is_unknown = count == 0 and self._can_match and not self._can_match(self._diffs.read(Version(run.last)))
            self.counts.append(None if is_unknown else count)
            yield


class Searches:
    """The latest searches of a document. Get one with `document.derived(Searches)`."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._latest: LRUCache[str, MatchCounts] = LRUCache(_QUERIES_KEPT)
        self._lock = threading.Lock()

    def matches(self, query: str, count: Measure, can_match: CanMatch | None = None) -> MatchCounts:
        """`count` gives how many of a module's ops match the query, and `can_match` whether any could."""
        with self._lock:
            found = self._latest.pop(query, None) or MatchCounts(self._document, count, can_match)
            # Typing asks for a query at each key; only the one that is still wanted goes on.
            for other in self._latest.values():
                other.job.rest()
            self._latest[query] = found
            return found
