"""Writing a laid-out scene as SVG, for the page or as a file that stands alone."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cache, lru_cache

import jinja2
from markupsafe import Markup, escape

from passlens import assets
from passlens.analysis import types
from passlens.layout.cards import MARKS, text_width
from passlens.layout.layout import MARGIN, Layout
from passlens.layout.problem import Curve, Rect
from passlens.scene.elements import Edge
from passlens.scene.view import View
from passlens.wording import counted, head, printable

LEAST_WIDTH = 480
"""Of a file, for its legend."""
_HEAD_LENGTH = 7.0
_HEAD_WIDTH = 3.2
_ROW = 20
_EDGE_STYLES = {"data": "data", "control": "control", "back": "back edge", "transfer": "Send to Recv"}


@dataclass
class _Sample:
    """One entry of the legend that a file carries."""

    shape: str
    css: str
    text: str
    x: int = 0
    y: int = 0


def write_svg(scene: View, layout: Layout, notes: list[str], matches: set[str], standalone: bool) -> str:
    width, height, samples = layout.width, layout.height, []
    if standalone:
        samples = _samples(scene, notes)
        width = max(width, LEAST_WIDTH, *(text_width(sample.text, "note") + 3 * MARGIN for sample in samples))
    top = _arrange(samples, width)
    side = f"side-{scene.state.side}" if standalone and scene.state.side in ("before", "after") else ""
    return _template().render(
        scene=scene,
        layout=layout,
        width=width,
        height=height + top,
        top=top,
        classes=["graph", *filter(None, (side, scene.subject.diff and "diff"))],
        samples=samples,
        style=_plain_style() if standalone else None,
        selected=scene.selected if standalone else None,
        matches=matches,
        only=scene.state.only if standalone else None,
    )


def edge_types(edge: Edge) -> list[str]:
    values = (link.value for link in edge.links[:64] if link.value and not link.value.control)
    return list(dict.fromkeys(head(value.type, 200) for value in values if value.type))[:8]


def _edge_title(edge: Edge) -> str:
    words = [counted(len(edge.links), "edge") if len(edge.links) > 1 else "", edge.status]
    words += [_EDGE_STYLES[edge.kind] if edge.kind != "data" else "", ""]
    if edge.crossing:
        words[-1] = f"{sum(link.crossing for link in edge.links):,} " * (len(edge.links) > 1) + "across devices"
    shown = edge_types(edge)
    value = edge.links[0].value
    if len(edge.links) == 1 and value and (value.index or not shown) and not value.control:
        words.append(head(value.name, 80))
    listed = shown if len(shown) == 1 else list(map(types.short, shown))
    return "\n".join(filter(None, (", ".join(filter(None, words)), *listed))) or "data"


def _strokes(curves: list[Curve]) -> tuple[str, str]:
    """The path of the line, which stops short of the end, and that of the arrowhead."""
    last = curves[-1]
    (tip_x, tip_y), far = last[-1], (point for point in reversed(last) if math.dist(point, last[-1]) > 4)
    from_x, from_y = next(far, (tip_x, tip_y - 1))
    length = math.hypot(tip_x - from_x, tip_y - from_y)
    along_x, along_y = (tip_x - from_x) / length, (tip_y - from_y) / length
    base_x, base_y = tip_x - along_x * _HEAD_LENGTH, tip_y - along_y * _HEAD_LENGTH
    near = last[-2] if math.dist(last[-2], last[-1]) > _HEAD_LENGTH else (base_x, base_y)
    line = ""
    for curve in (*curves[:-1], [*last[:-2], near, (base_x, base_y)]):
        start, *rest = (f"{x:.1f} {y:.1f}" for x, y in curve)
        line += f"{'L' if line else 'M'}{start}C{' '.join(rest)}"
    wing_x, wing_y = along_y * _HEAD_WIDTH, -along_x * _HEAD_WIDTH
    corners = ((tip_x, tip_y), (base_x + wing_x, base_y + wing_y), (base_x - wing_x, base_y - wing_y))
    return line, "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in corners) + "Z"


def _samples(scene: View, notes: list[str]) -> list[_Sample]:
    samples = [
        _Sample("swatch", entry.css, head(entry.label, 80) + f" ({entry.count:,})" * bool(entry.count))
        for entry in scene.legend(scene.state.side)
    ]
    statuses = {element.status for element in scene.elements}
    statuses |= {badge.item.status for element in scene.elements for badge in element.badges}
    samples += [
        _Sample("swatch", f"cu {status}", f"{mark} {status}") for status, mark in MARKS.items() if status in statuses
    ]
    kinds = {edge.kind for edge in scene.edges}
    samples += [_Sample("line", kind, text) for kind, text in _EDGE_STYLES.items() if kind in kinds]
    if any(edge.crossing or edge.crossed for edge in scene.edges):
        samples.append(_Sample("line", "data crossing", "crosses devices"))
    if scene.state.control == "hide" and scene.routing.control_links:
        notes = [*notes, f"{counted(scene.routing.control_links, 'control edge')} hidden."]
    return samples + [_Sample("note", "", note) for note in notes]


def _arrange(samples: list[_Sample], width: int) -> int:
    """Flow the samples into rows, and return the height that they take."""
    x, y = MARGIN, MARGIN
    for sample in samples:
        needed = width if sample.shape == "note" else text_width(sample.text, "note") + 44
        if x > MARGIN and x + needed > width:
            x, y = MARGIN, y + _ROW
        sample.x, sample.y = x, y
        x += needed
    return y + _ROW if samples else 0


@cache
def _plain_style() -> str:
    """The light theme with its variables filled in, since few SVG renderers besides browsers know them."""
    sheet = "".join(path.read_text("utf-8") for path in assets.GRAPH_STYLES)
    sheet = re.sub(r"/\*.*?\*/", "", sheet, flags=re.DOTALL)
    sheet = re.sub(r"@media[^{]*\{(?:[^{}]*\{[^}]*\})*\s*\}", "", sheet)
    values = dict(re.findall(r"(--[\w-]+):\s*([^;]+);", sheet))
    sheet = re.sub(r"var\((--[\w-]+)\)", lambda use: values[use[1]], re.sub(r"--[\w-]+:[^;]+;", "", sheet))
    return " ".join(sheet.split())


def _box(rect: Rect) -> Markup:
    return Markup(f'x="{rect.x:g}" y="{rect.y:g}" width="{rect.width:g}" height="{rect.height:g}"')


@lru_cache(maxsize=16384)
def _lines(text: str) -> Markup:
    return escape("\n".join(map(printable, text.split("\n"))))


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(assets.TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"text": printable, "lines": _lines, "box": _box}
    environment.globals |= {"strokes": _strokes, "edge_title": _edge_title, "marks": MARKS}
    return environment.get_template("graph.svg")
