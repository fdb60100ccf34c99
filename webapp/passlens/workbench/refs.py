"""How panels name an op or an argument."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from passlens.analysis.dataflow import Dataflow
from passlens.analysis.names import Names
from passlens.ir import Module, Operation
from passlens.scene.subject import OpOrArg, Subject

Json = dict[str, Any]
_MOST_LINKS = 200


def name_and_label(module: Module, thing: OpOrArg) -> tuple[str, str | None]:
    names = module.derived(Names)
    if isinstance(thing, Operation):
        return thing.name, names.of(thing)
    return (thing.name or "argument"), names.of_argument(thing) if thing.block else "undefined"


def ref(subject: Subject, thing: OpOrArg) -> Json:
    name, label = name_and_label(subject.module_of(thing), thing)
    return {"key": subject.key(thing), "name": name, "label": label}


def some_refs(subject: Subject, things: Iterable[OpOrArg]) -> tuple[list[Json], int]:
    """Links to the first of the things, and how many more there are."""
    distinct = list(dict.fromkeys(things))
    return [ref(subject, thing) for thing in distinct[:_MOST_LINKS]], max(0, len(distinct) - _MOST_LINKS)


def as_drawn(module: Module, thing: OpOrArg) -> OpOrArg:
    """An island of one op is drawn as that op."""
    return (module.derived(Dataflow).sole_op(thing) or thing) if isinstance(thing, Operation) else thing


def line_of(module: Module, thing: OpOrArg) -> int | None:
    op = thing if isinstance(thing, Operation) else thing.owner
    position = module.position(op) if op else None
    return position[0] if position else None


def cut(text: str, length: int) -> tuple[str, int]:
    """The start of a text, and how many characters that leaves out."""
    return text[:length], max(0, len(text) - length)
