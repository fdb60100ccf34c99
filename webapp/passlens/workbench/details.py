"""Everything about one op or argument."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import Dataflow, definer, terminator
from passlens.analysis.names import Names
from passlens.analysis.origins import Origins
from passlens.analysis.placement import Placements, crosses
from passlens.ir import Module, Operation, Value
from passlens.ir.attributes import items
from passlens.ir.types import parse_type
from passlens.panels.model import Fact
from passlens.panels.notation import preview
from passlens.panels.transfers import route
from passlens.patterns import lazy_pattern
from passlens.pipeline import Document
from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.view import View
from passlens.wording import first_few
from passlens.workbench.bookmarks import bookmark
from passlens.workbench.facts import list_facts
from passlens.workbench.refs import MOST_LINKS, Json, as_drawn, cut, on_side, producer_ref, ref, some_refs

_LONGEST_VALUE = 4000
_SCALES_SHOWN = 4
_LINE_WIDTH = 40
_FLOAT = lazy_pattern(r"^\d+\.\d+(?:[eE][-+]?\d+)?$")


def details(document: Document, view: View, item: OpOrArg, side: str = "both") -> Json:
    """The details of an op or argument. In a comparison, they are those on the given side."""
    subject = view.subject
    status, changes = subject.status(item) or None, _changes(subject, item)
    item = on_side(subject, item, side)
    module, facts = subject.module_of(item), list_facts(document, subject, item)
    op = item if isinstance(item, Operation) else None
    callees = module.derived(Calls).callees.get(op, []) if op else []
    lit = (id for fact in facts if fact.lit for other in fact.links for id in view.elements_of(other))
    return {
        **ref(subject, item),
        "status": status,
        "bookmark": bookmark(document, subject, view.state.base, item) if op and document.has_passes else None,
        "facts": [_fact(subject, fact) for fact in (*_pins(view, item), *facts)],
        "changes": changes,
        "inputs": _inputs(subject, module, op) if op else [],
        "results": _results(subject, module, item),
        "attributes": _attributes(module, item.attributes),
        "callees": [{"role": one.role, "name": name} for one in callees if (name := subject.name_of(one.function))],
        "location": _location(module, op) if op else None,
        "related": list(dict.fromkeys(filter(None, lit))),
    }


def _location(module: Module, op: Operation) -> str | None:
    """The location as written, unless the facts already give it as a call stack or a name."""
    if not op.location or module.generated_labels or module.derived(Origins).of(op):
        return None
    return cut(module.resolve(op.location), _LONGEST_VALUE)[0]


def _pins(view: View, item: OpOrArg) -> Iterator[Fact]:
    """A pin is one node for all the ops and arguments that carry a value into, around or out of a box."""
    for title, members in view.plumbing_beside(item):
        if len(members) > 1:
            yield Fact("Pin", title, f"stands for these {len(members)}", members)


def _fact(subject: Subject, fact: Fact) -> Json:
    refs, more = some_refs(subject, fact.links)
    said = {"term": fact.term, "text": fact.text, "note": fact.note, "search": fact.search, "section": fact.section}
    return said | {"refs": refs, "more": more}


def _inputs(subject: Subject, module: Module, op: Operation) -> list[Json]:
    """The op's inputs, each under the name that its text gives it, with a link to its real producer."""
    dataflow, function = module.derived(Dataflow), module.function_of(op)
    waits = island.operands if (island := dataflow.island_of(op)) else ()
    returns = function and op.parent is function.op and terminator(op.block) is op
    names = module.derived(Names).of_results(function) if function and returns else []
    ports = []
    for index, written in enumerate((*op.operands, *waits)):
        value = dataflow.source(written)
        end = producer_ref(subject, value) | {"crossing": _crossing(module, value, op)}
        ports.append(_port(written, value.type or written.type, [end], names[index] if index < len(names) else None))
    return ports


