"""The structural comparison of two modules."""

from __future__ import annotations

from passlens.diff.ignoring import NOTHING, Ignored
from passlens.diff.result import Diff
from passlens.ir import Module


def compare(before: Module, after: Module, ignored: Ignored = NOTHING) -> Diff:
    """Pairs the ops of two modules, of any formats, and says how each pair differs."""
    from passlens.diff.comparison import run  # Not needed to open a single graph.

    return ignored.applied_to(run(before, after, ignored))
