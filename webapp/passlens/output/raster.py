"""SVG to PNG, in a process of its own: resvg holds the GIL, and a large picture takes seconds."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeVar

from passlens.errors import LimitError
from passlens.output import fonts
from passlens.workers import Pool, WorkerLostError

T = TypeVar("T")
_SHARP_PIXELS = 8_000_000
_MOST_PIXELS = 36_000_000
_LONGEST_SIDE = 30_000
_SECONDS = 120
_MOST_NAMED = 4
_POOL = Pool(2, "resvg_py", calls_per_worker=1)


def rasterise(write: Callable[[list[str]], tuple[str, int, int]]) -> bytes:
    """`write` gives the SVG, with any further notes in it, and its width and height."""
    svg, width, height = write([])
    characters = fonts.drawn_characters(svg)
    families = _in_worker(fonts.find_fonts, characters) if characters else {}
    if missing := [f"U+{ord(character):04X}" for character, family in families.items() if family is None]:
        named = ", ".join(missing[:_MOST_NAMED]) + " and more" * (len(missing) > _MOST_NAMED)
        svg, width, height = write([f"No font here has {named}. Install one, such as Noto, or use the SVG."])
    needs_installed = not set(families.values()) <= {"Inter", None}
    return _in_worker(_to_png, fonts.with_fonts(svg, families), _zoom(width, height), needs_installed)


def _zoom(width: int, height: int) -> float:
    """Twice the size while that is small, and below full size only where viewers would refuse the picture."""
    area = width * height
    sharp = max(1, math.sqrt(_SHARP_PIXELS / area))
    return min(2, sharp, math.sqrt(_MOST_PIXELS / area), _LONGEST_SIDE / max(width, height))


def _in_worker(function: Callable[..., T], *args: object) -> T:
    try:
        return _POOL.call(_SECONDS, function, *args)
    except (TimeoutError, WorkerLostError, RuntimeError) as error:
        raise LimitError("this view could not be made into a PNG; close some groups, or use the SVG") from error


def _to_png(svg: str, zoom: float, with_installed: bool) -> bytes:
    import resvg_py

    style, folders = "svg.graph { font-family: Lato !important }", fonts.bundled_folders()
    return bytes(
        resvg_py.svg_to_bytes(
            svg, zoom=zoom, style_sheet=style, font_dirs=folders, skip_system_fonts=not with_installed
        )
    )
