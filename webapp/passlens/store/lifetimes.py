"""How long an upload is kept, as users write it."""

from __future__ import annotations

import re
from datetime import timedelta

from passlens.errors import PasslensError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LONGEST = 36_500 * _UNITS["d"]


def parse_lifetime(text: str) -> timedelta:
    if match := re.fullmatch(r"([0-9]{1,10}) ?([smhdw])", text.strip()):
        seconds = int(match[1]) * _UNITS[match[2]]
        if 0 < seconds <= _LONGEST:
            return timedelta(seconds=seconds)
    raise PasslensError(f"a lifetime is a number with s, m, h, d or w, such as 30d, up to 100 years; not {text!r}")
