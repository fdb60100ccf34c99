"""SVG to PNG, in a process of its own: resvg holds the GIL, and a large picture takes seconds."""

from __future__ import annotations

import math
from pathlib import Path

from passlens.errors import LimitError
from passlens.workers import Pool, WorkerLostError

_SHARP_PIXELS = 8_000_000
_MOST_PIXELS = 36_000_000
_LONGEST_SIDE = 30_000
_SECONDS = 120
_POOL = Pool(2, "resvg_py", calls_per_worker=1)


def rasterise(svg: str, width: int, height: int) -> bytes:
    """At twice the size while that is small, and below full size only where viewers would refuse the picture."""
    area = width * height
    zoom = min(
        2, max(1, math.sqrt(_SHARP_PIXELS / area)), math.sqrt(_MOST_PIXELS / area), _LONGEST_SIDE / max(width, height)
    )
    try:
        return _POOL.call(_SECONDS, _to_png, svg, zoom)
    except (TimeoutError, WorkerLostError, RuntimeError) as error:
        raise LimitError("this view could not be made into a PNG; close some groups, or use the SVG") from error


def _to_png(svg: str, zoom: float) -> bytes:
    import font_lato
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=zoom, font_dirs=[str(Path(font_lato.__file__).parent)]))
