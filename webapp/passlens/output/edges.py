"""Edges as SVG. A view has hundreds and each click moves many, so they are written without the template."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache

from passlens.layout.cards import pill_width
from passlens.layout.geometry import Point, Rect
from passlens.layout.layout import Layout
from passlens.output.lines import dash_offset, from_start, paths
from passlens.output.markup import text, tip
from passlens.output.style import edge_classes
from passlens.scene.model import Edge, Scene


def write_edges(scene: Scene, layout: Layout, in_file: bool, kept: Collection[str]) -> Iterator[str]:
    for edge in scene.edges:
        if edge.id in kept or not (route := layout.routes.get(edge.id)):
            continue
        corners = route if in_file else from_start(route)
        place = "" if in_file else f' transform="translate({route[0][0]:g} {route[0][1]:g})"'
        lines = _lines(corners, in_file, edge.id in layout.gathered)
        words = _words(edge, route[-1], corners[-1], layout.rects[edge.target]) if edge.tag or edge.mark else ""
        yield f"{_start_tag(edge)}{place}{tip(edge.tooltip, in_file)}{lines}{words}</g>\n"


@lru_cache(maxsize=2048)
def _start_tag(edge: Edge) -> str:
    return f'<g id="{edge.id}" class="edge {edge_classes(edge)}" data-from="{edge.source}" data-to="{edge.target}"'


@lru_cache(maxsize=1024)
def _lines(corners: tuple[Point, ...], in_file: bool, is_gathered: bool) -> str:
    """Many edges take one route to a box's border."""
    line, head, climb = paths(corners)
    reach = "" if in_file else f'<path class="reach" d="{line}"/>'
    dashes = f' stroke-dashoffset="{dash_offset(corners)}"' if is_gathered else ""
    climbs = climb and f'<path class="climb" d="{climb}"/>'
    return f'{reach}<path class="line" d="{line}"{dashes}/><path class="head" d="{head}"/>{climbs}'


def _words(edge: Edge, end: Point, own_end: Point, target: Rect) -> str:
    """`end` is where it ends in the drawing, and `own_end` the same point in its own coordinates."""
    (x, y), words = own_end, ""
    if edge.tag and end[1] == target.y:
        room = pill_width(edge.tag)
        words += f'<rect class="tag" x="{x - room / 2}" y="{y}" width="{room}" height="15" rx="4"/>'
        words += f'<text class="pill" x="{x}" y="{y + 11}">{text(edge.tag)}</text>'
    if edge.mark:
        side, x = (" right", x - 6) if end[0] < target.x + target.width / 2 else ("", x + 6)
        words += f'<text class="edge-mark{side}" x="{x}" y="{y - 3}">{text(edge.mark)}</text>'
    return words
