"""How the ends of two runs differ in sum, and at which step a difference arose."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from passlens.analysis.calls import Calls
from passlens.analysis.collectives import Collectives
from passlens.analysis.kinds import kind_of
from passlens.analysis.transfers import transfers
from passlens.errors import LimitError, NotFoundError
from passlens.ir import Module, Operation
from passlens.pipeline.alignment.steps import Step
from passlens.pipeline.document import Document
from passlens.pipeline.history.selection import follow

_GROUPS = ("Collectives", "Transfers", "Fusions", "Ops")
_ALL = "all"


class Measure(NamedTuple):
    group: str
    label: str
    unit: Literal["", "bytes"] = ""
    query: str = ""
    """A search for the ops that it counts."""


class Total(NamedTuple):
    group: str
    label: str
    unit: Literal["", "bytes"]
    query: str
    a: int
    b: int


def ends(document: Document) -> list[Total]:
    """The sums that differ after the last step, group by group, the largest difference first."""
    modules = _modules(document, document.alignment.steps[document.alignment.last])
    old, new = (module.derived(_measures) for module in modules) if modules else (Counter(), Counter())
    totals = [Total(*measure, old[measure], new[measure]) for measure in old | new if old[measure] != new[measure]]
    totals.sort(key=lambda one: (one.label != _ALL, one.unit, -abs(one.a - one.b), one.label))
    return sorted(totals, key=lambda one: _GROUPS.index(one.group))


def _measures(module: Module) -> Counter[Measure]:
    found: Counter[Measure] = Counter()
    for op in filter(_is_work, module.operations):
        group, kind = ("Fusions", kind_of(op)) if op.traits.fused else ("Ops", op.name)
        found[Measure(group, _ALL, query=f"op:{op.name}" if op.traits.fused else "")] += 1
        found[Measure(group, kind, query=f"op:{op.name}")] += 1
    for collective in module.derived(Collectives).all:
        kind, query = collective.exchange.kind, f"op:{collective.op.name}"
        found[Measure("Collectives", kind, "", query)] += 1
        found[Measure("Collectives", kind, "bytes", query)] += collective.bytes or 0
    entry = module.derived(Calls).entry
    with suppress(LimitError):
        for transfer in transfers(module, entry) if entry else ():
            found[Measure("Transfers", "tensors between devices")] += len(transfer.tensors)
            found[Measure("Transfers", "tensors between devices", "bytes")] += transfer.bytes or 0
    return found


def _is_work(op: Operation) -> bool:
    """False for the ops that only hold others, or that stand for a function's arguments and results."""
    traits = op.traits
    return not (op.implied or traits.module or traits.function or traits.parameter or traits.terminator)


def arose(document: Document, difference: Total | Operation) -> Step:
    """The step before which the runs agreed in a sum, or in an op of the last step's diff, and after which not.

    It halves the steps, so of a difference that came, went and came again it may give either.
    """
    alignment = document.alignment
    steps = [alignment.steps[place] for place in alignment.steps_to(alignment.ends[0])]
    start = max((place for place, step in enumerate(steps) if step.alike), default=-1) + 1
    candidates = [step for step in steps[start:] if step.alike is False] or steps[-1:]
    shows = _in_sum(document, difference) if isinstance(difference, Total) else _in_op(document, difference, steps[-1])
    return candidates[bisect_left(candidates, True, hi=len(candidates) - 1, key=shows)]


def _in_sum(document: Document, total: Total) -> Callable[[Step], bool]:
    measure = Measure(total.group, total.label, total.unit, total.query)

    def shows(step: Step) -> bool:
        return len({module.derived(_measures)[measure] for module in _modules(document, step)}) > 1

    return shows


def _in_op(document: Document, op: Operation, last: Step) -> Callable[[Step], bool]:
    final = _modules(document, last)
    side = next((side for side, module in enumerate(final) if module.holds(op)), None)
    if side is None:
        raise NotFoundError("this op is not in the last step of the two runs")

    def shows(step: Step) -> bool:
        versions = step.versions()
        if versions is None:
            return False
        diff = document.compare(*versions, keep=False)
        [earlier] = follow(document, final[side], [op], (diff.before, diff.after)[side])
        after = earlier if side else earlier and diff.after_of.get(earlier)
        return earlier is not None and (after is None or after not in diff.before_of or after in diff.changes)

    return shows


def _modules(document: Document, step: Step) -> list[Module]:
    return [document.read(version) for version in step.versions() or ()]
