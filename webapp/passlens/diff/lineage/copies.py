"""Added ops that repeat an op of `before`, as after inlining, unrolling or cloning into several fusions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from difflib import SequenceMatcher

from passlens.analysis.calls import Calls
from passlens.diff.lineage.unmatched import Producer, Unmatched, computes, is_leaf
from passlens.ir import Function, Module, Operation
from passlens.ir.model import walk

_MAX_INLINED = 5000
_MAX_DEPTH = 16


def inlined_copies(call: Operation, made: list[Operation], before: Module) -> dict[Operation, Operation]:
    """Maps the ops that replace a call to the ops of the callee that they repeat."""
    return _repeats(made, list(_expanded(call, before.derived(Calls), ())))


def function_copies(
    before: Unmatched, after: Unmatched, copies: Mapping[Operation, Operation]
) -> dict[Operation, Operation]:
    """The ops of added functions that an op now runs in place of a function much like them."""
    old_callees, new_callees = (side.side.module.derived(Calls).callees for side in (before, after))
    found: dict[Operation, Operation] = {}
    calls = list(new_callees)
    for call in calls:  # Grows by the calls in each copy.
        was = found.get(call) or _original(call, copies, after)
        olds = old_callees.get(was, []) if isinstance(was, Operation) else []
        for old, new in zip(olds, new_callees[call], strict=False):
            original, copy = (callee.function and callee.function.op for callee in (old, new))
            if original and copy and copy in after.ops and copy not in found:
                made = [op for op in walk([copy]) if op in after.ops]
                if 2 * len(repeats := _repeats(made, list(walk([original])))) > len(made) + 1:
                    found |= repeats
                    calls += [op for op in repeats if op in new_callees]
    return found


def _repeats(made: list[Operation], body: list[Operation]) -> dict[Operation, Operation]:
    olds, news = ([op.name for op in ops] for ops in (body, made))
    if olds == news:
        return dict(zip(made, body, strict=True))
    if max(len(olds), len(news)) > _MAX_INLINED:
        return {}
    blocks = SequenceMatcher(None, olds, news, autojunk=False).get_matching_blocks()
    return {made[new + step]: body[old + step] for old, new, size in blocks for step in range(size)}


def _expanded(call: Operation, calls: Calls, around: tuple[Function, ...]) -> Iterator[Operation]:
    for callee in calls.callees.get(call, ()):
        if (function := callee.function) and function not in around and len(around) < _MAX_DEPTH:
            for op in filter(computes, function.walk()):
                yield op
                if op.traits.flow and op.traits.flow.kind == "call" and function.size < _MAX_INLINED:
                    yield from _expanded(op, calls, (*around, function))


def _original(producer: Producer, copies: Mapping[Operation, Operation], after: Unmatched) -> Producer | None:
    return (copies.get(producer) if isinstance(producer, Operation) else None) or after.partners.get(producer)


def clones(
    added: Iterable[Operation], before: Unmatched, after: Unmatched, known: Mapping[Operation, Operation]
) -> dict[Operation, Operation]:
    """An op is a clone if just one op said the same and read the same. Inputs that are new do not count."""
    added = [op for op in added if not is_leaf(op)]
    names = {op.name for op in added}
    readers: dict[Hashable, list[Operation]] = defaultdict(list)
    for old in before.side.module.operations if names else ():
        if old.name in names:
            for slot, producer in enumerate(before.producers(old)):
                readers[old.name, slot, producer].append(old)
    found = dict(known)
    for new in added:
        inputs = [_original(one, found, after) for one in after.producers(new)]
        pools = [readers.get((new.name, slot, one), []) for slot, one in enumerate(inputs) if one]
        alike = [
            old
            for old in min(pools, key=len, default=[])[: 2 * _MAX_DEPTH]
            if before.side.normalized(old.attributes) == after.side.normalized(new.attributes)
            and len(olds := before.producers(old)) == len(inputs)
            and all(one in (None, other) for one, other in zip(inputs, olds, strict=True))
        ]
        if len(alike) == 1 and new not in found:
            found[new] = alike[0]
            bodies = [list(walk(op.children())) for op in (new, alike[0])]
            if [op.name for op in bodies[0]] == [op.name for op in bodies[1]]:
                found.update((copy, old) for copy, old in zip(*bodies, strict=True) if copy in after.ops)
    return found
