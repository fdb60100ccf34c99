"""The custom syntax of MLIR's own dialects."""
