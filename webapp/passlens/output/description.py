"""A drawing as JSON: what the page needs beside the SVG, and what `/v/<id>.json` gives."""

from __future__ import annotations

from typing import Any

from passlens.layout.layout import Layout
from passlens.output.svg import edge_types
from passlens.scene import faces
from passlens.scene.elements import Element
from passlens.scene.view import View

_MOST_LISTED = 200


def describe(scene: View, layout: Layout, notes: list[str]) -> dict[str, Any]:
    transfers = {side: _transfers(scene, side) for side in (("before", "after") if scene.subject.diff else ("after",))}
    sides = {
        side: {"legend": _legend(scene, side), "transfers": rows}
        for side, rows in transfers.items()
        if scene.subject.diff
    }
    return {
        "state": scene.state.to_query(),
        "function": scene.state.fn,
        "width": layout.width,
        "height": layout.height,
        "color": scene.colouring.by,
        "group": scene.state.group,
        "legend": _legend(scene, "both"),
        "transfers": transfers["after"],
        "sides": sides,
        "nodes": [_node(element, layout) for element in scene.elements if not element.branch.is_group],
        "groups": [_group(element, layout) for element in scene.elements if element.branch.is_group],
        "edges": [
            {
                "id": edge.id,
                "from": edge.source.id,
                "to": edge.target.id,
                "kind": edge.kind,
                "count": len(edge.links),
                "crossing": edge.crossing,
                "status": edge.status or None,
                "stub": edge not in layout.routes,
                "types": edge_types(edge),
            }
            for edge in scene.edges
        ],
        "control_edges": scene.routing.control_links,
        "notes": notes,
        "start": _start(scene, layout),
    }


def _placed(element: Element, layout: Layout) -> dict[str, Any]:
    place = layout.rects[element]._asdict()
    return {"id": element.id, **place, "group": element.parent and element.parent.id, "status": element.status or None}


def _node(element: Element, layout: Layout) -> dict[str, Any]:
    item = element.item
    assert item
    return _placed(element, layout) | {
        "key": element.key,
        "name": item.op.name if item.op else "argument",
        "label": element.function or faces.name_of(item) or (None if item.op else element.face.title),
        "classes": element.classes,
        "badges": [{"id": badge.id, "key": badge.key, "text": badge.text} for badge in element.badges],
    }


def _group(element: Element, layout: Layout) -> dict[str, Any]:
    changes = element.changes
    return _placed(element, layout) | {
        "key": element.branch.key,
        "op": element.key,
        "kind": element.kind,
        "title": element.face.title,
        "devices": element.face.right,
        "side": element.side or None,
        "open": element.is_open,
        "count": element.count,
        "function": element.function,
        "changes": {
            "added": changes["added"],
            "removed": changes["removed"],
            "changed": changes["changed"] + changes["moved"],
        },
    }


def _legend(scene: View, side: str) -> list[dict[str, Any]]:
    return [
        {"key": entry.key, "label": entry.label, "title": entry.title, "class": entry.css, "count": entry.count}
        for entry in scene.legend(side)
    ]


def _transfers(scene: View, side: str) -> list[dict[str, Any]]:
    short = scene.colouring.short
    rows = []
    for row in scene.transfers(side):
        users = list(dict.fromkeys(link.target for link, _ in row.edges))[:_MOST_LISTED]
        rows.append(
            {
                "from": ", ".join(short.get(device, device) for device in row.source),
                "to": ", ".join(short.get(device, device) for device in row.target),
                "count": len(row.edges),
                "bytes": None if row.bytes is None else min(row.bytes, 2**63 - 1),
                "unsized": row.unsized,
                "edges": list(dict.fromkeys(edge.id for _, edge in row.edges if edge)),
                "ops": [scene.subject.key(item.thing) for item in users],
            }
        )
    return rows


def _start(scene: View, layout: Layout) -> dict[str, float]:
    """Where to look first when the whole is too large to read: the first change, else where the main flow begins."""
    closed = [element for element in scene.elements if not element.is_open]
    marked = [one for one in closed if one.status or +one.changes or any(badge.item.status for badge in one.badges)]
    routed = {edge.source for edge in layout.routes}
    candidates = marked or [element for element in closed if element in routed] or closed
    if not candidates:
        return {"x": layout.width / 2, "y": layout.height / 2}
    rect = min((layout.rects[element] for element in candidates), key=lambda rect: (round(rect.y / 40), rect.x))
    return {"x": round(rect.x + rect.width / 2), "y": round(rect.y + rect.height / 2)}
