"""Setting a face in type: where each text, badge and stub goes, and so how large its node is."""

from __future__ import annotations

import math
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache

from passlens.layout.problem import Rect
from passlens.layout.stubs import Stub
from passlens.scene.elements import Badge, Element
from passlens.wording import printable

_MARGIN = 9
_LINE = 14
_PILL = 15
_HANDLE = 16
_SIZES = {"title": 12.5 * 1.07, "dialect": 10.5, "note": 10.5, "pill": 10.0}
_ADVANCES = {"il.,:;'|!Ij": 0.28, ' ()[]/\\tfr-"': 0.38, "mwMW@%…": 0.9, "ABCDGHKNOQRUVXY&#×+=<>−~": 0.7, "→": 1.0}
"""Widths in ems, on the wide side of the fonts that the style sheet asks for. No font is opened, so every machine
lays out alike."""
_ADVANCE = {character: width for characters, width in _ADVANCES.items() for character in characters}
MARKS = {"added": "+", "removed": "−", "changed": "~", "moved": "›"}


@dataclass
class Text:
    x: float
    y: float
    css: str
    text: str
    before: str = ""
    after: str = ""
    """Both are written faintly."""


@dataclass
class Card:
    """A node, a closed group or the header of a box. Places are relative to its top left corner."""

    width: int = 0
    height: int = 0
    texts: list[Text] = field(default_factory=list)
    badges: list[tuple[Rect, Badge]] = field(default_factory=list)
    stubs: list[tuple[Rect, Stub]] = field(default_factory=list)
    mix: list[tuple[Rect, str]] = field(default_factory=list)


@lru_cache(maxsize=8192)
def text_width(text: str, style: str) -> int:
    def advance(character: str) -> float:
        if character.isascii():
            return _ADVANCE.get(character, 0.6)
        return _ADVANCE.get(character, 1.05 if unicodedata.east_asian_width(character) in "WF" else 0.68)

    return math.ceil(sum(map(advance, printable(text))) * _SIZES[style])


def set_card(element: Element, stubs: list[Stub]) -> Card:
    card = _header(element) if element.is_open else _closed(element)
    pills = [*(badge.text for badge in element.badges), *(stub.text for stub in stubs)]
    marked = 10 * any(badge.item.status for badge in element.badges)
    card.width = max([card.width, *(text_width(text, "pill") + 2 * _MARGIN + 6 + marked for text in pills)])
    rows = (Rect(5, card.height - 2 + (_PILL + 2) * row, card.width - 10, _PILL) for row in range(len(pills)))
    card.badges = [(next(rows), badge) for badge in element.badges]
    card.stubs = [(next(rows), stub) for stub in stubs]
    card.height += (_PILL + 2) * len(pills) + bool(pills)
    for text in card.texts:
        if "right" in text.css:
            text.x = card.width - _MARGIN
    if element.mix:
        _add_mix(card, element.mix)
    return card


def _closed(element: Element) -> Card:
    face = element.face
    corner = _HANDLE * element.branch.is_group + 12 * face.island
    card = Card(texts=[Text(_MARGIN, 17, "title", face.title, face.dialect)])
    widths = [text_width(face.title, "title") + text_width(face.dialect, "dialect") + corner]
    y = 17
    for line in face.lines:
        card.texts.append(Text(_MARGIN, y := y + _LINE, "note", line))
        widths.append(text_width(line, "note"))
    if face.left or face.right:
        y += _LINE
        card.texts += [
            Text(_MARGIN, y, css, text) for css, text in (("note", face.left), ("note right", face.right)) if text
        ]
        widths.append(
            text_width(face.left, "note") + text_width(face.right, "note") + 10 * bool(face.left and face.right)
        )
    if +element.changes and not (
        element.item and not element.item.frame and element.changes.total() == bool(element.status)
    ):
        widths.append(_add_changes(card, element, _MARGIN, y := y + _LINE) - _MARGIN)
    card.width, card.height = max(44, max(widths) + 2 * _MARGIN), y + 8
    return card


def _header(element: Element) -> Card:
    face = element.face
    note = " · ".join(filter(None, (*face.lines, face.left, face.right)))
    width = _HANDLE + text_width(face.title, "title") + text_width(note, "note") + 2 * _MARGIN
    return Card(width, 22, [Text(_MARGIN + _HANDLE, 16, "title", face.title, after=note)])


def _add_changes(card: Card, element: Element, x: int, y: int) -> int:
    for status, mark in MARKS.items():
        if count := element.changes[status]:
            text = f"{count:,} moved" if status == "moved" else f"{mark}{count:,}"
            card.texts.append(Text(x, y, f"tally {status}-text", text))
            x += text_width(text, "note") + 8
    return x


def _add_mix(card: Card, mix: list[tuple[str, int]]) -> None:
    """A bar of the colours inside. Even one op in thousands gets a sliver that can be seen."""
    room = card.width - 2 * _MARGIN
    least = min(3.0, room / len(mix))
    total, x = sum(count for _, count in mix), float(_MARGIN)
    for css, count in mix:
        width = least + (room - least * len(mix)) * count / total
        card.mix.append((Rect(x, card.height - 2, width, 6), css))
        x += width
    card.height += 11
