"""The wiring of a function: of one version, of both versions merged, or of its partitions joined."""

from __future__ import annotations

from collections.abc import Iterable

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import same_arity
from passlens.analysis.devices import short_names
from passlens.analysis.placement import Placements, crosses
from passlens.analysis.rendezvous import Rendezvous
from passlens.diff.result import MOVES, Diff
from passlens.ir import Function, Module, Operation, Value
from passlens.scene.linking import links
from passlens.scene.parts import Group, Item, Link, Wiring
from passlens.scene.structure import Boxes, Structure
from passlens.scene.subject import OpOrArg, Subject, Versions


def trace_function(subject: Subject, versions: Versions) -> Wiring:
    wiring = Wiring()
    boxes: Boxes = {}
    after = _trace(wiring, boxes, subject, subject.module, versions.after, wiring.root)
    if diff := subject.diff:
        before = _trace(wiring, boxes, subject, diff.before, versions.before, wiring.root)
        after = _merge_links(after, before, diff)
        _show_changed_frames(wiring, subject, diff, versions)
        mark_changes(wiring.items, diff)
        _mark_journeys(wiring.items, diff, versions)
        _mark_crossings(after)
    for link in after:
        wiring.connect(link)
    return wiring


def trace_partitions(subject: Subject) -> Wiring:
    wiring = Wiring()
    names = short_names({device for module in subject.modules for device in module.derived(Placements).devices})
    for dump, module in subject.partitions.items():
        title = ", ".join(names[device] for device in module.derived(Placements).devices) or f"dump {dump}"
        box = Group("partition", f"partition {title}", tag=f"partition{dump}", parent=wiring.root)
        for link in _trace(wiring, {}, subject, module, module.derived(Calls).entry, box):
            wiring.connect(link)
    for sender in subject.modules:
        for receiver in subject.modules:
            for link in _joined(wiring, subject, sender, receiver) if sender is not receiver else ():
                wiring.connect(link)
    return wiring


def _trace(
    wiring: Wiring, boxes: Boxes, subject: Subject, module: Module, function: Function | None, root: Group
) -> list[Link]:
    if function is None:
        return []
    structure = Structure(wiring, boxes, subject, module, root)
    structure.add(function)
    return [*links(structure, function), *_joined(wiring, subject, module, module)]


def _joined(wiring: Wiring, subject: Subject, sender: Module, receiver: Module) -> Iterable[Link]:
    for channel, sends in sender.derived(Rendezvous).sends.items():
        for receive in receiver.derived(Rendezvous).receives.get(channel, ()):
            for send in sends:
                source, target = (wiring.item_of.get(subject.latest(end)) for end in (send, receive))
                if source and target:
                    yield Link(source, target, "transfer", send.operands[0] if send.operands else None)


def _merge_links(after: list[Link], before: list[Link], diff: Diff) -> list[Link]:
    same_format = diff.before.format == diff.after.format
    # An open call's operands lead to its callee's arguments, so their places matter.
    calls = {op for op in diff.after.derived(Calls).callees if same_arity(diff.before_of.get(op), op)}

    def identity(link: Link) -> tuple[object, ...]:
        value, ends = link.value, (link.source, link.target, link.kind, link.target.op in calls and link.slot)
        if not same_format or value is None or value.block or value.control:
            return ends
        return *ends, value.name.partition(":")[2] if value.index is None else value.index

    unmatched: dict[tuple[object, ...], list[Link]] = {}
    for link in after:
        link.status = "added"
        unmatched.setdefault(identity(link), []).append(link)
    for link in before:
        if twins := unmatched.get(identity(link)):
            twins.pop().status = ""
        else:
            link.status = "removed"
    return after + [link for link in before if link.status]


def _mark_crossings(links: list[Link]) -> None:
    for link in links:
        source, target = (end.on("before").placement.devices for end in (link.source, link.target))
        link.crossed = link.status != "added" and link.kind != "control" and crosses(source, target)
        link.crossing = link.crossing and link.status != "removed"


def _show_changed_frames(wiring: Wiring, subject: Subject, diff: Diff, versions: Versions) -> None:
    """The module, the function and its graph are not drawn, unless they themselves differ."""
    function = versions.after
    inner = function.op or next(iter(function.roots), None) if function else None
    frames = [inner, *inner.ancestors()] if inner else []
    shown = [op for op in frames if op in diff.changes and op not in wiring.item_of]
    undrawn = [op for op in wiring.undrawn if op not in wiring.item_of]  # The other side may have needed a node.
    shown += [op for op in undrawn if op in diff.changes or not (op in diff.before_of or op in diff.implied)]
    wiring.undrawn = [op for op in undrawn if op not in shown]
    for op in dict.fromkeys(shown):
        module = subject.module_of(op)
        wiring.add(Item(op, module, wiring.root, module.derived(Placements).of(op)))


def mark_changes(items: list[Item], diff: Diff) -> None:
    kept = {after: before for before, after in diff.arguments.items()}
    placements = diff.before.derived(Placements)

    def status(thing: OpOrArg, module: Module) -> str:
        if thing in diff.implied:
            return ""
        if thing not in (kept if isinstance(thing, Value) else diff.before_of):
            return "added" if module is diff.after else "removed"
        changes = diff.changes.get(thing) if isinstance(thing, Operation) else None
        return "" if not changes else "moved" if MOVES.issuperset(changes) else "changed"

    for item in items:
        item.status = status(item.thing, item.module)
        before = (
            diff.before_of.get(item.op) if item.op else kept.get(item.thing) if isinstance(item.thing, Value) else None
        )
        if before and (item.status or (item.op is None and diff.before.format == diff.after.format)):
            item.earlier = Item(before, diff.before, item.home, placements.of(before))
        if (
            isinstance(before, Value)
            and isinstance(item.thing, Value)
            and item.earlier
            and item.thing.owner in diff.changes
            and _differ(before, item.thing)
        ):
            item.status = "changed"
        if item.riders and item.status in ("", "moved"):
            riding = {status(rider, item.module) for rider in item.riders} - {""}
            item.status = "changed" if "changed" in riding else "moved" if riding else item.status


def _differ(before: Value, after: Value) -> bool:
    """The diff lays a change of an argument to the op that owns it; the picture shows which argument it is."""
    retyped = before.type is not None and after.type is not None and before.type != after.type
    return retyped or dict(before.attributes) != dict(after.attributes)


def _mark_journeys(items: list[Item], diff: Diff, versions: Versions) -> None:
    for item in items:
        op = item.op
        if op and op in diff.before_of and (destination := diff.after.function_of(op)):
            if destination is not versions.after:
                item.journey, item.status = "left", "moved"
            elif diff.before.function_of(diff.before_of[op]) is not versions.before:
                item.journey, item.status = "arrived", item.status or "moved"
