"""TensorFlow Lite (LiteRT): its flatbuffers, the tfl dialect and the converter's dumps."""

SYNTAX = {"tfl": f"{__name__}.syntax:TFL"}
CONVENTIONS = {"tflite": f"{__name__}.dumps:arrange"}
TRAITS = {"tfl": f"{__name__}.traits:TFL"}
ATTRIBUTES = {"tac.device": f"{__name__}.traits:DEVICE"}
