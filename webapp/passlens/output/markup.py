"""The pieces of SVG that hold users' text, made safe. They are the commonest, and a template's macros are slow."""

from __future__ import annotations

from functools import lru_cache

from markupsafe import Markup, escape

from passlens.layout.cards import PlacedLabel
from passlens.layout.geometry import Rect
from passlens.output.style import element_classes
from passlens.scene.model import Badge, Group, Node
from passlens.wording import printable


@lru_cache(maxsize=16384)
def text(words: str) -> Markup:
    return escape(printable(words))


@lru_cache(maxsize=4096)
def tip(words: str, in_file: bool) -> Markup:
    """Ends a start tag with a tooltip. The page shows its own, as an attribute costs it less than an element."""
    lines = escape("\n".join(map(printable, words.split("\n"))))
    return Markup(f"><title>{lines}</title>" if in_file else f' data-tip="{lines}">')


def texts(placed: PlacedLabel, width: int) -> Markup:
    lines = ""
    for x, y, style, words, prefix in placed.texts:
        classes, x = (f"{style} right", width + x) if x < 0 else (style, x)
        faint = prefix and f'<tspan class="faint">{text(prefix)}</tspan>'
        lines += f'<text class="{classes}" x="{x}" y="{y}">{faint}{text(words)}</text>\n'
    return Markup(lines)


def start_tag(element: Node | Group | Badge, rect: Rect, more_classes: str) -> Markup:
    """Still open."""
    tag = f'<g id="{text(element.id)}" class="{text(element_classes(element))}{more_classes}"'
    if isinstance(element, Group):
        tag += f' data-group="{text(element.key)}"'
    if element.op is not None:
        tag += f' data-op="{text(element.op)}"'
    if not isinstance(element, Badge) and element.function:
        tag += f' data-function="{text(element.function)}"'
    if element.label.legend:
        tag += f' data-legend="{text(" ".join(element.label.legend))}"'
    return Markup(f'{tag} transform="translate({rect.x:g} {rect.y:g})"')
