"""A state of the IR, which may have to be pieced together from several dumps."""

from __future__ import annotations

import textwrap
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from passlens.ir import Module, Problem
from passlens.pipeline.dump import Content, Dump
from passlens.pipeline.formats import FORMATS
from passlens.pipeline.units import Unit

_MOST_NAMED = 5


@dataclass(eq=False)
class Version:
    """A dump or one unit of it, with the newer states of the units inside that unit."""

    dump: Dump
    unit: Unit | None = None
    """None for the whole dump."""
    parent: Version | None = field(default=None, repr=False)
    patches: dict[Unit, Version] = field(default_factory=dict, repr=False)
    extras: list[Version] = field(default_factory=list, repr=False)
    """Functions that were dumped alone, and that this module no longer holds."""
    assumed: bool = False
    """Only the patches and extras are known. The rest is borrowed from the dump on the pass's other side."""
    borrowed: tuple[str, ...] = ()
    """The functions whose state is not known here, and is taken from the version that it is compared with."""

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
        """With `expand`, the op alone, unindented and free of aliases, as a nested pass would print it."""
        source, top = self.source(), self.top
        resolve = FORMATS[self.dump.format].detacher(source) if expand else str
        position, end = (top.start, top.end) if expand else (0, len(source))
        parts = []
        for unit, patch in sorted(self.patches.items(), key=lambda item: item[0].start):
            parts += [resolve(source[position : unit.start]), textwrap.indent(patch.text(True), " " * unit.indent)]
            position = unit.end
        if self.extras and top.is_module:
            last_line = source.rfind("\n", 0, top.end) + 1
            parts.append(resolve(source[position:last_line]))
            parts += [textwrap.indent(extra.text(True), "  ") + "\n" for extra in self.extras]
            position = last_line
        text = "".join([*parts, resolve(source[position:end])])
        text = text[top.indent :].replace("\n" + " " * top.indent, "\n") if top.indent else text
        return text if top.is_module else "\n".join([text, *(extra.text(True) for extra in self.extras)])

    def canonical_text(self) -> str:
        """The same whether the op was printed alone or inside its module."""
        return FORMATS[self.dump.format].normalized(self.text(expand=True))


@lru_cache(maxsize=2)
def _text_of(content: Content) -> str:
    return content.text()
