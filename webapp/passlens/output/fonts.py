"""Choosing a font for each character of a PNG.

resvg's own fallback works only where both fonts shape a whole line to the same number of glyphs, so it draws boxes for
`conv_क्षेत्र`, and for `↻ filter` with its ligature. Each run is therefore set apart, in a font named for it.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from html import escape, unescape
from itertools import groupby
from pathlib import Path

import regex

from passlens.layout.text import text_width

ANCHORED = {"right": ("note", 1), "pill": ("pill", 0.5)}
"""The classes of text that does not start at its x, each with its style and how much of it lies left of x. Each run
would be anchored by itself, so such a line is given its start instead."""
_FALLBACK = re.compile(r"Fallback from Lato to (.+)\.$|No fonts with a .+ character", re.MULTILINE)
_MISSING = re.compile(r"No fonts with a ./U\+(\w+) character")
_LINE = re.compile(r'<text class="(?P<classes>[^"]*)" x="(?P<x>[^"]*)" y="(?P<y>[^"]*)">(?P<content>.*?)</text>')
_CONTENT = re.compile(r"(?<=>)[^<]+(?=<)")
_RIGHT_TO_LEFT = regex.compile(r"([\p{bc=R}\p{bc=AL}](?:[^\p{bc=L}]*[\p{bc=R}\p{bc=AL}])*\p{M}*)")


def bundled_folders() -> list[str]:
    """Lato is narrow enough for the cards. Inter adds arrows, Greek and Cyrillic."""
    import font_lato
    import fontpkg_inter

    return [str(Path(package.__file__).parent) for package in (font_lato, fontpkg_inter)]


def drawn_characters(svg: str) -> list[str]:
    """Those beyond ASCII that need a font of their own. Marks and joiners go with the character before them."""
    lines = {found["content"] for found in _LINE.finditer(svg)}
    graphemes = (one for line in lines if not line.isascii() for one in regex.findall(r"\X", line))
    return sorted({one[0] for one in graphemes if not one[0].isascii() and regex.match(r"[^\p{C}\p{Z}\p{M}]", one)})


def find_fonts(characters: list[str]) -> dict[str, str | None]:
    """The family for each character that Lato lacks, or None if no font has it. For a worker process only."""
    lato, inter = bundled_folders()
    lacking = _lacking(characters, [lato])
    others = _lacking(lacking, [lato, inter])
    found = _FALLBACK.findall(_log_of(others, [lato], with_installed=True)) if others else []
    return dict.fromkeys(lacking, "Inter") | {one: family or None for one, family in zip(others, found, strict=False)}


def with_fonts(svg: str, families: Mapping[str, str | None]) -> str:
    def line(found: re.Match[str]) -> str:
        if families.keys().isdisjoint(found["content"]):
            return found[0]
        classes, x, y = found["classes"], float(found["x"]), found["y"]
        if anchor := next((name for name in classes.split() if name in ANCHORED), None):
            style, share = ANCHORED[anchor]
            x -= share * text_width(unescape(found["content"]), style)
        content = _CONTENT.sub(lambda text: "".join(spans(text[0], y)), f">{found['content']}<")[1:-1]
        return f'<text class="{classes}" x="{x:g}" y="{y}" style="text-anchor: start">{content}</text>'

    def spans(text: str, y: str) -> Iterator[str]:
        """A `y` has a span shaped by itself, and it starts where the one before it ends."""
        for index, stretch in enumerate(_RIGHT_TO_LEFT.split(text)):
            graphemes = groupby(regex.findall(r"\X", stretch), lambda grapheme: families.get(grapheme[0]))
            runs = [(family or "Lato", "".join(run)) for family, run in graphemes]
            for family, run in reversed(runs) if index % 2 else runs:
                yield f"""<tspan y="{y}" font-family="'{escape(family)}'">{run}</tspan>"""

    return _LINE.sub(line, svg)


def _lacking(characters: list[str], folders: list[str]) -> list[str]:
    return [chr(int(code, 16)) for code in _MISSING.findall(_log_of(characters, folders))]


def _log_of(characters: Iterable[str], folders: list[str], with_installed: bool = False) -> str:
    """resvg finds the machine's fonts, but tells of them only in a log on stdout: a line for each fallback."""
    import resvg_py

    texts = "".join(f"<text>{character}</text>" for character in characters)
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1" font-family="Lato">{texts}</svg>'
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 1)
        resvg_py.svg_to_bytes(svg, font_dirs=folders, skip_system_fonts=not with_installed, log_information=True)
        log.seek(0)
        return log.read().decode()
