"""The overview of a module: its functions, and which calls which."""

from __future__ import annotations

from passlens.analysis.calls import Calls
from passlens.analysis.placement import UNPLACED
from passlens.ir import Function, Value
from passlens.scene.parts import Item, Link, Wiring
from passlens.scene.subject import Subject
from passlens.scene.tracing import mark_changes


def trace_calls(subject: Subject) -> tuple[Wiring, dict[Item, str]]:
    """One item for each function, with the functions' names. A top level goes by its first op."""
    wiring = Wiring()
    items: dict[str | None, Item] = {}
    for name, versions in subject.versions.items():
        function = versions.after or versions.before
        assert function
        thing = function.op or function.roots[0]
        items[name] = wiring.add(Item(thing, subject.module_of(thing), wiring.root, UNPLACED))
    if subject.diff:
        mark_changes([item for name, item in items.items() if name and _has_op(subject, name)], subject.diff)
        for name in subject.versions:
            items[name].status = items[name].status or ("changed" if subject.changes[name] else "")
    for name, versions in subject.versions.items():
        after, before = (_callees(subject, side) for side in (versions.after, versions.before))
        for callee, role in after | before:
            status = "" if not subject.diff else "removed" if (callee, role) not in after else "added"
            status = "" if (callee, role) in after and (callee, role) in before else status
            kind = "back" if callee == name else "data"
            wiring.connect(Link(items[name], items[callee], kind, Value(None, None, role), status=status))
    return wiring, {item: name for name, item in items.items() if name is not None}


def _has_op(subject: Subject, name: str) -> bool:
    versions = subject.versions[name]
    return all(side.op for side in (versions.after, versions.before) if side)


def _callees(subject: Subject, function: Function | None) -> dict[tuple[str | None, str], None]:
    if function is None or not function.roots:
        return {}
    calls = subject.module_of(function.roots[0]).derived(Calls)
    found = (callee for op in function.walk() for callee in calls.callees.get(op, ()) if callee.function)
    return {(subject.name_of(callee.function), callee.role): None for callee in found}
