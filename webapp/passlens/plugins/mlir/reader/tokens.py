"""MLIR's tokens, and how to step over strings and brackets without copying them.

Every repetition that can span much text is possessive, so no pattern backtracks over a long line.
"""

from __future__ import annotations

import re

from passlens.patterns import lazy_pattern

SPACE = r"[\s\u200b\ufeff]*+(?://[^\n]*+[\s\u200b\ufeff]*+)*+"
VALUE = r"%(?:\d\w*+|[\w$.-]++)"
USE = rf"{VALUE}(?:#\d++)?+"
RESULTS = rf"{VALUE}(?:\s*+:\s*+\d++)?+(?:{SPACE},{SPACE}{VALUE}(?:\s*+:\s*+\d++)?+)*+"
LABEL = r"\^[\w$.-]++"
NAME = r"[A-Za-z_][\w$.]*+"
ALIAS = r"[#!](?:[\w$.]++|-(?!>))++"
STRING = r'"(?:[^"\\\n]++|\\.)*+"'
SYMBOL = rf"@(?:[\w$.]++|{STRING})(?:::@(?:[\w$.]++|{STRING}))*+"
TYPE_START = r"(?:!|(?:tensor|memref|vector|tuple|complex)\s*<|(?:[su]?i\d+|b?f\d\w*|tf32|index|none)\b(?![.$]))"
LONGEST_REMEMBERED = 4096
"""Text up to this length is looked up among what has been read before."""

_PLAIN = r'[^][(){}<>"/-]'
_ATOMS = rf'"[^"\\\n]{{0,512}}+"|->?|<{_PLAIN}*+>|\[[^][(){{}}<>"/]*+\]|<=|(?<=\s)<(?=\s)|/(?!/)'
_INSIDE_GROUP = lazy_pattern(rf"(?:{_PLAIN}++|{_ATOMS})*+")
_INSIDE_VALUE = lazy_pattern(rf'(?:[^][(){{}}<>"/,=%^-]++|{_ATOMS})*+')
_SPACE = lazy_pattern(SPACE)
_STRING = lazy_pattern(STRING)
_FOUND = lazy_pattern(r"[%^@#!]?[\w$.]{1,40}|.", re.DOTALL)
_DIALECT_NAME = lazy_pattern(r"[#!][\w$.]++\Z")
_ANGLES = lazy_pattern(rf"{STRING}|->|[<>\n]")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class ParseError(Exception):
    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset = offset


def expected(text: str, pos: int, what: str) -> ParseError:
    """The error for finding something else at the next token."""
    pos = skip_space(text, pos)
    if found := _FOUND.match(text, pos):
        return ParseError(pos, f"expected {what}, found {found[0]!r}")
    while pos and text[pos - 1].isspace():
        pos -= 1
    return ParseError(pos, f"expected {what}, but the text ends here")


def match_end(pattern: re.Pattern[str], text: str, pos: int) -> int:
    """Where an optional pattern ends."""
    match = pattern.match(text, pos)
    return match.end() if match else pos


def skip_space(text: str, pos: int) -> int:
    return _SPACE.match(text, pos).end()  # type: ignore[union-attr]


def skip_token(text: str, pos: int, token: str) -> int:
    pos = skip_space(text, pos)
    if not text.startswith(token, pos):
        raise expected(text, pos, repr(token))
    return pos + len(token)


def skip_string(text: str, pos: int) -> int:
    """The end of the string that opens at `pos`."""
    # `find` crosses a gigabyte of hex digits many times faster than a pattern does.
    end = text.find('"', pos + 1)
    if end > 0 and text[end - 1] != "\\" and text.find("\n", pos, end) < 0:
        return end + 1
    if match := _STRING.match(text, pos):
        return match.end()
    raise ParseError(pos, "this string is not closed on its line")


def skip_group(text: str, pos: int) -> int:
    """The end of the bracketed text that opens at `pos`."""
    openers = [pos]
    pos += 1
    while openers:
        pos = match_end(_INSIDE_GROUP, text, pos)
        char, closer = text[pos : pos + 1], _CLOSERS[text[openers[-1]]]
        if char == '"':
            pos = skip_string(text, pos)
            continue
        if char == "/":
            pos = (
                pos + 2
                if any(dialect_body_end(text, opener) > pos for opener in openers[-8:])
                else skip_space(text, pos)
            )
            continue
        if char == closer:
            openers.pop()
        elif char in _CLOSERS:
            openers.append(pos)
        elif char and char != ">" and text.find("\n", openers[-1], pos) >= 0:
            raise ParseError(openers[-1], f"this {text[openers[-1]]!r} is not closed")
        elif char != ">":  # which is a comparison where it closes nothing
            raise expected(text, pos, repr(closer))
        pos += 1
    return pos


def dialect_body_end(text: str, opener: int) -> int:
    """The end of `#dialect<...>` or `!dialect<...>` if it closes on its line, else -1. No `//` in it is a comment."""
    if text[opener] != "<" or not _DIALECT_NAME.search(text, max(opener - 100, 0), opener):
        return -1
    depth = 0
    for token in _ANGLES.finditer(text, opener, opener + LONGEST_REMEMBERED):
        if token[0] == "\n":
            break
        depth += (token[0] == "<") - (token[0] == ">")
        if not depth:
            return token.end()
    return -1


def skip_attribute(text: str, pos: int) -> int:
    """The end of the attribute value at `pos`: the first thing outside brackets that cannot belong to it."""
    while True:
        pos = match_end(_INSIDE_VALUE, text, pos)
        char = text[pos : pos + 1]
        if char == '"':
            pos = skip_string(text, pos)
        elif char in _CLOSERS:
            pos = skip_group(text, pos)
        elif char == "/":
            pos = skip_space(text, pos)
        else:
            return pos


def rest_of_line(text: str, pos: int) -> str:
    """The line from `pos` up to any location, to look up what such text meant before. Empty if it is very long."""
    end = text.find("\n", pos, pos + LONGEST_REMEMBERED)
    return text[pos:end].partition(" loc(")[0].rstrip() if end > 0 else ""
