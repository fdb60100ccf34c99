"""Opening input as a Document: one graph, chunks, a pair, or the dumps of a pass pipeline."""

from passlens.pipeline.document import Document
from passlens.pipeline.dump import Dump
from passlens.pipeline.opening import join_sides, open_document, open_paths

__all__ = ["Document", "Dump", "join_sides", "open_document", "open_paths"]
