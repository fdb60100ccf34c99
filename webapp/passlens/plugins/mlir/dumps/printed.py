"""Telling the IR that a compiler printed from the other output around it and inside it."""

from __future__ import annotations

import re

from passlens.ir.attributes import STRING
from passlens.patterns import lazy_pattern
from passlens.pipeline.formats import Printed, leaves_braces_open
from passlens.plugins.common.glog import LOG_LINE
from passlens.plugins.mlir.dumps.outline import ALIAS_VALUE, line_end

_ALIAS = r"[#!][\w$.-]+ ?="
MLIR_START = lazy_pattern(
    rf'{_ALIAS}|\{{-#|%[\w$.-]+[\s,:=]|\^\w|"[\w$.-]+"\s*\(|module\s*(?:@|\{{|attributes)|func[a-z\s]*@|return\s+%'
    r"|[A-Za-z_][\w$]*+(?:\.[\w$]++)++(?![.:/\\-]| *=)"
)
"""How a file of MLIR may begin, after its comments. A diagnostic's `file.mlir:3:1` does not match."""
_PRINTED_START = lazy_pattern(
    rf'^(?:{_ALIAS}|\{{-#|module (?:@|\{{|attributes)|"builtin\.module"|"?\w+\.(?:func|graph)[ "])', re.MULTILINE
)
_DEFINITIONS = lazy_pattern(rf"(?:\s*+(?:{_ALIAS}{ALIAS_VALUE}|\{{-#(?s:.*?)#-\}}|//.*))*+")
_TRAILING_DEFINITIONS = lazy_pattern(rf"(?:\n at .*)*+(?:\n{_ALIAS}{ALIAS_VALUE}|\s*+\{{-#(?s:.*?)#-\}})*+")
"""An alias that follows an empty line starts the tool's result."""
_COMMENTS = lazy_pattern(r"(?:\s++|//.*+)*+")
_UNINDENTED = lazy_pattern(r"\n(?=[^ \n])")
_WHOLE_ALIAS = lazy_pattern(r"#(?!loc)[\w$.-]+ = .|#loc\d* = (?:loc\(|[\"[<#]|.*:\d+$)")
_LOCATION_ALIAS = lazy_pattern(r"loc\((#loc\d*)\)")
_DEFINED_LOCATION = lazy_pattern(r"^(#loc\d*) =", re.MULTILINE)
_LOGGED = lazy_pattern(LOG_LINE + ".*")
_STRING = lazy_pattern(STRING + r"|->|[<>]=")


def past_comments(text: str) -> int:
    return _past(_COMMENTS, text, 0)


def starts_as_mlir(text: str) -> bool:
    return bool(MLIR_START.match(text, past_comments(text)))


def is_complete(text: str) -> bool:
    """A dump may be cut off among its ops, among the locations below them, or right after the aliases above them."""
    last_line = text[text.rfind("\n", 0, len(text.rstrip())) + 1 :].strip()
    if leaves_braces_open(text, "//") or _past(_DEFINITIONS, text, 0) >= len(text.rstrip()) > past_comments(text):
        return False
    if last_line.startswith(("#", "!", "func", "module", '"')) and last_line != "#-}" and not _balanced(last_line):
        return False
    if last_line.startswith("#") and last_line != "#-}" and not _WHOLE_ALIAS.match(last_line):
        return False
    return "#loc" not in text or set(_LOCATION_ALIAS.findall(text)) <= set(_DEFINED_LOCATION.findall(text))


def split_printed(text: str, headed: bool) -> Printed:
    """The first dump in the text. One that follows a header may be any op."""
    start = past_comments(text)
    if not (headed and MLIR_START.match(text, start)):
        found = _PRINTED_START.search(text)
        if found is None:
            return Printed("", "", text, complete=False)
        start = found.start()
    end, complete, strays = _extent(text, start)
    if not strays:
        return Printed(text[:start], text[start:end], text[end:], complete)
    ir, logged = _mend(text[start:end])
    line = text.count("\n", start, strays[0]) if ir != text[start:end] else None
    return Printed(text[:start], ir, logged + text[end:], complete, line)


def _extent(text: str, start: int) -> tuple[int, bool, list[int]]:
    """Where the dump ends, whether it is all there, and where foreign lines start in it.

    The printer indents all of an op's lines but its first, its block labels, and the ends of regions and lists.
    """
    position = _past(_DEFINITIONS, text, start)
    head = len(text) - len(text[position:].lstrip()) if position > start else start
    head_end = line_end(text, head)
    if not (text.endswith("{", head, head_end) or text.startswith(" ", head_end + 1)):
        whole = head_end < len(text) and bool(MLIR_START.match(text, head))
        return (_past(_TRAILING_DEFINITIONS, text, head_end) if whole else head_end), whole, []
    strays: list[int] = []
    for line in _UNINDENTED.finditer(text, head_end):
        at = line.end()
        if text[at] == "}":
            end = line_end(text, at)
            if not text.endswith("{", at, end):
                return _past(_TRAILING_DEFINITIONS, text, end), True, strays
        elif at == head_end + 1 and MLIR_START.match(text, at) and text[at] != "^":
            end = text.find("\n\n", at)  # The indentation was lost, as when copied from a web page.
            return len(text) if end < 0 else end, True, []
        elif text[at] not in "^]":
            strays.append(at)
    return strays[0] if strays else len(text), False, []


def _mend(ir: str) -> tuple[str, str]:
    """Takes out whole log lines, and joins a line that was broken in two. Anything else is left for the reader."""
    logged = "".join(f"\n{line}" for line in _LOGGED.findall(ir))
    lines = _LOGGED.sub("", ir).split("\n")
    for number in range(1, len(lines)):
        previous, line = lines[number - 1], lines[number]
        if line[:1] not in " }^]" and not _balanced(previous) and _balanced(previous + line):
            lines[number - 1 : number + 1] = [previous + line, ""]
    return "\n".join(lines), logged


def _balanced(line: str) -> bool:
    bare = _STRING.sub("", line)
    return '"' not in bare and all(bare.count(left) == bare.count(right) for left, right in ("()", "[]", "<>", "{}"))


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
