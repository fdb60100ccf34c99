"""Saying which files were left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from passlens.wording import counted

_MOST_NAMED = 3


def describe_skipped(skipped: Sequence[tuple[str, str]]) -> list[str]:
    """A few lines about the files that are no input. Many with one reason share a line."""
    times = Counter(reason for _, reason in skipped)
    named = [f"{name}: {reason}" for name, reason in skipped if times[reason] <= _MOST_NAMED]
    more = [counted(len(named) - _MOST_NAMED, "more file")] if len(named) > _MOST_NAMED else []
    alike = [f"{count:,} files: each {reason}" for reason, count in times.items() if count > _MOST_NAMED]
    return [*named[:_MOST_NAMED], *more, *alike]
