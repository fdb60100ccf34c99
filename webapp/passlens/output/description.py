"""A drawing as JSON: what the page needs beside the SVG, and what `/v/<id>.json` gives."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Any

from passlens.layout.geometry import Rect
from passlens.layout.layout import Layout
from passlens.scene.model import Badge, Edge, Element, Group, Node, Scene, Summary

Json = dict[str, Any]
_LARGEST_INTEGER = 2**63 - 1


def describe(scene: Scene, layout: Layout, with_contents: bool, kept: Container[str] = ()) -> Json:
    """The page does without the contents: the ops that each element stands for or hides, and the types on edges.

    Of what it has `kept` from its last drawing, it is only told the place.
    """
    rects, routes = layout.rects, layout.routes
    return {
        "state": scene.query,
        "function": scene.option("fn"),
        "width": layout.width,
        "height": layout.height,
        "color": scene.colouring,
        "group": scene.option("group") or "structure",
        **_summary(scene.summary, with_contents),
        "sides": {side: _summary(summary, with_contents) for side, summary in scene.sides.items()},
        "nodes": [
            _moved(one.id, rects) if one.id in kept else _node(one, layout, with_contents) for one in scene.nodes
        ],
        "groups": [
            _moved(one.id, rects) if one.id in kept else _group(one, layout, with_contents) for one in scene.groups
        ],
        "edges": [
            {"id": one.id, "start": routes[one.id][0]} if one.id in kept else _edge(one, layout, with_contents)
            for one in scene.edges
        ],
        "control_edges": scene.control_edges,
        "undrawn": list(scene.undrawn) if with_contents else None,
    }


def _moved(id: str, rects: Mapping[str, Rect]) -> Json:
    return {"id": id, "x": rects[id].x, "y": rects[id].y}


def _element(element: Element, with_contents: bool) -> Json:
    ops = element.ops if with_contents else None
    return {"id": element.id, "ops": ops, "status": element.status or None, "side": element.side or None}


def _placed(element: Node | Group, layout: Layout, with_contents: bool) -> Json:
    return {
        **_element(element, with_contents),
        **layout.rects[element.id]._asdict(),
        "group": element.parent,
        "colour": element.label.colour,
        "function": element.function,
        "badges": [_badge(badge, with_contents) for badge in element.badges],
    }


def _badge(badge: Badge, with_contents: bool) -> Json:
    return _element(badge, with_contents) | {
        "key": badge.op,
        "text": badge.label.title,
        "kind": badge.kind,
        "sources": badge.sources,
    }


def _node(node: Node, layout: Layout, with_contents: bool) -> Json:
    return _placed(node, layout, with_contents) | {
        "key": node.op,
        "name": node.op_name,
        "label": node.name,
        "kind": node.kind,
        "pin": node.pin or None,
        "receives": node.receives,
    }


def _group(group: Group, layout: Layout, with_contents: bool) -> Json:
    changes = dict.fromkeys(("added", "removed", "changed"), 0)
    for status, count in group.changes:
        changes["changed" if status == "moved" else status] += count
    return _placed(group, layout, with_contents) | {
        "key": group.key,
        "op": group.op,
        "kind": group.kind,
        "title": group.label.title,
        "devices": group.label.right,
        "open": group.is_open,
        "count": group.count,
        "receives": group.receives,
        "holds": list(group.holds) if with_contents else None,
        "changes": changes,
    }


def _edge(edge: Edge, layout: Layout, with_contents: bool) -> Json:
    route = layout.routes.get(edge.id)
    return {
        "id": edge.id,
        "from": edge.source,
        "to": edge.target,
        "kind": edge.kind,
        "count": edge.uses,
        "crossing": edge.crossing,
        "status": edge.status or None,
        "side": edge.side or None,
        "stub": route is None,
        "start": route and route[0],
        "types": edge.types if with_contents else None,
    }


def _summary(summary: Summary, with_contents: bool) -> Json:
    legend = [
        {"key": entry.key, "label": entry.label, "title": entry.title, "class": entry.colour}
        | {"count": entry.count, "arguments": entry.arguments}
        for entry in summary.legend
    ]
    transfers = [
        {
            "from": row.source,
            "to": row.target,
            "count": row.count,
            "bytes": None if row.bytes is None else min(row.bytes, _LARGEST_INTEGER),
            "unsized": row.unsized,
            "edges": row.edges,
            "ops": row.ops,
        }
        for row in (summary.transfers if with_contents else ())
    ]
    return {"legend": legend, "transfers": transfers}
