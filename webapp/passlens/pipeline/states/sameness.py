"""Whether two states of the IR are the same, told from their text, as parsing every dump would take too long."""

from __future__ import annotations

from collections.abc import Callable, Set
from functools import cache

from passlens.pipeline.dump import Dump, digest_of
from passlens.pipeline.formats import FORMATS
from passlens.pipeline.states.versions import Version


def same_text(first: Version, second: Version) -> bool | None:
    """None where the text cannot tell: files that no compiler printed may differ in comments and layout alone."""
    if first.key == second.key:
        return True
    one, other = first.dump, second.dump
    if one.format != other.format or any(map(_not_printed, (one, other))):
        return None
    if not FORMATS[one.format].prints_alike and first.plain and second.plain:
        digest = _normalized_digest(one.format)
        return one.content.derived(digest) == other.content.derived(digest)
    if first.plain and second.plain and one.origin == other.origin == "pass":
        return False
    return first.canonical_text() == second.canonical_text()


def overlap(first: Set[object], second: Set[object]) -> float:
    """From 0 for nothing in common to 1 for equal sets."""
    shared = len(first & second)
    return shared / max(1, len(first) + len(second) - shared)


def _not_printed(dump: Dump) -> bool:
    return dump.origin == "file" or bool(dump.content.data or dump.content.parse)


@cache
def _normalized_digest(format: str) -> Callable[[str], bytes]:
    """Always the same function, as `derived` keeps its results by that."""
    return lambda text: digest_of(FORMATS[format].normalized(text))
