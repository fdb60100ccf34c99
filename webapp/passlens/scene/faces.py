"""What is written on nodes, badges and boxes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from passlens.analysis import types
from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import Dataflow, data_only
from passlens.analysis.dialects import ISLANDS, ITERATION_SINK, SENDS, is_constant, tensorflow_name
from passlens.analysis.names import Names
from passlens.analysis.rendezvous import other_device
from passlens.analysis.resources import variable_name
from passlens.ir import Operation, Value
from passlens.ir.module import is_function
from passlens.scene.badges import place_of
from passlens.scene.palette import Palette, main_type
from passlens.scene.parts import Group, Item
from passlens.scene.subject import Subject
from passlens.scene.tree import Branch, called_names
from passlens.wording import counted, head, tail

_WIDEST = 32
_MOST_LINES = 5
_SMALL_CONSTANT = 32
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+e[-+][0-9]+")
_CALL_TITLES = {"while": "while", "cond": "if", "case": "case"}


@dataclass
class Face:
    title: str
    dialect: str = ""
    """Written faintly ahead of the title."""
    lines: list[str] = field(default_factory=list)
    left: str = ""
    right: str = ""
    tooltip: str = ""
    island: bool = False
    """The op is an island by itself."""


def name_of(item: Item) -> str | None:
    names = item.module.derived(Names)
    if isinstance(item.thing, Value):
        return names.of_argument(item.thing)
    return names.of(item.thing) or variable_name(item.thing)


def node_face(item: Item, subject: Subject, colouring: Palette, scope: tuple[str, ...]) -> Face:
    thing, name, device = item.thing, name_of(item), colouring.device_text(item.placement)
    if isinstance(thing, Value):
        face = Face(tail(name or thing.name, _WIDEST), tooltip=f"{thing.name} {name or ''}".strip())
        face.dialect = f"{thing.name} " if name and name != thing.name and len(thing.name) < 10 else ""
        face.lines = ["not defined in this input"] if thing.owner is None else []
        face.left = head(types.short(thing.type), _WIDEST) if thing.type else ""
    else:
        dialect, title = _op_title(thing)
        face = Face(head(title, 40), dialect, left=_results(thing), tooltip=f"{thing.name} {name or ''}".strip())
        shown = name and name.removeprefix("/".join(scope) + "/")
        face.lines = [tail(shown, _WIDEST)] if shown and shown != title else []
        face.lines += _remarks(item, thing, subject, colouring)
        face.island = any(rider.name in ISLANDS and subject.module_of(rider) is item.module for rider in item.riders)
    said_by_box = item.home.kind == "device" or (item.placement.origin != "function" and item.placement.holder)
    face.right = "" if said_by_box and item.home.parent else head(device, _WIDEST)
    if item.earlier and item.status:
        _add_history(face, item, item.earlier, subject, colouring)
    facts = (main_type(item), ", ".join(item.placement.devices), face.island and "an island of one op", item.status)
    face.tooltip = "\n".join(head(fact, 300) for fact in (face.tooltip, *facts) if fact)
    return face


def function_face(name: str, subject: Subject) -> Face:
    versions = subject.versions[name]
    function = versions.after or versions.before
    changes = f"{subject.changes[name]:,} differ" if subject.changes[name] else ""
    return Face(tail(name, 48), left=counted(function.size if function else 0, "op"), right=changes, tooltip=name)


def group_face(branch: Branch, subject: Subject, colouring: Palette, is_open: bool) -> Face:
    content = branch.content
    if branch.callee:
        size = counted(branch.callee.function.size if branch.callee.function else 0, "op")
        return Face(_role(head(branch.callee.role, _WIDEST)), lines=[_symbol(branch.callee.name)], left=size)
    owner = content if isinstance(content, Item) else content.owner
    if owner and not owner.frame and not is_open:
        face = node_face(owner, subject, colouring, ())
        if isinstance(content, Item):
            named = [f"{one.role}: " * (len(branch.callees) > 1) + _symbol(one.name) for one in branch.callees]
            face.lines += _at_most(named)
        elif content.count > 2:
            face.lines.append(f"{counted(content.count, 'op')} inside")
        return face
    if isinstance(content, Item):
        title = _CALL_TITLES.get(branch.form.kind, "call") if branch.form else "function"
        return Face(title, lines=[_symbol(branch.callees[0].name)] if len(branch.callees) == 1 else [])
    face = _box_face(content, colouring)
    if not is_open and (guests := len(content.members) - len(content.residents)):
        face.lines.append(f"uses {counted(guests, 'outer value')}")
    return face


def badge_text(item: Item, user: Item) -> str:
    op = item.op
    assert op
    outer = "" if place_of(user) is item.home else "outer "
    if is_constant(op.name):
        return f"{outer}const {_constant_change(item)}".strip()
    source = item.inputs[0].source
    return f"{outer}read {tail(name_of(source) or name_of(item) or op.operands[0].name, _WIDEST - 6)}"


def _add_history(face: Face, item: Item, earlier: Item, subject: Subject, colouring: Palette) -> None:
    """One node serves both sides of a diff, so it says what was different before."""
    changes = subject.diff.changes.get(item.op, ()) if subject.diff and item.op else ()
    was = node_face(earlier, subject, colouring, ())
    if was.left != face.left and (item.op is None or "types" in changes):
        face.left = f"{was.left or '?'} → {face.left or '?'}"
    if earlier.placement.devices != item.placement.devices:
        old, new = (colouring.device_text(one.placement) or "unplaced" for one in (earlier, item))
        face.right = f"{head(old, _WIDEST)} → {head(new, _WIDEST)}"
    if (called := [called_names(subject, one) for one in (earlier, item)])[0] != called[1]:
        face.lines.append(" → ".join(head(", ".join(map(_symbol, names)), _WIDEST) or "none" for names in called))
    if "op" in changes:
        face.lines.append(f"was {was.dialect}{was.title}")
    if other := [change for change in changes if change in ("attributes", "operands", "order")]:
        face.lines.append(f"{', '.join(other)} changed")
    holder = earlier.op.parent if earlier.op and "parent" in changes and not item.journey else None
    if holder and is_function(holder):
        face.lines.append("was at the top level")
    elif holder and not earlier.module.derived(Dataflow).sole_op(holder):
        place = earlier.module.position(holder)
        face.lines.append(f"was in {head(holder.name, _WIDEST)}" + (f", line {place[0]}" if place else ""))


def _box_face(group: Group, colouring: Palette) -> Face:
    device = colouring.device_text(group.owner.placement) if group.owner and group.kind in ("launch", "cluster") else ""
    if group.owner and group.owner.placement.pending and device:
        device = group.owner.placement.describe()
    elif group.owner and group.owner.placement.virtual and device:
        device += " (virtual)"
    title = f"{group.title} on {device}" if device else group.title
    title = _role(title) if group.kind == "branch" else title
    size = counted(group.count, "op") if group.count else counted(len(group.members), "argument")
    tooltip = "\n".join(filter(None, ("/".join(group.scope) if group.kind == "scope" else title, group.note, size)))
    return Face(head(title, 64), lines=[head(group.note, 48)] if group.note else [], left=size, tooltip=tooltip)


def _op_title(op: Operation) -> tuple[str, str]:
    if op.name.startswith("tf_executor."):  # V1 control flow reads as it does in a GraphDef.
        return "", "NextIteration" if op.name == ITERATION_SINK else tensorflow_name(op.name)
    dialect, dot, rest = op.name.partition(".")
    return (head(dialect, 16) + dot, rest) if rest else ("", op.name)


def _results(op: Operation) -> str:
    results = data_only(op.results)
    if not results or not results[0].type:
        return ""
    more = len(results) > 1 and tensorflow_name(op.name) not in ("Switch", "Merge")
    return head(types.short(results[0].type), _WIDEST) + (f" +{len(results) - 1}" if more else "")


def _remarks(item: Item, op: Operation, subject: Subject, colouring: Palette) -> list[str]:
    module, remarks = item.module, []
    if is_constant(op.name) and (value := _constant_change(item)) != _results(op):
        remarks.append(f"= {value}")
    if far := other_device(op):
        remarks.append(f"{'to' if tensorflow_name(op.name) in SENDS else 'from'} {colouring.short.get(far, far)}")
    for callee in module.derived(Calls).callees.get(op, ()):
        if not (callee.function and callee.function.roots):
            remarks.append(f"{_symbol(callee.name)} {'has no body' if callee.function else 'is not in this input'}")
    if op.name in ISLANDS and item.home.owner is not item:
        remarks.append("no ops inside" if len(op.children()) < 2 else "its ops are drawn elsewhere")
    if item.placement.disagrees:
        remarks.append("not its launch's device")
    if item.journey and subject.diff:
        there = op if item.journey == "left" else subject.diff.before_of[op]
        name = subject.name_of(subject.module_of(there).function_of(there)) or ""
        remarks.append(f"moved {'to' if item.journey == 'left' else 'from'} {_symbol(name)}")
    names = module.derived(Names)
    function = module.function_of(op) if op.name.endswith("return") else None
    results = names.of_results(function) if function and function.op is op.parent else []
    remarks += [f"{index}: {name}" for index, name in enumerate(results) if name]
    return [head(remark, 56) for remark in _at_most(remarks + names.in_signatures(op))]


def _constant_change(item: Item) -> str:
    """One node serves both sides of a diff."""
    values = (_constant(one.op) for one in (item.on("before"), item) if one.op and is_constant(one.op.name))
    return " → ".join(dict.fromkeys(values))


def _constant(op: Operation) -> str:
    """The value if it is short, else the type. Only a small constant's text is ever fetched."""
    result = next(iter(data_only(op.results)), None)
    if result is None or result.type is None:
        return ""
    size = 8 if result.type == "index" else types.byte_size(result.type)
    text = op.attributes.get("value", "") if size is not None and size <= _SMALL_CONSTANT else ""
    text = re.sub(r"^dense<(.*)>$", r"\1", text.rpartition(" : ")[0] or text)
    text = _DECIMAL.sub(lambda number: repr(float(f"{float(number[0]):.6g}")), text)
    dimensions = types.split(result.type)[0]
    if not text or len(text) > 22 or text[0] in '"#' or "<" in text:
        return head(types.short(result.type), _WIDEST)
    return f"{text} {types.short(result.type)}" if dimensions and text[0] != "[" else text


def _role(role: str) -> str:
    return f"branch {role}" if role.isdecimal() else role


def _symbol(name: str) -> str:
    return f"@{tail(name, _WIDEST)}"


def _at_most(lines: list[str]) -> list[str]:
    return (
        lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], f"and {len(lines) - _MOST_LINES + 1} more"]
    )
