"""One spelling for types and attribute values, however they were spaced or aliased.

A huge constant is never copied: a short mark that holds its offsets stands for it until someone asks for the value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.tokens import (
    ALIAS,
    LABEL,
    SPACE,
    USE,
    ParseError,
    dialect_body_end,
    skip_group,
    skip_string,
)

_HUGE = 1024
_LONGEST_EXPANSION = 1 << 16
_LEAST_EXPANSION_LIMIT = 1 << 27
_EXPANSION_PER_CHARACTER = 16
_MARK = "\ud800"  # a lone surrogate, which no decoded text holds
_MARKED = lazy_pattern(rf"{_MARK}(\d+)_(\d+){_MARK}")
_ALREADY_SPELLED = lazy_pattern(r'[\w<>?*@]++|"[^"\\]*+"|\["[^"\\]*+"\]|-?\d++ : \w++')
_PIECE = lazy_pattern(
    rf"""({SPACE})(?:
      (?P<shaped>(?:tensor|memref|vector)\s*+<(?:\s*+(?:\d++|[?*]|\[\d++\])\s*+x)*+)
    | (?P<array>array<\s*+\w++\s*+:)
    | (?P<elements>(?:dense|sparse|opaque)(?=<))
    | (?P<float>\d++\.\d*+(?:[eE][-+]?\d++)?+(?![\w.]))
    | (?P<use>{USE.replace("#", "[#]")}|{LABEL})
    | (?P<alias>{ALIAS})
    | (?P<other>[\w$.]++|->|::|[<=]=|=>|>=(?=\s*+[\w(-])|.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_SPLAT = lazy_pattern(r"dense<\[++([-+\w.]*+)(?:\]*+, \[*+\1(?![\w.]))*+\]++>")
_HOLDS_NUMBERS = lazy_pattern(r"[-\d[]|\(?dense<|array<|.*!quant\.")


class Respeller:
    def __init__(self, text: str) -> None:
        self.text = text
        self._expansions: dict[str, str] = {}
        self._expansion_left = _LEAST_EXPANSION_LIMIT + _EXPANSION_PER_CHARACTER * len(text)
        self._has_marks = False
        self._known: dict[str, str] = {}

    def define(self, alias: str, definition: str) -> None:
        # Aliases can nest exponentially, so one with a very long expansion keeps its name.
        if len(definition) <= _LONGEST_EXPANSION:
            self._expansions[alias] = definition

    def of(self, start: int, end: int) -> str:
        """The text as MLIR would print it, with aliases expanded and the names of values and blocks left out."""
        if end - start > _HUGE:
            return self._respell(start, end)
        written = self.text[start:end]
        spelled = self._known.get(written)
        if spelled is None:
            spelled = written if _ALREADY_SPELLED.fullmatch(written) else self._respell(start, end)
            self._known[written] = spelled
        return spelled

    def whole(self, spelled: str) -> str:
        return _unmark(spelled, self.text)

    def mapping(self, entries: dict[str, str]) -> Mapping[str, str]:
        """The entries, with huge values made only when they are asked for."""
        return _LazyValues(entries, self.text) if self._has_marks and _MARK in "".join(entries.values()) else entries

    def _respell(self, pos: int, end: int) -> str:
        pieces: list[str] = []
        floats: list[int] = []
        angles, tight, loose, quantized = 0, True, False, False
        while (match := _PIECE.match(self.text, pos, end)) is not None:
            piece, pos = self._piece(match)
            quantized = quantized or piece.startswith("!quant.")
            spaced = piece == "=" or (not angles and piece in (":", "->"))
            joined = quantized and angles > 0 and piece == ":"
            if not (tight or joined or piece in ")]}>,") and (loose or spaced or match[1]):
                pieces.append(" ")
            if match.lastgroup == "float":
                floats.append(len(pieces))
            pieces.append(piece)
            opens = piece == "<" or match.lastgroup in ("shaped", "array")
            angles += opens - (piece == ">" and angles > 0)
            loose = spaced or piece == "," or match.lastgroup == "array"
            tight = joined or piece in "([{<" or match.lastgroup == "shaped"
        if floats and _HOLDS_NUMBERS.match("".join(pieces)):
            for index in floats:
                pieces[index] = _printed_float(pieces[index])
        return splat("".join(pieces))

    def _piece(self, match: re.Match[str]) -> tuple[str, int]:
        kind, start, end = match.lastgroup, match.end(1), match.end()
        piece = self.text[start:end]
        if kind == "use":
            return piece[0], end
        if kind == "alias" and not self.text.startswith("<", end):
            return self._expand(piece, start), end
        if kind == "alias" and "//" in self.text[end : (close := max(dialect_body_end(self.text, end), end))]:
            return self.text[start:close], close
        if kind in ("shaped", "array"):
            return "".join(piece.split()), end
        if kind == "elements" and (close := skip_group(self.text, end)) - end > _HUGE:
            return f"{piece}<{self._mark(end + 1, close - 1)}>", close
        if piece == '"':
            end = skip_string(self.text, start)
            return f'"{self._mark(start + 1, end - 1)}"' if end - start > _HUGE else self.text[start:end], end
        return piece, end

    def _expand(self, alias: str, offset: int) -> str:
        expansion = self._expansions.get(alias, alias)
        self._expansion_left -= len(expansion)
        if self._expansion_left < 0:
            raise ParseError(offset, "its aliases expand to more than the limit for a module of this length")
        return expansion

    def _mark(self, start: int, end: int) -> str:
        self._has_marks = True
        return f"{_MARK}{start}_{end}{_MARK}"


class _LazyValues(Mapping[str, str]):
    def __init__(self, entries: dict[str, str], text: str) -> None:
        self._entries = entries
        self._text = text

    def __getitem__(self, key: str) -> str:
        return _unmark(self._entries[key], self._text)

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def splat(spelled: str) -> str:
    """MLIR prints elements that are all equal as one."""
    return _SPLAT.sub(r"dense<\1>", spelled)


def _unmark(spelled: str, text: str) -> str:
    return _MARKED.sub(lambda mark: text[int(mark[1]) : int(mark[2])], spelled) if _MARK in spelled else spelled


def _printed_float(written: str) -> str:
    """MLIR prints six decimals where those lose nothing."""
    printed = f"{float(written):.6e}"
    return printed if float(printed) == float(written) and printed != "inf" else written
