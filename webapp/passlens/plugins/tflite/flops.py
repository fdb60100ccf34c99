"""The arithmetic of TFLite's ops. In a quantized model it is that of integers."""

from __future__ import annotations

import math

from passlens.analysis import flops
from passlens.analysis.flops import Rule, Work, convolution, elements, integers, products, shape
from passlens.ir import Module, Operation
from passlens.plugins.tensorflow.flops import matrix_product


def _transposed_convolution(module: Module, op: Operation) -> Work:
    """Its operands are the result's shape, the weights and the input."""
    weights = op.operands[1]
    return Work(2 * elements(op.operands[2]) * elements(weights) / shape(weights)[-1])


def _pooling(module: Module, op: Operation) -> Work:
    return flops.pooling(op, integers(op, "filter_height") + integers(op, "filter_width"))


RULES: dict[str, Rule] = {
    "conv_2d|fully_connected": lambda module, op: convolution(op, op.operands[1], 0),
    "conv_3d": lambda module, op: convolution(op, op.operands[1], -1),
    "depthwise_conv_2d": lambda module, op: products(op, math.prod(shape(op.operands[1])[1:3])),
    "transpose_conv|conv_3d_transpose": _transposed_convolution,
    "batch_matmul": matrix_product,
    "(max|average)_pool_2d": _pooling,
    "sum|reduce_(max|min|prod|any|all)|arg_(max|min)": flops.reduction,
    "mean": flops.mean,
    "(log_)?softmax": flops.softmax,
    "prelu|hard_swish": flops.elementwise,
}
