"""A module and its functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from passlens.ir.attributes import STRING
from passlens.ir.derived import KeepsDerived
from passlens.ir.model import Block, Operation, Value, walk
from passlens.ir.source import InputLine, Problem, Source
from passlens.patterns import lazy_pattern

TOP_LEVEL = "(graph)"
"""The name of the function made of the ops that lie in none: a main graph, or a pasted run of ops."""

_ALIAS_USE = lazy_pattern(STRING + r"|[#!][\w$.-]+")
_MAX_RESOLVED = 1 << 16
_MOST_WARNINGS = 100


class Signature(NamedTuple):
    """An exported signature: names for tensors of the main graph, which are written `node:0`."""

    name: str
    inputs: Mapping[str, str]
    outputs: Mapping[str, str]


@dataclass(eq=False)
class Function:
    name: str
    """Unique in its module."""
    op: Operation | None
    """None for the top level."""
    roots: list[Operation]
    """The ops directly in it."""

    def walk(self) -> Iterator[Operation]:
        return iter(self._operations)

    @property
    def size(self) -> int:
        return len(self._operations)

    @cached_property
    def _operations(self) -> list[Operation]:
        return list(walk(self.roots))

    @property
    def arguments(self) -> list[Value]:
        blocks = self.op.regions[0].blocks if self.op and self.op.regions else []
        return blocks[0].arguments if blocks else []


@dataclass(eq=False)
class Module(KeepsDerived):
    """One graph, chunk or dump. It does not change once its reader has returned it."""

    format: str
    """The name of the format that it was read from."""
    file: str
    make_source: Callable[[], Source] = field(repr=False)
    """Called on first use, as a binary input's text is only made for someone who looks at it."""
    binary: bool = False
    """Ops have no lines in the file. Their offsets are set once `source` has been made."""
    named: bool = False
    """Its ops have labels that are unique in their function, and links name them so. Ops in no function are a graph."""
    generated_labels: bool = False
    """The compiler makes its labels up, and changes them freely. The names that people gave are in the locations."""
    ordered: bool = True
    """False if the order of its ops means nothing."""
    body: Block = field(default_factory=Block, repr=False)
    operations: list[Operation] = field(default_factory=list, repr=False)
    """Every op, each ahead of those it holds."""
    inputs: list[Value] = field(default_factory=list, repr=False)
    """Values that are used but not defined."""
    aliases: Mapping[str, str] = field(default_factory=dict, repr=False)
    """`#map` and `!type` definitions by name, sigil included."""
    metadata: Mapping[str, str] = field(default_factory=dict, repr=False)
    """What belongs to no op: resource blobs, a reproducer, version numbers."""
    context: Mapping[str, str] = field(default_factory=dict, repr=False)
    """What the other dumps of its input say about it. Its dump convention puts that here for its plugin to read."""
    signatures: list[Signature] = field(default_factory=list, repr=False)
    input_lines: Sequence[InputLine] = field(default=(), repr=False)
    """For each line of `source`, if it comes from several dumps."""
    error: Problem | None = None
    """Why reading stopped early. The ops are then those read so far."""
    unread: str | None = None
    """Says what part of the program is not read, such as weights in other files. No diff can call it equal."""
    warnings: list[Problem] = field(default_factory=list, repr=False)
    warning_count: int = 0
    """With those that `warn` did not keep."""

    def warn(self, message: str, offset: int | None = None) -> None:
        """Adds a warning from the reader. Past the first hundred, a last one counts the rest."""
        self.warning_count += 1
        if (rest := self.warning_count - _MOST_WARNINGS) > 0:
            self.warnings[_MOST_WARNINGS:] = [Problem(f"and {rest:,} more warnings")]
        else:
            self.warnings.append(Problem(message) if offset is None else self.source.problem(offset, message))

    @cached_property
    def source(self) -> Source:
        return self.make_source()

    @property
    def file_name(self) -> str:
        """The name for views, without the folders of an absolute path, which a link or an export must not reveal."""
        path = PurePath(self.file)
        return path.name if path.is_absolute() else self.file

    def position(self, op: Operation) -> tuple[int, int] | None:
        """The line and column of the op's name in the file."""
        if self.binary:
            return None
        return None if op.name_offset < 0 else self.source.position(op.name_offset)

    def place(self, op: Operation) -> tuple[str, int, int] | None:
        """The file, line and column at which the input has the op, also if the module was pieced together."""
        position = self.position(op)
        if position and self.input_lines:
            file, line, shift = self.input_lines[position[0] - self.source.first_line]
            return file, line, position[1] - shift
        return position and (self.file, *position)

    def resolve(self, text: str) -> str:
        """The text with its aliases expanded. Aliases can nest exponentially, so a very long result keeps some."""

        def expand(match: re.Match[str]) -> str:
            definition = self.aliases.get(match[0], match[0])
            return definition[4:-1] if definition.startswith("loc(") else definition

        for _ in range(min(len(self.aliases), 256)):
            text, previous = _ALIAS_USE.sub(expand, text), text
            if text == previous or len(text) > _MAX_RESOLVED:
                break
        return text

    @cached_property
    def functions(self) -> dict[str, Function]:
        """The functions by name, in the order of the text. Only the ops that merely hold functions belong to none."""
        marked = filter(is_function, (op for op in self.operations if op.traits.function))
        found = [op for op in marked if not any(map(is_function, op.ancestors()))]
        frames = {frame for op in found for frame in op.ancestors()}
        outermost: list[Operation] = []
        loose: list[Operation] = []
        pending = self.body.operations[::-1]
        while pending:
            op = pending.pop()
            if op.traits.function and is_function(op):
                outermost.append(op)
            elif op in frames or op.traits.module:
                pending += reversed(op.children())
            else:
                loose.append(op)
        names: dict[str, Operation] = {}
        # Links hold these names, so an op that a better reader takes for a function must not shift another's.
        for op in sorted(outermost, key=lambda op: op.traits.inferred):
            names[_unused_name(op, names)] = op
        in_order = sorted(names.items(), key=lambda entry: entry[1].id)
        functions = {name: Function(name, op, list(op.children())) for name, op in in_order}
        return {TOP_LEVEL: Function(TOP_LEVEL, None, loose), **functions} if loose else functions

    @cached_property
    def _function_by_op(self) -> list[Function | None]:
        owners: list[Function | None] = [None] * len(self.operations)
        for function in self.functions.values():
            for op in chain(filter(None, [function.op]), function.walk()):
                owners[op.id] = function
        return owners

    def function_of(self, item: Operation | Value) -> Function | None:
        """The function that an op or a value lies in, or that the op defines; None for a module op or an input."""
        op = item if isinstance(item, Operation) else item.owner
        return self._function_by_op[op.id] if op else None

    def function_name(self, op: Operation) -> str | None:
        """The name of the op's function; None outside functions and at the top level."""
        function = self.function_of(op)
        return function.name if function and function.op else None

    @cached_property
    def arguments(self) -> list[Value]:
        """The arguments of all its functions."""
        return [argument for function in self.functions.values() for argument in function.arguments]

    def holds(self, op: Operation) -> bool:
        return op.id < len(self.operations) and self.operations[op.id] is op


def is_function(op: Operation) -> bool:
    return op.traits.function and (op.label is not None or op.traits.anonymous)


def _unused_name(op: Operation, taken: Mapping[str, Operation]) -> str:
    name = op.label or op.name
    if name in taken or name == TOP_LEVEL:
        name = "::".join([*(frame.label for frame in list(op.ancestors())[::-1] if frame.label), name])
    return f"{name} #{len(taken) + 1}" if name in taken or name == TOP_LEVEL else name
