"""Protobuf's message classes, from a plugin's own schema.

A schema is a `.proto` file with only the fields that its plugin reads. `make protos` compiles it to the descriptor
beside it, which loads at once with any version of protobuf. Generated Python would be tied to one version, and the
packages that ship the whole schemas are hundreds of megabytes.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pool, message_factory

from passlens.inputs import wire

Message = Any
"""An instance of a class that is made at run time."""


class Schema:
    """Each has a pool of its own, so that the format's real library can be loaded too."""

    def __init__(self, beside: str, name: str) -> None:
        compiled = Path(beside).with_name(f"{name}.descriptor").read_bytes()
        ((*_, start, end),) = wire.fields(compiled, 0, len(compiled))  # A set of one file.
        self.file: Any = descriptor_pool.DescriptorPool().AddSerializedFile(compiled[start:end])
        self.message_class = cache(self._message_class)

    def _message_class(self, name: str) -> Any:
        return message_factory.GetMessageClass(self.file.message_types_by_name[name])

    def decode(self, name: str, data: bytes) -> Message:
        """Raises protobuf's DecodeError."""
        return self.message_class(name).FromString(data)
