"""The CSS classes of each thing in a drawing, and the style sheet that a file carries."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

from passlens import assets
from passlens.layout.stubs import Stub
from passlens.scene.model import Badge, Edge, Group, Node


def element_classes(element: Node | Group | Badge) -> str:
    kinds: tuple[object, ...]
    if isinstance(element, Group):
        kinds = "group", "open" if element.is_open else "closed", "op" if element.is_op else f"kind-{element.kind}"
    elif isinstance(element, Node):
        kinds = "node", element.kind != "op" and element.kind, element.pin and f"pin-{element.pin}"
    else:
        kinds = "badge", element.kind, element.crossing and "crossing"
    # A closed box that came or went may hold ops that both sides have.
    shared = isinstance(element, Group) and element.status in ("added", "removed") and not element.side and "shared"
    return _joined(*kinds, not element.sides and element.label.colour, element.status, _only(element.side), shared)


def edge_classes(edge: Edge) -> str:
    crossing = "crossing" if edge.crossing else edge.crossed and "was-crossing"
    newly = edge.crossing and not edge.crossed and not edge.status and "newly"
    return _joined(edge.kind, crossing, newly, edge.uses > 2 and "many", edge.status, _only(edge.side))


def stub_classes(stub: Stub) -> str:
    """Those that all of its edges have. One crossing among them is enough."""
    each = [edge_classes(edge).split() for edge in stub.edges] or [["outside"]]
    shared = (name for name in each[0] if all(name in classes for classes in each))
    return _joined(*dict.fromkeys((*shared, any(edge.crossing for edge in stub.edges) and "crossing")))


def _only(side: str) -> str:
    return side and f"only-{side}"


def _joined(*names: object) -> str:
    return " ".join([str(name) for name in names if name])


@cache
def file_style() -> str:
    """The light theme with its variables filled in, since few SVG renderers besides browsers know them."""
    import tinycss2

    sheet = "".join(path.read_text("utf-8") for path in assets.GRAPH_STYLES)
    palette, *rules = (rule for rule in tinycss2.parse_stylesheet(sheet, True, True) if rule.type == "qualified-rule")
    values = {one.name: one.value for one in tinycss2.parse_blocks_contents(palette.content, True, True)}

    def text(tokens: Iterable[Any]) -> str:
        return "".join(
            text(values[token.arguments[0].value]) if getattr(token, "name", "") == "var" else token.serialize()
            for token in tokens
        )

    return " ".join("".join(f"{text(rule.prelude)}{{{text(rule.content)}}}" for rule in rules).split())
