"""Numbers as people and spreadsheets write them: `1,234.5`, `1.234,5`, `12 ms`, `40%`, `(3)`."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from passlens.patterns import lazy_pattern

_NUMBER = lazy_pattern(
    r"(?P<open>\()?(?P<sign>[-+−–])?\s?(?P<digits>\d[\d.,'\u2019\s]*?|[.,]\d+)(?P<exponent>[eE][-+−]?\d{1,3})?"
    r"\s?(?P<unit>%|[nuµm]?s|[kKMGT]?i?B)?(?(open)\))"
)
_MISSING = lazy_pattern(r"|[-–—?]+|n/?a|n\.a\.|null|none|[-+]?(nan|inf(inity)?)|#[\w/]+[!?]?", re.IGNORECASE)
_GROUPED = lazy_pattern(r"[1-9]\d{0,2}(?:(?:[.,'\u2019\s]\d{2})*[.,'\u2019\s]\d{3})+")
UNITS = {
    **{unit: ("time", 1000**power) for power, units in enumerate(["ns", "us µs", "ms", "s"]) for unit in units.split()},
    **{
        f"{prefix}B": ("size", 1000**power)
        for power, prefixes in enumerate([[""], "kK", "M", "G", "T"])
        for prefix in prefixes
    },
    **{f"{prefix}iB": ("size", 1024**power) for power, prefix in enumerate("KMGT", 1)},
}
"""What each measures, and how many of the smallest it is."""


class WrittenNumber(NamedTuple):
    negative: bool
    digits: str
    exponent: str
    unit: str

    def value(self, decimal_mark: str) -> float | None:
        """None if it is no number when read with that decimal mark."""
        whole, _, fraction = self.digits.strip().partition(decimal_mark)
        if not (whole.isdecimal() or not whole or _GROUPED.fullmatch(whole)) or not (fraction or "0").isdecimal():
            return None
        number = float(f"{re.sub(r'[^0-9]', '', whole) or 0}.{fraction}{self.exponent.replace('−', '-')}")
        return -number if self.negative else number


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def written_number(text: str) -> WrittenNumber | None:
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).replace("μ", "µ")) if len(text) < 64 else None
    if found is None:
        return None
    negative = bool(found["open"]) or found["sign"] not in (None, "+")
    number = WrittenNumber(negative, found["digits"], found["exponent"] or "", found["unit"] or "")
    return number if decimal_marks(number) else None


def decimal_marks(number: WrittenNumber) -> set[str]:
    """The decimal marks with which the number can be read."""
    return {mark for mark in ".," if number.value(mark) is not None}
