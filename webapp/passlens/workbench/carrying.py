"""Taking a view along to another pass: its function, its selection, and what was opened and closed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from passlens.ir import Operation, Value
from passlens.pipeline import Document
from passlens.pipeline.history.selection import follow
from passlens.scene.state import ViewState
from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.view import View, build_view

_SAMPLE = 20
"""How many of a group's ops are followed to find it again."""
_SHARE = 0.9
_DEEPEST = 12


def counterparts(document: Document, old: Subject, things: Sequence[OpOrArg], new: Subject) -> list[OpOrArg | None]:
    """What each op or argument is in another pass, be it only on the before side of that pass's diff."""
    owners = [thing if isinstance(thing, Operation) else thing.owner for thing in things]
    found: dict[Operation | None, Operation] = {}
    for target in new.modules:
        for module in old.modules:
            ops = [op for op in owners if op and op not in found and old.module_of(op) is module]
            followed = follow(document, module, ops, target) if ops else []
            found |= {op: other for op, other in zip(ops, followed, strict=True) if other}
    same = [_same_place(thing, found[op]) if op in found else None for thing, op in zip(things, owners, strict=True)]
    return [thing and new.latest(thing) for thing in same]


def carry_key(document: Document, old: Subject, key: str | None, new: Subject) -> str | None:
    thing = old.find(key) if key else None
    other = thing and counterparts(document, old, [thing], new)[0]
    return new.key(other) if other else None


def carry(document: Document, scene: View, new: Subject, state: ViewState) -> ViewState:
    """`state` is the scene's own, with the new dump and the selection already in it."""
    of, to = (carry_key(document, scene.subject, key, new) for key in (state.of, state.to))
    focus = state.focus if of and (to or state.focus != "path") else None
    # With no op to stay on, a pass opens where it changed something.
    stays = not (state.sel or focus) and (new.changes[state.fn] or not any(map(new.changes.get, new.versions)))
    bare = replace(state, focus=focus, of=focus and of, to=focus and to, open=(), closed=())
    carried = build_view(new, replace(bare, fn=state.fn if stays else None))
    opened, closed = ([_sample(document, scene, key, new) for key in keys] for keys in (state.open, state.closed))
    for _ in range(_DEEPEST):
        keys = [
            key for key, is_open, ops in _groups(carried) if not is_open and any(_holds(ops, one) for one in opened)
        ]
        if not (keys := [key for key in keys if key not in (*carried.state.open, *carried.state.closed)]):
            break
        carried = build_view(new, replace(carried.state, open=(*carried.state.open, *keys)))
    shut = []
    for key, sample in zip(state.closed, closed, strict=True):
        size = len(scene.members(key))
        alike = [(abs(len(ops) - size), other) for other, _, ops in _groups(carried) if _holds(ops, sample)]
        shut += [other for difference, other in sorted(alike)[:1] if difference <= size]
    return replace(carried.state, open=tuple(key for key in carried.state.open if key not in shut), closed=tuple(shut))


def _same_place(thing: OpOrArg, owner: Operation) -> OpOrArg | None:
    if not isinstance(thing, Value):
        return owner
    blocks = (block for region in owner.regions for block in region.blocks)
    place = _place(thing)
    return next((argument for block in blocks for argument in block.arguments if _place(argument) == place), None)


def _place(argument: Value) -> tuple[int | None, ...]:
    block = argument.block
    return (block.region.index, block.index, argument.index) if block and block.region else ()


def _sample(document: Document, scene: View, key: str, new: Subject) -> list[OpOrArg]:
    members = scene.members(key)
    spread = members[:: max(1, len(members) // _SAMPLE)]
    return list(filter(None, counterparts(document, scene.subject, spread, new)))


def _groups(scene: View) -> list[tuple[str, bool, set[OpOrArg]]]:
    return [(key, is_open, set(scene.members(key))) for key, is_open in scene.groups().items()]


def _holds(ops: set[OpOrArg], sample: list[OpOrArg]) -> bool:
    return bool(sample) and sum(thing in ops for thing in sample) >= _SHARE * len(sample)
