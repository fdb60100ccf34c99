"""Stepping to another pass with the view's selection, function, and what was opened and closed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from passlens.ir import Operation, Value
from passlens.pipeline import Document
from passlens.pipeline.history.selection import PATIENCE_SECONDS, Successor, successors
from passlens.scene.state import ViewState
from passlens.scene.subject import OpOrArg, Subject, choose_subject
from passlens.scene.view import View, build_view
from passlens.workbench.bookmarks import bookmark, bookmarked
from passlens.workbench.lineage import with_lineage
from passlens.workbench.notices import faulty_ops
from passlens.workbench.refs import as_drawn

_BRIEF_SECONDS = 0.2
"""For following any op but the selected one. After that time, the two dumps are compared directly."""
_SAMPLE = 20
"""How many of a group's ops are followed to find it again."""
_SHARE = 0.9
"""A group is found again if it holds this share of those ops."""
_DEEPEST = 12


def step(document: Document, view: View, dump: int, base: int | None) -> tuple[View, str | None]:
    """The view in another pass, and what to say about the selection there.

    The selection is always worked out from the op that the user picked, which `follow` keeps. So stepping back
    returns to that very op, whatever it became on the way and though some passes lack it.
    """
    old, state = view.subject, view.state
    selected = old.find(state.sel or "")
    followed = state.follow or (bookmark(document, old, state.base, selected) if selected else None)
    show = "graph" if state.show == "partitions" else state.show
    state = replace(state, dump=dump, base=base, show=show, follow=followed, sel=None, call=None, order=None)
    new, remark = choose_subject(document, state), None
    if followed:
        origin = bookmarked(document, followed)
        at_home = (origin.subject.dump, origin.base) == (dump, base)
        found = _Counterpart(origin.item) if at_home else _counterparts(document, origin.subject, [origin.item], new)[0]
        state = replace(state, sel=found and new.key(found.item), follow=None if at_home else followed)
        remark = _remark(origin.item, selected, found)
    elif faulty := faulty_ops(document, new):
        state = replace(state, sel=new.key(faulty[0]))
    return _carry(document, view, new, state), remark


def describe_followed(document: Document, view: View) -> str | None:
    """Which op is followed, where the selection does not make that plain."""
    if not view.state.follow:
        return None
    origin, selected = bookmarked(document, view.state.follow), view.subject.find(view.state.sel or "")
    name = f"{origin.item.name} of {document.dumps[origin.subject.dump].title}"
    if selected is None:
        return f"{name} is not in this dump"
    return None if selected.name == origin.item.name else f"Following {name}"


def counterparts(
    document: Document, old: Subject, items: Sequence[OpOrArg], new: Subject, seconds: float = PATIENCE_SECONDS
) -> list[OpOrArg | None]:
    """Each op or argument as it is in another pass, where it may be only on the before side of the diff."""
    return [found.item if found else None for found in _counterparts(document, old, items, new, seconds)]


def carry_key(document: Document, old: Subject, key: str | None, new: Subject) -> str | None:
    item = old.find(key) if key else None
    other = item and counterparts(document, old, [item], new, _BRIEF_SECONDS)[0]
    return new.key(other) if other else None


class _Counterpart(NamedTuple):
    item: OpOrArg
    note: str = ""
    """How it is related, unless it is the same op."""
    certain: bool = True


def _counterparts(
    document: Document, old: Subject, items: Sequence[OpOrArg], new: Subject, seconds: float = PATIENCE_SECONDS
) -> list[_Counterpart | None]:
    owners = [item if isinstance(item, Operation) else item.owner for item in items]
    found: dict[Operation | None, Successor] = {}
    for target in new.modules:
        for module in old.modules:
            ops = [op for op in owners if op and op not in found and old.module_of(op) is module]
            followed = successors(document, module, ops, target, seconds) if ops else []
            found |= {op: other for op, other in zip(ops, followed, strict=True) if other}

    def counterpart(item: OpOrArg, successor: Successor | None) -> _Counterpart | None:
        if successor is None or (same := same_place(item, successor.op)) is None:
            return None
        return _Counterpart(new.latest(as_drawn(new.module_of(same), same)), successor.note, successor.certain)

    return [counterpart(item, found.get(op)) for item, op in zip(items, owners, strict=True)]


def _remark(picked: OpOrArg, selected: OpOrArg | None, found: _Counterpart | None) -> str | None:
    """What to tell the user about the selection after a step; None if it is still the same kind of op."""
    if found is None:
        lost = f"{picked.name} is not in this dump. It will be selected again in a pass that has it."
        return lost if selected else None
    if not found.note:
        return f"Back at {picked.name}." if selected and selected.name != found.item.name else None
    is_news = selected is None or selected.name != found.item.name or selected is picked or not found.certain
    return f"{found.note}." if is_news else None


def _carry(document: Document, view: View, new: Subject, state: ViewState) -> View:
    """The new view with the old one's focus, and with the groups open or closed that hold the same ops.

    `state` is the old view's own, with the new dump and the selection already in it.
    """
    of, to = (carry_key(document, view.subject, key, new) for key in (state.of, state.to))
    focus = state.focus if state.focus == "lineage" or (of and (to or state.focus != "path")) else None
    # With no op to stay on, a pass opens where it changed something.
    stays = not (state.sel or focus) and (new.changes[state.fn] or not any(map(new.changes.get, new.versions)))
    bare = replace(state, focus=focus, of=focus and of, to=focus and to, open=(), closed=())
    bare = replace(bare, fn=state.fn if stays else None)
    if focus == "lineage":
        new, bare = with_lineage(document, new, bare)
    carried = build_view(new, bare)
    opened, closed = ([_sample(document, view, key, new) for key in keys] for keys in (state.open, state.closed))
    for _ in range(_DEEPEST):
        keys = [
            key for key, is_open, ops in _groups(carried) if not is_open and any(_holds(ops, one) for one in opened)
        ]
        if not (keys := [key for key in keys if key not in (*carried.state.open, *carried.state.closed)]):
            break
        carried = build_view(new, replace(carried.state, open=(*carried.state.open, *keys)))
    shut = []
    for key, sample in zip(state.closed, closed, strict=True):
        size = len(view.members(key))
        alike = [(abs(len(ops) - size), other) for other, _, ops in _groups(carried) if _holds(ops, sample)]
        shut += [other for difference, other in sorted(alike)[:1] if difference <= size]
    still_open = tuple(key for key in carried.state.open if key not in shut)
    return build_view(new, replace(carried.state, open=still_open, closed=tuple(shut))) if shut else carried


def same_place(item: OpOrArg, owner: Operation) -> OpOrArg | None:
    if not isinstance(item, Value):
        return owner
    return next((argument for argument in owner.arguments() if _place(argument) == _place(item)), None)


def _place(argument: Value) -> tuple[int | None, ...]:
    block = argument.block
    return (block.region.index, block.index, argument.index) if block and block.region else ()


def _sample(document: Document, view: View, key: str, new: Subject) -> list[OpOrArg]:
    """A few of a group's ops as they are in the new dump, by which to find the group there."""
    members = view.members(key)
    spread = members[:: max(1, len(members) // _SAMPLE)]
    return list(filter(None, counterparts(document, view.subject, spread, new, _BRIEF_SECONDS)))


def _groups(view: View) -> list[tuple[str, bool, set[OpOrArg]]]:
    return [(key, is_open, set(view.members(key))) for key, is_open in view.groups().items()]


def _holds(ops: set[OpOrArg], sample: list[OpOrArg]) -> bool:
    return bool(sample) and sum(item in ops for item in sample) >= _SHARE * len(sample)
