"""Constants as bytes: telling equal ones without spelling them out, and saying by how much others differ."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from passlens.diff.comparing.literals import dense_bytes
from passlens.ir import Module
from passlens.ir.attributes import deferred
from passlens.ir.types import parse_type
from passlens.patterns import lazy_pattern

_DENSE = lazy_pattern(r'dense(_resource)?<("0x[0-9A-Fa-f]*+"|[^<>"]*+)>\s*:\s*(.*)', re.DOTALL)
_NUMERIC = lazy_pattern(r"([su]?)(i|f|bf)(8|16|32|64)")
_SAMPLES = 1024
_CHUNK = 1 << 22
_BLOCK = 1 << 16
_BLOB_HEADER = len('"0x') + 8
"""A blob's hexadecimal digits start with its alignment."""


class Weight(NamedTuple):
    type: str
    content: bytes | memoryview
    """Little-endian elements; just one if all are equal."""


class Deviation(NamedTuple):
    """How two tensors of one type differ."""

    differing: int
    elements: int
    largest: float | None
    """The largest absolute difference of two elements; None if only NaNs or infinities differ."""

    def describe(self) -> str:
        amount = "" if self.largest is None else f", by at most {self.largest:.3g}"
        return f"{self.differing:,} of {self.elements:,} elements differ{'s' * (self.differing == 1)}{amount}"


class WeightNumbers:
    """Numbers the contents of both sides' weights, so that equal bytes get one number."""

    def __init__(self) -> None:
        self._known: dict[Hashable, list[tuple[int, Callable[[], bytes | memoryview]]]] = defaultdict(list)
        self._count = 0

    def number(self, read: Callable[[], bytes | memoryview]) -> int | None:
        """The bytes are read again when they are needed, and not kept. None if there are none."""
        content = read()
        if not content:
            return None
        alike = self._known[len(content), bytes(content[:: len(content) // _SAMPLES | 1]), bytes(content[:_SAMPLES])]
        found = next((number for number, other in alike if _is_equal(other(), content)), None)
        if found is None:
            found = self._count = self._count + 1
            alike.append((found, read))
        return found


def _is_equal(one: bytes | memoryview, other: bytes | memoryview) -> bool:
    """Compares contents of one length. Views are compared slowly, and copies of whole weights take fresh memory."""
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(one), _BLOCK))
    return all(bytes(one[block]) == bytes(other[block]) for block in blocks)


def tensor_of(module: Module, attributes: Mapping[str, str], name: str) -> Weight | None:
    weight = deferred(attributes, name)
    if weight and weight.content and (content := weight.content()):
        return Weight(weight.brief.partition(" : ")[2], content)
    written = _DENSE.fullmatch(attributes.get(name, ""))
    if written is None:
        return None
    if written[1]:
        blob = next((text for key, text in module.metadata.items() if key.endswith(f".{written[2].strip()}")), "")
        found = dense_bytes(f'"0x{blob[_BLOB_HEADER:]}', written[3]) if blob.startswith('"0x') else None
    else:
        found = dense_bytes(written[2].strip(), written[3])
    return Weight(written[3], found) if found else None


def deviation(old: Weight, new: Weight) -> Deviation | None:
    """None unless both hold plain numbers of one type and shape."""
    import numpy as np  # It takes longer to import than most comparisons do.

    type = parse_type(new.type)
    kind, count = _NUMERIC.fullmatch(type.element), type.count
    if kind is None or not count or parse_type(old.type) != type or kind[2] + kind[3] == "f8":
        return None
    size = int(kind[3]) // 8
    if not {len(old.content), len(new.content)} <= {size, size * count}:
        return None
    olds, news = (np.broadcast_to(np.frombuffer(one.content, f"<u{size}"), count) for one in (old, new))
    code = "<f4" if kind[2] == "bf" else f"<{'u' if kind[1] == 'u' else kind[2]}{size}"
    differing, largest = 0, None
    for start in range(0, count, _CHUNK):
        parts = olds[start : start + _CHUNK], news[start : start + _CHUNK]
        unequal = parts[0] != parts[1]
        bits = [part[unequal].astype("<u4") << 16 if kind[2] == "bf" else part[unequal] for part in parts]
        with np.errstate(all="ignore"):
            distances = np.abs(bits[0].view(code).astype(float) - bits[1].view(code))
        differing += len(distances)
        if len(finite := distances[np.isfinite(distances)]):
            largest = max(largest or 0.0, float(finite.max()))
    return Deviation(differing, count, largest)
