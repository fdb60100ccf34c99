"""Types as data. A value keeps its type as written, and `parse_type` is the one place that reads it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from passlens.patterns import lazy_pattern
from passlens.registry import Seam

_BITS = lazy_pattern(r"(?:[su]?i|u|b?f|tf|qu?int)([0-9]{1,4})(?:E\w+)?")
_MAX_SHORT_MEMBERS = 3


class Quantization(NamedTuple):
    storage: str
    low: int
    high: int
    expressed: str
    axis: str | None
    """The quantized dimension (or the block sizes); None when one scale serves the whole tensor."""
    scales: tuple[str, ...]
    zero_points: tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Type:
    """A value's type, alike in all formats."""

    element: str
    """In a word or two, and alike in all formats: `f32`, `i1`, `ui8`, `string`, `quant i8`, `tuple`."""
    shape: tuple[int | None, ...] | None = ()
    """Empty for a scalar, and None if even the rank is unknown. A dimension of unknown size is None."""
    bits: int | None = None
    """The width of one element."""
    container: str = ""
    """A word for what holds the elements, if that is no plain tensor, such as a buffer."""
    layout: str = ""
    """As written; empty if it is the default."""
    members: tuple[Type, ...] = ()
    """Of a tuple."""
    element_word: str = field(default="", compare=False)
    """What its format calls the element, if its users know it by another word."""
    written: str = field(default="", compare=False)
    """A member's own spelling."""
    quantization: Quantization | None = None
    handle: bool = False
    """A value of this type refers to a variable."""

    @property
    def count(self) -> int | None:
        """How many elements it has, if its shape is static."""
        return None if self.shape is None or None in self.shape else math.prod(size or 0 for size in self.shape)

    @cached_property
    def bytes(self) -> int | None:
        """None unless the shape is static and the element's width is known. An element takes whole bytes."""
        if self.members:
            sizes = [member.bytes for member in self.members]
            return None if None in sizes else sum(size or 0 for size in sizes)
        return None if self.count is None or self.bits is None else self.count * math.ceil(self.bits / 8)

    @cached_property
    def short(self) -> str:
        """The type as a node shows it: `f32[4×8]`, `f32[*]` when unranked, `f32` for a scalar."""
        if self.members:
            few = len(self.members) <= _MAX_SHORT_MEMBERS
            return f"({', '.join(one.short for one in self.members)})" if few else f"tuple of {len(self.members)}"
        sizes = "*" if self.shape is None else "×".join("?" if size is None else str(size) for size in self.shape)
        return f"{self.container} {self.element_word or self.element}".lstrip() + (f"[{sizes}]" if sizes else "")


UNKNOWN_TYPE = Type("", None)

TYPES = Seam[Callable[[str], Type | None]]("TYPES")
"""By a regular expression for how the spelling starts. The function may pass on a text by giving None."""


@lru_cache(maxsize=1 << 14)
def parse_type(text: str | None) -> Type:
    """A type that no plugin knows is a scalar that is named as it starts."""
    if not text:
        return UNKNOWN_TYPE
    for start in TYPES:
        if re.match(start, text) and (parsed := TYPES[start](text)):
            return parsed
    width = _BITS.fullmatch(text)
    return Type(text.partition("<")[0].lstrip("!"), bits=int(width[1]) if width else None)
