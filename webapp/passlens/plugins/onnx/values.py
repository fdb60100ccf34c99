"""ONNX's types, tensors and attributes in MLIR's spelling."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable
from typing import Any

from google.protobuf.message import DecodeError, Message

import onnx
from onnx import AttributeProto, TensorProto, numpy_helper
from passlens.inputs import Buffer
from passlens.ir.attributes import Deferred, bare_or_quoted, quote_bytes
from passlens.plugins.mlir.literals import ELIDED, dense, nested, real, tensor_type
from passlens.plugins.onnx.weights import IN_THIS_FILE

_ELEMENTS = [
    *("none", "f32", "ui8", "i8", "ui16", "i16", "i32", "i64", "!onnx.String", "i1", "f16", "f64", "ui32", "ui64"),
    *("complex<f32>", "complex<f64>", "bf16", "f8E4M3FN", "f8E4M3FNUZ", "f8E5M2", "f8E5M2FNUZ", "ui4", "i4"),
    *("f4E2M1FN", "f8E8M0FNU", "ui2", "i2"),
]
"""By TensorProto.DataType."""


def element_type(number: int) -> str:
    return _ELEMENTS[number] if 0 <= number < len(_ELEMENTS) else f"!onnx.type{number}"


def type_of(type: onnx.TypeProto) -> str | None:
    kind = type.WhichOneof("value")
    if kind in ("tensor_type", "sparse_tensor_type"):
        tensor = getattr(type, kind)
        sizes = [size.dim_value if size.HasField("dim_value") else None for size in tensor.shape.dim]
        return (
            tensor_type(sizes if tensor.HasField("shape") else None, element_type(tensor.elem_type))
            if tensor.elem_type
            else None
        )
    if kind == "map_type":
        return f"!onnx.Map<{element_type(type.map_type.key_type)}, {type_of(type.map_type.value_type) or '?'}>"
    if kind in ("sequence_type", "optional_type"):
        return f"!onnx.{kind[:3].title()}<{type_of(getattr(type, kind).elem_type) or '?'}>"
    return None


def type_of_tensor(tensor: TensorProto) -> str:
    return tensor_type(tensor.dims, element_type(tensor.data_type))


class Literals:
    """Spells the values of one model."""

    def __init__(self, data: Buffer) -> None:
        self._data = data
        self.external_files: set[str] = set()
        self._spellers: dict[int, tuple[str, Callable[[Any], str]]] = {
            AttributeProto.FLOATS: ("floats", real),
            AttributeProto.INTS: ("ints", str),
            AttributeProto.STRINGS: ("strings", quote_bytes),
            AttributeProto.TENSORS: ("tensors", lambda one: _made(self.tensor(one))),
            AttributeProto.SPARSE_TENSORS: ("sparse_tensors", sparse),
            AttributeProto.TYPE_PROTOS: ("type_protos", lambda one: type_of(one) or "?"),
        }

    def tensor(self, tensor: TensorProto) -> str | Deferred:
        if tensor.data_location != TensorProto.EXTERNAL:
            return _dense(tensor)
        where = {entry.key: entry.value for entry in tensor.external_data}
        type, data = type_of_tensor(tensor), self._data
        start, _, end = where.get(IN_THIS_FILE, "").partition(" ")
        if "location" in where or not (start.isdecimal() and end.isdecimal()):
            self.external_files.add(where.get("location", ""))
            return f"{ELIDED} : {type}"

        def make() -> str:
            try:
                return _dense(TensorProto.FromString(data[int(start) : int(end)]))
            except DecodeError:
                return f"{_digest(data[int(start) : int(end)])} : {type}"

        def content() -> bytes:
            try:
                return bytes(TensorProto.FromString(data[int(start) : int(end)]).raw_data)
            except DecodeError:
                return b""

        return Deferred(make, f"{ELIDED} : {type}", content)

    def attribute(self, attribute: AttributeProto) -> str | Deferred:
        if attribute.ref_attr_name:
            return f"#onnx.attribute<{bare_or_quoted(attribute.ref_attr_name)}>"
        if attribute.HasField("t"):
            return self.tensor(attribute.t)
        if attribute.HasField("sparse_tensor"):
            return sparse(attribute.sparse_tensor)
        if attribute.HasField("tp"):
            return type_of(attribute.tp) or "?"
        for kind, (field, spell) in self._spellers.items():
            if attribute.type == kind or getattr(attribute, field):
                return f"[{', '.join(map(spell, getattr(attribute, field)))}]"
        if attribute.type == AttributeProto.STRING or attribute.HasField("s"):
            return quote_bytes(attribute.s)
        if attribute.type == AttributeProto.FLOAT or attribute.HasField("f"):
            return f"{real(attribute.f)} : f32"
        return f"{attribute.i} : si64"


def sparse(tensor: onnx.SparseTensorProto) -> str:
    return f"{_digest(tensor)} : {tensor_type(tensor.dims, element_type(tensor.values.data_type))}"


def _made(value: str | Deferred) -> str:
    return value.make() if isinstance(value, Deferred) else value


def _digest(content: Message | bytes) -> str:
    """Stands for what cannot be spelled, and differs when that does."""
    encoded = content if isinstance(content, bytes) else content.SerializeToString(deterministic=True)
    return f"#onnx.digest<{hashlib.sha256(encoded).hexdigest()[:16]}>"


def _dense(tensor: TensorProto) -> str:
    """The same text for the same elements, whichever field holds them."""
    shape = list(tensor.dims)
    if tensor.data_location == TensorProto.EXTERNAL or min(shape, default=0) < 0:
        return f"{_digest(tensor)} : {type_of_tensor(tensor)}"
    if tensor.string_data and len(tensor.string_data) == math.prod(shape):
        return f"dense<{nested(list(map(quote_bytes, tensor.string_data)), shape)}> : {type_of_tensor(tensor)}"
    try:
        content = tensor.raw_data or numpy_helper.from_array(numpy_helper.to_array(tensor)).raw_data
    except (KeyError, TypeError, ValueError, MemoryError):
        return f"{_digest(tensor)} : {type_of_tensor(tensor)}"
    return dense(content, shape, element_type(tensor.data_type))
