"""What plugins add to the picture: lines of text on nodes, marks on edges, and ways to group ops."""

from __future__ import annotations

from collections.abc import Callable

from passlens.ir import Module, Operation, Value
from passlens.registry import Seam

NODE_LINES = Seam[Callable[[Module, Operation | Value], str | None]]("NODE_LINES")
"""A short line for the node of an op or argument. It is asked only for what is in view."""

EDGE_MARKS = Seam[Callable[[Module, Value, Operation], str | None]]("EDGE_MARKS")
"""A word or two for the edge from a value, as its real producer made it, to a user."""

GROUPINGS = Seam[Callable[[Module, Operation], tuple[str, ...]]]("GROUPINGS")
"""For `group=NAME`: the titles of the boxes around an op, outermost first."""
