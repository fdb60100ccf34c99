"""Writing a laid-out scene as SVG, for the page or as a file that stands alone."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

import jinja2
from markupsafe import Markup

from passlens import assets
from passlens.layout.cards import Card
from passlens.layout.geometry import Rect
from passlens.layout.layout import Layout
from passlens.layout.text import FONT_SIZES, text_width
from passlens.output import markup, style
from passlens.output.edges import write_edges
from passlens.output.legend import Heading
from passlens.output.template_cache import TemplateCache
from passlens.scene.model import Label, Scene
from passlens.wording import head

_LARGEST_TYPE = 30


def write_svg(
    scene: Scene, layout: Layout, heading: Heading | None, matches: Collection[str] = (), kept: Collection[str] = ()
) -> str:
    """With a heading it is a file, which has no script to mark the selection, the side or the matches.

    What the page has `kept` from its last drawing is left out.
    """
    side = scene.option("side") if heading and scene.is_diff else None
    marks = dict.fromkeys(matches, " match") | ({scene.selected: " selected"} if heading and scene.selected else {})
    return _template().render(
        scene=scene,
        layout=layout,
        heading=heading,
        in_file=heading is not None,
        width=heading.width if heading else layout.width,
        top=heading.height if heading else 0,
        style=heading and style.file_style(),
        side=side if side in ("before", "after") else "both",
        marks=marks,
        kept=kept,
        edges=Markup("".join(write_edges(scene, layout, heading is not None, kept))),
        only=heading and scene.option("only"),
    )


def _large_title(label: Label, card: Card) -> tuple[str, int]:
    """The title and its font size for a look from afar, when it has the whole card to itself."""
    title = head(label.title, 18)
    fitting = (card.width - 6) / max(1, text_width(title, "title")) * FONT_SIZES["title"]
    return title, round(min(_LARGEST_TYPE, card.height * 0.85, fitting * 1.02))


def _slices(mix: tuple[tuple[str, int], ...], bar: Rect | None) -> list[tuple[Rect, str]]:
    """Even one op in thousands gets a sliver that can be seen."""
    if bar is None:
        return []
    slices, x, total = [], bar.x, sum(count for _, count in mix) or 1
    for colour, count in mix:
        least = min(3.0, bar.width / len(mix))
        width = least + (bar.width - least * len(mix)) * count / total
        slices.append((Rect(round(x, 1), bar.y, round(width, 1), bar.height), colour))
        x += width
    return slices


def _place(rect: Rect) -> Markup:
    return Markup(f'x="{rect.x:g}" y="{rect.y:g}" width="{rect.width:g}" height="{rect.height:g}"')


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(assets.TEMPLATES),
        bytecode_cache=TemplateCache(),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    # Filters, as Jinja takes far longer to call a global function.
    environment.filters |= {
        "large_title": _large_title,
        "place": _place,
        "slices": _slices,
        "start_tag": markup.start_tag,
        "stub_classes": style.stub_classes,
        "text": markup.text,
        "texts": markup.texts,
        "tip": markup.tip,
    }
    return environment.get_template("graph.svg")
