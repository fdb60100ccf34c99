"""What the page needs to know about a format's text."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from passlens.ir import Module
from passlens.registry import Seam


class Notation(NamedTuple):
    """The page colours strings, numbers, `%values` and `@symbols` in any format. JavaScript runs `op` and `type`."""

    op: str = ""
    """A pattern for the names of ops."""
    type: str = ""
    comment: str = "//"
    value_use: str = r'"(?:[^"\\]|\\.)*"|(%?[\w$.#:/-]+)(?![\w$.#:/(-])'
    """Its first group is what may be a value's name. If an op on the line uses that value, it becomes a link."""
    preview: Callable[[Module, str], str | None] | None = None
    """The shape and first elements of a long constant. It is asked in every format, as some borrow a spelling."""


NOTATIONS = Seam[Notation]("NOTATIONS")
"""By the format's name."""


def notation_of(module: Module) -> Notation:
    return NOTATIONS[module.format] if module.format in NOTATIONS else Notation()


def preview(module: Module, value: str) -> str | None:
    return next(filter(None, (one.preview(module, value) for one in NOTATIONS.values() if one.preview)), None)
