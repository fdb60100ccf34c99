"""Setting an element's label in type: where each text, badge and stub goes, and so how large its card is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from passlens.layout.geometry import Rect
from passlens.layout.stubs import Stub
from passlens.layout.text import text_width
from passlens.scene.model import Badge, Group, Label, Node, Status

HEADER_HEIGHT = 26
MARKS = {"added": "+", "removed": "−", "changed": "~", "moved": "›"}
_MARGIN = 8
_FIRST_LINE = 16
_LINE = 13
_PILL = 15
_PILL_GAP = 3
_AROUND_PILLS = 6
_BADGE_MARK = 11
_PIN = 21
_HANDLE = 16
_GAP = 10
_ROOMY = 150
"""Up to this width, a card grows wider rather than taller: graphs are long, and screens are wide."""


class PlacedText(NamedTuple):
    """A negative x counts from the card's right side, and is where the text ends. A pill's text is centred on x."""

    x: float
    y: float
    style: str
    text: str
    prefix: str = ""
    """Written faintly."""


@dataclass
class PlacedLabel:
    """One label in type. In a diff, each side may have its own."""

    side: str
    """`both`, `before` or `after`; empty if the one label serves them all."""
    label: Label
    texts: list[PlacedText] = field(default_factory=list)
    width: int = 0
    height: int = 0


@dataclass
class Card:
    """A node, a closed group or the header of a box. Places are relative to its top left corner."""

    labels: list[PlacedLabel]
    width: int
    height: int
    badges: list[tuple[Rect, Badge, Card]] = field(default_factory=list)
    stubs: list[tuple[Rect, Stub]] = field(default_factory=list)
    bar: Rect | None = None
    """Where a mix of colours shows."""

    def finish_header(self, width: int, taken: Sequence[tuple[float, float]]) -> int:
        """Set what follows a box's title in the first stretch that no port takes, and return the box's width with it.

        The devices and the count are left to the tooltip where they would widen the box.
        """
        condition = max(
            text_width(placed.label.condition, "pin") + 8 * bool(placed.label.condition) for placed in self.labels
        )
        rects = [*(rect for rect, _, _ in self.badges), *(rect for rect, _ in self.stubs)]
        pills = sum(rect.width + _PILL_GAP for rect in rects)
        for detail in (2, 1, 0):
            needed = condition + pills + max(text_width(_note(placed.label, detail), "note") for placed in self.labels)
            x = float(self.width - 2)
            for left, right in taken:
                if x + needed + 4 > left:
                    x = right + 6
            if x + needed + _MARGIN <= max(width + _GAP, _ROOMY):
                break
        for placed in self.labels:
            placed.texts += [PlacedText(x, 17, "pin-title", placed.label.condition)] * bool(condition)
            placed.texts.append(PlacedText(x + condition + pills, 17, "note", _note(placed.label, detail)))
        self.badges = [(rect._replace(x=rect.x + x + condition), badge, pill) for rect, badge, pill in self.badges]
        self.stubs = [(rect._replace(x=rect.x + x + condition), stub) for rect, stub in self.stubs]
        return max(width, round(x + needed) + _MARGIN) if needed else width


class _Contents(NamedTuple):
    """All of an element that its card shows."""

    form: Literal["node", "closed", "header", "pin", "top pin"]
    label: Label
    sides: tuple[Label, Label] | None
    badges: tuple[Badge, ...]
    island: bool
    changes: tuple[tuple[Status, int], ...] = ()


def set_card(element: Node | Group, stubs: tuple[Stub, ...], least_width: int) -> Card:
    """Only a header's card is the caller's to change. The others are shared between views."""
    shown = element.label, element.sides, element.badges, element.island
    if isinstance(element, Node):
        form: Any = "node" if not element.pin else "top pin" if element.pin == "top" else "pin"
        return _shared_card(_Contents(form, *shown), stubs, least_width)
    if element.is_open:
        return _new_card(_Contents("header", *shown), stubs, least_width)
    return _shared_card(_Contents("closed", *shown, element.changes), stubs, least_width)


def _new_card(element: _Contents, stubs: tuple[Stub, ...], least_width: int) -> Card:
    labels, badges = _labels_of(element), [_set_badge(badge) for badge in element.badges]
    is_header, is_pin = element.form == "header", element.form in ("pin", "top pin")
    for placed in labels:
        _set_header(placed) if is_header else _set_pin(placed, element) if is_pin else _set_node(placed, element)
    card = Card(labels, max(placed.width for placed in labels), max(placed.height for placed in labels))
    pills = [*(badge.width for badge in badges), *(pill_width(stub.text) for stub in stubs)]
    if is_header or is_pin:
        places = _pills_in_line(0 if is_header else card.width - 5, card.height, pills)
        card.width += (sum(pills) + _PILL_GAP * len(pills)) * is_pin
    else:
        places = _pills_in_rows(card, pills)
    card.badges = list(zip(places, element.badges, badges, strict=False))
    card.stubs = list(zip(places[len(element.badges) :], stubs, strict=True))
    if is_header:
        return card
    if is_pin:
        card.width += max(text_width(placed.label.right, "note") + 6 * bool(placed.label.right) for placed in labels)
    card.width = max(card.width, least_width)
    card.width += card.width % 2
    if any(placed.label.mix for placed in labels):
        card.bar = Rect(_MARGIN, card.height - (4 if is_pin else 2), card.width - 2 * _MARGIN, 2.5 if is_pin else 5)
        card.height += 0 if is_pin else 7
    return card


_shared_card = lru_cache(maxsize=2048)(_new_card)


def badge_text(label: Label) -> str:
    return " ".join(filter(None, (label.prefix + label.title, label.right)))


def _labels_of(element: _Contents | Badge) -> list[PlacedLabel]:
    if element.sides is None:
        return [PlacedLabel("", element.label)]
    return [
        PlacedLabel("both", element.label),
        PlacedLabel("before", element.sides[0]),
        PlacedLabel("after", element.sides[1]),
    ]


def _set_badge(badge: Badge) -> Card:
    """In a diff, its mark stands ahead of its text."""
    labels, indent = _labels_of(badge), _BADGE_MARK * bool(badge.status)
    texts = [badge_text(placed.label) for placed in labels]
    width = max(map(pill_width, texts)) + indent
    for placed, text in zip(labels, texts, strict=True):
        placed.texts = [PlacedText((width + indent) / 2, 11, "pill", text)]
    return Card(labels, width, _PILL)


def _set_node(placed: PlacedLabel, element: _Contents) -> None:
    """The type shares the title's line, and the device the last line, where there is room."""
    label = placed.label
    corner = _HANDLE * (element.form == "closed") + 12 * element.island
    widths = [text_width(label.prefix, "note") + text_width(label.title, "title") + corner]
    widths += [text_width(line, "note") for line in label.lines]
    placed.texts = [PlacedText(_MARGIN, _FIRST_LINE, "title", label.title, label.prefix)]
    placed.texts += [
        PlacedText(_MARGIN, _FIRST_LINE + _LINE * row, "note", line) for row, line in enumerate(label.lines, 1)
    ]
    room = max(_ROOMY, *widths)
    for text, row in ((label.left, 0 if label.lines or not label.right else None), (label.right, -1)):
        if not text:
            continue
        needed = text_width(text, "note") + _GAP
        if row is not None and widths[row] + needed <= room and (row == 0 or len(widths) > 1):
            y = _FIRST_LINE + _LINE * (row % len(widths))
            placed.texts.append(PlacedText(-_MARGIN - corner * (row == 0), y, "note", text))
            widths[row] += needed
        else:
            placed.texts.append(
                PlacedText(-_MARGIN if row == -1 else _MARGIN, _FIRST_LINE + _LINE * len(widths), "note", text)
            )
            widths.append(needed - _GAP)
    if element.changes:
        widths.append(_set_changes(placed, element, _FIRST_LINE + _LINE * len(widths)))
    placed.width, placed.height = max(36, max(widths) + 2 * _MARGIN), _FIRST_LINE + _LINE * (len(widths) - 1) + 7


