"""Fills in the types that a model leaves out, with ONNX's own shape inference.

It runs as a process of its own, as that code crashes on some malformed models.
"""

import subprocess
import sys

import onnx

_SECONDS = 120
_SHAPED_LIKE = {
    "FusedConv": ("Conv", 3),
    "FusedGemm": ("Gemm", 3),
    **dict.fromkeys(["BiasGelu", "BiasSoftmax", "FastGelu", "Gelu", "QuickGelu"], ("Identity", 1)),
    **dict.fromkeys(["SkipLayerNormalization", "SkipSimplifiedLayerNormalization"], ("Identity", 1)),
}
"""ONNX Runtime's own ops, each with a standard op whose result has the same type, and how many inputs that takes."""


def inferred(model: onnx.ModelProto) -> onnx.ModelProto | None:
    """A model with the same graphs and more `value_info`. None if inference failed."""
    try:
        command = [sys.executable, "-P", __file__]
        done = subprocess.run(
            command, input=model.SerializeToString(), capture_output=True, timeout=_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return onnx.ModelProto.FromString(done.stdout)


def _make_standard(graph: onnx.GraphProto) -> None:
    for node in graph.node:
        if node.domain == "com.microsoft" and node.op_type in _SHAPED_LIKE:
            node.domain, (node.op_type, inputs) = "", _SHAPED_LIKE[node.op_type]
            del node.input[inputs:], node.output[1:]
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _make_standard(attribute.g)


def _main() -> None:
    model = onnx.ModelProto.FromString(sys.stdin.buffer.read())
    _make_standard(model.graph)
    sys.stdout.buffer.write(onnx.shape_inference.infer_shapes(model, data_prop=True).SerializeToString())


if __name__ == "__main__":
    _main()
