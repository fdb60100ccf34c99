"""The parts that all ops are made of: types, attribute dictionaries, typed arguments and locations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from passlens.ir.attributes import items, unquote
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.spelling import Respeller
from passlens.plugins.mlir.reader.tokens import (
    ALIAS,
    LONGEST_REMEMBERED,
    NAME,
    SPACE,
    STRING,
    SYMBOL,
    TYPE_START,
    VALUE,
    expected,
    skip_attribute,
    skip_group,
    skip_space,
    skip_token,
)

_TYPE = lazy_pattern(rf"(?={TYPE_START})(?:{ALIAS}|\w++)(\s*+<)?")
_TYPE_START = lazy_pattern(rf"{TYPE_START}|\(")
_KEY = lazy_pattern(rf"{SPACE}({NAME}|{STRING}){SPACE}(={SPACE})?")
_FLAT_DICTIONARY = lazy_pattern(r'\{(?:[^{}"]++|"[^"\\]*+")*+\}')
_ARGUMENT_NAME = lazy_pattern(rf"({VALUE}){SPACE}:")
_LOCATION = lazy_pattern(rf"{SPACE}loc{SPACE}(\()(?:(#[\w$.]++|unknown)\))?")
_SYMBOLS = lazy_pattern(rf"{STRING}|({SYMBOL})")
_SYMBOL_PART = lazy_pattern(rf"@([\w$.]++|{STRING})")
_INTEGER = lazy_pattern(r"-?\d+")
_RENAMED = {"_mlir_device": "device", "operand_segment_sizes": "operandSegmentSizes"}
_LABELS = ("sym_name", "_mlir_name")
_LABEL = lazy_pattern(rf"(?:#\w+\.string\w*<)?({STRING})>?")
"""A dialect may have a string attribute of its own."""
_UNPRINTED_DEFAULTS = ("#arith.fastmath<none>", "#arith.overflow<none>")


@dataclass(slots=True, eq=False, repr=False)
class Argument:
    """A block argument as its op or its block's label declares it."""

    name: str
    type: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    location: str | None = None
    start: int = -1
    """The offset of its name."""


class OpFields(NamedTuple):
    """An op's attributes, symbols and types. Ops whose texts differ only in the names of values share one."""

    attributes: Mapping[str, str]
    symbols: Sequence[tuple[str, str]]
    label: str | None
    operand_types: Sequence[str]
    result_types: Sequence[str | None]


