"""The arithmetic of linalg's structured ops, and of ops on scalars."""

from __future__ import annotations

import math
import re

from passlens.analysis import flops
from passlens.analysis.flops import Rule, Work, body_work, elements, shape
from passlens.ir import Module, Operation
from passlens.patterns import lazy_pattern

_MAP = lazy_pattern(r"affine_map<\(([^)]*)\)[^(]*-> \((.*?)\)>")


def _iterations(op: Operation) -> float:
    """Each loop runs over a dimension of some operand that it alone indexes."""
    maps = _MAP.findall(op.attributes["indexing_maps"])
    sizes: dict[str, int] = {}
    for (_, results), operand in zip(maps, op.operands, strict=True):
        sizes |= dict(zip(results.split(", "), shape(operand), strict=False))
    return float(math.prod(sizes[loop] for loop in re.findall(r"\w+", maps[0][0])))


def _matrix_product(module: Module, op: Operation) -> Work:
    """The three sizes multiply to the square of M × N × K, however the operands are transposed."""
    left, right, result = op.operands[0], op.operands[1], op.operands[-1]
    batch = shape(left)[0] if "batch" in op.name else 1
    return Work(2 * math.sqrt(elements(left) * elements(right) * elements(result) / batch))


def _convolution(module: Module, op: Operation) -> Work:
    """The op's name ends in the kernel's layout, where `f` is the output channel, and `g` and `m` split that."""
    layout, kernel = op.name.removesuffix("_q").rpartition("_")[2], shape(op.operands[1])
    outputs = "cm" if "depthwise" in op.name else "fg"
    sizes = (
        kernel
        if layout[0].isdigit()
        else (size for size, letter in zip(kernel, layout, strict=True) if letter not in outputs)
    )
    return Work(2 * elements(op.operands[-1]) * math.prod(sizes))


LINALG: dict[str, Rule] = {
    "generic": lambda module, op: body_work(module, op) * _iterations(op),
    r"(batch_)?(matmul\w*|matvec|vecmat|mmt4d)|dot": _matrix_product,
    "(depthwise_)?conv_.*": _convolution,
    "pooling_.*": lambda module, op: Work(elements(op.operands[-1]) * elements(op.operands[1])),
    "map": lambda module, op: body_work(module, op) * elements(op.operands[-1]),
    "reduce": lambda module, op: body_work(module, op) * elements(op.operands[0]),
    "softmax": flops.softmax,
    "index": flops.free,
}
SCALAR: dict[str, Rule] = {
    "constant|index_cast.*|bitcast": flops.free,
    "fma": flops.per_element(2),
    ".*": flops.elementwise,
}
