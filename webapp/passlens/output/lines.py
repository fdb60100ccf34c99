"""An edge's corners as SVG paths."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from passlens.layout.geometry import Point

_RADIUS = 9
_HEAD_LENGTH = 6
_HEAD_WIDTH = 3
_SAVED_BY_ROUNDING = 0.1884
_DASH_PERIOD = 7.5
"""Of a control edge, as in shapes.css."""
_SHORT_CLIMB = 60
_CLIMB_PER_HEAD = 180


def from_start(corners: Sequence[Point]) -> tuple[Point, ...]:
    """The page has each edge relative to its start, and so can move one that is otherwise the same."""
    left, top = corners[0]
    return tuple([(x - left, y - top) for x, y in corners])


def paths(corners: tuple[Point, ...]) -> tuple[str, str, str]:
    """The line, its arrowhead and those along its climbs."""
    return _line_path(corners), _head_path(corners), _climb_path(corners)


def _line_path(corners: Sequence[Point]) -> str:
    """With round corners. It stops where the arrowhead begins."""
    (x, y), direction = corners[-1], _direction(corners)
    points = [*corners[:-1], (x, y - direction * _HEAD_LENGTH)]
    return f"M{_text(points[0])}{''.join(map(_rounded, points, points[1:], points[2:]))}L{_text(points[-1])}"


@lru_cache(maxsize=4096)
def _rounded(before: Point, corner: Point, after: Point) -> str:
    """Edges that run along one wire share most of their corners."""
    return "L%g %gQ%g %g %g %g" % (*_toward(corner, before), *corner, *_toward(corner, after))  # noqa: UP031


def dash_offset(corners: Sequence[Point]) -> float:
    """With it a line's dashes are counted from its end, so that lines which join do not fill each other's gaps."""
    stretches = list(map(math.dist, corners, corners[1:]))
    rounded = [min(stretch / 2, _RADIUS) for stretch in stretches]
    length = sum(stretches) - _SAVED_BY_ROUNDING * (sum(rounded[1:]) + sum(rounded[:-1]))
    return round(-length % _DASH_PERIOD, 1)


def _head_path(corners: Sequence[Point]) -> str:
    x, y = corners[-1]
    base = y - _direction(corners) * _HEAD_LENGTH
    return f"M{_text((x, y))}L{_text((x - _HEAD_WIDTH, base))}H{x + _HEAD_WIDTH:g}Z"


def _climb_path(corners: Sequence[Point]) -> str:
    """Arrowheads along the stretches that run upward, against the way that a drawing is read."""
    path = ""
    for (x, bottom), (_, top) in pairwise(corners):
        if bottom - top <= _SHORT_CLIMB:
            continue
        count = math.ceil((bottom - top - _SHORT_CLIMB) / _CLIMB_PER_HEAD)
        for number in range(count):
            y = round(top + (bottom - top) * (number + 0.5) / count)
            path += f"M{_text((x - _HEAD_WIDTH - 0.5, y + 5))}L{_text((x, y))} {_text((x + _HEAD_WIDTH + 0.5, y + 5))}"
    return path


def _direction(corners: Sequence[Point]) -> int:
    """Every edge arrives straight down or straight up."""
    return 1 if corners[-1][1] >= corners[-2][1] else -1


def _toward(corner: Point, other: Point) -> Point:
    share = min(0.5, _RADIUS / (math.dist(corner, other) or 1))
    return corner[0] + (other[0] - corner[0]) * share, corner[1] + (other[1] - corner[1]) * share


def _text(point: Point) -> str:
    return f"{point[0]:g} {point[1]:g}"
