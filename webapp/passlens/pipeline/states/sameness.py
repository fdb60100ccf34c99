"""Whether two states of the IR are the same, told from their text, as parsing every dump would take too long."""

from __future__ import annotations

from collections.abc import Set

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
        return _normalized_digest(one) == _normalized_digest(other)
    if first.plain and second.plain and one.origin == other.origin == "pass":
        return False
    return first.canonical_text() == second.canonical_text()


def overlap(first: Set[object], second: Set[object]) -> float:
    """From 0 for nothing in common to 1 for equal sets."""
    shared = len(first & second)
    return shared / max(1, len(first) + len(second) - shared)


def _not_printed(dump: Dump) -> bool:
    return dump.origin == "file" or bool(dump.content.binary or dump.content.parse)


def _normalized_digest(dump: Dump) -> bytes:
    return dump.content.derived(lambda text: digest_of(FORMATS[dump.format].normalized(text)), "normalized")
