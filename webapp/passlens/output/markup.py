"""Users' text, made safe for SVG."""

from __future__ import annotations

from functools import lru_cache

from markupsafe import Markup, escape

from passlens.wording import printable


@lru_cache(maxsize=16384)
def text(words: str) -> Markup:
    return escape(printable(words))


@lru_cache(maxsize=4096)
def tip(words: str, in_file: bool) -> Markup:
    """Ends a start tag with a tooltip. The page shows its own, as an attribute costs it less than an element."""
    lines = escape("\n".join(map(printable, words.split("\n"))))
    return Markup(f"><title>{lines}</title>" if in_file else f' data-tip="{lines}">')
