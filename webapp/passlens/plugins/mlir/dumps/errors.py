"""What MLIR's errors tell beyond their message: the op that a note prints, and the pass that failed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from passlens.inputs.text import margin_like
from passlens.ir.attributes import STRING
from passlens.patterns import lazy_pattern
from passlens.pipeline.indexing.diagnostics import MESSAGE

NOTE = "see current operation:"
_OP_START = lazy_pattern(
    r'[#!][\w$.-]+ = |%[\w$.-]+(?::\d+)?(?:, %[\w$.-]+(?::\d+)?)* = |"[\w$]+\.[\w$.-]+"\('
    r"|(?<![\w/.:-])(?:module (?:@|\{|attributes)|[a-z_]\w*\.[\w.]+ (?=[a-z ]*[@%{(]))"
)
_BARE_OP = lazy_pattern(r"[a-z_][\w.]*(?: |$)")
_NOT_BRACKETS = lazy_pattern(STRING + r"|[^][(){}\"]+")
_FAILED_PASS = lazy_pattern(r"Pipeline failed while executing \[?`([^`]+)` on '[\w$.]+' operation(?:: @([\w$.-]+))?")
_PIPELINE = lazy_pattern(r'mlir_reproducer: \{[^"]*?pipeline: "(.*)"')
_LONE_PASS = lazy_pattern(r"(?:[\w.]+\()*([\w-]+)(?:\{[^{}]*\})?\)*")


class QuotedOp(NamedTuple):
    """An op that a note prints. Its text keeps the columns that it has in the file."""

    text: str
    start: int
    end: int
    complete: bool


def quoted_ops(text: str) -> Iterator[QuotedOp]:
    position = 0
    while (found := text.find(NOTE, position)) >= 0:
        position = found + len(NOTE)
        if quote := _quote(text, position):
            yield quote
            position = quote.end


def _quote(text: str, position: int) -> QuotedOp | None:
    """An op with regions starts on the next line. Python indents its lines, and pytest puts `E` before them."""
    lines = _lines(text, text.rfind("\n", 0, position) + 1)
    start, line = next(lines)
    column = len(line) - len(line[position - start :].lstrip())
    margin = None
    if column == len(line):
        start, line = next(((start, line) for start, line in lines if line.strip()), (0, ""))
        if MESSAGE.match(line) or not (first := _OP_START.search(line)):
            return None
        column = first.start()
        margin = margin_like(line[:column]) if line[:column].strip() else None
    elif not (_OP_START.match(line, column) or _BARE_OP.match(line, column)):
        return None
    kept, end = [" " * column + line[column:]], start + len(line)
    depth = _depth(kept[0])
    while depth > 0 or kept[-1].lstrip().startswith(("#", "!")):
        following, line = next(lines, (None, ""))
        if following is None or MESSAGE.match(line):
            return QuotedOp("\n".join(kept).rstrip(), start + column, end, complete=False)
        prefix = margin.match(line) if margin else None
        kept.append(" " * prefix.end() + line[prefix.end() :] if prefix else line)
        depth, end = depth + _depth(kept[-1]), following + len(line)
    return QuotedOp("\n".join(kept), start + column, end, complete=True)


def _lines(text: str, start: int) -> Iterator[tuple[int, str]]:
    return ((line.start(), line[0]) for line in re.compile("^.*", re.MULTILINE).finditer(text, start))


def _depth(line: str) -> int:
    brackets = _NOT_BRACKETS.sub("", line)
    return sum(map(brackets.count, "([{")) - sum(map(brackets.count, ")]}"))


def failed_pass(output: str) -> tuple[str, str | None] | None:
    """The pass that an error blames, and the symbol that it ran on."""
    found = _FAILED_PASS.search(output)
    return (found[1], found[2]) if found else None


def reproduced_pass(ir: str) -> str | None:
    """The pass that a reproducer runs, if it runs only one, as a local reproducer does."""
    start = ir.rfind("mlir_reproducer: {")
    pipeline = _PIPELINE.match(ir, start) if start >= 0 else None
    found = _LONE_PASS.fullmatch(pipeline[1].strip()) if pipeline else None
    return found[1] if found else None
