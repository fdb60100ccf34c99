"""The arithmetic of the torch dialect's ops."""

from __future__ import annotations

from passlens.analysis import flops
from passlens.analysis.flops import Rule, Work, elements, integers, products, shape
from passlens.ir import Module, Operation


def _matrix_product(left: int) -> Rule:
    return lambda module, op: products(op, shape(op.operands[left])[-1])


def _convolution(module: Module, op: Operation) -> Work:
    """A transposed one spreads each element of its input, where a plain one gathers each of its result."""
    flag = op.operands[6].owner if op.name.endswith("convolution") else None
    transposed = "transpose" in op.name or (flag is not None and flag.attributes["value"] == "true")
    weights = op.operands[1]
    return Work(2 * elements(op.operands[0] if transposed else op.results[0]) * elements(weights) / shape(weights)[0])


def _pooling(module: Module, op: Operation) -> Work:
    """Its second operand lists the window's sizes."""
    listed = op.operands[1].owner
    sizes = [integers(size.owner, "value")[0] if size.owner else 0 for size in (listed.operands if listed else ())]
    return flops.pooling(op, sizes if all(sizes) and len(sizes) == int(op.name.partition("pool")[2][0]) else ())


RULES: dict[str, Rule] = {
    r"aten\.(b?mm|matmul|linear)": _matrix_product(0),
    r"aten\.(addmm|baddbmm)": _matrix_product(1),
    r"aten\.(_?convolution|conv(_transpose)?\dd(\.input)?)": _convolution,
    r"aten\.(sum|prod|amax|amin|argmax|argmin|any|all)(\..*)?|aten\.(max|min)(\.dim)?": flops.reduction,
    r"aten\.(max|avg)_pool\dd": _pooling,
    r"aten\.mean(\..*)?": flops.mean,
    r"aten\._?(log_)?softmax(\..*)?": flops.softmax,
    r"aten\.(native_)?layer_norm": flops.per_element(7),
    r"aten\.(exp|log|sin|cos|tanh|sigmoid|r?sqrt|erf|pow)(\..*)?": flops.per_element(0, 1),
    r"aten\.\w+\.(int|float)": flops.free,
    r"aten\.(add|r?sub|mul|div|neg|abs|maximum|minimum|eq|ne|[lg][te])(\..*)?": flops.per_element(1),
    r"aten\.(relu|gelu|silu|where|clamp)(\..*)?": flops.per_element(1),
    r"aten\.(view|reshape|permute|t|flatten|clone|contiguous|detach|cat|size|dropout)(\..*)?|prim\..*": flops.free,
    r"aten\.(transpose|slice|select|expand|(un)?squeeze|broadcast_to|embedding|index\w*)(\..*)?": flops.free,
    r"aten\..*": lambda module, op: flops.UNKNOWN_WORK,
}
