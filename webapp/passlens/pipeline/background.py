"""Long work over all dumps, in a thread that gives way to whoever is waiting for an answer."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_ABANDONED_SECONDS = 30
_LONGEST_PAUSE_SECONDS = 5
"""So that a server that is never idle still makes progress."""


class _Foreground:
    def __init__(self) -> None:
        self._busy = 0
        self._change = threading.Condition()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        self._add(1)
        try:
            yield
        finally:
            self._add(-1)

    def wait_until_idle(self) -> None:
        with self._change:
            self._change.wait_for(lambda: not self._busy, _LONGEST_PAUSE_SECONDS)

    def _add(self, step: int) -> None:
        with self._change:
            self._busy += step
            self._change.notify_all()


foreground = _Foreground()
"""Jobs pause while any thread is inside `with foreground():`, as Python runs only one thread at a time."""


class BackgroundJob:
    """Runs a generator step by step, for as long as someone keeps asking about it."""

    def __init__(self, steps: Iterator[None]) -> None:
        self.finished = False
        self.error: str | None = None
        self._steps = steps
        self._stepping = threading.Lock()
        self._running = threading.Lock()
        self._asked = 0.0

    def keep_going(self) -> None:
        self._asked = time.monotonic()
        if not self.finished and self._running.acquire(blocking=False):
            threading.Thread(target=self._run, name="passlens job", daemon=True).start()

    def rest(self) -> None:
        self._asked = float("-inf")

    def finish(self) -> None:
        """Does the rest in the calling thread."""
        while not self.finished:
            self._step()

    def _run(self) -> None:
        try:
            while not self.finished and time.monotonic() - self._asked < _ABANDONED_SECONDS:
                foreground.wait_until_idle()
                self._step()
        finally:
            self._running.release()

    def _step(self) -> None:
        with self._stepping:
            try:
                next(self._steps)
            except StopIteration:
                self.finished = True
            except Exception as error:
                logging.getLogger(__name__).exception("work on a pipeline stopped")
                self.error, self.finished = str(error) or type(error).__name__, True
