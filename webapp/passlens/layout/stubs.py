"""Edges that are named on a node instead of being routed all the way to it."""

from __future__ import annotations

from dataclasses import dataclass

from passlens.scene.elements import Edge, Element, Exit
from passlens.scene.view import View
from passlens.wording import counted, head, tail

_MOST_NAMED = 2
_LISTED = 20


@dataclass
class Stub:
    text: str
    tooltip: str
    classes: list[str]
    edges: list[Edge]
    targets: list[Element]
    """The far ends, where they are in view."""
    goto: str | None = None
    """The key of a far end that is not."""


def make_stubs(scene: View, cut: dict[Edge, list[Element]]) -> dict[Element, list[Stub]]:
    far_ends: dict[tuple[Element, str], dict[Element, list[Edge]]] = {}
    for edge, unreached in cut.items():
        for near, word, far in ((edge.target, "from", edge.source), (edge.source, "to", edge.target)):
            if near in unreached:
                far_ends.setdefault((near, word), {}).setdefault(far, []).append(edge)
    stubs: dict[Element, list[Stub]] = {}
    for (element, word), ends in sorted(far_ends.items(), key=lambda entry: entry[0][1]):
        batches = [ends] if len(ends) > _MOST_NAMED else [{far: edges} for far, edges in ends.items()]
        stubs.setdefault(element, []).extend(_stub(word, batch) for batch in batches)
    for way_out in scene.exits:
        stubs.setdefault(way_out.element, []).append(_outside(scene, way_out))
    return stubs


def _outside(scene: View, way_out: Exit) -> Stub:
    far = list(dict.fromkeys(way_out.far))
    names = [item.op.name if item.op else "an argument" for item in far]
    what = head(names[0], 26) if len(far) == 1 else counted(len(far), "op")
    tooltip = "\n".join(["Outside this view:", *names[:_LISTED]])
    text = f"{'to' if way_out.outgoing else 'from'} {what}"
    return Stub(text, tooltip, ["outside"], [], [], scene.subject.key(far[0].thing))


def _stub(word: str, ends: dict[Element, list[Edge]]) -> Stub:
    edges = [edge for edges in ends.values() for edge in edges]
    links = sum(len(edge.links) for edge in edges)
    names = [far.face.title for far in ends]
    text = f"{word} {head(names[0], 26) if len(ends) == 1 else counted(len(ends), 'node')}"
    if links > len(ends):
        text += f" ({links:,})"
    elif links == 1 and word == "from" and (value := edges[0].links[0].value) and value.name not in text:
        text += f" {tail(value.name, 16)}".rstrip()
    classes = set.intersection(*(set(edge.classes) for edge in edges)) | {"crossing" for edge in edges if edge.crossing}
    tooltip = "\n".join([f"{counted(links, 'edge')} {word}:", *names[:_LISTED], *["…"] * (len(names) > _LISTED)])
    return Stub(text, tooltip, sorted(classes), edges, list(ends))
