"""Everything about one op or argument."""

from __future__ import annotations

import re
from collections.abc import Mapping

from passlens.analysis import types
from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import Dataflow, definer, terminator
from passlens.analysis.names import Names
from passlens.ir import Module, Operation, Value
from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.view import View
from passlens.workbench import constants
from passlens.workbench.changes import status_of
from passlens.workbench.facts import Facts
from passlens.workbench.refs import Json, as_drawn, cut, ref, some_refs

_LONGEST_VALUE = 4000
_SCALES_SHOWN = 4
_FLOAT = re.compile(r"^\d+\.\d+(?:[eE][-+]?\d+)?$")


def details(scene: View, thing: OpOrArg) -> Json:
    subject = scene.subject
    module, facts = subject.module_of(thing), Facts(subject, thing)
    op = thing if isinstance(thing, Operation) else None
    callees = module.derived(Calls).callees.get(op, []) if op else []
    related = list(dict.fromkeys(filter(None, map(scene.element_of, facts.related()))))
    return {
        **ref(subject, thing),
        "status": status_of(subject, thing),
        "facts": facts.listed(),
        "changes": _changes(subject, op) if op else [],
        "inputs": _inputs(subject, module, op) if op else [],
        "results": _results(subject, module, thing),
        "attributes": _attributes(module, thing.attributes),
        "callees": [{"role": one.role, "name": name} for one in callees if (name := subject.name_of(one.function))],
        "location": cut(module.resolve(op.location), _LONGEST_VALUE)[0] if op and op.location else None,
        "related": related,
    }


def _inputs(subject: Subject, module: Module, op: Operation) -> list[Json]:
    values = module.derived(Dataflow).inputs(op)
    function = module.function_of(op)
    returns = function and op.parent is function.op and terminator(op.block) is op
    names = module.derived(Names).of_results(function) if function and returns else []
    return [
        _port(subject, value, [as_drawn(module, definer(value))], names[index] if index < len(names) else None)
        for index, value in enumerate(values)
    ]


def _results(subject: Subject, module: Module, thing: OpOrArg) -> list[Json]:
    dataflow = module.derived(Dataflow)
    values = list(thing.results) if isinstance(thing, Operation) else [thing]
    if isinstance(thing, Operation) and thing.parent and dataflow.sole_op(thing.parent) is thing:
        values += [value for value in thing.parent.results if value.control and value not in dataflow.forwarded]
    ports = []
    for value in values:
        source = dataflow.source(value)
        users = [user for used, user in dataflow.users(as_drawn(module, definer(source))) if used is source]
        if users or not value.control:
            ports.append(_port(subject, value, users))
    return ports


def _port(subject: Subject, value: Value, ends: list[OpOrArg] | list[Operation], name: str | None = None) -> Json:
    refs, more = some_refs(subject, ends)
    notes = [("Result name", name)] if name else []
    type = value.type and _shortened(value.type)
    notes += _quantization(value.type) if value.type else []
    # A node's name is in the link beside it, so of `node:1` the port is enough.
    node = (
        value.owner.label if value.owner and not value.block and subject.module_of(value).format == "graphdef" else None
    )
    written = value.name.removeprefix("^").removeprefix(node) if node else value.name
    return {"name": written, "type": type, "control": value.control, "notes": notes, "ends": refs, "more": more}


def _shortened(type: str) -> str:
    """A per-axis quantized type lists every channel's scale."""
    return type if len(type) <= 300 else f"{type[:120]} … {type[-30:]}"


def _quantization(type: str) -> list[tuple[str, str]]:
    found = types.quantization(type)
    if found is None:
        return []
    zero_points = found.zero_points if len(set(found.zero_points)) > 1 else found.zero_points[:1]
    notes = [
        ("Storage", f"{found.storage}, {found.low} to {found.high}"),
        ("Stands for", found.expressed),
        (
            "Scale",
            _first_few(tuple(_FLOAT.sub(lambda match: f"{float(match[0]):.7g}", one) for one in found.scales)),
        ),
        ("Zero point", _first_few(zero_points)),
    ]
    return [*notes, ("Per axis", f"{found.axis}, with {len(found.scales):,} scales")] if found.axis else notes


def _first_few(values: tuple[object, ...]) -> str:
    return ", ".join(map(str, values[:_SCALES_SHOWN])) + ", …" * (len(values) > _SCALES_SHOWN)


def _attributes(module: Module, attributes: Mapping[str, str]) -> list[Json]:
    listed = []
    for name, value in attributes.items():
        text, omitted = cut(value, _LONGEST_VALUE)
        shown = text if omitted else constants.laid_out(text)
        listed.append({"name": name, "value": shown, "omitted": omitted, "preview": constants.preview(module, value)})
    return listed


def _changes(subject: Subject, op: Operation) -> list[Json]:
    if subject.diff is None:
        return []
    from passlens.diff.comparing.fields import changed_fields

    return [{"name": one.name, "old": one.old, "new": one.new} for one in changed_fields(subject.diff, op)]
