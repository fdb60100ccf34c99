"""How one element shows both sides of a diff."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from passlens.analysis.dataflow import Dataflow, data_only
from passlens.ir import Operation
from passlens.scene.display.labels import WIDEST
from passlens.scene.model import Label, Side, Status
from passlens.scene.subject import Subject
from passlens.wording import head

T = TypeVar("T")
STATUS_OF_SIDE: dict[Side, Status] = {"": "", "before": "removed", "after": "added"}


def only_side(subject: Subject, sides: Iterable[str]) -> Side:
    found = set(sides)
    if subject.diff is None or len(found) != 1:
        return ""
    return "before" if "before" in found else "after"


def combine(labels: Mapping[str, Label], both: Label | None = None) -> tuple[Label, tuple[Label, Label] | None]:
    """The label for both sides at once, and one for each side if they differ from it."""
    after = labels.get("after") or labels["before"]
    before = labels.get("before", after)
    both = both or after
    return both, None if before == after == both else (before, after)


def contrast(labels: Mapping[str, Label], subject: Subject, op: Operation | None, nothing: str) -> Label | None:
    """The later label of the `op`, saying what was different before. `nothing` is the word for no device or value."""
    if len(labels) < 2:
        return None
    before, after = labels["before"], labels["after"]
    gone = [line for line in before.lines if line not in after.lines]
    lines = []
    for line in after.lines:
        # A value or a callee that changed is one line.
        old = next((one for one in gone if line not in before.lines and one[:1] == line[:1] in "=@"), None)
        lines.append(f"{old} → {line.removeprefix('= ')}" if old else line)
    if (before.prefix, before.title) != (after.prefix, after.title):
        lines.append(f"was {before.prefix}{before.title}")
    versions = (op, subject.earlier(op)) if op else ()
    untyped = "no result" if any(isinstance(one, Operation) and not data_only(one.results) for one in versions) else "?"
    left, right = arrow(before.left, after.left, untyped), arrow(before.right, after.right, nothing)
    return after._replace(lines=(*lines, *(_remarks_on(subject, op) if op else ())), left=left, right=right)


def contrast_titles(labels: Mapping[str, Label]) -> Label | None:
    """For a pin or a badge, which is one line."""
    if len(labels) < 2:
        return None
    before, after = labels["before"], labels["after"]
    title = _both_titles(before.title, after.title)
    left, right = arrow(before.left, after.left, "?"), arrow(before.right, after.right, "one device")
    return after._replace(title=after.title if before.title == after.title else title, left=left, right=right)


def _both_titles(before: str, after: str) -> str:
    """Without repeating what they share: `const 1 → 2`, `i = 0 to 8 step 4 → 2` or `3 → 8 constants`."""
    old, new = before.split(" "), after.split(" ")
    if old[:-1] == new[:-1]:
        return f"{before} → {new[-1]}"
    if old[1:] == new[1:] and old[0].isdecimal():
        return f"{old[0]} → {after}"
    shared = next((at + 1 for at, word in enumerate(new[:2]) if word in ("const", "=")), 0)
    return f"{before} → {' '.join(new[shared:]) if old[:shared] == new[:shared] else after}"


def arrow(before: str, after: str, nothing: str) -> str:
    return after if before == after else f"{before or nothing} → {after or nothing}"


def _remarks_on(subject: Subject, op: Operation) -> Iterator[str]:
    """The changes that an op's own text does not show."""
    diff = subject.diff
    changes = diff.changes.get(op, ()) if diff else ()
    if other := [change for change in changes if change in ("attributes", "operands", "order")]:
        yield f"{', '.join(other)} changed"
    if diff is None or "parent" not in changes:
        return
    earlier = diff.before_of[op]
    holder = earlier.parent
    if holder is None or subject.name_of(diff.before.function_of(earlier)) != subject.name_of(
        diff.after.function_of(op)
    ):
        return
    if holder.traits.function:
        # Where a new box took it in, that goes without saying.
        yield from ["was at the top level"] if op.parent in diff.before_of else []
    elif not diff.before.derived(Dataflow).sole_op(holder):
        place = diff.before.position(holder)
        yield f"was in {head(holder.name, WIDEST)}" + (f", line {place[0]}" if place else "")


def split_by_side(
    subject: Subject, items: list[T], side: Callable[[T], str], identity: Callable[[T], Hashable]
) -> dict[Side, list[T]]:
    """What both sides have goes under the empty side, with its twin."""
    if subject.diff is None:
        return {"": items}
    keys = [(side(item), identity(item)) for item in items]
    counts = Counter(keys)
    shared = Counter({key: min(counts["before", key[1]], counts["after", key[1]]) for key in counts})
    found: dict[Side, list[T]] = {}
    for item, key in zip(items, keys, strict=True):
        shared[key] -= 1
        found.setdefault("" if shared[key] >= 0 else only_side(subject, key[:1]), []).append(item)
    return found


def strongest(statuses: Iterable[Status]) -> Status:
    """For an element that both sides have, from the statuses of the ops that it stands for."""
    found = set(statuses) - {""}
    return "" if not found else "moved" if found == {"moved"} else "changed"
