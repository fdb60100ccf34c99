"""Keeping Python's garbage collector away from large graphs."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 20_000
_LEAST_BETWEEN_SWEEPS = 1_500_000
_unswept = 0
"""Objects that were made old without the collector's knowledge, so that it will not plan a sweep for them."""
_largest = 0
"""The most that one piece of work has made. Those of a huge graph that was just read are no garbage yet."""


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and little garbage, where looking for some would take as long as the work."""
    global _unswept, _largest
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        if _unswept > max(_LEAST_BETWEEN_SWEEPS, 1.5 * _largest):
            _unswept = _largest = 0
            gc.collect()
        yield
    finally:
        if (made := gc.get_count()[0]) > _MANY:
            # Straight to the oldest generation; otherwise each of the three would walk all of them in turn.
            gc.freeze()
            gc.unfreeze()
            _unswept, _largest = _unswept + made, max(_largest, made)
        gc.enable()
