"""Reads TensorFlow's GraphDef, MetaGraphDef and SavedModel, binary or text, without TensorFlow.

The modules behind these functions are imported on use, as protobuf is slow to import.
"""

from __future__ import annotations

from passlens.inputs import Buffer
from passlens.ir import Module
from passlens.patterns import lazy_pattern

_FIRST_FIELD = lazy_pattern(
    r"(?:\s++|#[^\n]*+)*+"
    r"(?:(?:node|library|versions|debug_info|meta_graphs|(?:meta_info|graph|signature|collection|saver)_def)"
    r"\s*+:?\s*+[{<\[]"
    r"|(?:saved_model_schema_version|version)\s*+:\s*+\d++(?![.\w]))"
)


def looks_like_text_proto(head: str) -> bool:
    return _FIRST_FIELD.match(head) is not None


def read_binary(data: Buffer, file: str) -> list[Module]:
    """One module for each graph. Raises InputError if the bytes are none of the three messages."""
    from passlens.plugins.tensorflow.graphdef.reading import modules_of_binary

    return modules_of_binary(data, file)


def read_text(text: str, file: str, first_line: int = 1) -> list[Module]:
    """One module for each graph. Bad text sets the last module's `error`."""
    from passlens.plugins.tensorflow.graphdef.reading import modules_of_text

    return modules_of_text(text, file, first_line)
