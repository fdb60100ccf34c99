"""Calling functions in another process, for work that holds the GIL, may crash, or must be stopped on time.

The pools of `multiprocessing` run the caller's script again in each worker. loky, and Pebble on top of it, do not, but
take about seven times as long to give a first answer, and their helper processes import from the current directory.
"""

from __future__ import annotations

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar, cast

from passlens.activity import activity, activity_of
from passlens.errors import PasslensError

T = TypeVar("T")
_REPORT_SECONDS = 0.25


class WorkerLostError(Exception):
    """The process crashed or was stopped before it answered."""


class Worker:
    """One process, for one caller at a time. It keeps its memory between calls, and ends when its parent does."""

    def __init__(self, *modules: str, quiet: bool = False, fork: bool = False) -> None:
        """Starts the process, which imports the `modules` while the caller goes on.

        A caller that has opened no file or socket yet may `fork`, so that nothing is imported twice.
        """
        can_fork = fork and sys.platform == "linux" and threading.active_count() == 1
        self.process = _Fork(modules) if can_fork else _spawn(modules, quiet)
        self.calls = 0
        self.stop = weakref.finalize(self, _stop, self.process, os.getpid())

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def call(self, function: Callable[..., T], *args: Any) -> T:
        """What the worker is busy with meanwhile counts as the calling thread's activity."""
        assert self.process.stdin and self.process.stdout
        self.calls += 1
        kind, value = "activity", None
        try:
            with activity(lambda: value if isinstance(value, str) else None):
                pickle.dump((function, args), self.process.stdin)
                self.process.stdin.flush()
                while kind == "activity":
                    kind, value = pickle.load(self.process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            raise WorkerLostError from error
        finally:
            if kind == "activity":  # The next caller must not get this one's answer.
                self.stop()
        if kind == "error":
            raise cast("Exception", value)
        return cast("T", value)


class Pool:
    """Workers for calls that need nothing from earlier ones. They are started as they are needed."""

    def __init__(self, size: int, module: str, calls_per_worker: int) -> None:
        self._module, self._calls_per_worker = module, calls_per_worker
        self._turns = threading.BoundedSemaphore(size)
        self._idle: list[Worker] = []
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._idle.clear)

    def warm_up(self) -> None:
        self._idle.append(self._take())

    def call(self, seconds: float, function: Callable[..., T], *args: Any) -> T:
        """Raises TimeoutError if the worker had to be killed, and WorkerLostError if it crashed."""
        with self._turns:
            worker = self._take()
            limit = threading.Timer(seconds, worker.process.kill)
            limit.daemon = True
            limit.start()
            try:
                return worker.call(function, *args)
            except WorkerLostError:
                if limit.finished.is_set():
                    raise TimeoutError from None
                raise
            finally:
                limit.cancel()
                if worker.calls < self._calls_per_worker:
                    self._idle.append(worker)

    def _take(self) -> Worker:
        with suppress(IndexError):
            while not (worker := self._idle.pop()).alive:
                pass
            return worker
        return Worker(self._module, quiet=True)


def _spawn(modules: Sequence[str], quiet: bool) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *modules],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL if quiet else None,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


class _Fork:
    """A worker that is a copy of this process, with the part of `Popen`'s interface that is used here."""

    def __init__(self, modules: Sequence[str]) -> None:
        (incoming, calls), (answers, outgoing) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                os.dup2(incoming, 0)
                os.dup2(outgoing, 1)
                for end in {incoming, calls, answers, outgoing} - {0, 1}:
                    os.close(end)
                _serve(modules)
            finally:  # It must never go on with its parent's work.
                traceback.print_exc()
                os._exit(1)
        os.close(incoming)
        os.close(outgoing)
        self.stdin, self.stdout = os.fdopen(calls, "wb"), os.fdopen(answers, "rb")
        self._status: int | None = None

    def poll(self) -> int | None:
        return self.wait(os.WNOHANG)

    def wait(self, options: int = 0) -> int | None:
        with suppress(ChildProcessError):  # Another thread was first.
            if self._status is None and (ended := os.waitpid(self.pid, options))[0]:
                self._status = ended[1]
        return self._status

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)


def _stop(process: subprocess.Popen[bytes] | _Fork, parent: int) -> None:
    if os.getpid() == parent:  # After a fork, the worker still serves the process that started it.
        process.kill()
        process.wait()
    for stream in filter(None, (process.stdout, process.stdin)):
        with suppress(OSError, ValueError):
            stream.close()


def _serve(modules: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent.
    # What libraries print must not end up among the answers, and what they start must not read the calls.
    answers, incoming = os.fdopen(os.dup(1), "wb"), os.fdopen(os.dup(0), "rb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    calls: queue.SimpleQueue[tuple[Callable[..., Any], tuple[Any, ...]]] = queue.SimpleQueue()
    sending, main = threading.Lock(), threading.get_ident()

    def send(kind: str, value: object) -> None:
        message = pickle.dumps((kind, value))
        with sending, suppress(BrokenPipeError):
            answers.write(message)
            answers.flush()

    def receive() -> None:
        try:
            while True:
                calls.put(pickle.load(incoming))
        except (EOFError, pickle.UnpicklingError):
            pass  # The parent has gone, so work in hand is of no use.
        except Exception:
            traceback.print_exc()
        os._exit(0)

    def report() -> None:
        while True:
            time.sleep(_REPORT_SECONDS)
            if busy_with := activity_of(main):
                send("activity", busy_with)

    for module in modules:
        import_module(module)
    for loop in receive, report:
        threading.Thread(target=loop, daemon=True).start()
    while True:
        send(*_outcome(*calls.get()))


def _outcome(function: Callable[..., Any], args: tuple[Any, ...]) -> tuple[str, object]:
    try:
        return "result", function(*args)
    except (PasslensError, OSError, MemoryError) as error:
        return "error", error
    except Exception:
        return "error", RuntimeError(traceback.format_exc())


if __name__ == "__main__":
    _serve(sys.argv[1:])
