"""Reading attribute values, which the model keeps in MLIR's spelling."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from passlens.ir.model import Operation
from passlens.patterns import lazy_pattern

STRING = r'"(?:[^"\\]++|\\.)*+"'
_STRINGS = lazy_pattern(STRING)
_BARE = lazy_pattern(r"[A-Za-z_][\w$.]*", re.ASCII)
_ESCAPE = lazy_pattern(rb"\\([0-9A-Fa-f]{2}|.)")
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t"}
_NEEDS_ESCAPE = lazy_pattern(r'[\x00-\x1f"\\\x7f\udc80-\udcff]')
_PUNCTUATION = lazy_pattern(STRING + r"|->|>=|<=|[][(){}<>,]")
_ENTRY = lazy_pattern(rf"({STRING}|[^\s=]+)\s*(?:=\s*(.*))?", re.DOTALL)


class Deferred(NamedTuple):
    """An attribute's value that is costly to make, such as a weight."""

    make: Callable[[], str]
    brief: str
    """What stands in its place where nobody has asked for it: no elements, then ` : ` and its type."""
    content: Callable[[], bytes | memoryview] | None = None
    """Gives its elements as little-endian bytes, or nothing if they are stored in another way."""


class DeferredAttributes(Mapping[str, str]):
    def __init__(self, entries: Mapping[str, str | Deferred]) -> None:
        self.entries = entries

    def __getitem__(self, key: str) -> str:
        entry = self.entries[key]
        return entry.make() if isinstance(entry, Deferred) else entry

    def deferred(self, key: str) -> Deferred | None:
        entry = self.entries.get(key)
        return entry if isinstance(entry, Deferred) else None

    def __contains__(self, key: object) -> bool:
        return key in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)


def deferred(attributes: Mapping[str, str], name: str) -> Deferred | None:
    """A reader's mapping may offer its costly values this way, by a method of the same name."""
    offer: Callable[[str], Deferred | None] | None = getattr(attributes, "deferred", None)
    return offer(name) if offer else None


def briefly(attributes: Mapping[str, str]) -> Mapping[str, str]:
    """The attributes without making any deferred value."""
    if not isinstance(attributes, DeferredAttributes):
        return attributes
    return {key: value.brief if isinstance(value, Deferred) else value for key, value in attributes.entries.items()}


def quote(text: str) -> str:
    """The MLIR string literal."""
    if text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return '"' + _NEEDS_ESCAPE.sub(lambda match: f"\\{ord(match[0]) & 0xFF:02X}", text) + '"'


def quote_bytes(content: bytes) -> str:
    """Bytes that are not UTF-8 are written as escapes."""
    return quote(content.decode(errors="surrogateescape"))


def bare_or_quoted(name: str) -> str:
    """A key or a symbol's name as MLIR writes it."""
    return name if _BARE.fullmatch(name) else quote(name)


def dictionary(values: Mapping[str, str]) -> str:
    """The inverse of `entries`."""
    keyed = ((bare_or_quoted(key), value) for key, value in sorted(values.items()))
    return "{" + ", ".join(key if value == "unit" else f"{key} = {value}" for key, value in keyed) + "}"


def unquote(literal: str) -> str:
    """The text of an MLIR string literal."""
    if "\\" not in literal:
        return literal[1:-1]
    return unquote_bytes(literal).decode(errors="replace")


def unquote_bytes(literal: str) -> bytes:
    def unescape(match: re.Match[bytes]) -> bytes:
        code = match[1]
        return bytes([int(code, 16)]) if len(code) == 2 else _NAMED_ESCAPES.get(code, code)

    return _ESCAPE.sub(unescape, literal[1:-1].encode(errors="replace"))


def strings(value: str) -> list[str]:
    """Every string in a value, however nested."""
    return [unquote(literal) for literal in _STRINGS.findall(value)]


def string(value: str) -> str | None:
    """The value's text, if it is a string and not empty."""
    literal = _STRINGS.match(value)
    return (unquote(literal[0]) or None) if literal else None


def string_attribute(op: Operation, name: str) -> str | None:
    return string(op.attributes.get(name, ""))


def items(value: str) -> list[str]:
    """The comma-separated parts of a bracketed value such as `[a, b]` or `{k = v}`."""
    parts, depth, start = [], 0, 1
    for match in _PUNCTUATION.finditer(value):
        token = match[0]
        if token in "[({<":
            depth += 1
        elif token in "])}>":
            depth -= 1
        if depth == 0 or (depth == 1 and token == ","):
            parts.append(value[start : match.start()].strip())
            start = match.end()
            if depth == 0:
                break
    return [part for part in parts if part]


def entries(value: str) -> dict[str, str]:
    """The entries of a dictionary value. A key with no value is `unit`."""
    matches = filter(None, map(_ENTRY.fullmatch, items(value)))
    return {unquote(key) if key[0] == '"' else key: text or "unit" for key, text in (m.groups() for m in matches)}
