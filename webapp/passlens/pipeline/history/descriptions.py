"""What a pass did to one op, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from passlens.diff.comparing.fields import changed_fields
from passlens.diff.result import MOVES, Diff
from passlens.ir import Operation
from passlens.pipeline.history.pass_diffs import Relation, carried_along

EventKind = Literal["present", "created", "changed", "moved", "removed", "replaced", "lost"]
_SHOWN = 3
_VALUE_LENGTH = 60


def describe(
    diff: Diff, op: Operation, relatives: Sequence[tuple[Operation, Relation]], forward: bool
) -> tuple[EventKind, str]:
    """The op is on the side that the history comes from, and its relatives are on the other, the main one first."""
    if op in diff.implied:
        return ("lost", "only implied from here on") if forward else ("present", "first written out here")
    if not relatives and op in diff.untraced:
        return "lost", "without locations, it cannot be told which of the new ops came of it"
    if not relatives:
        return "removed" if forward else "created", ""
    main, relation = relatives[0]
    if relation == "same":
        copies = sum(how == "copy" for _, how in relatives) if forward else 0
        return _changes(diff, *((op, main) if forward else (main, op)), copies)
    alike = [other for other, how in relatives if how == relation]
    where = _entered(op, main) if forward else ""
    if relation == "copy":
        many = "a copy" if len(alike) == 1 else f"{len(alike):,} copies"
        return ("replaced", f"by {many}{where}") if forward else ("created", f"as a copy of {main.name}")
    if relation == "merged" and forward:
        return "replaced", "by an identical op" if op in diff.duplicates else f"by {main.name}, which took it in{where}"
    if relation == "possible":
        which = f"one of {_names(alike)}" if len(alike) > 1 else main.name
        return ("replaced", f"perhaps by {which}{where}") if forward else ("created", f"perhaps from {which}")
    if not forward:
        return "created", f"from {_names(alike)}"
    partners = [source for source in diff.derived.get(main, ()) if source is not op and _is_telling(source)]
    return "replaced", f"by {_names(alike)}{where}" + (f", together with {_names(partners)}" if partners else "")


def _changes(diff: Diff, old: Operation, new: Operation, copies: int) -> tuple[EventKind, str]:
    changes = diff.changes.get(new, ())
    changes += ("parent",) if new in carried_along(diff) else ()
    parts = [_move(old, new)] if "parent" in changes else ["among its siblings"] if "order" in changes else []
    parts += ["copied" if copies == 1 else f"copied {copies:,} times"] if copies else []
    for field in changed_fields(diff, new):
        if field.change not in MOVES:
            how = "added" if field.old is None else "removed" if field.new is None else "changed"
            is_short = field.change != "operands" and max(len(field.old or ""), len(field.new or "")) <= _VALUE_LENGTH
            shows_values = is_short and how == "changed"
            parts.append(f"{field.name}: {field.old} → {field.new}" if shows_values else f"{field.name} {how}")
    more = [f"{len(parts) - _SHOWN} more"] if len(parts) > _SHOWN else []
    return "moved" if "parent" in changes or changes == ("order",) else "changed", "; ".join(parts[:_SHOWN] + more)


def _holders(op: Operation) -> list[str]:
    return [f"@{one.label}" if one.label else one.name for one in op.ancestors() if not one.traits.module]


def _entered(old: Operation, new: Operation) -> str:
    was = _holders(old)
    return next((f" in {name}" for name in _holders(new) if name[0] == "@" and name not in was), "")


def _move(old: Operation, new: Operation) -> str:
    was, now = _holders(old), _holders(new)
    if entered := [name for name in now if name not in was]:
        return f"into {' ▸ '.join(dict.fromkeys(reversed(entered)))}"
    left = [name for name in was if name not in now]
    if left:
        return f"out of {left[-1]}"
    return "to another block" if old.block.index != new.block.index else f"to another {now[0] if now else 'module'}"


def _names(ops: Sequence[Operation]) -> str:
    telling = list(filter(_is_telling, ops)) or ops
    names = [
        name if count == 1 else f"{count:,} × {name}" for name, count in Counter(op.name for op in telling).items()
    ]
    return ", ".join(names[:_SHOWN]) + (" and more" if len(names) > _SHOWN else "")


def _is_telling(op: Operation) -> bool:
    """Constants, terminators and tuples say least, and are named only if there is nothing else."""
    traits = op.traits
    return not (traits.constant or traits.terminator or traits.packs or traits.picks)
