"""The strings, numbers and names of protobuf's text format."""

from __future__ import annotations

import math
import re
import struct

from passlens.inputs import wire
from passlens.patterns import lazy_pattern
from passlens.plugins.tensorflow.graphdef.schema import ENUMS, Field

STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
_AS_IN_PYTHON = lazy_pattern(rb"""(?:[^\\]++|\\[0-3abfnrtv"'\\])*+""")
_ESCAPE = lazy_pattern(rb"\\(?:([0-7]{1,3})|[xX]([0-9A-Fa-f]{1,2})|(u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})|(.))", re.DOTALL)
_NAMED = dict(zip(b"abfnrtv?\"'\\", b"\a\b\f\n\r\t\v?\"'\\", strict=True))
_INTEGER = lazy_pattern(r"(-?) *(?:0[xX]([0-9A-Fa-f]{1,16})|0([0-7]{1,22})|([0-9]{1,20}))")
_TRUTHS = {"true": 1, "True": 1, "t": 1, "1": 1, "false": 0, "False": 0, "f": 0, "0": 0}
_RANGES = {"int64": range(-(2**63), 2**63), "uint32": range(2**32), "uint64": range(2**64)}
_INT32 = range(-(2**31), 2**31)


class UnknownNameError(Exception):
    """An enumerator that a later TensorFlow added."""


def unescape(body: str) -> bytes:
    """Raises ValueError."""
    raw = body.encode(errors="replace")
    if _AS_IN_PYTHON.fullmatch(raw):  # What protobuf itself prints; a tensor's content has millions of these.
        return raw.decode("unicode_escape").encode("latin-1")
    return _ESCAPE.sub(_escaped, raw)


def _escaped(match: re.Match[bytes]) -> bytes:
    octal, hexadecimal, code_point, letter = match.groups()
    if code_point:
        return chr(int(code_point[1:], 16)).encode(errors="replace")
    if not letter:
        return bytes([int(octal, 8) & 255 if octal else int(hexadecimal, 16)])
    if letter[0] not in _NAMED:
        raise ValueError(f"unknown escape `\\{letter.decode(errors='replace')}` in this string")
    return bytes([_NAMED[letter[0]]])


def encode_scalar(field: Field, literal: str | bytes) -> bytes:
    """The field with its tag. Raises ValueError if the literal does not suit it."""
    if field.type in ("string", "bytes"):
        if isinstance(literal, str):
            raise ValueError("expected a string in quotes")
        if field.type == "string":
            literal = literal.decode(errors="backslashreplace").encode()
        return wire.tag(field.number, wire.SIZED) + wire.varint(len(literal)) + literal
    if isinstance(literal, bytes):
        raise ValueError("expected a number or a name, not a string")
    if field.type == "double":
        return wire.tag(field.number, wire.FIXED64) + struct.pack("<d", _real(literal))
    if field.type == "fixed64":
        return wire.tag(field.number, wire.FIXED64) + struct.pack("<Q", _integer("uint64", literal))
    if field.type == "float":
        number = _real(literal)
        overflows = abs(number) >= 2.0**128 - 2.0**103
        return wire.tag(field.number, wire.FIXED32) + struct.pack("<f", number * math.inf if overflows else number)
    return wire.tag(field.number, wire.VARINT) + wire.varint(_integer(field.type, literal))


def _real(word: str) -> float:
    try:
        return float(word.replace(" ", "") if word.lower().endswith("inf") else word.replace(" ", "").rstrip("fF"))
    except ValueError:
        raise ValueError("expected a number") from None


def _integer(kind: str, word: str) -> int:
    if kind == "bool":
        if word not in _TRUTHS:
            raise ValueError("expected `true` or `false`")
        return _TRUTHS[word]
    if kind in ENUMS and word.isidentifier():
        if word not in ENUMS[kind]:
            raise UnknownNameError(f"value `{word}`")
        return ENUMS[kind][word]
    match = _INTEGER.fullmatch(word)
    if match is None:
        raise ValueError("expected an integer")
    sign, hexadecimal, octal, decimal = match.groups()
    number = (int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal)) * (-1 if sign else 1)
    if number not in _RANGES.get(kind, _INT32):
        raise ValueError("this integer is out of range")
    return number
