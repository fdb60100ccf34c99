"""What stands above the drawing in a file: its caption, legend and notes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from passlens.layout.cards import MARKS
from passlens.layout.layout import MARGIN
from passlens.layout.text import text_width
from passlens.scene.model import Scene
from passlens.wording import counted, head

_LEAST_WIDTH = 480
_ROW = 20
_EDGE_KINDS = {"data": "data", "control": "control", "back": "back edge", "transfer": "send to receive"}


class LegendItem(NamedTuple):
    shape: str
    """`swatch`, `mark` or `line`; a `title` or a `note` is only text, and takes a whole row."""
    classes: str
    text: str
    x: int = 0
    y: int = 0


class Heading(NamedTuple):
    samples: Sequence[LegendItem]
    width: int
    height: int


def set_heading(scene: Scene, caption: str, notes: Sequence[str], least_width: int) -> Heading:
    if scene.option("control") == "hide" and scene.control_edges:
        notes = [*notes, f"{counted(scene.control_edges, 'control edge')} hidden."]
    samples = [*[LegendItem("title", "", caption)] * bool(caption), *_samples(scene)]
    samples += [LegendItem("note", "", note) for note in notes]
    widths = [text_width(sample.text, "title" if sample.shape == "title" else "note") for sample in samples]
    width = max(least_width, _LEAST_WIDTH, max(widths, default=0) + 3 * MARGIN)
    x, y, placed = MARGIN, MARGIN, []
    for sample, text in zip(samples, widths, strict=True):
        needed = width if sample.shape in ("title", "note") else text + 44
        if x > MARGIN and x + needed > width:
            x, y = MARGIN, y + _ROW
        placed.append(sample._replace(x=x, y=y))
        x += needed
    return Heading(placed, width, y + _ROW if samples else 0)


def _samples(scene: Scene) -> Iterator[LegendItem]:
    side = scene.option("side") or ""
    for entry in scene.sides.get(side, scene.summary).legend:
        count = f"{entry.count:,}" if entry.count or not entry.arguments else counted(entry.arguments, "argument")
        yield LegendItem("swatch", entry.colour, f"{head(entry.label, 80)} ({count})")
    hidden = {"before": "after", "after": "before"}.get(side)
    elements = [one for element in scene.elements for one in (element, *element.badges) if one.side != hidden]
    edges = [edge for edge in scene.edges if edge.side != hidden]
    lacking = {"before": "added", "after": "removed"}.get(side)
    for status in MARKS:
        if status != lacking and any(element.status == status for element in elements):
            yield LegendItem("mark", status, status)
    for kind, text in _EDGE_KINDS.items():
        if any(edge.kind == kind for edge in edges):
            yield LegendItem("line", kind, text)
    if any(edge.crossed if side == "before" else edge.crossing for edge in edges):
        yield LegendItem("line", "data crossing", "crosses devices")
