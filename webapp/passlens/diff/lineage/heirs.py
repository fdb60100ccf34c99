"""Which of the ops that are related to one does its work."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.analysis.kinds import kind_of
from passlens.diff.lineage.likeness import name_likeness
from passlens.diff.lineage.unmatched import computes
from passlens.ir import Operation

_WEIGHTY = ("matrix or convolution", "reduction")
_CARRYING = ("input or constant", "transfer", "variable or memory", "shape or layout")


def main_first(op: Operation, relatives: Sequence[Operation]) -> list[Operation]:
    """The outermost ones that compute; among those, by kind and by name, or else the one that gives the result."""
    members, kind = set(relatives), kind_of(op)

    def rank(other: Operation) -> tuple[object, ...]:
        likeness = max(name_likeness(op.name, one.name) for one in (other, *other.children()[:1]))
        return (
            computes(other),
            other.parent not in members,
            bool(op.regions and other.regions),
            kind_of(other) == kind and kind in _WEIGHTY,
            likeness > 0.5,
            kind_of(other) == kind != "other",
            kind_of(other) in _WEIGHTY,
            kind in _CARRYING or kind_of(other) not in _CARRYING,
            likeness,
            bool(other.regions),
            other.id,
        )

    return sorted(relatives, key=rank, reverse=True) if len(relatives) > 1 else list(relatives)
