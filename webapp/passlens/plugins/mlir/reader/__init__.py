"""MLIR text, in generic or custom syntax and in any dialect."""

from passlens.plugins.mlir.reader.chunks import split_chunks
from passlens.plugins.mlir.reader.parser import read_mlir

__all__ = ["read_mlir", "split_chunks"]
