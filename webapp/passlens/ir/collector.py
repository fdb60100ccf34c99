"""Keeping Python's garbage collector away from large graphs."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 20_000
_LEAST_BETWEEN_SWEEPS = 1_500_000
_unswept = 0
"""How many objects were moved to the oldest generation here. The collector does not count them towards a sweep."""
_largest = 0
"""The most objects made in one pause. A sweep waits for half as many again, as a graph just read is no garbage."""


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses the collector for work that makes many objects and little garbage, whose time it would double."""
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
