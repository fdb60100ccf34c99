"""The torch dialect's types."""

from __future__ import annotations

import re
from dataclasses import replace

from passlens.ir.types import Type, parse_type
from passlens.patterns import lazy_pattern

_TENSOR = lazy_pattern(r"!torch\.(v?)tensor(?:<\s*(?:\*|\[([^]]*)\])\s*,\s*([^,>]+(?:<[^>]*>)?)(?:,\s*(.*))?>)?")
_SCALARS = {"int": 64, "float": 64, "bool": 1, "qint8": 8, "quint8": 8, "qint16": 16, "qint32": 32}


def read_type(text: str) -> Type:
    """tensor ::= (`!torch.vtensor` | `!torch.tensor`) (`<` (`*` | `[` sizes `]`) `,` (type | `unk`) `>`)?"""
    tensor = _TENSOR.fullmatch(text)
    if tensor is None:
        name = text.removeprefix("!torch.")
        return Type(name if len(name) < 20 else name.partition("<")[0], bits=_SCALARS.get(name))
    by_value, written_sizes, element, encoding = tensor.groups()
    sizes = re.findall(r"\?|-?\d+", written_sizes or "")
    shape = tuple(int(size) if size.isdecimal() and len(size) < 20 else None for size in sizes)
    inner = Type("?") if element in (None, "unk") else parse_type(re.sub(r"^si", "i", element.strip()))
    container = "" if by_value else "mutable"
    return replace(inner, shape=None if written_sizes is None else shape, container=container, layout=encoding or "")
