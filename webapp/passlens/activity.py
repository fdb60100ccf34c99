"""What each thread is busy with, for the progress that the terminal and the page show.

Long work only says what it is. Whoever waits for it asks now and then, so the work pays nothing for being watched.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Description = str | Callable[[], str | None]
_by_thread: dict[int, tuple[Description, ...]] = {}


@contextmanager
def activity(description: Description) -> Iterator[None]:
    """A function may add how far the work is, as in "Reading model.mlir, 40%". Other threads will call it."""
    thread = threading.get_ident()
    outer = _by_thread.get(thread, ())
    _by_thread[thread] = (description, *outer)
    try:
        yield
    finally:
        _by_thread[thread] = outer


def activity_of(thread: int) -> str | None:
    """The innermost activity of the thread with that `threading.get_ident()`."""
    texts = (one if isinstance(one, str) else one() for one in _by_thread.get(thread, ()))
    return next(filter(None, texts), None)
