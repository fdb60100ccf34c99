"""How wide text is. No font is opened, so every machine lays out alike."""

from __future__ import annotations

import math
import unicodedata
from functools import lru_cache

from passlens.wording import printable

FONT_SIZES = {"title": 12.5 * 1.06, "pin": 11 * 1.06, "note": 10.5, "pill": 10.0}
"""As in shapes.css, with a little more for bold type."""
_WIDTHS = {
    0.28: "il.,:;'|!Ij·",
    0.31: " ",
    0.37: '()[]/\\tfr"',
    0.48: "_-*sz",
    0.55: "ckvxy",
    0.59: "0123456789bdgpq",
    0.68: "EFLPSTZ×+=<>−~–",
    0.76: "ABCDGHKNOQRUVXY&#",
    0.9: "mw…",
    1.0: "MW@%→↻↳—æœ",
    1.5: "‰",
}
"""In ems, on the wide side of the fonts that the style sheet asks for."""
_WIDTH = {character: width for width, characters in _WIDTHS.items() for character in characters}


@lru_cache(maxsize=8192)
def text_width(text: str, style: str) -> int:
    return math.ceil(sum(map(_advance, printable(text))) * FONT_SIZES[style])


def _advance(character: str) -> float:
    if character.isascii() or character in _WIDTH:
        return _WIDTH.get(character, 0.58)
    category = unicodedata.category(character)
    # Other scripts' marks count, as each is a box of its own where there is no font for them.
    if category == "Cf" or "\u0300" <= character <= "\u036f":
        return 0
    if category == "So":
        return 1.3
    return 1.05 if category == "Lu" or unicodedata.east_asian_width(character) in "WF" else 0.8