class Terms:
    """Each `read_*` method takes an offset and gives what stands there with the offset after it."""

    def __init__(self, text: str, blanked_locations: Mapping[int, tuple[str, int]]) -> None:
        self.text = text
        self._blanked_locations = blanked_locations
        self.spelling = Respeller(text)
        self._dictionaries: dict[str, dict[str, str]] = {}
        self._type_lists: dict[str, list[str] | None] = {}

    def read_type(self, pos: int) -> tuple[str, int]:
        start = pos = skip_space(self.text, pos)
        if self.text.startswith("(", pos):
            pos = skip_space(self.text, skip_token(self.text, skip_group(self.text, pos), "->"))
        end = self._skip_types(pos)
        return self.spelling.whole(self.spelling.of(start, end)), end

    def read_types(self, pos: int) -> tuple[list[str], int]:
        """types ::= type | `(` (type (`,` type)*)? `)`"""
        start = skip_space(self.text, pos)
        end = self._skip_types(start)
        types = self.types_in(self.spelling.of(start, end))
        if types is None:
            raise expected(self.text, start + 1, "a list of types")
        return types, end

    def _skip_types(self, pos: int) -> int:
        if self.text.startswith("(", pos):
            return skip_group(self.text, pos)
        match = _TYPE.match(self.text, pos)
        if match is None:
            raise expected(self.text, pos, "a type")
        return skip_group(self.text, match.end() - 1) if match[1] else match.end()

    def types_in(self, spelled: str) -> list[str] | None:
        """The type, or the types in parentheses; None if it is something else."""
        if spelled not in self._type_lists:
            whole = self.spelling.whole(spelled) if _TYPE_START.match(spelled.lstrip("(")) else spelled
            types = items(whole) if whole.startswith("(") else [whole]
            self._type_lists[spelled] = types if all(map(_TYPE_START.match, types)) else None
        return self._type_lists[spelled]

    def read_dictionary(self, pos: int) -> tuple[dict[str, str], int]:
        """dictionary ::= `{` (key (`=` attribute)? (`,` key (`=` attribute)?)*)? `}`"""
        flat = _FLAT_DICTIONARY.match(self.text, pos, pos + LONGEST_REMEMBERED)
        if flat and flat[0] in self._dictionaries:
            return self._dictionaries[flat[0]].copy(), flat.end()
        entries, end = self._read_entries(pos)
        if flat and flat.end() == end:
            self._dictionaries[flat[0]] = entries.copy()
        return entries, end

    def _read_entries(self, pos: int) -> tuple[dict[str, str], int]:
        text = self.text
        entries: dict[str, str] = {}
        pos += 1
        while key := _KEY.match(text, pos):
            pos, value = key.end(), "unit"
            if key[2]:
                pos = skip_attribute(text, pos)
                value = self.spelling.of(key.end(), pos)
                if not value:
                    raise expected(text, pos, "an attribute value")
            name = unquote(key[1]) if key[1][0] == '"' else key[1]
            entries[name] = f"{value} : i64" if _INTEGER.fullmatch(value) else value
            if not text.startswith(",", pos):
                break
            pos += 1
        pos = skip_space(text, pos)
        if not text.startswith("}", pos):
            raise expected(text, pos, "',' or '}' in the attribute dictionary")
        return entries, pos + 1

    def read_location(self, pos: int) -> tuple[str | None, int]:
        """location ::= (`loc` `(` ... `)`)?"""
        match = _LOCATION.match(self.text, pos)
        if match is None:
            return self._blanked_locations.get(pos) or (None, pos)
        if match[2]:
            return match[2], match.end()
        end = skip_group(self.text, match.start(1))
        return self.text[match.end(1) : end - 1], end

    def read_arguments(self, pos: int) -> tuple[list[Argument], int]:
        """arguments ::= `(` ((value `:`)? type dictionary? location `...`? `,`?)* `)`"""
        text = self.text
        arguments: list[Argument] = []
        pos = skip_space(text, pos + 1)
        while not text.startswith(")", pos):
            if not text.startswith("...", pos):
                name = _ARGUMENT_NAME.match(text, pos)
                type, pos = self.read_type(name.end() if name else pos)
                arguments.append(Argument(name[1], type, start=name.start()) if name else Argument("", type))
                pos = skip_space(text, self.read_argument_rest(arguments[-1], pos))
            if text.startswith("...", pos):
                pos = skip_space(text, pos + 3)
            if text.startswith(",", pos):
                pos = skip_space(text, pos + 1)
            elif not text.startswith(")", pos):
                raise expected(text, pos, "',' or ')'")
        return arguments, pos + 1

    def read_argument_rest(self, argument: Argument, pos: int) -> int:
        """Gives the argument the attributes and the location that follow its type."""
        if self.text.startswith("{", brace := skip_space(self.text, pos)):
            argument.attributes, pos = self.read_dictionary(brace)
        argument.location, pos = self.read_location(pos)
        return pos

    def fields(
        self, entries: dict[str, str], operand_types: Sequence[str], result_types: Sequence[str | None]
    ) -> OpFields:
        """Sorts an op's dictionary entries into its label, its attributes and the symbols that they name."""
        attributes: dict[str, str] = {}
        symbols: list[tuple[str, str]] = []
        label = None
        for key, value in entries.items():
            if key in _LABELS and (name := _LABEL.fullmatch(value)):
                label = unquote(self.spelling.whole(name[1]))
            elif value not in _UNPRINTED_DEFAULTS:
                attributes[_RENAMED.get(key, key)] = value
                if "@" in value:
                    symbols += [(key, symbol_name(symbol)) for symbol in _SYMBOLS.findall(value) if symbol]
        return OpFields(self.spelling.mapping(attributes), symbols or (), label, operand_types, result_types)


def merged(first: dict[str, str], second: dict[str, str]) -> dict[str, str]:
    """Two dictionaries of one op, such as its properties and its attributes. They may share a name."""
    if first.keys().isdisjoint(second):
        return first | second
    return first | {f"{key} (attribute)" if key in first else key: value for key, value in second.items()}


def symbol_name(reference: str) -> str:
    return "::".join(unquote(part) if part[0] == '"' else part for part in _SYMBOL_PART.findall(reference))
