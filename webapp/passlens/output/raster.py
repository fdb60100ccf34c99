"""SVG to PNG, in a process of its own: resvg holds the GIL, and a large picture takes seconds."""

from __future__ import annotations

import math
import subprocess
import sys
import threading
from pathlib import Path

from passlens.errors import LimitError

_SHARP_PIXELS = 8_000_000
_MOST_PIXELS = 36_000_000
_LONGEST_SIDE = 30_000
_SECONDS = 120
_turns = threading.BoundedSemaphore(2)


def rasterise(svg: str, width: int, height: int) -> bytes:
    """At twice the size while that is small, and below full size only where viewers would refuse the picture."""
    area = width * height
    zoom = min(
        2, max(1, math.sqrt(_SHARP_PIXELS / area)), math.sqrt(_MOST_PIXELS / area), _LONGEST_SIDE / max(width, height)
    )
    command = [sys.executable, "-P", "-m", __name__, str(zoom)]
    try:
        with _turns:
            return subprocess.run(command, input=svg.encode(), capture_output=True, timeout=_SECONDS, check=True).stdout
    except subprocess.SubprocessError as error:
        raise LimitError("this view could not be made into a PNG; close some groups, or use the SVG") from error


def _main() -> None:
    import font_lato
    import resvg_py

    svg, fonts = sys.stdin.buffer.read().decode(), [str(Path(font_lato.__file__).parent)]
    sys.stdout.buffer.write(bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=float(sys.argv[1]), font_dirs=fonts)))


if __name__ == "__main__":
    _main()
