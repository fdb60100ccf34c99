"""Graphviz in worker processes: it holds the GIL, and can crash or run for minutes."""

from __future__ import annotations

import atexit
import contextlib
import os
import subprocess
import sys
import threading
from pathlib import Path

_WORKER = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
_MOST_WORKERS = 4
_RUNS_PER_WORKER = 2000
"""Graphviz leaks a little with every graph."""


class LayoutError(Exception):
    """Graphviz failed, lost part of the graph or passed its time limit."""


class Engine:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._idle: list[tuple[subprocess.Popen[bytes], int]] = []
        self._turns = threading.BoundedSemaphore(_MOST_WORKERS)

    def warm_up(self) -> None:
        if not self._idle:
            self._idle.append((self._start(), 0))

    def run(self, dot: str, seconds: float) -> bytes:
        """The laid-out graph in Graphviz's JSON. A worker that does not answer in time is killed."""
        with self._turns:
            worker, runs = self._take()
            assert worker.stdin and worker.stdout
            limit = threading.Timer(seconds, worker.kill)
            limit.daemon = True
            limit.start()
            answer = b""
            with contextlib.suppress(OSError):
                worker.stdin.write(dot.replace("\n", " ").encode("ascii") + b"\n")
                worker.stdin.flush()
                answer = worker.stdout.readline()
            timed_out = limit.finished.is_set()
            limit.cancel()
            if not answer.endswith(b"\n"):
                _stop(worker)
                raise LayoutError("Graphviz passed its time limit" if timed_out else "Graphviz failed")
            if runs < _RUNS_PER_WORKER:
                self._idle.append((worker, runs + 1))
            else:
                _stop(worker)
            return answer

    def close(self) -> None:
        while self._idle:
            _stop(self._idle.pop()[0])

    def forget(self) -> None:
        """After a fork the workers are the parent's."""
        self._idle = []

    def _take(self) -> tuple[subprocess.Popen[bytes], int]:
        with contextlib.suppress(IndexError):
            while True:
                worker, runs = self._idle.pop()
                if worker.poll() is None:
                    return worker, runs
                _stop(worker)
        return self._start(), 0

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    with contextlib.suppress(OSError), worker:
        pass


ENGINE = Engine(_WORKER)
atexit.register(ENGINE.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=ENGINE.forget)


def warm_up() -> None:
    """Start a worker now, so that it loads Graphviz while the input is being read."""
    ENGINE.warm_up()
