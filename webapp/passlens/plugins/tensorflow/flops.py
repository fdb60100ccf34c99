"""The arithmetic of TensorFlow's ops, in a GraphDef and in its dialects."""

from __future__ import annotations

import math

from passlens.analysis import flops
from passlens.analysis.flops import Rule, Work, convolution, elements, integers, products, shape
from passlens.ir import Module, Operation
from passlens.ir.attributes import string_attribute


def matrix_product(module: Module, op: Operation) -> Work:
    transposed = "true" in (op.attributes.get("transpose_a"), op.attributes.get("adj_x"))
    return products(op, shape(op.operands[0])[-2 if transposed else -1])


def _gradient(filter: int | None) -> Rule:
    """A convolution's gradient takes as many products as the convolution. The result's gradient is the last operand."""

    def rule(module: Module, op: Operation) -> Work:
        weights = op.results[0] if filter is None else op.operands[filter]
        return Work(2 * elements(op.operands[2]) * elements(weights) / shape(weights)[-1])

    return rule


RULES: dict[str, Rule] = {
    r"(Batch|_Fused|_Mkl\w*)?MatMul(V\d)?": matrix_product,
    "Einsum": lambda module, op: flops.einsum(op, string_attribute(op, "equation") or ""),
    "(_Fused)?Conv[23]D": lambda module, op: convolution(op, op.operands[1], -1),
    "DepthwiseConv2dNative": lambda module, op: products(op, math.prod(shape(op.operands[1])[:2])),
    "Conv[23]DBackpropInput(V2)?": _gradient(filter=1),
    "Conv[23]DBackpropFilter(V2)?": _gradient(filter=None),
    "(Max|Avg)Pool(3D)?": lambda module, op: flops.pooling(op, integers(op, "ksize")),
    "Sum|Prod|Max|Min|Any|All|ArgMax|ArgMin|BiasAddGrad": flops.reduction,
    "Mean": flops.mean,
    "(Log)?Softmax": flops.softmax,
    "AddN": lambda module, op: Work(elements(op.results[0]) * (len(op.operands) - 1)),
    "(Zeros|Ones)Like|StopGradient|Snapshot|Bitcast": flops.free,
    "(Resource)?Apply.*": lambda module, op: flops.UNKNOWN_WORK,
}
