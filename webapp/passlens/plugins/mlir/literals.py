"""Numbers and tensors in MLIR's spelling, for the readers of binary formats."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence

MOST_LISTED = 100
"""Larger tensors are written in hexadecimal, as MLIR writes them."""
ELIDED = "dense_resource<__elided__>"
_CODES = {
    **dict(zip(("i1", "i8", "i16", "i32", "i64", "ui8", "ui16", "ui32", "ui64"), "?bhiqBHIQ", strict=True)),
    **{"f16": "e", "f32": "f", "f64": "d"},
}


def tensor_type(shape: Sequence[int | None] | None, element: str) -> str:
    """A dimension of unknown size is None or negative. `shape` is None if even the rank is unknown."""
    sizes = ["*"] if shape is None else ["?" if size is None or size < 0 else str(size) for size in shape]
    return f"tensor<{'x'.join([*sizes, element])}>"


def real(number: float, double: bool = False) -> str:
    """Six decimals if those lose nothing, else all the digits that its precision needs."""
    code, digits = ("d", 17) if double else ("f", 9)
    if not math.isfinite(number):
        return "0x" + struct.pack(f">{code}", number).hex().upper()
    short = f"{number:.5e}".replace("e", "0e")
    if struct.pack(code, float(short)) == struct.pack(code, number):
        return short
    from decimal import Decimal

    exact = Decimal(f"{number:.{digits - 1}e}").normalize()
    return f"{exact:f}" if -4 < exact.adjusted() < digits and number % 1 else f"{exact:E}"


def dense(content: bytes, shape: Sequence[int], element: str) -> str:
    """A constant whose elements are these little-endian bytes, with its type."""
    type, count, code = tensor_type(shape, element), math.prod(shape), _CODES.get(element)
    size = struct.calcsize(code) if code else 0
    if not content:
        return f"dense<> : {type}"
    if code and len(content) == count * size:
        is_splat = content.endswith(content[:size]) and content == content[:size] * count
        if is_splat or count <= MOST_LISTED:
            numbers = struct.unpack_from(f"<{1 if is_splat else count}{code}", content)
            texts = [real(one, code == "d") if code in "efd" else str(one).lower() for one in numbers]
            return f"dense<{texts[0] if is_splat else nested(texts, shape)}> : {type}"
    return f'dense<"0x{content.hex().upper()}"> : {type}'


def nested(texts: list[str], shape: Sequence[int]) -> str:
    """The elements in a bracket for each dimension."""
    for size in reversed(shape):
        texts = [f"[{', '.join(texts[at : at + size])}]" for at in range(0, len(texts), size)]
    return texts[0]
