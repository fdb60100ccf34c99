"""The pieces that HLO's text is made of."""

from __future__ import annotations

import re

from passlens.patterns import lazy_pattern

GAP = r"\s*+(?:(?://[^\n]*+|/\*(?s:.*?)\*/)\s*+)*+"
NAME = r"[A-Za-z_][\w.-]*+"
STRING = r'"(?:[^"\\]++|\\[\s\S])*+"'
ELEMENT_TYPE = r"(?:pred|token|opaque|bf16|[sufc]\d++\w*+)"
# In `-> f32[4] {`, the brace opens a computation. A layout's brace is followed by a number, a colon or its end.
ARRAY_SHAPE = rf"{ELEMENT_TYPE}\s*+\[[^\]\[]*+\](?:\s*+\{{(?=\s*+[\d:]|\}})(?:[^{{}}]++|\{{[^{{}}]*+\}})*+\}})?+"
CALLEE_ATTRIBUTES = frozenset(
    {"to_apply", "calls", "condition", "body", "select", "scatter", "called_computations"}
    | {"branch_computations", "true_computation", "false_computation"}
)

_PLAIN = r"""[^][(){}"/]++"""
_COMMENT = r"//[^\n]*+|/\*(?s:.*?)\*/|/"
_BRACKET = lazy_pattern(rf"""{STRING}|{_COMMENT}|([][(){{}}"])""")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ESCAPE = lazy_pattern(rb"\\([0-7]{1,3}|x[0-9A-Fa-f]{1,2}|.)", re.DOTALL)
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t", b"r": b"\r"}


def _group(depth: int) -> str:
    inside = rf"(?:{_PLAIN}|{STRING}|{_COMMENT}{f'|{_group(depth - 1)}' if depth > 1 else ''})*+"
    return rf"(?:\{{{inside}\}}|\({inside}\)|\[{inside}\])"


SHALLOW_GROUP = _group(2)
"""Brackets and what they hold, as deep as nearly all are. `group_end` takes any depth."""


class TextError(Exception):
    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset = offset


def group_end(text: str, at: int) -> int:
    """The offset after the bracket that closes the one at `at`."""
    opened: list[int] = []
    for token in _BRACKET.finditer(text, at):
        mark = token[1]
        if mark in _CLOSERS:
            opened.append(token.start())
        elif mark == '"':
            raise TextError(token.start(), "this string never ends")
        elif mark:
            start = opened.pop()
            if mark != _CLOSERS[text[start]]:
                raise TextError(start, f"this `{text[start]}` is closed by `{mark}`")
            if not opened:
                return token.end()
    raise TextError(opened[-1], f"this `{text[opened[-1]]}` is never closed")


def unescape(literal: str) -> str:
    """The text of a string literal, which has C's escapes."""
    if "\\" not in literal:
        return literal[1:-1]

    def byte(escape: re.Match[bytes]) -> bytes:
        code = escape[1]
        if code[0] in b"01234567" or len(code) > 1:
            return bytes([(int(code[1:], 16) if code.startswith(b"x") else int(code, 8)) & 0xFF])
        return _NAMED_ESCAPES.get(code, code)

    return _ESCAPE.sub(byte, literal[1:-1].encode(errors="replace")).decode(errors="replace")


def numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"-?\d{1,19}", text)]
