"""The modules in a file that is no log of passes: the chunks of a test, or IR among other text."""

from __future__ import annotations

import re
from dataclasses import replace

from passlens.pipeline.dump import Content, Dump
from passlens.pipeline.formats import Printed
from passlens.pipeline.indexing.embedded import embedded_dumps
from passlens.plugins.mlir.dumps.printed import past_comments, split_printed

_FUNCTION = re.compile(r'^[ \t]*+"?(?:\w+\.)?func\b(?:[a-z ]*+@"?|.*?sym_name = ")([\w$.-]+)', re.MULTILINE)
_BARE_FUNCTION = re.compile(r"(?:[#!].*\n+)*+func\.func ")
_FIRST_OP = re.compile(r"module (?:@|\{|attributes)|func\.func ")


def chunks(file: str, text: str) -> list[Dump] | None:
    if "// -----" not in text:
        return None
    from passlens.plugins.mlir.reader import split_chunks

    parts = split_chunks(text)
    return [_chunk(file, chunk, line) for chunk, line in parts] if len(parts) > 1 else None


def _chunk(file: str, text: str, line: int) -> Dump:
    content = Content.of_text("mlir", text)
    if past_comments(text) == len(text):
        return Dump(file, replace(content, size=0), line, line, title=f"line {line} (empty)", origin="chunk")
    functions = [f"@{function}" for function in _FUNCTION.findall(text)]
    more = f" and {len(functions) - 3} more" if len(functions) > 3 else ""
    return Dump(file, content, line, line, title=", ".join(functions[:3]) + more or f"line {line}", origin="chunk")


def among_other_text(file: str, text: str) -> list[Dump]:
    return embedded_dumps(file, text, "mlir", _FIRST_OP, _with_neighbours)


def _with_neighbours(text: str) -> Printed:
    """Functions that stand together outside any module are one module, as they are in a file of their own."""
    first = last = split_printed(text, headed=False)
    parts = [first.ir]
    while last.complete and _BARE_FUNCTION.match(last.ir):
        following = split_printed(last.tail, headed=False)
        between = following.lead
        if not _BARE_FUNCTION.match(following.ir) or past_comments(between) < len(between) or "// -----" in between:
            break
        parts += between, following.ir
        last = following
    return last._replace(lead=first.lead, ir="".join(parts))
