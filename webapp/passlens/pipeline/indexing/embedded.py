"""Graphs with no header, in a tool's output, a CI log or a bug report."""

from __future__ import annotations

import re
from collections.abc import Callable

from passlens.inputs.text import margin_like, without_margin
from passlens.ir import Problem
from passlens.pipeline.dump import Content, Dump
from passlens.pipeline.formats import Printed


def embedded_dumps(
    file: str, text: str, format: str, start: re.Pattern[str], split: Callable[[str], Printed]
) -> list[Dump]:
    """`start` finds a graph's first line, wherever in a line it begins. `split` cuts the first graph out of a text."""
    first = start.search(text)
    if first is None:
        return []
    margin = text[text.rfind("\n", 0, first.start()) + 1 : first.start()]
    rest = text if margin.isspace() else without_margin(text, margin_like(margin))
    dumps, line = [], 1
    while (printed := split(rest)).ir:
        line += printed.lead.count("\n")
        end = line + printed.ir.count("\n")
        # A diagnostic quotes a line or two of its input, which are no graph.
        if printed.complete or end - line > 2:
            note = Problem(f"read from lines {line} to {end}; the text around is not IR", line, 1)
            warnings = (note,) if (printed.lead + printed.tail).strip() else ()
            content = Content.of_text(format, printed.ir, printed.complete)
            dumps.append(Dump(file, content, line, line, title=f"line {line}", origin="chunk", warnings=warnings))
        line, rest = end, printed.tail
    return dumps
