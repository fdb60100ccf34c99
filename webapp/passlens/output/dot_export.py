"""A scene as DOT with labels, for people who want to lay it out or restyle it themselves."""

from __future__ import annotations

import graphviz

from passlens.layout.cards import MARKS
from passlens.scene.elements import Edge, Element
from passlens.scene.view import View
from passlens.wording import printable

_STATUS_COLOURS = {"added": "darkgreen", "removed": "red3", "changed": "darkorange3", "moved": "slateblue"}
_LINE_STYLES = {"data": "solid", "control": "dashed", "back": "bold", "transfer": "dotted"}


def write_dot(scene: View) -> str:
    graph = graphviz.Digraph(
        graph_attr={"compound": "true", "newrank": "true", "fontname": "Helvetica"},
        node_attr={"shape": "box", "style": "rounded,filled", "fontname": "Helvetica", "colorscheme": "set312"},
    )
    boxes = {element: graphviz.Digraph(f"cluster_{element.id}") for element in scene.elements if element.is_open}
    # As in a picture, what only the other side has keeps its place unseen.
    other = {"before": "after", "after": "before"}.get(scene.state.side)
    for element in reversed(scene.elements):
        hidden = {"style": "invis"} if element.side == other else {}
        home = boxes[element.parent] if element.parent else graph
        if element.is_open:
            boxes[element].attr(label=_label(element), style=hidden.get("style", "rounded"))
            home.subgraph(boxes[element])
        else:
            home.node(element.id, _label(element), **_colours(element), **hidden)
    for edge in scene.edges:
        line = _line(edge) | ({"style": "invis"} if edge.side == other else {})
        graph.edge(_inside(edge.source).id, _inside(edge.target).id, **line)
    source: str = graph.source
    return source


def _label(element: Element) -> str:
    face = element.face
    title = f"{MARKS.get(element.status, '')} {face.dialect}{face.title}".strip()
    lines = (title, *face.lines, f"{face.left}  {face.right}".strip(), *(badge.text for badge in element.badges))
    # Graphviz expands entities even in plain labels.
    escaped = (graphviz.escape(printable(line).replace("&", "&amp;")) for line in lines if line)
    label: str = graphviz.nohtml("\\n".join(escaped))
    return label


def _colours(element: Element) -> dict[str, str]:
    colour = next((css[1:] for css in element.classes if css[0] == "c" and css[1:].isdecimal()), None)
    colours = {"fillcolor": "/x11/white" if colour is None else str(int(colour) + 1)}
    if element.status:
        colours |= {"color": f"/x11/{_STATUS_COLOURS[element.status]}", "penwidth": "2.5"}
    return colours


def _line(edge: Edge) -> dict[str, str]:
    line = {"style": _LINE_STYLES[edge.kind]}
    if edge.status or edge.crossing:
        line["color"] = _STATUS_COLOURS.get(edge.status, "deeppink3")
    if len(edge.links) > 1:
        line["xlabel"] = str(len(edge.links))
    ends = (("ltail", edge.source), ("lhead", edge.target))
    return line | {name: f"cluster_{end.id}" for name, end in ends if end.is_open}


def _inside(element: Element) -> Element:
    """DOT has no edges between clusters, only edges between nodes that are cut off at a cluster's border."""
    while element.is_open:
        element = element.children[0]
    return element
