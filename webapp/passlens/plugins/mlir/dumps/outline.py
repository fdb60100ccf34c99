"""Where the functions and modules of a dump lie, found by the printer's indentation at a fraction of a parse's cost."""

from __future__ import annotations

import re
from functools import cache

from passlens.patterns import lazy_pattern
from passlens.pipeline.units import Unit

ALIAS_VALUE = r".*(?:(?<=\[)(?:\n .*)*+\n\].*)?(?:\n at .*)*+"
"""One line, unless it opens a list, as IREE's composite constants do, or is a prettily printed call stack."""
_NAME = r'"(?:[^"\\\n]|\\.)*+"|[\w$.-]+'
_ROOT = lazy_pattern(r'^(?=[A-Za-z_"%])', re.MULTILINE)
_METADATA = lazy_pattern(r"\s*\{-#.*?#-\}", re.DOTALL)
_HEAD = lazy_pattern(rf' *"?([\w$.]*)"?(?: (?:[a-z_]+ ){{0,4}}@({_NAME}))?')
_SYMBOL_ATTRIBUTE = lazy_pattern(rf"\bsym_name = ({_NAME})")
_LEAVES = ("func", "function", "initializer", "graph")
_MAX_DEPTH = 8


def outline(text: str) -> Unit:
    """The dump's outermost op."""
    metadata = _METADATA.match(text)
    first = _ROOT.search(text, metadata.end() if metadata else 0)
    return _unit(text, first.start() if first else len(text), 0)


def _unit(text: str, start: int, indent: int) -> Unit:
    head_end = line_end(text, start)
    head = _HEAD.match(text, start, head_end)
    assert head
    name, symbol = head[1].removeprefix("builtin."), head[2]
    children: list[Unit] = []
    end = head_end
    if not name.endswith(_LEAVES) and indent < 2 * _MAX_DEPTH and text.endswith("{", start, head_end):
        # Searching on from each child's end reads the text once, however deep the nesting.
        while (line := _line_at(indent).search(text, end)) and line[1]:
            children.append(_unit(text, line.start() + 1, indent + 2))
            end = children[-1].end
        end = _close(text, line.start(), indent) if line else len(text)
    elif text.endswith("{", start, head_end) or text.startswith(" " * (indent + 1), head_end + 1):
        end = _close(text, head_end, indent)
    if symbol is None and text.startswith('"', start + indent):
        last_line = text.rfind("\n", 0, end) + 1
        found = _SYMBOL_ATTRIBUTE.search(text, start, head_end) or _SYMBOL_ATTRIBUTE.search(text, last_line, end)
        symbol = found[1] if found else None
    kept = tuple(child for child in children if child.symbol or child.is_function or child.is_module)
    holds_modules = any(child.is_module or child.holds_modules for child in kept)
    symbols = frozenset(inner for child in kept for inner in (child.symbol, *child.symbols) if inner)
    kinds = name == "module", name.endswith(_LEAVES)
    return Unit(name, symbol and symbol.strip('"'), start, end, indent, *kinds, kept, holds_modules, symbols)


@cache
def _line_at(indent: int) -> re.Pattern[str]:
    """The next line that starts a child of an op at this indentation, or closes that op."""
    return re.compile(rf'\n {{{indent}}}(?:(  [A-Za-z_"])|\}})')


def _close(text: str, position: int, indent: int) -> int:
    """The end of the line that closes an op's last region."""
    closer = "\n" + " " * indent + "}"
    while (found := text.find(closer, position)) >= 0:
        position = line_end(text, found + 1)
        if not text.endswith("{", found, position):
            return position
    return len(text)


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end
