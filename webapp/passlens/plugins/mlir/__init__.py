"""MLIR: its text, its upstream dialects, and the logs of its tools."""
