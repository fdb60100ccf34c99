"""What locations, names and metadata say about an added op. A rewrite hands them on to the ops that it makes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from passlens.diff.lineage.unmatched import Unmatched, computes
from passlens.ir import Operation


class SharedOrigins:
    """The ops of `before` that have the same origin as an added op."""

    def __init__(self, before: Unmatched, after: Unmatched) -> None:
        self.exact: dict[Operation, list[Operation]] = {}
        """Where each of its origins was that of one op only."""
        self.possible: dict[Operation, set[Operation]] = {}
        self._explained: set[Operation] = set()
        """The added ops that have the origin of a removed op."""
        self.orphans: set[Operation] = set()
        """Removed ops whose origin no added op has. Some tools give a new op the origin of its input instead."""
        old_origins, new_origins = before.side.origins, after.side.origins
        if not any(map(new_origins, after.ops)) or not _origins_survive(before, after):
            return
        whole: dict[Hashable, list[Operation]] = defaultdict(list)
        by_part: dict[Hashable, list[Operation]] = defaultdict(list)
        for old in filter(computes, before.side.module.operations):
            if old not in before.side.wrappers and (origins := old_origins(old)):
                whole[origins].append(old)
                for origin in origins:
                    by_part[origin].append(old)
        known: dict[Hashable, tuple[list[Operation], set[Operation]]] = {}
        gone = {origin for old in before.ops if computes(old) for origin in old_origins(old)}
        handed_on = {origin for new in after.ops if computes(new) for origin in new_origins(new)}
        self.orphans = {old for old in before.ops if computes(old) and handed_on.isdisjoint(old_origins(old))}
        for new in after.ops:
            if (origins := new_origins(new)) not in known:
                groups = [whole[origins]] if origins in whole else [by_part[one] for one in origins if one in by_part]
                olds = {old for group in groups for old in group}
                is_exact = all(len(group) == 1 and (group[0] in before.ops or not self.orphans) for group in groups)
                known[origins] = sorted(olds, key=lambda op: op.id) if is_exact else [], olds
            exact, possible = known[origins]
            if exact:
                self.exact[new] = exact
            if possible:
                self.possible[new] = possible
            if not gone.isdisjoint(origins):
                self._explained.add(new)

    def rule_out(self, old: Operation, new: Operation) -> bool:
        possible = self.possible.get(new)
        if not possible or old in possible:
            return False
        return old not in self.orphans or new in self._explained


def _origins_survive(before: Unmatched, after: Unmatched) -> bool:
    """Whether matched ops keep their origins. They do not if those are positions in two files of one name."""
    kept = [
        not olds.isdisjoint(news)
        for old, new in before.partners.items()
        if isinstance(old, Operation) and isinstance(new, Operation) and computes(old)
        if (olds := before.side.origins(old)) and (news := after.side.origins(new))
    ]
    return 2 * sum(kept) >= len(kept)
