"""The entries of an op's history: which pass, what it did, and where to look."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from passlens.ir import Operation
from passlens.ir.keys import Keys
from passlens.pipeline.document import Document
from passlens.pipeline.dump import Dump
from passlens.pipeline.history.addresses import Place, Places
from passlens.pipeline.history.selection import source_of
from passlens.pipeline.states.runs import Run
from passlens.pipeline.states.versions import Version

if TYPE_CHECKING:
    from passlens.diff.result import Diff

Kind = Literal["present", "created", "changed", "moved", "removed", "replaced", "lost"]
_NAMES_SHOWN = 3
_VALUE_LENGTH = 60


@dataclass(frozen=True)
class Event:
    kind: Kind
    """`present`: in the first dump that could hold it. `lost`: it cannot be followed further."""
    title: str
    """The pass."""
    detail: str
    dump: int
    key: str | None = None
    """The op in that dump's view. It starts with `-` if the op is only on the view's before side."""
    base: int | None = None
    """The dump to compare with, where that is not the pass's own input."""


class Events:
    """Get one with `document.derived(Events)`."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._made: dict[Hashable, Event] = {}
        self._keys: dict[Hashable, str | None] = {}

    def known(self, before: Version, dump: Dump, old: Place | None, new: Place | None) -> bool:
        return (before, dump, old, new) in self._made

    def at_step(self, before: Version, dump: Dump, old: Place | None, new: Place | None) -> Event:
        """What happened to the op between its last known state and this dump."""
        if not self.known(before, dump, old, new):
            self._made[before, dump, old, new] = self._make(before, dump, old, new)
        return self._made[before, dump, old, new]

    def first_seen(self, dump: Dump, place: Place) -> Event:
        return Event("present", dump.title, "the first dump that holds it", *self._alone(dump, place))

    def partitioned(self, dump: Dump, place: Place, created: bool) -> Event:
        where = (dump.stream or "").removeprefix(dump.partition_of or "").removeprefix("_partition_").strip("_ ")
        kind: Kind = "created" if created else "moved"
        return Event(kind, "partition", f"in {where.removeprefix('on ')}", *self._alone(dump, place))

    def converted(self, dump: Dump, place: Place) -> Event:
        title = "import to MLIR" if dump.format == "mlir" else "export to GraphDef"
        return Event("moved", title, "", *self._alone(dump, place))

    def lost(self, dump: Dump) -> Event:
        return Event("lost", dump.title, "this dump or the one before it cannot be read to its end", dump.index)

    def _alone(self, dump: Dump, place: Place) -> tuple[int, str | None, int]:
        return dump.index, self._key(Version(dump), place), dump.index

    def _make(self, before: Version, dump: Dump, old: Place | None, new: Place | None) -> Event:
        document = self._document
        diff = document.compare(before, Version(dump), keep=False)
        kind, detail = _describe(
            diff, old and diff.before.derived(Places).find(old), new and diff.after.derived(Places).find(new)
        )
        earlier = source_of(document, before, old) if old else _last_dump_of(before, new)
        run = self._culprit(earlier, dump)
        if run and run.input and run.output and (key := self._key_in(run.input, run.output, old, new)):
            return Event(kind, run.last.title, detail, run.last.index, key)
        # No pass's own comparison shows this state of the op.
        title = run.last.title if run else f"between {earlier.title} and {dump.title}"
        key = self._key_in(*document.common_ground(earlier, dump), old, new)
        return Event(kind, title, detail, dump.index, key, earlier.index)

    def _key_in(self, before: Version, after: Version, old: Place | None, new: Place | None) -> str | None:
        return self._key(after, new) if new else self._key(before, old, "-") if old else None

    def _culprit(self, earlier: Dump, dump: Dump) -> Run | None:
        """A change that first shows in a before dump was made by an earlier pass, or by one around both."""
        runs = self._document.runs
        run, last = runs.of[dump], runs.of[earlier]
        if dump.when != "before":
            return run.mixed_with or run
        if last.mixed_with:
            return last.mixed_with
        return last if last.after is None and self._document.changed(earlier.index) else run.parent

    def _key(self, version: Version, place: Place, prefix: str = "") -> str | None:
        if (version.dump, version.key, place) not in self._keys:
            module = self._document.read(version, keep=False)
            op = module.derived(Places).find(place)
            self._keys[version.dump, version.key, place] = module.derived(Keys).of(op) if op else None
        key = self._keys[version.dump, version.key, place]
        return key and prefix + key


def _last_dump_of(state: Version, place: Place | None) -> Dump:
    """The dump that last showed the function in which a new op appears."""
    symbol = place.owner.symbol if place else None
    showing = (part.dump for part in state.parts() if symbol == part.top.symbol or symbol in part.top.symbols)
    return next(showing, state.dump)


def _describe(diff: Diff, old: Operation | None, new: Operation | None) -> tuple[Kind, str]:
    from passlens.diff.comparing.fields import changed_fields

    if (old or new) in diff.implied:
        return ("present", "first written out here") if old is None else ("lost", "only implied from here on")
    if old is None:
        sources = diff.derived.get(new, []) if new else []
        return "created", f"from {_names(sources)}" if sources else ""
    if new is None:
        heirs = [op for op, sources in diff.derived.items() if old in sources]
        return ("replaced", f"by {_names(heirs)}") if heirs else ("removed", "")
    changes = diff.changes.get(new, ())
    parts = [_move(old, new)] if "parent" in changes else ["among its siblings"] if "order" in changes else []
    for field in changed_fields(diff, new):
        if field.change not in ("parent", "order"):
            short = field.change != "operands" and max(len(field.old or ""), len(field.new or "")) <= _VALUE_LENGTH
            values = "added" if field.old is None else "removed" if field.new is None else "changed"
            parts.append(
                f"{field.name}: {field.old} → {field.new}"
                if short and values == "changed"
                else f"{field.name} {values}"
            )
    more = [f"{len(parts) - _NAMES_SHOWN} more"] if len(parts) > _NAMES_SHOWN else []
    return "moved" if "parent" in changes or changes == ("order",) else "changed", "; ".join(
        parts[:_NAMES_SHOWN] + more
    )


def _move(old: Operation, new: Operation) -> str:
    was, now = ([f"@{op.label}" if op.label else op.name for op in one.ancestors()] for one in (old, new))
    was, now = ([name for name in names if name != "builtin.module"] for names in (was, now))
    if entered := [name for name in now if name not in was]:
        return f"into {' ▸ '.join(reversed(entered))}"
    left = [name for name in was if name not in now]
    return f"out of {left[-1]}" if left else f"to another {now[0]}" if now else "to another module"


def _names(ops: Sequence[Operation]) -> str:
    counts = Counter(op.name for op in sorted(ops, key=lambda op: not op.operands))  # Constants and the like say least.
    names = [name if count == 1 else f"{count} × {name}" for name, count in counts.items()]
    return ", ".join(names[:_NAMES_SHOWN]) + (" and more" if len(names) > _NAMES_SHOWN else "")
