"""The types of a node's outputs, where its attributes settle them. A GraphDef does not carry the op registry."""

from __future__ import annotations

from passlens.ir.attributes import items
from passlens.plugins.tensorflow.graphdef.attributes import Attribute, Attributes
from passlens.plugins.tensorflow.graphdef.tensors import tensor_type

# By output: the attribute that holds the element type (or a list of them), or `=` and the type itself.
_OUTPUTS = {
    "T": """Abs Acos Add AddN AddV2 Asin Atan Atan2 AvgPool AvgPool3D AvgPoolGrad BatchMatMul BatchMatMulV2
        BatchToSpaceND BiasAdd BiasAddGrad BroadcastTo Ceil CheckNumerics ClipByValue Concat ConcatV2 Conv2D
        Conv2DBackpropFilter Conv2DBackpropInput Conv3D Cos Cosh CrossReplicaSum Cumprod Cumsum DepthToSpace
        DepthwiseConv2dNative Div DivNoNan DynamicStitch Einsum Elu EnsureShape Enter Erf Erfc Exit Exp ExpandDims Expm1
        Fill Floor FloorDiv FloorMod Identity IdentityN InvertPermutation L2Loss LeakyRelu Log Log1p LogSoftmax MatMul
        Max MaxPool MaxPool3D MaxPoolGrad Maximum Mean Min Minimum MirrorPad Mod Mul MulNoNan Neg NextIteration OneHot
        OnesLike Pack Pad PadV2 Pow PreventGradient Prod RealDiv Reciprocal Relu Relu6 Relu6Grad ReluGrad Reshape
        ReverseV2 Round Rsqrt RsqrtGrad ScatterNd Select SelectV2 Selu Sigmoid SigmoidGrad Sign Sin Sinh Slice Snapshot
        Softmax Softplus Softsign SpaceToBatchND SpaceToDepth Sqrt SqrtGrad Square SquaredDifference Squeeze
        StopGradient StridedSlice StridedSliceGrad Sub Sum Tan Tanh TanhGrad TensorScatterUpdate Tile TPUReplicatedInput
        Transpose UnsortedSegmentSum While StatelessWhile ZerosLike _Arg _DeviceArg _FusedConv2D _FusedMatMul""",
    "T T": """Switch BroadcastGradientArgs SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits""",
    "T =i32": "Merge",
    "T U U U U U": "FusedBatchNormV3",
    "T T T T T": "FusedBatchNorm",
    "T*num_split": "Split SplitV",
    "T*num": "Unpack",
    "T*num_outs": "_SwitchN",
    "T*num_replicas": "TPUReplicatedOutput",
    "dtype": """Placeholder PlaceholderV2 PlaceholderWithDefault RandomStandardNormal RandomUniform ReadVariableOp
        ResourceGather StatelessRandomNormalV2 StatelessRandomUniformV2 TensorArrayGatherV3 TensorArrayReadV3
        TruncatedNormal Variable VariableV2""",
    "element_dtype": "TensorListGetItem TensorListStack",
    "DstT": "Cast",
    "Tidx": "Range",
    "Tparams": "Gather GatherNd GatherV2",
    "Tout": "Case If PartitionedCall StatefulPartitionedCall StatelessCase StatelessIf",
    "out_type": "Shape Size",
    "output_type": "ArgMax ArgMin",
    "tensor_type": "_HostRecv _Recv",
    "=i1": """All Any Equal Greater GreaterEqual IsFinite IsInf IsNan Less LessEqual LogicalAnd LogicalNot LogicalOr
        LoopCond NotEqual VarIsInitializedOp""",
    "=i32": "Rank",
    "=!tf_type.resource": "HashTableV2 VarHandleOp",
    "=!tf_type.variant": "TensorListFromTensor TensorListReserve TensorListSetItem",
}
_RULES = {op: rule.split() for rule, ops in _OUTPUTS.items() for op in ops.split()}
_SHAPED_BY_ATTRIBUTE = frozenset({"Placeholder", "PlaceholderV2", "PlaceholderWithDefault", "Variable", "VariableV2"})
_MAX_OUTPUTS = 4096


def result_types(op: str, attributes: Attributes) -> list[str]:
    """One type for each output, or none at all if they are not certain."""
    value = attributes.entries.get("value")
    if op in ("Const", "HostConst") and isinstance(value, Attribute) and value.tensor_type:
        return [value.tensor_type]
    elements = [element for rule in _RULES.get(op, ()) for element in _elements(rule, attributes)]
    if not elements or not all(elements):
        return []
    shapes = shapes_in(attributes.get("_output_shapes", ""))
    if not shapes and op in _SHAPED_BY_ATTRIBUTE:
        shapes = shapes_in(f"[{attributes.get('shape', '')}]")
    if len(shapes) != len(elements):
        shapes = ["*"] * len(elements)
    return [tensor_type(sizes, element) for sizes, element in zip(shapes, elements, strict=True)]


def has_one_output_list(op: str) -> bool:
    """Whether `node:output:i`, as a function writes it, is the op's output number i."""
    return len(_RULES.get(op, ())) == 1


def shapes_in(value: str) -> list[str]:
    """The dimensions of each shape in a list of them."""
    return [item[15:-1] for item in items(value) if item.startswith("#tf_type.shape<")]


def _elements(rule: str, attributes: Attributes) -> list[str]:
    if rule.startswith("="):
        return [rule[1:]]
    name, _, counter = rule.partition("*")
    value = attributes.get(name, "")
    if value.startswith("["):
        return items(value)
    count = attributes.get(counter, "") if counter else "1"
    known = count.isdecimal() and int(count) <= _MAX_OUTPUTS and value[:1] not in '#"' and " " not in value
    return [value] * int(count) if known and value != "unit" else [""]
