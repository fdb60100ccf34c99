"""Data types, shapes and tensors in MLIR's spelling."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

from passlens.inputs.schemas import Message
from passlens.ir.attributes import quote, quote_bytes
from passlens.plugins.mlir.literals import MOST_LISTED, nested
from passlens.plugins.tensorflow.graphdef.schema import REFERENCE

_MAX_PADDED = 1 << 24


class _DataType(NamedTuple):
    name: str
    code: str = ""
    """One element for `struct`. `E` is a bfloat16, and `R` a byte that is shown as its bits."""
    field: str = "int_val"


_DATA_TYPES = [
    _DataType("none"),
    _DataType("f32", "f", "float_val"),
    _DataType("f64", "d", "double_val"),
    _DataType("i32", "i"),
    _DataType("ui8", "B"),
    _DataType("i16", "h"),
    _DataType("i8", "b"),
    _DataType("!tf_type.string", field="string_val"),
    _DataType("complex<f32>", "ff", "scomplex_val"),
    _DataType("i64", "q", "int64_val"),
    _DataType("i1", "?", "bool_val"),
    _DataType("!tf_type.qint8", "b"),
    _DataType("!tf_type.quint8", "B"),
    _DataType("!tf_type.qint32", "i"),
    _DataType("bf16", "E", "half_val"),
    _DataType("!tf_type.qint16", "h"),
    _DataType("!tf_type.quint16", "H"),
    _DataType("ui16", "H"),
    _DataType("complex<f64>", "dd", "dcomplex_val"),
    _DataType("f16", "e", "half_val"),
    _DataType("!tf_type.resource"),
    _DataType("!tf_type.variant"),
    _DataType("ui32", "I", "uint32_val"),
    _DataType("ui64", "Q", "uint64_val"),
    *(_DataType(f"f8{kind}", "R", "float8_val") for kind in ("E5M2", "E4M3FN", "E4M3FNUZ", "E4M3B11FNUZ", "E5M2FNUZ")),
    _DataType("i4", "b"),
    _DataType("ui4", "B"),
    _DataType("i2", "b"),
    _DataType("ui2", "B"),
    _DataType("f4E2M1FN", "R", "float8_val"),
]
_STORED_AS = str.maketrans("ER", "HB")
_REFERENCE_NAMES = {
    "i1": "bool",
    "f16": "half",
    "bf16": "bfloat16",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
}


def element_type(dtype: int) -> str:
    if 0 <= dtype < len(_DATA_TYPES):
        return _DATA_TYPES[dtype].name
    if not 0 < dtype - REFERENCE < len(_DATA_TYPES):
        return f"!tf_type.dtype{dtype}"
    name = _DATA_TYPES[dtype - REFERENCE].name.removeprefix("!tf_type.")
    name = _REFERENCE_NAMES.get(name) or (name.replace("i", "int") if name.startswith(("i", "ui")) else name)
    return f"!tf_type.{name}ref"


def dimensions(shape: Message) -> str:
    """`2x?`, empty for a scalar, or `*` for an unknown rank."""
    return "*" if shape.unknown_rank else "x".join("?" if dim.size == -1 else str(dim.size) for dim in shape.dim)


def tensor_type(sizes: str, element: str) -> str:
    return f"tensor<{sizes}x{element}>" if sizes else f"tensor<{element}>"


def real(number: float, code: str = "f") -> str:
    """The fewest digits that give this number back at its precision."""
    if code != "d" and math.isfinite(number):
        exact = struct.pack("<f", number)
        candidates = (float(f"{number:.{digits}g}") for digits in range(1, 10))
        number = next(
            (near for near in candidates if abs(near) <= 3.4028235e38 and struct.pack("<f", near) == exact), number
        )
    text = repr(number)
    return text.replace("e", ".0e") if "." not in text else text


def one_line(message: Message) -> str:
    from google.protobuf import text_format

    return text_format.MessageToString(message, as_one_line=True)


def tensor(proto: Message) -> str:
    """The same text for the same elements, whichever way the proto stores them."""
    shape = [dim.size for dim in proto.tensor_shape.dim]
    kind = _DATA_TYPES[proto.dtype] if 0 <= proto.dtype < len(_DATA_TYPES) else _DATA_TYPES[0]
    elements = None
    if min(shape, default=0) >= 0 and len(shape) < 256 and _stores_only(proto, kind):
        elements = _numbers(proto, kind, shape) if kind.code else _strings(proto, kind, shape)
    value = f"#tf_type.tensor_proto<{quote(one_line(proto))}>" if elements is None else f"dense<{elements}>"
    return f"{value} : {tensor_type(dimensions(proto.tensor_shape), element_type(proto.dtype))}"


def _stores_only(proto: Message, kind: _DataType) -> bool:
    """Whether the elements are in one place, and the right one for their type."""
    counts = {name: len(getattr(proto, name)) for name in proto.DESCRIPTOR.fields_by_name if name.endswith("_val")}
    return not any(count for name, count in counts.items() if name != kind.field)


def _strings(proto: Message, kind: _DataType, shape: list[int]) -> str | None:
    count, texts = math.prod(shape), [quote_bytes(content) for content in proto.string_val] or ['""']
    if kind.field != "string_val" or proto.tensor_content or len(texts) > max(count, 1):
        return None
    if len(set(texts)) == 1:
        return texts[0] if count else ""
    return nested(texts + texts[-1:] * (count - len(texts)), shape) if count <= max(len(texts), _MAX_PADDED) else None


def _numbers(proto: Message, kind: _DataType, shape: list[int]) -> str | None:
    layout = struct.Struct("<" + kind.code.translate(_STORED_AS))
    count = math.prod(shape)
    content: bytes = proto.tensor_content
    if content and (len(content) != count * layout.size or len(getattr(proto, kind.field))):
        return None
    try:
        content = content or _pack(getattr(proto, kind.field), kind) or bytes(layout.size * min(count, 1))
    except struct.error:
        return None
    given, rest = divmod(len(content), layout.size)
    if rest or given > count:
        return None
    if content == content[: layout.size] * given:
        return _element(layout.unpack_from(content), kind.code) if count else ""
    if count - given > _MAX_PADDED:
        return None
    content += content[-layout.size :] * (count - given)  # The last value given stands for all that follow.
    if count > MOST_LISTED:
        return f'"0x{content.hex().upper()}"'
    return nested([_element(parts, kind.code) for parts in layout.iter_unpack(content)], shape)


def _pack(values: Sequence[float], kind: _DataType) -> bytes:
    code = "H" if kind.field == "half_val" else kind.code[0].translate(_STORED_AS)
    return struct.pack(f"<{len(values)}{code}", *values)


def _element(parts: tuple[float, ...], code: str) -> str:
    number = parts[0]
    if len(parts) == 2:
        return f"({real(number, code[0])},{real(parts[1], code[0])})"
    if code == "E":
        return real(struct.unpack("<f", struct.pack("<I", int(number) << 16))[0])
    if code == "R":
        return f"0x{int(number):02X}"
    return real(number, code) if code in "efd" else str(number).lower()
