"""Numbers and long names, as a person reads them."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.patterns import lazy_pattern

# XML cannot hold control characters at all, and direction overrides would rearrange the text around a name.
_UNPRINTABLE = lazy_pattern(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith(('ch', 'ss')) else 's'}"


def byte_count(count: int) -> str:
    size = float(min(count, 10**30))
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} TB"


def short_number(number: float) -> str:
    """Three digits and a metric prefix: `1.25 M`, or `12` alone."""
    for prefix in ("", " k", " M", " G", " T"):
        if abs(number) < 999.5:
            return f"{number:.3g}{prefix}"
        number /= 1000
    return f"{number:.3g} P"


def plain_number(number: float, digits: int = 4) -> str:
    """The number, with no exponent where a reader would expect none: `12,500`, `0.25`, `1e-07`."""
    return f"{number:,.0f}" if 10**digits <= abs(number) < 1e15 else f"{number:,.{digits}g}"


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def first_few(items: Sequence[str], most: int, separator: str = ", ") -> str:
    """`a, b, …`"""
    return separator.join([*items[:most], "…"] if len(items) > most else items)


def head(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def tail(text: str, most: int) -> str:
    """The end of a path-like name says most about it."""
    return text if len(text) <= most else "…" + text[1 - most :]
