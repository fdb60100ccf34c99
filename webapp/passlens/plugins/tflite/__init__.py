"""TensorFlow Lite (LiteRT): its flatbuffers, the tfl dialect and the converter's dumps."""

SYNTAX = {"tfl": f"{__name__}.syntax:TFL"}
CONVENTIONS = {"tflite": f"{__name__}.dumps:arrange"}
TRAITS = {"tfl": f"{__name__}.traits:TFL"}
ATTRIBUTES = {"tac.device": f"{__name__}.traits:DEVICE"}
FORMATS = {"tflite": f"{__name__}.format:FORMAT"}
NODE_LINES = {"tflite": f"{__name__}.marks:node_line"}
SEARCH_FIELDS = {"is": f"{__name__}.marks:SEARCH"}
FLOPS = {"tfl": f"{__name__}.flops:RULES"}
DIFF_RULES = {"tflite": f"{__name__}.comparing:MODEL", "mlir": f"{__name__}.comparing:DUMP"}
CONVERSIONS = {"mlir tflite": f"{__name__}.comparing:Export"}
SIGNATURES = {"tflite": (rb"....TFL3",)}
COMPLETE_SYNTAX = {"tfl": True}
# Its profiler calls an op `[first output, second output]:index`.
OP_SPELLINGS = {r"\[(.*?)(?:, .*)?\](?::\d+)?": True}
