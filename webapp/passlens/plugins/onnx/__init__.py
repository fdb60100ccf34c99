"""ONNX models, and the `onnx` dialect."""

FORMATS = {"onnx": f"{__name__}.format:FORMAT"}
TRAITS = {"onnx": f"{__name__}.traits:ONNX"}
ATTRIBUTES = {"onnx.name": f"{__name__}.traits:NAME"}
FLOPS = {"onnx": f"{__name__}.flops:RULES"}
