"""Solving a layout problem piece by piece: unconnected pieces are laid out apart, remembered, and packed in rows."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextvars import ContextVar
from functools import lru_cache
from typing import NamedTuple

from passlens.layout import dot, simple
from passlens.layout.engine import LayoutError
from passlens.layout.problem import NODE_GAP, Problem, Rect, Solution

SECONDS_PER_VIEW = 15.0
SECONDS_PER_CALL = 6.0
_PIECE_GAP = NODE_GAP + 4
_ROW_STEP = 80
_time_limit: ContextVar[float] = ContextVar("time_limit")


class _Piece(NamedTuple):
    """Indices into the whole problem."""

    nodes: list[int]
    arcs: list[int]
    clusters: list[int]


class Solver:
    """For one view, whose calls of Graphviz share a time limit."""

    def __init__(self) -> None:
        self.deadline = time.monotonic() + SECONDS_PER_VIEW
        self.failure: LayoutError | None = None

    def solve(self, problem: Problem) -> Solution:
        """Raises LayoutError only for a problem with clusters, which the simple layout cannot take over."""
        pieces = _pieces(problem)
        parts = [(piece, self._solve_piece(_extract(problem, piece))) for piece in pieces]
        pinned = any(node.pin for node in problem.nodes)
        parts[pinned:] = sorted(parts[pinned:], key=lambda part: -(part[1].height // _ROW_STEP))
        nowhere = Rect(0, 0, 0, 0)
        whole = Solution(
            0, 0, [nowhere] * len(problem.nodes), [[]] * len(problem.arcs), [nowhere] * len(problem.clusters)
        )
        for (piece, part), (x, y) in zip(parts, _pack([part for _, part in parts], pinned), strict=True):
            whole.width, whole.height = max(whole.width, x + part.width), max(whole.height, y + part.height)
            for number, rect in zip(piece.nodes, part.nodes, strict=True):
                whole.nodes[number] = rect.moved(x, y)
            for number, rect in zip(piece.clusters, part.clusters, strict=True):
                whole.clusters[number] = rect.moved(x, y)
            for number, curve in zip(piece.arcs, part.curves, strict=True):
                whole.curves[number] = [(px + x, py + y) for px, py in curve]
        return whole

    def _solve_piece(self, problem: Problem) -> Solution:
        if len(problem.nodes) == 1 and not problem.arcs and not problem.clusters:
            return simple.solve(problem)
        _time_limit.set(min(SECONDS_PER_CALL, self.deadline - time.monotonic()))
        try:
            return _remembered(problem)
        except LayoutError as error:
            self.failure = error
            if problem.clusters:
                raise
            return simple.solve(problem)


@lru_cache(maxsize=512)
def _remembered(problem: Problem) -> Solution:
    """A piece is within the layout budget, so bounding their number bounds the memory."""
    if _time_limit.get() <= 0:
        raise LayoutError("Graphviz passed its time limit")
    return dot.solve(problem, _time_limit.get())


def _pieces(problem: Problem) -> list[_Piece]:
    """The piece with the ports comes first, then the others by size. A cluster holds its nodes together."""
    count = len(problem.nodes)
    ports = count + len(problem.clusters)
    leader = list(range(ports + 1))

    def find(member: int) -> int:
        while leader[member] != member:
            leader[member] = leader[leader[member]]
            member = leader[member]
        return member

    ties = [(arc.tail, arc.head) for arc in problem.arcs]
    ties += [
        (n, ports if node.pin else count + (node.cluster or 0))
        for n, node in enumerate(problem.nodes)
        if node.pin or node.cluster is not None
    ]
    ties += [
        (count + n, count + cluster.parent) for n, cluster in enumerate(problem.clusters) if cluster.parent is not None
    ]
    for one, other in ties:
        leader[find(one)] = find(other)
    pieces: dict[int, _Piece] = {}
    for number in range(count):
        pieces.setdefault(find(number), _Piece([], [], [])).nodes.append(number)
    for number, arc in enumerate(problem.arcs):
        pieces[find(arc.tail)].arcs.append(number)
    for number in range(len(problem.clusters)):
        pieces[find(count + number)].clusters.append(number)
    return sorted(pieces.values(), key=lambda piece: (find(piece.nodes[0]) != find(ports), -len(piece.nodes)))


def _extract(problem: Problem, piece: _Piece) -> Problem:
    node_at = {old: new for new, old in enumerate(piece.nodes)}
    cluster_at: dict[int | None, int | None] = {None: None, **{old: new for new, old in enumerate(piece.clusters)}}
    nodes = (problem.nodes[number] for number in piece.nodes)
    arcs = (problem.arcs[number] for number in piece.arcs)
    clusters = (problem.clusters[number] for number in piece.clusters)
    return Problem(
        tuple(node._replace(cluster=cluster_at[node.cluster]) for node in nodes),
        tuple(
            arc._replace(
                tail=node_at[arc.tail],
                head=node_at[arc.head],
                tail_cluster=cluster_at[arc.tail_cluster],
                head_cluster=cluster_at[arc.head_cluster],
            )
            for arc in arcs
        ),
        tuple(cluster._replace(parent=cluster_at[cluster.parent]) for cluster in clusters),
    )


def _pack(parts: list[Solution], pinned: bool) -> Iterator[tuple[float, float]]:
    """Rows of about a screen's shape. They stand beside a first piece that is tall or has ports on its borders."""
    if not parts:
        return
    first, left = parts[0], 0.0
    beside = pinned or first.height > 2 * max((part.height for part in parts[1:]), default=0)
    rest = parts[1:] if beside else parts
    area = sum((part.width + _PIECE_GAP) * (part.height + _PIECE_GAP) for part in rest)
    row_width = math.sqrt(area * 2)
    if beside:
        yield 0, 0
        left, row_width = first.width + _PIECE_GAP, min(row_width, max(area / first.height * 1.3, row_width / 2))
    row_width = max([row_width, *(part.width for part in rest)])
    x = y = row_height = 0.0
    for part in rest:
        if x and x + part.width > row_width:
            x, y, row_height = 0, y + row_height + _PIECE_GAP, 0
        yield left + x, y
        x, row_height = x + part.width + _PIECE_GAP, max(row_height, part.height)
