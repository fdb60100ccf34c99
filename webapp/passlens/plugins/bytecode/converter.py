"""Telling bytecode by its first bytes, which is asked of every file."""

from __future__ import annotations

import re

from passlens.inputs.converters import Converter
from passlens.patterns import lazy_pattern

MAGIC = b"ML\xefR"
_ARTIFACT = lazy_pattern(rb"ML\xefR.StableHLO_", re.DOTALL)


def _matches(head: bytes) -> bool:
    return head.startswith(MAGIC) or (
        head[1:4] == b"\0\0\0" and head[4:8].strip(b"\0") != b"TFL3" and bool(_ARTIFACT.search(head))
    )


def _bytecode_in(data: bytes) -> bytes:
    """What `jax.export` serializes is a flatbuffer, in which the artifact follows its length."""
    start = 0 if data.startswith(MAGIC) or not (found := _ARTIFACT.search(data)) else found.start()
    return data[start : start + int.from_bytes(data[start - 4 : start], "little")] if start else data


def _convert(data: bytes) -> bytes:
    from passlens.plugins.bytecode.tools import print_bytecode

    bytecode = _bytecode_in(data)
    return print_bytecode(bytecode, is_artifact=bool(_ARTIFACT.match(bytecode)))


CONVERTER = Converter("MLIR bytecode", _matches, _convert)
