"""Attribute values laid out for reading, and previews of constants."""

from __future__ import annotations

import re
import struct
from itertools import islice

from passlens.ir import Module
from passlens.ir.attributes import items
from passlens.ir.types import parse_type

_SHOWN = 12
_LINE_WIDTH = 40
_HEX = re.compile(r'dense<"0x([0-9A-Fa-f]{0,512})')
_RESOURCE = re.compile(r"dense_resource<([\w$.-]+)>")
_BLOB = re.compile(r'"?0x[0-9A-Fa-f]{8}([0-9A-Fa-f]{0,512})')
"""A resource's first four bytes are its alignment."""
_ELEMENT = re.compile(r'"(?:[^"\\]|\\.){0,200}"|\([^()]*\)|[^\s,\[\]]+')
_INTEGER = re.compile(r"(?:quant )?(?:(?P<unsigned>ui?|quint)|s?i|qint)(?P<bits>8|16|32|64)")
_FLOATS = {"f16": "e", "f32": "f", "f64": "d", "index": "q"}


def laid_out(value: str, indent: str = "") -> str:
    """A long dictionary, or a long list of anything but numbers, with an entry on each line."""
    head = re.match(r'(?:(?:"[^"]*"|[\w.$]+) = )?[\[{]', value)
    if len(value) <= _LINE_WIDTH or head is None or value[-1] not in "]}" or len(indent) > 8:
        return value
    parts = items(value[head.end() - 1 :])
    whole = head[0] + ", ".join(parts) + value[-1] == value
    if not whole or all(re.match(r"-?\d", part) for part in parts):
        return value
    lines = ",\n".join(f"{indent}  {laid_out(part, indent + '  ')}" for part in parts)
    return f"{head[0]}\n{lines}\n{indent}{value[-1]}"


def preview(module: Module, value: str) -> str | None:
    """The shape and first elements of a tensor constant, unless it is short enough to read as it is."""
    end = value.rfind("> : ")
    resource = _RESOURCE.match(value)
    if end < 0 or not (resource or (value.startswith("dense<") and len(value) > 2 * _LINE_WIDTH)):
        return None
    type = parse_type(value[end + 4 :])
    if (count := type.count) is None:
        return None
    if resource:
        blob = _BLOB.match(module.metadata.get(f"dialect_resources.builtin.{resource[1]}", ""))
        first = _decode(blob[1], type.element) if blob else []
    elif hexadecimal := _HEX.match(value):
        first = _decode(hexadecimal[1], type.element)
    else:
        first = [match[0] for match in islice(_ELEMENT.finditer(value, len("dense<"), end), _SHOWN)]
    first = first[:count]
    heading = f"{type.short}, {count:,} value{'s' * (count != 1)}"
    return f"{heading}\n{', '.join(first)}{', …' * (count > len(first))}" if first else heading


def _decode(digits: str, element: str) -> list[str]:
    """Nothing for an element type whose layout is not known here."""
    data = bytes.fromhex(digits[: len(digits) // 2 * 2])
    if element == "bf16":
        data, element = b"".join(b"\0\0" + data[at : at + 2] for at in range(0, len(data) - 1, 2)), "f32"
    code = _FLOATS.get(element)
    if integer := _INTEGER.fullmatch(element):
        code = {"8": "b", "16": "h", "32": "i", "64": "q"}[integer["bits"]]
        code = code.upper() if integer["unsigned"] else code
    if code is None:
        return []
    count = min(_SHOWN, len(data) // struct.calcsize(f"<{code}"))
    return [f"{one:.6g}" if isinstance(one, float) else str(one) for one in struct.unpack_from(f"<{count}{code}", data)]
