"""One layout problem and its solution, in numbers only. Users' text never reaches the layout engine."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

Point = tuple[float, float]
Curve = list[Point]
"""A start, then three points for each cubic Bézier piece."""

NODE_GAP = 18
RANK_GAP = 26
PADDING = 12


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def moved(self, x: float, y: float) -> Rect:
        return Rect(round(self.x + x, 1), round(self.y + y, 1), round(self.width, 1), round(self.height, 1))


class Node(NamedTuple):
    width: int
    height: int
    cluster: int | None = None
    pin: str = ""
    """`top` or `bottom` for a port, which lies on that border."""
    ports: tuple[int, ...] = ()
    """Where along its width arcs may attach, from left to right."""


class Cluster(NamedTuple):
    parent: int | None
    title_width: int
    title_height: int


class Arc(NamedTuple):
    """Always downwards: the arcs of a problem form no cycle."""

    tail: int
    head: int
    tail_port: int | None = None
    head_port: int | None = None
    tail_cluster: int | None = None
    """The arc starts at the border of this cluster, which holds `tail`."""
    head_cluster: int | None = None
    weight: int = 1
    visible: bool = True
    length: int = 1
    """The least number of ranks that it spans."""


class Problem(NamedTuple):
    nodes: tuple[Node, ...]
    arcs: tuple[Arc, ...]
    clusters: tuple[Cluster, ...] = ()


@dataclass
class Solution:
    """With the origin at the top left. Lists follow those of the problem."""

    width: float
    height: float
    nodes: list[Rect]
    curves: list[Curve] = field(default_factory=list)
    clusters: list[Rect] = field(default_factory=list)