def _results(subject: Subject, module: Module, item: OpOrArg) -> list[Json]:
    dataflow = module.derived(Dataflow)
    values = list(item.results) if isinstance(item, Operation) else [item]
    if isinstance(item, Operation) and (island := dataflow.island_of(item)):
        values += [value for value in island.results if value.control and value not in dataflow.forwarded]
    ports = []
    for value in values:
        source = dataflow.source(value)
        uses = dataflow.users(as_drawn(module, definer(source)))
        users = list(dict.fromkeys(user for used, user in uses if used is source))
        if users or not value.control:
            ends = [ref(subject, user) | {"crossing": _crossing(module, source, user)} for user in users[:MOST_LINKS]]
            ports.append(_port(value, value.type, ends) | {"more": len(users) - len(ends)})
    return ports


def _crossing(module: Module, value: Value, user: Operation) -> str | None:
    """`CPU:0 → GPU:0`, if the value must change devices to reach the op."""
    placements = module.derived(Placements)
    ends = placements.of(value).devices, placements.of(user).devices
    return route(module, *ends) if not value.control and crosses(*ends) else None


def _port(value: Value, type: str | None, ends: list[Json], result_name: str | None = None) -> Json:
    notes = [("Result name", result_name)] if result_name else []
    notes += _quantization(type) if type else []
    # A node's name is in the link beside it, so of `node:1` the port is enough.
    node = value.owner.label if value.owner and not value.block else None
    name = value.name.removeprefix("^").removeprefix(node) if node else value.name
    shown = type and _shortened(type)
    return {"name": name, "type": shown, "control": value.control, "notes": notes, "ends": ends, "more": 0}


def _shortened(type: str) -> str:
    """A per-axis quantized type lists every channel's scale."""
    return type if len(type) <= 300 else f"{type[:120]} … {type[-30:]}"


def _quantization(type: str) -> list[tuple[str, str]]:
    found = parse_type(type).quantization
    if found is None:
        return []
    zero_points = found.zero_points if len(set(found.zero_points)) > 1 else found.zero_points[:1]
    scales = [_FLOAT.sub(lambda match: f"{float(match[0]):.7g}", one) for one in found.scales]
    notes = [
        ("Storage", f"{found.storage}, {found.low} to {found.high}"),
        ("Stands for", found.expressed),
        ("Scale", first_few(scales, _SCALES_SHOWN)),
        ("Zero point", first_few(list(map(str, zero_points)), _SCALES_SHOWN)),
    ]
    return [*notes, ("Per axis", f"{found.axis}, with {len(found.scales):,} scales")] if found.axis else notes


def _attributes(module: Module, attributes: Mapping[str, str]) -> list[Json]:
    listed = []
    for name, value in attributes.items():
        text, omitted = cut(value, _LONGEST_VALUE)
        shown = text if omitted else _laid_out(text)
        listed.append({"name": name, "value": shown, "omitted": omitted, "preview": preview(module, value)})
    return listed


def _laid_out(value: str, indent: str = "") -> str:
    """A long dictionary, or a long list of anything but numbers, with an entry on each line."""
    head = re.match(r'(?:(?:"[^"]*"|[\w.$]+) = )?[\[{]', value)
    if len(value) <= _LINE_WIDTH or head is None or value[-1] not in "]}" or len(indent) > 8:
        return value
    parts = items(value[head.end() - 1 :])
    whole = head[0] + ", ".join(parts) + value[-1] == value
    if not whole or all(re.match(r"-?\d", part) for part in parts):
        return value
    lines = ",\n".join(f"{indent}  {_laid_out(part, indent + '  ')}" for part in parts)
    return f"{head[0]}\n{lines}\n{indent}{value[-1]}"


def _changes(subject: Subject, op: OpOrArg) -> list[Json]:
    if subject.diff is None or not isinstance(op, Operation):
        return []
    from passlens.diff.comparing.fields import changed_fields

    return [{"name": one.name, "old": one.old, "new": one.new} for one in changed_fields(subject.diff, op)]
