"""Finding what plugins provide. Built-in plugins and installed ones are treated alike.

A plugin is a module with one dictionary for each seam that it uses, named after the seam:

    FORMATS = {"toy": "toy_plugin.reader:FORMAT"}

A value of the form `module:name` is imported when it is first needed, so a plugin costs nothing until then.
"""

from __future__ import annotations

import os
import pkgutil
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

T = TypeVar("T")
ENTRY_POINT_GROUP = "passlens.plugins"


@cache
def plugins() -> list[ModuleType]:
    """The built-in plugins by name, then the installed ones."""
    package = import_module(ENTRY_POINT_GROUP)
    found = [import_module(f"{package.__name__}.{module.name}") for module in pkgutil.iter_modules(package.__path__)]
    if not any(map(_may_hold_a_plugin, sys.path)):
        return found
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            found.append(entry.load())
        except Exception as error:  # Someone else's broken package must not stop every command.
            import logging

            logging.getLogger(__name__).warning("the plugin %s could not be loaded: %r", entry.name, error)
    return found


def _may_hold_a_plugin(location: str) -> bool:
    """A quick look at an entry of `sys.path`, as importing `importlib.metadata` takes an eighth of a small command."""
    folder = Path(location)
    try:
        names = [name for name in os.listdir(folder) if name.lower().endswith("-info")]  # noqa: PTH208
        lists = (folder / name / "entry_points.txt" for name in names)
        return any(ENTRY_POINT_GROUP.encode() in one.read_bytes() for one in lists if one.is_file())
    except OSError as error:  # An archive, perhaps.
        return not isinstance(error, FileNotFoundError)


class Seam(Generic[T]):
    """One kind of thing that plugins provide by name. It is declared beside the type of that thing."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._loaded: dict[str, list[T]] = {}

    @cached_property
    def _provided(self) -> dict[str, list[Any]]:
        provided: dict[str, list[Any]] = {}
        for plugin in plugins():
            for key, value in getattr(plugin, self.name, {}).items():
                provided.setdefault(key, []).append(value)
        return provided

    def __iter__(self) -> Iterator[str]:
        """The names provided. Nothing is imported."""
        return iter(self._provided)

    def __contains__(self, key: object) -> bool:
        return key in self._provided

    def __getitem__(self, key: str) -> T:
        """What the last plugin provides under the name, so that an installed plugin can replace a built-in one."""
        if key not in self._provided:
            raise KeyError(key)
        return self.every(key)[-1]

    def every(self, key: str) -> list[T]:
        """What each plugin provides under the name; empty if none does."""
        if key not in self._provided:
            return []
        if key not in self._loaded:
            self._loaded[key] = [
                pkgutil.resolve_name(one) if isinstance(one, str) else one for one in self._provided[key]
            ]
        return self._loaded[key]

    def values(self) -> Iterator[T]:
        """Each is imported only when the iteration reaches it."""
        return (self[key] for key in self._provided)
