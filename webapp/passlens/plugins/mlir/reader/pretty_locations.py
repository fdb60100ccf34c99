"""The locations that `--mlir-pretty-debuginfo` prints, which MLIR itself cannot read back.

They have no `loc(...)` around them, so they would pass for part of an op's custom syntax. They are therefore found
first and overwritten with spaces, which keeps every offset, and handed to the parser in their usual spelling.

    location ::= term (` at ` term)*
    term     ::= `[unknown]` | alias | file `:` line `:` column | string (`(` location `)`)?
               | (`<` metadata `>`)? `[` location (`, ` location)* `]`
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from passlens.ir.attributes import quote
from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.terms import Terms
from passlens.plugins.mlir.reader.tokens import STRING, VALUE, ParseError, match_end, skip_group

_SAMPLED = 4096
_MAX_DEPTH = 100
_POSITION = r":\d+:\d+(?: to \d*:\d+)?"
_SIGN = lazy_pattern(
    rf'^(?:#loc\d* = (?!loc\b)|\}}(?:\) : .*)? ["[<]|[^\n/]*[}})>] (?:\[unknown\]|#loc\d*|\S+{_POSITION})$)', re.M
)
_FILE = lazy_pattern(rf'((?:(?:[A-Za-z]:)?[/\\][^\n":%,]*?|[^\s"%,()[\]]*?))({_POSITION})(?![\w:])')
"""Only an absolute path may hold spaces, as there is no telling where a relative one would start."""
_WHOLE_FILE = lazy_pattern(rf'([^\n"#[]*?)({_POSITION})$', re.M)
_ALIAS = lazy_pattern(r"#loc\d*\b")
_STRING = lazy_pattern(STRING)
_CALLER = lazy_pattern(r"\n? at ")
_LINE_END = lazy_pattern(r"[ \t]*+(?://[^\n]*+)?+$", re.M)
_ATTRIBUTES = lazy_pattern(r" (?=\{)")
_CANDIDATE = lazy_pattern(
    rf"^(?P<alias>#loc\d*) = |^[#!][^\n]*+|\{{-#(?s:.*?)#-\}}|//[^\n]*+|{STRING}"
    rf"|(?P<argument>{VALUE} ?: )|(?P<counter>{VALUE})(?= [^\n=]*+= )|(?<=\S) ",
    re.M,
)


class BlankedText(NamedTuple):
    text: str
    locations: dict[int, tuple[str, int]]
    """By the offset of the space before it: what `loc(...)` would hold, and the offset after it."""
    aliases: dict[str, str]


def blank_pretty_locations(text: str) -> BlankedText:
    sample = text if len(text) < 2 * _SAMPLED else f"{text[:_SAMPLED]}…\n…{text[-_SAMPLED:]}"
    if "loc(" in sample or not _SIGN.search(sample):
        return BlankedText(text, {}, {})
    pieces, locations, aliases, done = [], {}, {}, 0
    for alias, start, location, end in _find(text):
        if alias:
            aliases[alias] = f"loc({location})"
        else:
            locations[start] = location, end
        pieces += [text[done:start], re.sub(".", " ", text[start:end])]
        done = end
    return BlankedText("".join(pieces) + text[done:], locations, aliases)


def _find(text: str) -> Iterator[tuple[str | None, int, str, int]]:
    """Locations end a line, define an alias, or follow an argument or a loop's counter."""
    terms, pos = Terms(text, {}), 0
    while match := _CANDIDATE.search(text, pos):
        pos = match.end()
        with suppress(ParseError):
            if match["alias"]:
                file = _WHOLE_FILE.match(text, pos)
                location, pos = (quote(file[1]) + file[2], file.end()) if file else _read(text, pos)
                yield match["alias"], match.start(), location, pos
            elif match["argument"] or match["counter"] or match[0] == " ":
                start = pos - (match[0] == " ")
                if match["argument"]:
                    start = terms.read_type(pos)[1]
                    if (brace := match_end(_ATTRIBUTES, text, start)) > start:
                        start = skip_group(text, brace)
                location, end = _read(text, start + 1)
                follower = {"argument": (",", ")"), "counter": (" = ",)}.get(match.lastgroup or "", ())
                if text[start] == " " and (text.startswith(follower, end) or _LINE_END.match(text, end)):
                    yield None, start, location, end
                    pos = end


def _read(text: str, pos: int, depth: int = 0) -> tuple[str, int]:
    frames = []
    while True:
        frame, pos = _read_term(text, pos, depth + 1)
        frames.append(frame)
        if not (caller := _CALLER.match(text, pos)):
            return "".join(f"callsite({callee} at " for callee in frames[:-1]) + frame + ")" * (len(frames) - 1), pos
        pos = caller.end()


def _read_term(text: str, pos: int, depth: int) -> tuple[str, int]:
    if depth > _MAX_DEPTH:
        raise ParseError(pos, "this location is nested too deeply")
    if text.startswith("[unknown]", pos):
        return "unknown", pos + len("[unknown]")
    if alias := _ALIAS.match(text, pos):
        return alias[0], alias.end()
    if name := _STRING.match(text, pos):
        if not text.startswith("(", name.end()):
            return name[0], name.end()
        child, end = _read(text, name.end() + 1, depth)
        return f"{name[0]}({child})", _after(text, end, ")")
    if not text.startswith('<"', pos) and (file := _FILE.match(text, pos)):
        return quote(file[1]) + file[2], file.end()
    bracket = skip_group(text, pos) if text.startswith("<", pos) else pos
    parts, end = [], _after(text, bracket, "[")
    while True:
        part, end = _read(text, end, depth)
        parts.append(part)
        if not text.startswith(", ", end):
            return f"fused{text[pos:bracket]}[{', '.join(parts)}]", _after(text, end, "]")
        end += 2


def _after(text: str, pos: int, token: str) -> int:
    if not text.startswith(token, pos):
        raise ParseError(pos, "this is no location")
    return pos + 1
