"""A diff in plain words, with repeats counted together."""

from __future__ import annotations

from passlens.diff.counts import statuses, tally
from passlens.diff.result import Diff
from passlens.diff.rules import DIFF_RULES
from passlens.diff.summary.changes import change_lines
from passlens.diff.summary.phrases import SummaryLine, brief
from passlens.diff.summary.structure import structure_lines

__all__ = ["SummaryLine", "doubts", "summarize"]


def summarize(diff: Diff, of_runs: bool = False) -> list[SummaryLine]:
    """Read errors, then what happened to the structure, then the other changes. Every op that differs is in a line.

    With `of_runs`, the sides are runs A and B of a compiler, and neither was made from the other.
    """
    lines = [
        SummaryLine(f"The {name} side was read only in part: {module.error.message}", "error")
        for name, module in (("before", diff.before), ("after", diff.after))
        if module.error
    ]
    lines += structure_lines(diff, of_runs) + change_lines(diff)
    uncounted = statuses(diff)
    for line in lines:
        line.counts = tally(uncounted.pop(op) for op in (*line.before, *line.after) if op in uncounted)
    for name, old, new in diff.metadata:
        if old is None or new is None:
            lines.append(SummaryLine(f"{name} {'added' if old is None else 'removed'}", "metadata"))
        else:
            short = brief(old) == old and brief(new) == new
            lines.append(SummaryLine(f"{name} changed" + (f": {old} → {new}" if short else ""), "metadata"))
    return lines


def doubts(diff: Diff) -> list[str]:
    """What could not be told, so that silence is not taken for sameness."""
    every = (rules for module in (diff.before, diff.after) for rules in DIFF_RULES.every(module.format))
    return list(dict.fromkeys(doubt for rules in every if rules.doubts for doubt in rules.doubts(diff)))
