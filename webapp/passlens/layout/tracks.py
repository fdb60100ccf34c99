"""Between two rows, each wire that changes its x gets a horizontal track of its own."""

from __future__ import annotations

from dataclasses import dataclass

from passlens.layout.layers import Connector
from passlens.layout.ranking import forward_order

TRACK_GAP = 6
_TOUCHING = 5
_NEVER = 100_000
_SIDESTEP = 8


@dataclass(eq=False, slots=True)
class Track:
    connectors: list[Connector]
    """They all start at the same point, or gather at the same one."""
    starts: set[float]
    left: float
    right: float
    y: float = 0


def make_tracks(channel: list[Connector]) -> list[Track]:
    """From top to bottom, in an order that makes few crossings and lays no two lines on each other."""
    wires: dict[object, list[Connector]] = {}
    for connector in channel:
        wires.setdefault((connector.end_x if connector.gathers else connector.upper, connector.wire), []).append(
            connector
        )
    tracks = []
    for wire in wires.values():
        starts = {connector.start_x for connector in wire}
        xs = [*starts, *(connector.end_x for connector in wire)]
        if min(xs) < max(xs):
            tracks.append(Track(wire, starts, min(xs), max(xs)))
    preferences = []
    for first, one in enumerate(tracks):
        for second, other in enumerate(tracks[:first]):
            if _overlap(one, other) and (gain := _cost(other, one) - _cost(one, other)):
                preferences.append((first, second, gain) if gain > 0 else (second, first, -gain))
    places = forward_order(len(tracks), preferences)
    return [tracks[number] for number in sorted(range(len(tracks)), key=places.__getitem__)]


def draw_channel(channel: list[Connector], tracks: list[Track]) -> None:
    """Give each connector its points, once all heights are known."""
    for one in channel:
        one.points = [(one.start_x, one.upper.y + one.upper.height), (one.end_x, one.lower.y)]
    for index, track in enumerate(tracks):
        for one in (one for one in track.connectors if one.start_x != one.end_x):
            bends = [(one.start_x, track.y), (one.end_x, track.y)]
            # Two wires that swap places would share a stretch. The upper one keeps aside until the other has turned.
            if turns := [other.y for other in tracks[index + 1 :] if _starts_at(other, one.end_x)]:
                aside = one.end_x + (_SIDESTEP if one.start_x > one.end_x else -_SIDESTEP)
                bends[1:] = [(aside, track.y), (aside, max(turns) + 1), (one.end_x, max(turns) + TRACK_GAP + 1)]
            one.points[1:1] = bends


def _overlap(one: Track, other: Track) -> bool:
    return one.left < other.right + _TOUCHING and other.left < one.right + _TOUCHING


def _cost(upper: Track, lower: Track) -> int:
    """What it costs to put one track above the other."""
    cost = sum(upper.left < start < upper.right for start in lower.starts)
    for end in {connector.end_x for connector in upper.connectors}:
        cost += _NEVER if _starts_at(lower, end) else lower.left < end < lower.right
    return cost


def _starts_at(track: Track, x: float) -> bool:
    return any(abs(start - x) < _TOUCHING for start in track.starts)
