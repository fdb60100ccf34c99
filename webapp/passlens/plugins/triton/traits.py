"""The traits and types of Triton's dialects."""

from __future__ import annotations

from dataclasses import replace

from passlens.analysis.flops import Rule, body_work, elements, products, shape
from passlens.ir.attributes import items
from passlens.ir.traits import Traits
from passlens.ir.types import Type, parse_type

TT = {
    "make_range|get_program_id|get_num_programs": Traits(kind="input or constant"),
    "splat|trans|cat|join": Traits(kind="shape or layout"),
    "addptr|advance|make_tensor_ptr|atomic_.*|descriptor_(load|store)": Traits(kind="variable or memory"),
    "dot_scaled": Traits(kind="matrix or convolution"),
    "scan": Traits(kind="reduction"),
}
TTG = {
    "local_.*|memdesc_.*|tmem_.*|async_.*": Traits(kind="variable or memory"),
    "convert_layout": Traits(kind="transfer"),
    "warp_group_dot|tc_gen5_mma.*": Traits(kind="matrix or convolution"),
}
_MAX_NESTING = 32


def read_type(text: str) -> Type | None:
    """`!tt.ptr<f16>`, or a buffer such as `!ttg.memdesc<32x32xf16, #shared, #smem, mutable>`."""
    parts = items(text[text.index("<") :])
    if not parts or text.count("ptr<") + text.count("memdesc<") > _MAX_NESTING:
        return None
    if text.startswith("!tt.ptr"):
        return Type(f"*{parse_type(parts[0]).short}", bits=64)
    return replace(parse_type(f"tensor<{', '.join(parts[:2])}>"), container="buffer")


FLOPS: dict[str, Rule] = {
    "dot|warp_group_dot": lambda module, op: products(op, shape(op.operands[0])[-1]),
    "reduce": lambda module, op: body_work(module, op) * (elements(op.operands[0]) - elements(op.results[0])),
}
