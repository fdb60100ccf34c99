"""The traits of the torch dialect."""

from __future__ import annotations

from functools import lru_cache

from passlens.ir import Operation
from passlens.ir.attributes import string_attribute
from passlens.ir.traits import NO_TRAITS, Flow, Traits, matching, traits_of
from passlens.plugins.common.kinds import guess_kind


def _listed(op: Operation) -> str:
    values = (value.owner.attributes.get("value", "none") for value in op.operands if value.owner)
    return f"[{', '.join(value.partition(' : ')[0] for value in values)}]"


# The importer orders an ONNX node's regions by the names of their attributes, so `else_branch` is first.
_ONNX_IF = Traits(flow=Flow("cond", ("false", "true"), leading=1))
_CONSTANT_LIST = Traits(constant=True, kind="input or constant", title=_listed)


@lru_cache(maxsize=4096)
def _operator_named(name: str) -> Traits:
    traits = traits_of(name if name.startswith("onnx.") else f"torch.{name.removeprefix('torch.')}")
    return traits | Traits(title=lambda _: name) | (_ONNX_IF if name == "onnx.If" else NO_TRAITS)


def _operator(op: Operation) -> Traits:
    """`torch.operator` stands for the op that it names."""
    name = string_attribute(op, "name")
    return _operator_named(name) if name else NO_TRAITS


def _list(op: Operation) -> Traits:
    """Strides, paddings and shapes are lists of constant numbers, and as little worth a node as those are."""
    return _CONSTANT_LIST if all(_is_scalar_constant(value.owner) for value in op.operands) else NO_TRAITS


def _is_scalar_constant(op: Operation | None) -> bool:
    return op is not None and op.name.startswith("torch.constant.")


_OPS = {
    "operator": Traits(refined=_operator),
    r"constant\..*|v?tensor\.literal": Traits(constant=True, kind="input or constant"),
    r"prim\.ListConstruct": Traits(refined=_list, kind="shape or layout"),
    r"prim\.If": Traits(flow=Flow("cond", ("true", "false"), leading=1)),
    r"prim\.Loop": Traits(flow=Flow("while", ("body",), leading=2, counters=1, condition=0)),
    r"aten\.(view|permute|t|flatten|cat|stack|select|contiguous|clone)(\..*)?": Traits(kind="shape or layout"),
    r"aten\.((add)?b?mm|baddbmm|linear|scaled_dot_product_attention)": Traits(kind="matrix or convolution"),
    "operator_terminator": Traits(terminator=True),
}


def op_traits(name: str) -> Traits:
    """In `aten.add.Tensor`, the second word says what the op does."""
    namespace, _, rest = name.partition(".")
    return (guess_kind(rest.partition(".")[0]) if namespace == "aten" else NO_TRAITS) | matching(_OPS, name)
