"""The lines of the user's program that made each op. Only the IR is read, never the files that it names."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import PureWindowsPath

from passlens.ir import Module, Operation
from passlens.ir.locations import LocationReader, Origin, SourceFrame, Stack
from passlens.patterns import lazy_pattern
from passlens.registry import Seam

_LIBRARY = lazy_pattern(r"[/\\](?:site|dist)-packages[/\\]|[/\\]lib[/\\]python\d|^<frozen ")

STACK_ORDERS = Seam[Callable[[Stack], Stack]]("STACK_ORDERS")
"""For a tool that writes its stacks in another order, by a pattern for their last file: the stack, innermost first."""


class Origins:
    """Get one with `module.derived(Origins)`."""

    def __init__(self, module: Module) -> None:
        self._reader = LocationReader(module.aliases)
        self._known: dict[str | None, tuple[Origin, ...]] = {None: ()}

    def parts(self, op: Operation) -> tuple[Origin, ...]:
        """What the op was made from: several origins if ops were fused into it. Equal ones are equal across dumps."""
        location = op.location
        if location not in self._known:
            self._known[location] = tuple(map(_in_order, self._reader.origins(location or "")))
        return self._known[location]

    def stacks(self, op: Operation) -> list[Stack]:
        """The distinct call stacks of its parts."""
        return list(dict.fromkeys(origin.stack for origin in self.parts(op) if origin.stack))

    def of(self, op: Operation) -> Stack:
        """The op's first call stack; empty if it has none."""
        return next((origin.stack for origin in self.parts(op) if origin.stack), ())

    def line(self, op: Operation) -> SourceFrame | None:
        """The one frame to name it by: the innermost that lies in no installed library, else the innermost."""
        stack = self.of(op)
        return next((frame for frame in stack if not is_library(frame)), stack[0] if stack else None)


def _in_order(origin: Origin) -> Origin:
    for pattern in STACK_ORDERS if len(origin.stack) > 1 else ():
        if re.search(pattern, origin.stack[-1].file):
            return origin._replace(stack=STACK_ORDERS[pattern](origin.stack))
    return origin


def is_library(frame: SourceFrame) -> bool:
    return _LIBRARY.search(frame.file) is not None


def same_file(first: str, second: str) -> bool:
    """Whether two paths may name one file. Either may lack leading folders, and have either kind of slash."""
    one, other = ([part for part in re.split(r"[/\\]", path) if part not in ("", ".")] for path in (first, second))
    shared = min(len(one), len(other))
    return one[-shared:] == other[-shared:]


def short_place(frame: SourceFrame) -> str:
    """`train.py:24`. A Windows path may have either kind of slash, so it serves for files of any system."""
    return f"{PureWindowsPath(frame.file).name}:{frame.line}"
