"""A scene as DOT with labels, for people who want to lay it out or restyle it themselves."""

from __future__ import annotations

from collections.abc import Iterable

import graphviz

from passlens.layout.cards import MARKS, badge_text
from passlens.scene.model import Edge, Element, Group, Label, Node, Scene
from passlens.wording import printable

_STATUS_COLOURS = {"added": "darkgreen", "removed": "red3", "changed": "darkorange3", "moved": "slateblue"}
_LINE_STYLES = {"data": "solid", "control": "dashed", "back": "bold", "transfer": "dotted"}
_SCHEMES = {"c": "set312", "s": "ylorrd9"}


def write_dot(scene: Scene, caption: str) -> str:
    graph = graphviz.Digraph(
        graph_attr={"compound": "true", "newrank": "true", "fontname": "Helvetica", "labelloc": "t"},
        node_attr={"shape": "box", "style": "rounded,filled", "fontname": "Helvetica"},
    )
    boxes = {group.id: graphviz.Digraph(f"cluster_{group.id}") for group in scene.groups if group.is_open}
    side = scene.option("side")
    # As in a picture, what only the other side has keeps its place unseen.
    other = {"before": "after", "after": "before"}.get(side or "")
    # DOT has no edges between clusters, only edges between nodes that are cut off at a cluster's border.
    for id, box in boxes.items():
        if any(id in (edge.source, edge.target) for edge in scene.edges):
            box.node(id, "", shape="point", style="invis")
    for element in reversed(scene.elements):
        hidden = {"style": "invis"} if element.side == other else {}
        home = boxes[element.parent] if element.parent else graph
        if element.id in boxes:
            boxes[element.id].attr(label=_text(element, side), style=hidden.get("style", "rounded"))
            home.subgraph(boxes[element.id])
        else:
            home.node(element.id, _text(element, side), **_colours(element, side), **hidden)
    for edge in scene.edges:
        ends = {name: f"cluster_{id}" for name, id in (("ltail", edge.source), ("lhead", edge.target)) if id in boxes}
        graph.edge(edge.source, edge.target, **_line(edge) | ends | ({"style": "invis"} if edge.side == other else {}))
    for node in scene.nodes:
        for giver in node.receives:
            graph.edge(giver, node.id, style="invis" if node.side == other else "bold", constraint="false")
    graph.attr(label=_escaped([caption]))
    source: str = graph.source
    return source


def _label(element: Element, side: str | None) -> Label:
    return element.sides[side == "after"] if element.sides and side in ("before", "after") else element.label


def _text(element: Node | Group, side: str | None) -> str:
    label = _label(element, side)
    title = f"{MARKS.get(element.status, '')} {label.prefix}{label.title}".strip()
    badges = (f"{MARKS.get(one.status, '')} {badge_text(_label(one, side))}".lstrip() for one in element.badges)
    return _escaped((title, *label.lines, f"{label.left}  {label.right}".strip(), *badges))


def _escaped(lines: Iterable[str]) -> str:
    # Graphviz expands entities even in plain labels.
    escaped = (graphviz.escape(printable(line).replace("&", "&amp;")) for line in lines if line)
    text: str = graphviz.nohtml("\\n".join(escaped))
    return text


def _colours(element: Element, side: str | None) -> dict[str, str]:
    colour = _label(element, side).colour
    colours = {"fillcolor": f"/{_SCHEMES[colour[0]]}/{int(colour[1:]) + 1}" if colour[1:].isdecimal() else "white"}
    if element.status:
        colours |= {"color": _STATUS_COLOURS[element.status], "penwidth": "2.5"}
    return colours


def _line(edge: Edge) -> dict[str, str]:
    line = {"style": _LINE_STYLES[edge.kind]}
    if edge.status or edge.crossing:
        line["color"] = _STATUS_COLOURS.get(edge.status, "deeppink3")
    if edge.uses > 1 or edge.mark:
        line["xlabel"] = _escaped([edge.mark or str(edge.uses)])
    return line
