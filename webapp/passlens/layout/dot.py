"""Solving a layout problem with Graphviz: writing its DOT, and reading back positions."""

from __future__ import annotations

from typing import Any

import graphviz
import orjson

from passlens.layout.engine import ENGINE, LayoutError
from passlens.layout.problem import NODE_GAP, PADDING, RANK_GAP, Arc, Curve, Node, Problem, Rect, Solution

_POINTS_PER_INCH = 72
_LARGE = 200


def solve(problem: Problem, seconds: float) -> Solution:
    answer = ENGINE.run(write(problem), seconds)
    try:
        return _read(problem, orjson.loads(answer))
    except (KeyError, ValueError, IndexError) as error:
        # Graphviz reports success even when it has given up on an edge.
        raise LayoutError("Graphviz lost a node or an edge") from error


def write(problem: Problem) -> str:
    settings = {"nodesep": _inches(NODE_GAP), "ranksep": _inches(RANK_GAP), "compound": "true"}
    # Ranking across clusters suits tangled ones better, but ignores the ranks that ports are pinned to.
    if problem.clusters and not any(node.pin for node in problem.nodes):
        settings["newrank"] = "true"
    if len(problem.nodes) > _LARGE:
        settings |= {"nslimit": "3", "mclimit": "0.5"}
    graph = graphviz.Digraph(
        graph_attr=settings,
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
        edge_attr={"arrowhead": "none"},
    )
    clusters = [graphviz.Digraph(f"cluster{number}") for number in range(len(problem.clusters))]
    pinned = {
        "top": graphviz.Digraph(graph_attr={"rank": "source"}),
        "bottom": graphviz.Digraph(graph_attr={"rank": "sink"}),
    }
    for number, node in enumerate(problem.nodes):
        home = pinned[node.pin] if node.pin else graph if node.cluster is None else clusters[node.cluster]
        home.node(f"n{number}", **_shape(node))
    for cluster, subgraph in reversed(list(zip(problem.clusters, clusters, strict=True))):
        title = _table([(cluster.title_width, None)], cluster.title_height)
        subgraph.attr(label=title, labeljust="l", margin=str(PADDING))
        (graph if cluster.parent is None else clusters[cluster.parent]).subgraph(subgraph)
    for subgraph in pinned.values():
        if subgraph.body:
            graph.subgraph(subgraph)
    for number, arc in enumerate(problem.arcs):
        tail = f"n{arc.tail}" + ("" if arc.tail_port is None else f":p{arc.tail_port}:s")
        head = f"n{arc.head}" + ("" if arc.head_port is None else f":p{arc.head_port}:n")
        graph.edge(tail, head, id=str(number), **_style(arc))
    source: str = graph.source
    return source


def _shape(node: Node) -> dict[str, str]:
    if not node.ports:
        return {"width": _inches(node.width), "height": _inches(node.height)}
    cells: list[tuple[int, int | None]] = []
    used = 0
    for port in node.ports:
        cells += [(port - 1 - used, None), (1, port)] if port - 1 > used else [(1, port)]
        used = port
    cells.append((max(1, node.width - used), None))
    return {"shape": "plain", "fixedsize": "false", "label": _table(cells, node.height)}


def _table(cells: list[tuple[int, int | None]], height: int) -> str:
    """Empty cells of fixed size reserve room and name ports, with no font involved."""
    if height > 0xFFFF or any(width > 0xFFFF for width, _ in cells):
        raise LayoutError("a box is too large for Graphviz")
    row = "".join(
        f'<TD FIXEDSIZE="TRUE" WIDTH="{width}" HEIGHT="{height}"'
        + ("" if port is None else f' PORT="p{port}"')
        + "></TD>"
        for width, port in cells
    )
    return f'<<TABLE BORDER="0" CELLBORDER="0" CELLPADDING="0" CELLSPACING="0"><TR>{row}</TR></TABLE>>'


def _style(arc: Arc) -> dict[str, str]:
    style = {"weight": str(arc.weight)} if arc.weight != 1 else {}
    if arc.length != 1:
        style["minlen"] = str(arc.length)
    if arc.tail_cluster is not None:
        style["ltail"] = f"cluster{arc.tail_cluster}"
    if arc.head_cluster is not None:
        style["lhead"] = f"cluster{arc.head_cluster}"
    return style


def _inches(points: float) -> str:
    return f"{points / _POINTS_PER_INCH:.4f}"


def _read(problem: Problem, answer: dict[str, Any]) -> Solution:
    left, bottom, right, top = map(float, answer["bb"].split(","))
    objects = {entry["name"]: entry for entry in answer["objects"]}
    routes = {entry["id"]: entry for entry in answer.get("edges", ())}

    def points(text: str) -> Curve:
        pairs = (pair.split(",") for pair in text.split())
        return [(float(x) - left, top - float(y)) for x, y in pairs]

    solution = Solution(right - left, top - bottom, [])
    for number, node in enumerate(problem.nodes):
        ((x, y),) = points(objects[f"n{number}"]["pos"])
        solution.nodes.append(Rect(x - node.width / 2, y - node.height / 2, node.width, node.height))
    for number in range(len(problem.clusters)):
        x0, y0, x1, y1 = map(float, objects[f"cluster{number}"]["bb"].split(","))
        solution.clusters.append(Rect(x0 - left, top - y1, x1 - x0, y1 - y0))
    for number, arc in enumerate(problem.arcs):
        curve = points(routes[str(number)]["pos"]) if arc.visible else []
        if arc.visible and (len(curve) < 4 or len(curve) % 3 != 1):
            raise ValueError("not a curve")
        solution.curves.append(curve)
    return solution
