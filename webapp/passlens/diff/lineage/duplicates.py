"""Ops that went because an identical one stays, as after common subexpression elimination."""

from __future__ import annotations

from passlens.diff.lineage.unmatched import Producer, Unmatched
from passlens.diff.side import Side
from passlens.ir import Operation
from passlens.ir.model import walk


def find_duplicates(before: Unmatched, after: Unmatched) -> dict[Operation, Operation]:
    """Each removed op whose users now read an op that computes the same from the same, with that op.

    With the sides swapped, each added op that is a private copy of what its users read before.
    """
    twins: dict[Producer, Producer] = {}
    pending: list[tuple[Producer, Producer | None]] = []
    for user in dict.fromkeys(user for users in before.users.values() for user in users):
        if isinstance(now := before.partners.get(user), Operation):
            pending += zip(before.producers(user), map(after.partners.get, after.producers(now)), strict=False)
    for old, other in pending:  # Grows by the inputs of each pair.
        twin = other and twins.get(other, other)
        if not (isinstance(old, Operation) and old in before.ops) or old in twins or twin not in before.partners:
            continue
        if isinstance(twin, Operation) and _content(old, before.side) == _content(twin, before.side):
            twins[old] = twin
            inputs = zip(before.producers(old), before.producers(twin), strict=False)
            pending += [either for pair in inputs for either in (pair, pair[::-1])]
    found: dict[Operation, Operation] = {}
    for old in before.ops:
        if isinstance(twin := twins.get(old), Operation):
            olds, others = ([twins.get(one, one) for one in before.producers(op)] for op in (old, twin))
            if olds == others and isinstance(survivor := before.partners[twin], Operation):
                found |= zip(walk([old]), walk([survivor]), strict=False)
            else:
                del twins[old]
    return found


def _content(op: Operation, side: Side) -> object:
    """The names, attributes and types of the op and its body, and its device."""
    said = [
        (one.name, len(one.operands), side.normalized(one.attributes), [v.type for v in one.results])
        for one in walk([op])
    ]
    return said, side.placements.of(op).devices
