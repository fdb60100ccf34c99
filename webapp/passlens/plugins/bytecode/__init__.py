"""MLIR bytecode and StableHLO artifacts, which become text on the way in."""

CONVERTERS = {"mlir-bytecode": f"{__name__}.converter:CONVERTER"}
SIGNATURES = {"mlir-bytecode": (rb"ML\xefR",)}
