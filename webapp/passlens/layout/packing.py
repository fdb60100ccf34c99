"""Components that no edge joins are packed into about a screen's shape."""

from __future__ import annotations

import math
from collections.abc import Sequence

from passlens.layout.columns import SCREEN_SHAPE
from passlens.layout.geometry import Point, Skyline
from passlens.layout.layers import Component

_GAP = 18
_WIDTHS = (0.7, 0.85, 1, 1.2, 1.5, 2)
"""The widths to try, as multiples of the ideal one."""


def pack(components: Sequence[Component], beside: Component | None) -> list[Point]:
    """Where each goes. They keep to the right of `beside`, whose wires run to the borders above and below it."""
    left, least_height = (beside.width + _GAP, beside.height) if beside else (0, 0)
    area = left * least_height + sum((one.width + _GAP) * (one.height + _GAP) for one in components)

    def waste(places: list[Point]) -> float:
        width = max(x + one.width for (x, _), one in zip(places, components, strict=True))
        height = max(least_height, *(y + one.height for (_, y), one in zip(places, components, strict=True)))
        return width * height * math.exp(0.4 * abs(math.log(width / height / SCREEN_SHAPE)))

    least_width = left + max(one.width for one in components)
    widths = {max(least_width, math.sqrt(area * SCREEN_SHAPE) * factor) for factor in _WIDTHS} | {least_width}
    return min((_fill(components, left, width) for width in sorted(widths)), key=waste)


def _fill(components: Sequence[Component], left: float, right: float) -> list[Point]:
    """Each in turn goes to the highest place that it fits in."""
    skyline = Skyline(0.0)
    places = []
    for one in components:
        starts = [left, *(x for x in skyline.starts if left < x <= right - one.width)]
        y, x = min((max(skyline.over(x, x + one.width + _GAP)), x) for x in starts)
        skyline.put(x, x + one.width + _GAP, y + one.height + _GAP)
        places.append((x, y))
    return places
