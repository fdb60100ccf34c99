"""What the user asked to leave out of a comparison."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple, get_args

from passlens.diff.result import Change, Diff

KINDS = (*get_args(Change), "added", "removed", "metadata")
_ATTRIBUTE = "attr:"


class Ignored(NamedTuple):
    kinds: frozenset[str] = frozenset()
    names: tuple[str, ...] = ()
    """Of attributes and metadata, with `*` for any text."""

    @classmethod
    def parse(cls, words: Iterable[str]) -> Ignored:
        """Each is a kind of change, or else a name. Several may be joined by commas, and `attr:` marks a name."""
        parts = [part.strip() for word in words for part in word.split(",") if part.strip()]
        names = (part.removeprefix(_ATTRIBUTE) for part in parts if part not in KINDS)
        return cls(frozenset(parts).intersection(KINDS), tuple(names))

    def covers(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.names)

    def applied_to(self, diff: Diff) -> Diff:
        """Named attributes were left out while comparing, so that they do not keep ops from being paired."""
        if not (self.kinds or self.names):
            return diff
        kept = {op: tuple(kind for kind in kinds if kind not in self.kinds) for op, kinds in diff.changes.items()}
        metadata = [entry for entry in diff.metadata if not ("metadata" in self.kinds or self.covers(entry[0]))]
        diff = replace(diff, changes={op: kinds for op, kinds in kept.items() if kinds}, metadata=metadata)
        if "added" in self.kinds:
            diff = replace(diff, added=[], derived={}, candidates={}, copies={})
        if "removed" in self.kinds:
            diff = replace(diff, removed=[], derived={}, candidates={}, duplicates={}, absorbed={})
        return diff


NOTHING = Ignored()
