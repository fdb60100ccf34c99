"""The `torch` dialect of torch-mlir."""

SYNTAX = {"torch": f"{__name__}.syntax:TORCH"}
TRAITS = {"torch": f"{__name__}.traits:op_traits"}
TYPES = {r"!torch\.": f"{__name__}.types:read_type"}
FLOPS = {"torch": f"{__name__}.flops:RULES"}
