"""An operator's options, as the attributes that the `tfl` dialect gives it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from flatbuffers import flexbuffers

import tflite
from passlens.ir.attributes import bare_or_quoted, quote, quote_bytes
from passlens.plugins.mlir.literals import real
from passlens.plugins.tflite.flatbuffer.access import DAMAGE, Access, Table, names_of, union_member
from passlens.plugins.tflite.flatbuffer.tensors import element_type

_ENUMS = {
    "padding": (tflite.Padding, '"{}"'),
    "fused_activation_function": (tflite.ActivationFunctionType, '"{}"'),
    "weights_format": (tflite.FullyConnectedOptionsWeightsFormat, '"{}"'),
    "kernel_type": (tflite.LSTMKernelType, "#tfl<lstm_kernel_type_attr {}>"),
    "mode": (tflite.MirrorPadMode, "#tfl<mirror_pad_attr {}>"),
    "type": (tflite.LSHProjectionType, '"{}"'),
    "combiner": (tflite.CombinerType, '"{}"'),
    "reduce_function": (tflite.ReduceWindowFunction, '"{}"'),
    "algorithm": (tflite.RngAlgorithm, '"{}"'),
    "comparison_direction": (tflite.StablehloComparisonDirection, "#stablehlo<comparison_direction {}>"),
    "compare_type": (tflite.StablehloComparisonType, "#stablehlo<comparison_type {}>"),
}
_SUBGRAPHS = {
    "then_subgraph_index": "then_branch",
    "else_subgraph_index": "else_branch",
    "init_subgraph_index": "session_init_function",
    "subgraph": "callee",
}
_NOT_IN_DIALECT = {"in_data_type", "out_data_type", "output_type", "out_type", "idx_out_type", "pot_scale_int16"}
"""The types of operands and results say the same."""
_MOST_CUSTOM_OPTIONS = 256


def builtin_options(access: Access, operator: Table, subgraphs: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The attributes, and the subgraphs that some of them name."""
    options = union_member(tflite.BuiltinOptions, operator.BuiltinOptionsType(), operator.BuiltinOptions())
    options = options or union_member(
        tflite.BuiltinOptions2, operator.BuiltinOptions2Type(), operator.BuiltinOptions2()
    )
    attributes: dict[str, str] = {}
    callees: dict[str, str] = {}
    for field, key in _fields(type(options).__name__).items() if options else ():
        if key.endswith("_attributes"):
            attributes |= custom_options(access.bytes_of(options, field), key)
        elif hasattr(options, f"{field}Length"):
            if not getattr(options, f"{field}IsNone")():
                attributes[key] = _spelled(access.numbers(options, field))
        elif key.endswith("subgraph_index") or key in _SUBGRAPHS:
            index, key = getattr(options, field)(), _SUBGRAPHS.get(key) or key.removesuffix("_subgraph_index")
            callees[key] = subgraphs[index] if 0 <= index < len(subgraphs) else f"subgraph_{index}"
            attributes[key] = f"@{bare_or_quoted(callees[key])}"
        elif (value := _scalar(access, key, getattr(options, field)())) is not None:
            attributes[key] = value
    return attributes, callees


@cache
def _fields(options: str) -> dict[str, str]:
    """The accessors of a generated class, each with its name in the schema."""
    accessors = (
        name
        for name in vars(getattr(tflite, options))
        if not re.match(r"_|Init$|GetRootAs|.*(Length|IsNone|AsNumpy|Identifier)$", name)
    )
    named = {name: re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower() for name in accessors}
    return {name: key for name, key in named.items() if key not in _NOT_IN_DIALECT}


def _scalar(access: Access, key: str, value: Any) -> str | None:
    if key in _ENUMS:
        enum, spelling = _ENUMS[key]
        return spelling.format(re.sub(r"STABLEHLO_COMPARISON_[A-Z]+_", "", names_of(enum).get(value, str(value))))
    if key.endswith(("_dtype", "_bias_type")):
        return element_type(value) if value or key.endswith("_dtype") else None
    if value is None or isinstance(value, bytes):
        return quote(access.text(value))
    suffix = "" if isinstance(value, bool) else " : f32" if isinstance(value, float) else " : i32"
    return _spelled(value) + suffix


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    return real(value) if isinstance(value, float) else str(value).lower()


def custom_options(content: bytes, key: str) -> dict[str, str]:
    """The entries of a FlexBuffer map, which most custom ops use. Anything else is kept as bytes under `key`."""
    try:
        root = flexbuffers.GetRoot(content)
        if root.IsMap and len(root.AsMap) <= _MOST_CUSTOM_OPTIONS:
            names, values = root.AsMap.Keys, root.AsMap.Values
            return {names[at].AsKey: _flex_value(values[at], len(content)) for at in range(len(names))}
    except DAMAGE:
        pass
    return {key: f'#tfl<const_bytes : "0x{content.hex().upper()}">'} if content else {}


def _flex_value(value: Any, most: int) -> str:
    """Raises ValueError for nested values, whose offsets could lead in circles."""
    if value.IsString:
        return quote_bytes(value.AsStringBytes)
    if value.IsBool or value.IsNumeric:
        return _spelled(value.Value)
    vector = value.AsTypedVector if value.IsTypedVector else value.AsVector
    if len(vector) >= most:
        raise ValueError("too long")
    return f"[{', '.join(_flex_value(vector[at], 0) for at in range(len(vector)))}]"


def flex_options(content: bytes) -> dict[str, str]:
    """A Flex op's options are the name of a TensorFlow op and its NodeDef."""
    from google.protobuf.message import DecodeError

    from passlens.plugins.tensorflow.graphdef.attributes import Attribute
    from passlens.plugins.tensorflow.graphdef.schema import decode

    try:
        node = decode("ShallowNode", bytes(flexbuffers.GetRoot(content).AsVector[1].AsStringBytes))
        return {attribute.key: attribute.text() for attribute in map(Attribute, node.attr)}
    except (*DAMAGE, DecodeError):
        return custom_options(content, "custom_option")
