"""The steps of a comparison."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from passlens.diff.comparing.differences import Differences
from passlens.diff.comparing.order import reordered
from passlens.diff.lineage.derivation import Derivation
from passlens.diff.lineage.duplicates import settle_duplicates
from passlens.diff.matching.functions import pair_functions
from passlens.diff.matching.graph import NONE, Flow
from passlens.diff.matching.implied import implied_ops
from passlens.diff.matching.merges import settle_merges
from passlens.diff.matching.pairs import Pairs
from passlens.diff.matching.stages import Matching
from passlens.diff.result import Diff
from passlens.diff.side import Side
from passlens.ir import Function, Module, Operation, Value
from passlens.ir.collector import collector_paused

_REPRODUCER = "external_resources.mlir_reproducer."


@collector_paused()
def run(before: Module, after: Module) -> Diff:
    functions = pair_functions(before, after)
    mixed = before.format != after.format
    sides = (
        Side(before, functions.keys(), _renamed(before, functions), mixed),
        Side(after, set(functions.values()), {}, mixed),
    )
    pairs, derived, duplicates = _match(sides, functions)
    implied = implied_ops(pairs)
    differences = Differences(pairs, implied, reordered(before, after, pairs.ops))
    after_of = {old: pairs.ops[old] for old in before.operations if old in pairs.ops}
    removed, added = (
        [op for op in module.operations if not pairs.is_matched(op) and op not in implied] for module in (before, after)
    )
    gone = set(removed)
    return Diff(
        before,
        after,
        after_of,
        {old: new for old, new in pairs.arguments.items() if isinstance(old, Value) and isinstance(new, Value)},
        {new: kinds for old, new in after_of.items() if (kinds := differences.kinds(old, new))},
        removed,
        added,
        {new: origins for new in added if (origins := [old for old in derived.get(new, ()) if old in gone])},
        duplicates & gone,
        implied,
        {old.name: new.name for old, new in functions.items()},
        [] if mixed else _metadata_changes(*sides),
        differences,
    )


def _renamed(before: Module, functions: Mapping[Function, Function]) -> dict[str, str]:
    """A call that follows its function to a new name has not changed."""
    counts = Counter(function.op.label for function in before.functions.values() if function.op)
    labels = [(old.op.label, new.op.label) for old, new in functions.items() if old.op and new.op]
    return {old: new for old, new in labels if old and new and old != new and counts[old] == 1}


def _match(
    sides: tuple[Side, Side], functions: Mapping[Function, Function]
) -> tuple[Pairs, dict[Operation, list[Operation]], set[Operation]]:
    flow = Flow(*sides, functions)
    partner = Matching(flow, sides, functions).partner
    _part_other_forms(flow, partner)
    settle_merges(flow, partner)
    duplicates = {flow.op(node) for node in settle_duplicates(flow, partner)}
    pairs = Pairs(*sides, functions)
    for node in range(flow.split):
        if partner[node] != NONE and node not in flow.wrappers:
            old, new = flow.items[node], flow.items[partner[node]]
            if isinstance(old, Operation) and isinstance(new, Operation):
                pairs.add(old, new)
            else:
                pairs.arguments[old] = new
    derived = Derivation(flow, partner, sides).links()
    pairs.match_wrappers([*pairs.ops.items(), *((olds[-1], new) for new, olds in derived.items())])
    alike = [node for node in sorted(flow.wrappers) if node < partner[node]]
    pairs.match_leftovers([(flow.op(node), flow.op(partner[node])) for node in alike])
    pairs.match_blocks()
    for old, new in pairs.shared:
        derived.setdefault(new, []).append(old)
    derived |= {new: [old] for old, new in pairs.bodies.items() if old and new}
    return pairs, derived, duplicates


def _part_other_forms(flow: Flow, partner: list[int]) -> None:
    """`tf.While` and `tf.WhileRegion` were paired to find what they hold, but one replaces the other."""
    for old in range(flow.split):
        new = partner[old]
        if new != NONE and flow.kind[old] != flow.argument:
            one, other = flow.op(old), flow.op(new)
            if one.label is None and (f"{one.name}Region" == other.name or one.name == f"{other.name}Region"):
                partner[old] = partner[new] = NONE


def _metadata_changes(before: Side, after: Side) -> list[tuple[str, str | None, str | None]]:
    """A blob that ops refer to is compared as part of those ops, whatever its name. A reproducer is no part of IR."""
    used = before.spelling.blobs | after.spelling.blobs
    olds, news = (
        {name: metadata[name] for name in metadata if name not in used and not name.startswith(_REPRODUCER)}
        for metadata in (before.module.metadata, after.module.metadata)
    )
    return [(name, olds.get(name), news.get(name)) for name in olds | news if olds.get(name) != news.get(name)]
