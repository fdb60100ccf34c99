"""A state of the IR, which may have to be pieced together from several dumps."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from passlens.ir import Module, Problem
from passlens.ir.source import InputLine
from passlens.pipeline.dump import Content, Dump
from passlens.pipeline.formats import FORMATS
from passlens.pipeline.units import Unit

_MOST_NAMED = 5


@dataclass(eq=False, repr=False)
class Version:
    """A dump or one unit of it, with the newer states of the units inside that unit."""

    dump: Dump
    unit: Unit | None = None
    """None for the whole dump."""
    parent: Version | None = None
    patches: dict[Unit, Version] = field(default_factory=dict)
    extras: list[Version] = field(default_factory=list)
    """Functions that were dumped alone, and that this module no longer holds."""
    assumed: bool = False
    """Only the patches and extras are known. The rest is borrowed from the dump on the pass's other side."""
    borrowed: tuple[str, ...] = ()
    """The functions whose state is not known here, and is taken from the version that it is compared with."""
    is_program: bool = False
    """It is the whole program at one point, and its ops go by their places in the input."""

    @property
    def top(self) -> Unit:
        return self.unit or self.dump.content.root

    @property
    def plain(self) -> bool:
        return self.unit is None and not (self.patches or self.extras or self.borrowed)

    @property
    def key(self) -> Hashable:
        """Equal for versions with the same text."""
        if self.plain:
            return self.dump.content.digest
        patches = tuple((unit.start, patch.key) for unit, patch in self.patches.items())
        return self.dump.content.digest, self.top.start, patches, tuple(extra.key for extra in self.extras)

    def parts(self) -> Iterator[Version]:
        """The versions that its text is taken from, innermost first."""
        for patch in (*self.patches.values(), *self.extras):
            yield from patch.parts()
        yield self

    def read(self) -> Module:
        module = self._read()
        if self.is_program and (self.patches or self.extras):
            module.input_lines = [line for piece in self._pieces(self.unit is not None, 0) for line in piece.lines()]
        if self.borrowed:
            names = ", ".join(self.borrowed[:_MOST_NAMED]) + " and more" * (len(self.borrowed) > _MOST_NAMED)
            message = f"the dumps do not tell the state of {names} at one of the two points, so no change shows there"
            module.warnings.append(Problem(message))
        return module

    def _read(self) -> Module:
        if self.plain:
            return self.dump.read()
        dump, read = self.dump, FORMATS[self.dump.format].read
        if self.patches or self.extras:
            return read(self.text(expand=self.unit is not None), f"{dump.file} (pieced together)", 1)
        line = dump.first_line + self.source().count("\n", 0, self.top.start)
        return read(self.text(expand=True), dump.file, line)

    def source(self) -> str:
        """The whole text of its dump."""
        return _text_of(self.dump.content)

    def text(self, expand: bool) -> str:
        """Its IR. With `expand`, the op alone, unindented and free of aliases, as a nested pass would print it."""
        return "\n".join(piece.text() for piece in self._pieces(expand, 0))

    def _pieces(self, expand: bool, indent: int) -> Iterator[_Piece]:
        top, source = self.top, self.source()
        position, end = (top.start, top.end) if expand else (0, len(source))
        shift = indent - top.indent
        inserts = [(unit.start, unit.end + 1, unit.indent + shift, patch) for unit, patch in self.patches.items()]
        if self.extras and top.is_module:
            last_line = source.rfind("\n", 0, top.end) + 1
            inserts += [(last_line, last_line, indent + 2, extra) for extra in self.extras]
        for start, resume, inner_indent, inner in sorted(inserts, key=lambda insert: insert[0]):
            if position < start:
                yield _Piece(self.dump, source, position, start - 1, expand, shift)
            yield from inner._pieces(True, inner_indent)
            position = resume
        yield _Piece(self.dump, source, position, end, expand, shift)
        for extra in () if top.is_module else self.extras:
            yield from extra._pieces(True, indent)

    def canonical_text(self) -> str:
        """The same whether the op was printed alone or inside its module."""
        return FORMATS[self.dump.format].normalized(self.text(expand=True))


class _Piece(NamedTuple):
    """Whole lines of one dump, without the last line end."""

    dump: Dump
    source: str
    start: int
    end: int
    expand: bool
    shift: int

    def text(self) -> str:
        text = self._expanded(self.source[self.start : self.end])
        if self.shift < 0:
            return ("\n" + text).replace("\n" + " " * -self.shift, "\n")[1:]
        if not self.shift:
            return text
        import textwrap

        return textwrap.indent(text, " " * self.shift)

    def lines(self) -> Iterator[InputLine]:
        first = self.dump.first_line + self.source.count("\n", 0, self.start)
        for number, line in enumerate(self.source[self.start : self.end].split("\n"), first):
            # An alias may stand for several lines.
            yield from [InputLine(self.dump.file, number, self.shift)] * (self._expanded(line).count("\n") + 1)

    def _expanded(self, text: str) -> str:
        return FORMATS[self.dump.format].alias_expander(self.source)(text) if self.expand else text


@lru_cache(maxsize=2)
def _text_of(content: Content) -> str:
    return content.text()
