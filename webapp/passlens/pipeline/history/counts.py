"""Moved to passlens.diff.counts."""

from passlens.diff.counts import count_changes
from passlens.diff.result import MOVES

__all__ = ["MOVES", "count_changes"]
