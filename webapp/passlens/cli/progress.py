"""Telling the terminal about work that turns out to be slow."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from passlens.activity import activity, activity_of
from passlens.cli.terminal import say, show_status

_SLOW_SECONDS = 1.5
_REDRAW_SECONDS = 0.25
_LOG_SECONDS = 10
_announced: dict[str | None, threading.Event] = {}


@contextmanager
def progress(title: str | None = None) -> Iterator[None]:
    """Silent for quick work. Slow work shows what it is busy with, unless work of that title already does.

    A command that prints as it goes gives no title. Only its slow steps then show, and only on a terminal.
    """
    began, done, thread = time.monotonic(), threading.Event(), threading.get_ident()

    def status() -> str:
        busy_with = activity_of(thread)
        return f"{busy_with}... {time.monotonic() - began:.0f} s" if busy_with else ""

    def watch() -> None:
        if done.wait(_SLOW_SECONDS) or _announced.setdefault(title, done) is not done:
            return
        if sys.stderr.isatty():
            import shutil

            while not done.wait(_REDRAW_SECONDS):
                show_status(status()[-(shutil.get_terminal_size().columns - 1) :])
            show_status("")
        elif title:
            say(f"{title}...", err=True)
            while not done.wait(_LOG_SECONDS):
                say(status(), err=True)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        with activity(lambda: title):
            yield
    finally:
        done.set()
        if time.monotonic() - began >= _SLOW_SECONDS:  # Else it has said nothing, and a request need not wait for it.
            watcher.join()
        if was_announced := _announced.get(title) is done:
            del _announced[title]
    if was_announced and title:
        say(f"{title} took {time.monotonic() - began:.1f} s", err=True)
