"""Reading and writing locations, which the model keeps in MLIR's spelling whatever the format."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from passlens.ir.attributes import STRING, quote, unquote
from passlens.patterns import lazy_pattern

_TOKEN = lazy_pattern(
    rf"(?P<string>{STRING})\s*(?::\s*(?P<line>\d{{1,18}})(?:\s*:\s*(?P<column>\d{{1,18}})(?P<span> to)?)?"
    r"|(?P<wraps>\())?"
    rf"|(?P<alias>#[\w$.-]+)|(?P<callsite>callsite\s*\()|(?P<fused>fused\s*(?:<(?:{STRING}|[^\"])*?>\s*)?\[|loc\s*\()"
    r"|(?P<unknown>unknown)|[)\]]"
)
# Aliases can nest, so that a few lines stand for exponentially many frames or parts.
_MOST_FRAMES = 256
_MOST_PARTS = 1024


class SourceFrame(NamedTuple):
    """One line of the program that the compiler was given."""

    file: str
    line: int
    column: int = 0
    function: str | None = None


Stack = tuple[SourceFrame, ...]
"""Innermost frame first."""


class Origin(NamedTuple):
    """An op of the original program: the name that it had there, and the calls that made it. Either may be missing."""

    name: str | None
    stack: Stack


def spell_frame(frame: SourceFrame) -> str:
    place = f"{quote(frame.file)}:{frame.line}:{frame.column}"
    return f"{quote(frame.function)}({place})" if frame.function else place


def spell_stack(stack: Sequence[SourceFrame]) -> str:
    """Put it inside a name, `"node"(...)`: only there are the names of its frames taken for functions."""
    *inner, outermost = map(spell_frame, stack)
    return "".join(f"callsite({frame} at " for frame in inner) + outermost + ")" * len(inner)


class _Part(NamedTuple):
    """One part of a fused location.

    `"x"("a.py":3:1)` alone names an op. Inside another name it is a frame of the function x. A location does not
    know what it will be put in, so both readings are kept.
    """

    name: str | None
    stack: Stack
    stack_inside_name: Stack
    is_span: bool = False
    """Its one frame has an end too. A tool that writes those names functions, and never variables."""


_Parts = tuple[_Part, ...]


class LocationReader:
    """Reads each location and alias once. Nothing here recurses, as call stacks can be deeper than Python's."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        self._aliases = aliases
        self._known: dict[str, _Parts] = {}

    def origins(self, location: str) -> tuple[Origin, ...]:
        """One for each part of a fused location, in order."""
        pending, entered = [location], set()
        while pending:
            text = pending[-1]
            if text in self._known:
                pending.pop()
            elif text in entered:
                self._known[pending.pop()] = self._read(self._aliases.get(text, text))
            else:
                entered.add(text)
                used = (token["alias"] for token in _TOKEN.finditer(self._aliases.get(text, text)))
                pending += (alias for alias in used if alias in self._aliases and alias not in entered)
        return tuple(dict.fromkeys(Origin(part.name, part.stack) for part in self._known[location]))

    def _read(self, text: str) -> _Parts:
        """location ::= alias | `unknown` | string `:` line `:` column | string (`(` location `)`)?
        | `callsite(` location `at` location `)` | `fused` (`<` attribute `>`)? `[` location, ... `]`
        """
        opened: list[re.Match[str]] = []
        held: list[list[_Parts]] = [[]]
        for token in _TOKEN.finditer(text):
            if token["wraps"] or token["callsite"] or token["fused"]:
                opened.append(token)
                held.append([])
            elif token["line"]:
                stack = (SourceFrame(unquote(token["string"]), int(token["line"]), int(token["column"] or 0)),)
                held[-1].append((_Part(None, stack, stack, bool(token["span"])),) if stack[0].line else ())
            elif token["string"]:
                held[-1].append(_named(unquote(token["string"]), ()))
            elif token["alias"] or token["unknown"]:
                held[-1].append(self._known.get(token[0], ()))
            elif opened:
                opener, inside = opened.pop(), held.pop()
                if opener["callsite"] and len(inside) == 2:
                    held[-1].append(_called(*inside))
                elif opener["wraps"]:
                    held[-1].append(_named(unquote(opener["string"]), _fused(inside)))
                else:
                    held[-1].append(_fused(inside))
        return _fused(held[0])


def _fused(locations: list[_Parts]) -> _Parts:
    if len(locations) == 1:
        return locations[0]
    return tuple(dict.fromkeys(part for parts in locations for part in parts))[:_MOST_PARTS]


def _named(name: str, inside: _Parts) -> _Parts:
    if name.endswith(":"):  # Exporters note the kind of op as a name such as "MatMul:", which names nothing.
        return inside
    if len(inside) == 1 and (one := inside[0]).name and len(one.stack) == 1 and name.isidentifier() and not one.is_span:
        return (_Part(name, one.stack, one.stack),)  # Both are the names of variables that the value was given to.
    if len(inside) == 1 and inside[0].name is None and len(stack := inside[0].stack) == 1:
        return (_Part(name or None, stack, (stack[0]._replace(function=name or None),), inside[0].is_span),)
    stacks = [part.stack_inside_name for part in inside] or [()]
    return tuple(_Part(name or None, stack, stack) for stack in stacks if name or stack)


def _called(callee: _Parts, caller: _Parts) -> _Parts:
    outer = next((part for part in caller if part.stack), None)
    if outer is None or not callee:
        return callee or caller
    return tuple(
        _Part(
            part.name,
            (part.stack + outer.stack)[:_MOST_FRAMES],
            (part.stack_inside_name + outer.stack_inside_name)[:_MOST_FRAMES],
        )
        for part in callee
    )
