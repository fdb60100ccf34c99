"""Keeping the left-to-right order of an earlier drawing. A link carries it, so that others see the same picture."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from passlens.layout.layers import Slot

_DIGITS = 3
"""Of each id. Two elements seldom share them, and then one of them only stands elsewhere in its row."""
_ROUNDS = 8


def write_order(ids: Iterable[str]) -> str:
    return "".join(id[-_DIGITS:] for id in ids)


def read_order(text: str, ids: Iterable[str]) -> dict[str, int]:
    """The place of each of these elements that the text names."""
    places = {text[at : at + _DIGITS]: at for at in range(0, len(text), _DIGITS)}
    return {id: places[id[-_DIGITS:]] for id in ids if id[-_DIGITS:] in places} if text else {}


def follow_order(rows: list[list[Slot]], places: Mapping[str, int]) -> bool:
    """Sorts the rows, with new members and wires amid their neighbours. False if too few members have a place."""
    known = sorted((slot for row in rows for slot in row if slot.id in places), key=lambda slot: places[slot.id or ""])
    if len(known) < 2:
        return False
    x = {slot: len(known) / 2 for row in rows for slot in row}
    for turn, slot in enumerate(known):
        x[slot] = slot.turn = turn
    free = [slot for row in rows for slot in row if slot.turn is None]
    for _ in range(_ROUNDS):
        for slot in free:
            ends = (*(one.upper for one in slot.above), *(one.lower for one in slot.below))
            if near := [x[end] for end in ends if end in x]:
                x[slot] = sum(near) / len(near)
        free.reverse()
    for row in rows:
        row.sort(key=x.__getitem__)
    return True
