"""A plain layered layout, for when Graphviz cannot be had. It has no clusters, and its edges avoid nothing."""

from __future__ import annotations

from statistics import fmean

from passlens.layout.problem import NODE_GAP, RANK_GAP, Curve, Point, Problem, Rect, Solution
from passlens.layout.ranking import forward_order, ranks


def solve(problem: Problem) -> Solution:
    nodes, pairs = problem.nodes, [(arc.tail, arc.head) for arc in problem.arcs]
    rank = ranks(forward_order(len(nodes), ((*pair, 1) for pair in pairs)), pairs)
    pinned = {"top": -1, "bottom": len(nodes)}
    rows: dict[int, list[int]] = {}
    for number, node in enumerate(nodes):
        rows.setdefault(pinned.get(node.pin, rank[number]), []).append(number)
    above: list[list[int]] = [[] for _ in nodes]
    for tail, head in pairs:
        above[head].append(tail)
    widths = {level: sum(nodes[number].width + NODE_GAP for number in row) - NODE_GAP for level, row in rows.items()}
    width, y = max(widths.values()), 0.0
    placed: dict[int, Rect] = {}
    for level, row in sorted(rows.items()):
        row.sort(key=lambda number: fmean([placed[tail].x for tail in above[number] if tail in placed] or [width]))
        x = (width - widths[level]) / 2
        for number in row:
            placed[number] = Rect(x, y, nodes[number].width, nodes[number].height)
            x += nodes[number].width + NODE_GAP
        y += max(nodes[number].height for number in row) + 2 * RANK_GAP

    def attachment(number: int, port: int | None, bottom: bool) -> Point:
        rect = placed[number]
        return rect.x + (rect.width / 2 if port is None else port), rect.y + rect.height * bottom

    curves = [
        _swing(attachment(arc.tail, arc.tail_port, True), attachment(arc.head, arc.head_port, False))
        for arc in problem.arcs
    ]
    return Solution(width, y - 2 * RANK_GAP, [placed[number] for number in range(len(nodes))], curves)


def _swing(start: Point, end: Point) -> Curve:
    middle = (start[1] + end[1]) / 2
    return [start, (start[0], middle), (end[0], middle), end]
