"""Reads the `, key=value` pairs that follow an instruction, a computation or a module's name."""

from __future__ import annotations

from passlens.patterns import lazy_pattern
from passlens.plugins.xla.hlo.tokens import ARRAY_SHAPE, GAP, NAME, SHALLOW_GROUP, STRING, TextError, group_end

_WORD = r"""[^][(){}"\s,/]++"""
_ATTRIBUTE = lazy_pattern(
    rf"{GAP},{GAP}({NAME}){GAP}={GAP}((?:{_WORD}|{STRING}|{SHALLOW_GROUP})*+)([ \t]*+\{{|[(\[\"])?"
)
_WORDS = lazy_pattern(rf"(?:{_WORD}|{STRING})*+")
_OPENER = lazy_pattern(r'[ \t]*+(?=\{)|(?=[(\["])')
_SCALAR_LITERAL = lazy_pattern(rf"{ARRAY_SHAPE}[ \t]++{_WORD}")
_COMMA = lazy_pattern(rf"{GAP},{GAP}")


def read_attributes(text: str, at: int, nested: bool = False) -> tuple[dict[str, str], int]:
    """The values as written, and where they end. After a `nested` instruction, a comma may lead to an operand."""
    attributes: dict[str, str] = {}
    while found := _ATTRIBUTE.match(text, at):
        key, value, goes_on = found.groups()
        start, at = found.span(2)
        if goes_on:
            at = _value_end(text, at)
            value = text[start:at]
        elif not value:
            raise TextError(start, f"expected the value of `{key}`")
        elif key == "literal" and (scalar := _SCALAR_LITERAL.match(text, start)):
            value, at = scalar[0], scalar.end()
        if key == "device_ids" and "replica_groups" in attributes:  # The comma lies inside `mesh[...], device_ids=...`.
            attributes["replica_groups"] += f", device_ids={value}"
        else:
            attributes[key] = value
    if text[at : at + 1] == "," and not nested and (comma := _COMMA.match(text, at)):
        raise TextError(min(comma.end(), len(text.rstrip())), "expected an attribute, as in `dimensions={0}`")
    return attributes, at


def _value_end(text: str, at: int) -> int:
    """The end of a value with deep brackets, or with a space in it, as `mesh['x'=2] {'x'}` has."""
    while opener := _OPENER.match(text, at):
        at = opener.end()
        if text[at] != '"':
            at = group_end(text, at)
        words = _WORDS.match(text, at)
        at = words.end() if words else at
        if text[at : at + 1] == '"':
            raise TextError(at, "this string never ends")
    return at
