"""The arithmetic of ONNX's operators, also where `torch.operator` stands for one."""

from __future__ import annotations

from passlens.analysis import flops
from passlens.analysis.flops import Rule, Work, convolution, elements, products, shape
from passlens.ir import Module, Operation
from passlens.ir.attributes import string_attribute
from passlens.plugins.onnx.traits import numbers


def _matrix_product(module: Module, op: Operation) -> Work:
    return products(op, shape(op.operands[0])[-2 if numbers(op, "transA") == [1] else -1])


def _transposed_convolution(module: Module, op: Operation) -> Work:
    weights = op.operands[1]
    return Work(2 * elements(op.operands[0]) * elements(weights) / shape(weights)[0])


RULES: dict[str, Rule] = {
    "(Fused|QLinear|DynamicQuantize)?MatMul(Integer|IntegerToFloat|NBits)?|(Fused)?Gemm": _matrix_product,
    "Einsum": lambda module, op: flops.einsum(op, string_attribute(op, "equation") or ""),
    "(Fused)?Conv|ConvInteger": lambda module, op: convolution(op, op.operands[1], 0),
    "QLinearConv": lambda module, op: convolution(op, op.operands[3], 0),
    "ConvTranspose": _transposed_convolution,
    "(Max|Average)Pool": lambda module, op: flops.pooling(op, numbers(op, "kernel_shape")),
    "Reduce(Sum|Prod|Max|Min)|Arg(Max|Min)|GlobalMaxPool": flops.reduction,
    "ReduceMean|GlobalAveragePool": flops.mean,
    "(Log)?Softmax": flops.softmax,
    "BatchNormalization": flops.per_element(2),
    "LayerNormalization": flops.per_element(7),
    "Where|PRelu|Hard(Sigmoid|Swish)|Mod|Sum|Mean": flops.elementwise,
    "Flatten|Dropout|ConstantOfShape|(DepthToSpace|SpaceToDepth)": flops.free,
}
