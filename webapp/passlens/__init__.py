"""See the graphs of ML compilers, and what each compiler pass did to them."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from passlens.api import Function, Module, compare, load
    from passlens.errors import PasslensError

__all__ = ["Function", "Module", "PasslensError", "compare", "load"]


def __getattr__(name: str) -> object:
    """Imports on first use, so that the command starts without networkx."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("passlens.errors" if name == "PasslensError" else "passlens.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
