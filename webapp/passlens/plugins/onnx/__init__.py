"""ONNX models, and the `onnx` dialect."""

FORMATS = {"onnx": f"{__name__}.format:FORMAT"}
TRAITS = {"onnx": f"{__name__}.traits:ONNX"}
ATTRIBUTES = {"onnx.name": f"{__name__}.traits:NAME"}
FLOPS = {"onnx": f"{__name__}.flops:RULES"}
DIFF_RULES = {"onnx": f"{__name__}.comparing:RULES"}
SIGNATURES = {"onnx": (rb"\x08[\x03-\x3f][\x12\x1a\x22\x28\x32\x3a\x42]",)}