def _set_changes(placed: PlacedLabel, group: _Contents, y: int) -> int:
    x = _MARGIN
    for status, count in group.changes:
        if (placed.side, status) not in (("before", "added"), ("after", "removed")):
            text = f"{count:,} moved" if status == "moved" else f"{MARKS[status]}{count:,}"
            placed.texts.append(PlacedText(x, y, f"tally {status}-text", text))
            x += text_width(text, "pin") + 4
    return x - _MARGIN


def _set_pin(placed: PlacedLabel, pin: _Contents) -> None:
    """A value that enters has its type, unless a badge gives that."""
    label = placed.label
    placed.texts = [PlacedText(_MARGIN + 1, 14, "pin-title", label.title, label.prefix)]
    placed.texts += [PlacedText(-_MARGIN - 1, 14, "note", label.right)] * bool(label.right)
    placed.width = text_width(label.prefix, "note") + text_width(label.title, "pin") + 2 * _MARGIN + 2
    placed.height = _PIN
    if label.left and pin.form == "top pin" and not pin.badges:
        placed.texts.append(PlacedText(placed.width - 5, 14, "note", label.left))
        placed.width += text_width(label.left, "note") + 4


def _set_header(placed: PlacedLabel) -> None:
    label = placed.label
    placed.texts = [PlacedText(_MARGIN + _HANDLE, 17, "title", label.title, label.prefix)]
    placed.width = _HANDLE + text_width(label.prefix, "note") + text_width(label.title, "title") + 2 * _MARGIN
    placed.height = HEADER_HEIGHT


def _note(label: Label, detail: int) -> str:
    return " · ".join(filter(None, (*label.lines, *(label.left, label.right)[:detail])))


def pill_width(text: str) -> int:
    """Even, so that a line can meet its middle."""
    return (text_width(text, "pill") + 9) // 2 * 2


def _pills_in_line(x: int, height: int, widths: list[int]) -> list[Rect]:
    starts = accumulate((width + _PILL_GAP for width in widths), initial=x)
    return [Rect(start, (height - _PILL) / 2, width, _PILL) for start, width in zip(starts, widths, strict=False)]


def _pills_in_rows(card: Card, widths: list[int]) -> list[Rect]:
    if not widths:
        return []
    room = max(card.width - 2 * _AROUND_PILLS, _ROOMY, *widths)
    x, y, places = 0, card.height - 2, []
    for width in widths:
        if x + width > room:
            x, y = 0, y + _PILL + _PILL_GAP
        places.append(Rect(_AROUND_PILLS + x, y, width, _PILL))
        card.width = max(card.width, x + width + 2 * _AROUND_PILLS)
        x += width + _PILL_GAP
    card.height = y + _PILL + _AROUND_PILLS
    return places
