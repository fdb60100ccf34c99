"""One dump: what is known about it without parsing it, and how to get its IR."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

from passlens.errors import LimitError
from passlens.ir import Module, Problem
from passlens.pipeline.outline import Unit, outline

T = TypeVar("T")
Format = Literal["mlir", "graphdef"]
When = Literal["before", "after"]
MAX_MODULE_BYTES = 2 << 30


@dataclass(eq=False)
class Content:
    """A dump's IR. The text is made anew for each use, so that an open log takes little memory."""

    text: Callable[[], str]
    size: int
    complete: bool = True
    """False if the log breaks off inside it."""
    _derived: dict[Callable[[str], Any], Any] = field(default_factory=dict, repr=False)

    def derived(self, compute: Callable[[str], T]) -> T:
        """`compute(text)`, worked out once."""
        if compute not in self._derived:
            self._derived[compute] = compute(self.text())
        result: T = self._derived[compute]
        return result

    @cached_property
    def digest(self) -> bytes:
        return digest_of(self.text())

    @cached_property
    def root(self) -> Unit:
        return outline(self.text())


@dataclass(eq=False)
class Dump:
    file: str
    format: Format
    content: Content = field(repr=False)
    line: int = 1
    """Of its header, if it has one."""
    first_line: int = 1
    """Of its IR."""
    index: int = 0
    title: str = ""
    pass_name: str | None = None
    argument: str | None = None
    """The pass's name on the command line."""
    when: When | None = None
    failed: bool = False
    function: str | None = None
    """The symbol that a nested pass ran on."""
    stream: str | None = None
    """Dumps are states of the same IR only within a stream: one function, partition, Grappler run or log."""
    diagnostics: str = ""
    """What the tool printed while the pass ran."""
    origin: Literal["file", "chunk", "pass", "stage"] = "file"
    """Any graph file; a graph that stands alone; what a compiler printed at a pass, or around a group of them."""
    whole: bool = True
    """False where it may hold only the op that a nested pass ran on."""
    after_if_changed: bool = False
    """Its producer writes an after dump only if the pass changed something."""
    partition_of: str | None = None
    """The stream that was cut up to give this one."""
    mtime: float | None = None
    warnings: list[Problem] = field(default_factory=list, repr=False)
    parse: Callable[[], Module] | None = field(default=None, repr=False)
    """Set where the text is not one module: a binary file, or one of several MetaGraphs."""

    def qualify(self, label: str) -> None:
        """Keeps its stream apart from those of other logs or folders."""
        self.stream = f"{label}: {self.stream}" if self.stream else label
        self.partition_of = self.partition_of and f"{label}: {self.partition_of}"

    def read(self) -> Module:
        module = self.parse() if self.parse else read_text(self.format, self.content.text(), self.file, self.first_line)
        module.warnings += self.warnings
        if not self.content.complete and module.error is None:
            module.error = module.source.problem(len(module.source.text), "the log breaks off in this dump")
        return module


def read_text(format: Format, text: str, file: str, first_line: int) -> Module:
    if format == "mlir":
        from passlens.plugins.mlir.reader import read_mlir

        return read_mlir(text, file, first_line)
    from passlens.plugins.tensorflow import graphdef

    return graphdef.read_text(text, file, first_line)[0]


def digest_of(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def check_size(file: str, size: int) -> None:
    if size > MAX_MODULE_BYTES:
        raise LimitError(
            f"{file}: holds a module of more than {MAX_MODULE_BYTES >> 30} GiB. Leave its large constants out, "
            "for MLIR with --mlir-elide-elementsattrs-if-larger=16"
        )
