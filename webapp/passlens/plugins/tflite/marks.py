"""What stands out in a TFLite model: ops that need more than the built-in kernels, and what stayed float."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.ir import Module, Operation, Value
from passlens.ir.attributes import string_attribute
from passlens.ir.types import parse_type
from passlens.search.fields import SearchField

_FLOATS = frozenset({"f16", "bf16", "f32", "f64"})


def is_flex(module: Module, op: Operation) -> bool:
    """Whether the op runs TensorFlow's kernel, for which an app must link the Flex delegate."""
    return op.name == "tfl.custom" and (string_attribute(op, "custom_code") or "").startswith("Flex")


def is_custom(module: Module, op: Operation) -> bool:
    """An app must register a kernel of its own for it."""
    return op.name in ("tfl.custom", "tfl.custom_tf") and not is_flex(module, op)


def stayed_float(module: Module, op: Operation) -> bool:
    """Whether the op computes in floating point, although some op of the model gives quantized results."""
    if not op.name.startswith("tfl.") or op.name in ("tfl.quantize", "tfl.dequantize"):
        return False
    if op.traits.constant or op.traits.flow or op.traits.terminator or op.traits.wrapper:
        return False
    elements = {parse_type(value.type).element for value in (*op.operands, *op.results)}
    return bool(elements & _FLOATS) and not _has_quantized(op.operands) and module.derived(_is_quantized)


def _is_quantized(module: Module) -> bool:
    return any(_has_quantized(op.results) for op in module.operations)


def _has_quantized(values: Sequence[Value]) -> bool:
    return any("!quant." in (value.type or "") for value in values)


_MARKS = {"flex": ("Flex op", is_flex), "custom": ("custom op", is_custom), "float": ("stayed float", stayed_float)}
"""By the word that `is:` finds it by."""


def _marks(module: Module, op: Operation | Value) -> list[str]:
    if not (isinstance(op, Operation) and op.name.startswith("tfl.")):
        return []
    return [word for word, (_, test) in _MARKS.items() if test(module, op)]


def node_line(module: Module, op: Operation | Value) -> str | None:
    return " · ".join(_MARKS[word][0] for word in _marks(module, op)) or None


SEARCH = SearchField(_marks, "is:float", "in TFLite: float in a quantized model; also is:flex and is:custom")
