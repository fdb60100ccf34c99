"""Edges that are named on a node instead of being routed all the way to it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from passlens.scene.model import Edge, Outside, Scene
from passlens.wording import counted, head, tail

_MOST_NAMED = 2
_LISTED = 20


class Stub(NamedTuple):
    text: str
    tooltip: str
    edges: tuple[Edge, ...] = ()
    """Empty if its far ends are outside a focus view."""
    targets: tuple[str, ...] = ()
    """The ids of the far ends."""
    goto: str | None = None
    """The key of the op at the far end, if there is one such op and it has no node in this view."""


def make_stubs(scene: Scene, cut: Mapping[Edge, list[str]]) -> dict[str, list[Stub]]:
    """For each element, those of the edges that do not reach it."""
    far_ends: dict[tuple[str, str, str], dict[str, list[Edge]]] = {}
    for edge, unreached in cut.items():
        for near, word, far in ((edge.target, "from", edge.source), (edge.source, "to", edge.target)):
            if near in unreached:
                far_ends.setdefault((word, near, edge.side), {}).setdefault(far, []).append(edge)
    stubs: dict[str, list[Stub]] = {}
    for (word, near, _), ends in sorted(far_ends.items()):
        batches = [ends] if len(ends) > _MOST_NAMED else [{far: edges} for far, edges in ends.items()]
        stubs.setdefault(near, []).extend(_stub(scene, word, batch) for batch in batches)
    for outside in scene.outside:
        stubs.setdefault(outside.element, []).append(_outside(outside))
    return stubs


def _outside(outside: Outside) -> Stub:
    names = outside.names
    what = head(names[0], 26) if len(names) == 1 else counted(len(names), "op")
    tooltip = "\n".join(["Outside this view:", *names[:_LISTED]])
    return Stub(f"{'to' if outside.outgoing else 'from'} {what}", tooltip, goto=outside.op)


def _stub(scene: Scene, word: str, ends: dict[str, list[Edge]]) -> Stub:
    edges = tuple(edge for edges in ends.values() for edge in edges)
    uses = sum(edge.uses for edge in edges)
    names = [scene.by_id[far].label.title for far in ends]
    text = f"{word} {head(names[0], 22) if len(ends) == 1 else counted(len(ends), 'node')}"
    if uses > len(ends):
        text += f" ({uses:,})"
    elif uses == 1 and word == "from" and edges[0].value not in text:
        text += f" {tail(edges[0].value, 16)}"
    tooltip = "\n".join([f"{counted(uses, 'edge')} {word}:", *names[:_LISTED], *["…"] * (len(names) > _LISTED)])
    far_op = edges[0].source_op if word == "from" else edges[0].target_op
    hidden = uses == 1 and far_op not in scene.by_id[next(iter(ends))].ops
    return Stub(text, tooltip, edges, tuple(ends), far_op if hidden else None)
