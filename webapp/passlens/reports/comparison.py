"""Two inputs compared: two modules, two files of several, or the ends of two runs of a compiler."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from passlens.activity import activity
from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import Dataflow
from passlens.diff import compare
from passlens.diff.comparing.fields import FieldChange, changed_fields
from passlens.diff.counts import Counts, countable, statuses, tally
from passlens.diff.ignoring import NOTHING, Ignored
from passlens.diff.result import Diff
from passlens.errors import InputError
from passlens.inputs.files import base_name
from passlens.ir import Module, Operation
from passlens.ir.collector import collector_paused
from passlens.pipeline import Document, Dump, join_sides
from passlens.pipeline.dump import failed_passes
from passlens.pipeline.states.sameness import overlap
from passlens.pipeline.states.versions import Version
from passlens.reports.two_runs import last_states, nothing_like

if TYPE_CHECKING:
    from passlens.search.matches import Match


class Part(NamedTuple):
    heading: str
    """Empty if there is just one."""
    diff: Diff


class OpReference(NamedTuple):
    name: str
    line: int | None
    label: str | None
    function: str | None
    op: Operation

    @classmethod
    def to(cls, module: Module, op: Operation) -> OpReference:
        place = module.place(op)
        return cls(op.name, place[1] if place else None, op.label, module.function_name(op), op)


class ChangedOp(NamedTuple):
    before: OpReference
    after: OpReference
    changes: tuple[str, ...]
    fields: list[FieldChange]


class Comparison:
    def __init__(self, parts: list[Part], runs: Document | None = None, partial: bool = False) -> None:
        self.parts = parts
        self.runs = runs
        """Both runs as one document, if the inputs are runs."""
        self.partial = partial or not all(diff.conclusive for _, diff in parts)
        """Something could not be read, so finding no difference proves nothing."""
        self.earlier_files: list[str] = []
        """The plain files that were taken for steps on the way to a last one, and so were not compared."""
        self.may_stop_early = False
        """A module differs from the last dump of a log, which may not be the end of its run."""

    @classmethod
    def of(cls, first: Document, second: Document, ignored: Ignored = NOTHING, partial: bool = False) -> Comparison:
        both = join_sides([first.dumps, second.dumps], f"{first.title} → {second.title}")
        partial |= failed_passes(first.dumps) != failed_passes(second.dumps)
        for one, other in ((first, second), (second, first)):
            # A file that is empty or garbled is not a program that has gone.
            partial |= not _file_names(other).isdisjoint(base_name(name) for name, _ in one.skipped)
        if _share_a_file(first, second):
            return cls(list(_module_by_module(first, second, ignored)), partial=partial)
        if first.has_passes != second.has_passes and 1 in (len(first.dumps), len(second.dumps)):
            run = first if first.has_passes else second
            ends = _last_dumps(run)
            parts = list(_with_last_states(first, second, ends, ignored))
            found = cls(parts, partial=partial or any(last.when == "before" for last in ends))
            found.may_stop_early = found.differs and _may_stop_early(run)
            found.partial |= found.may_stop_early
            found.earlier_files = [dump.file for dump in run.dumps if dump.origin == "file" and dump not in ends]
            return found
        if both.kind != "runs":
            _require_as_many(first, second)
            return cls(list(_module_by_module(first, second, ignored)), partial=partial)
        with activity("Aligning the runs"):
            partial |= both.alignment.ends_alike is None or any(end.stops_early for end in both.alignment.ends)
        return cls([Part(*entry) for entry in last_states(both, ignored)], both, partial)

    @property
    def differs(self) -> bool:
        return any(diff.differs for _, diff in self.parts)

    @property
    def counts(self) -> Counts:
        return tally(status for _, diff in self.parts for status in statuses(diff).values())

    @property
    def added(self) -> list[OpReference]:
        return [OpReference.to(diff.after, op) for _, diff in self.parts for op in countable(diff.added)]

    @property
    def removed(self) -> list[OpReference]:
        return [OpReference.to(diff.before, op) for _, diff in self.parts for op in countable(diff.removed)]

    @property
    def changed(self) -> list[ChangedOp]:
        """Moved ops too."""
        return [
            ChangedOp(
                OpReference.to(diff.before, diff.before_of[op]),
                OpReference.to(diff.after, op),
                kinds,
                changed_fields(diff, op),
            )
            for _, diff in self.parts
            for op, kinds in diff.changes.items()
        ]

    def sources(self, added: OpReference) -> list[OpReference]:
        """The ops that an added op was made from; empty if there are none, or they cannot be told."""
        return [OpReference.to(diff.before, old) for _, diff in self.parts for old in diff.derived.get(added.op, ())]

    def find(self, query: str) -> list[Match]:
        """The added and changed ops that a search finds. Raises `PasslensError` for one that looks mistyped."""
        from passlens.search.matches import find_matches
        from passlens.search.query import check_strictly

        check_strictly(query)
        found = []
        for _, diff in self.parts:
            touched = {*diff.added, *diff.changes, *_run_more_often(diff)}
            # A search finds the op in an island of one, but its control inputs are the island's.
            touched.update(filter(None, map(diff.after.derived(Dataflow).sole_op, diff.changes)))
            found += [match for match in find_matches(diff.after, query) if match.item in touched]
        return found

    def __repr__(self) -> str:
        return f"<passlens.Comparison: {', '.join(f'{count} {name}' for name, count in vars(self.counts).items())}>"


def _last_dumps(run: Document) -> list[Dump]:
    """Each program's last dump. A stream that another one continues or contains is no program of its own."""
    latest: dict[str | None, Dump] = {}
    earlier_inputs = []
    for dump in run.dumps:
        if dump in run.runs.tracks.restarts:
            earlier_inputs.append(latest[dump.stream])
        latest[dump.stream] = dump
    taken_up = {dump.continues for dump in run.dumps if dump.continues}
    ends = [dump for stream, dump in latest.items() if stream not in taken_up]
    return earlier_inputs + [dump for dump in ends if not (dump.partition_of and dump.partition_of in latest)]


def _may_stop_early(run: Document) -> bool:
    """A compiler that is killed leaves a log of after dumps that looks whole."""
    last = run.dumps[-1]
    is_log = last.origin == "pass" and last.line > 1 and not any(dump.role == "result" for dump in run.dumps)
    return is_log and not last.ends_run and run.runs.of[last].before is None


def _with_last_states(first: Document, second: Document, ends: list[Dump], ignored: Ignored) -> Iterator[Part]:
    """A module against the program of a run that is most like it. As between two runs, the others have no partner."""
    from passlens.pipeline.states.programs import program_at

    run, module = (first, second.module(0)) if first.has_passes else (second, first.module(0))
    states = {last: run.read(program_at(run.runs, last).version() or Version(last)) for last in ends}
    ops: dict[Dump, set[tuple[str, str | None]]] = {}
    for last, state in states.items():
        # Named nodes that an earlier program has too are that program again, as an optimizer was given it.
        if last.role == "result" or not state.named or not any(_ops_of(state) <= other for other in ops.values()):
            ops[last] = _ops_of(state)
    partner = max(ops, key=lambda last: overlap(ops[last], _ops_of(module)))
    for last in sorted(ops, key=lambda last: last is not partner):
        sides = states[last], module if last is partner else nothing_like(states[last])
        where = f"[{last.index}] {last.title}" + (f" of {last.stream}" if last.stream and len(ops) > 1 else "")
        heading = f"With the last dump, {where}" if last is partner else f"Only the run has {where}"
        yield Part(heading, compare(*(sides if run is first else sides[::-1]), ignored=ignored))


def _ops_of(module: Module) -> set[tuple[str, str | None]]:
    return {(op.name, op.label) for op in module.operations}


def _share_a_file(first: Document, second: Document) -> bool:
    """Whether these are directories of plain files that can be paired by name."""
    is_plain = all(dump.origin == "file" for dump in (*first.dumps, *second.dumps))
    return is_plain and not _file_names(first).isdisjoint(_file_names(second))


def _file_names(document: Document) -> set[str]:
    """Of the plain files, without their folders, as each archive has its own."""
    return {base_name(dump.file) for dump in document.dumps if dump.origin == "file"}


def _require_as_many(first: Document, second: Document) -> None:
    if (count := len(first.dumps)) != len(second.dumps):
        raise InputError(
            f"cannot pair the modules of {first.title} ({count}) with those of {second.title} ({len(second.dumps)}). "
            "Give one module or one pipeline on each side, or use `passlens passes` to see what each pass of a log did"
        )


def _module_by_module(first: Document, second: Document, ignored: Ignored) -> Iterator[Part]:
    """Directories of graphs, or files of several modules, such as a lit test and its output."""
    partners = _partners(first.dumps, second.dumps)
    for new, old in partners.items():
        # One pause for all three steps, or the collector would walk both modules before they are compared.
        with activity(f"Comparing {new.title}"), collector_paused():
            diff = compare(first.module(old.index), second.module(new.index), ignored)
        title = f"{old.title} → {new.title}" if new.origin == "file" and old.title != new.title else new.title
        yield Part(f"[{new.index}] {title}" if len(first.dumps) + len(second.dumps) > 2 else "", diff)
    paired = {*partners, *partners.values()}
    for document in (first, second):
        for dump in (dump for dump in document.dumps if dump not in paired):
            module = document.module(dump.index)
            sides = (module, nothing_like(module)) if document is first else (nothing_like(module), module)
            yield Part(f"Only {document.title} has {dump.file}", compare(*sides, ignored=ignored))


def _partners(first: list[Dump], second: list[Dump]) -> dict[Dump, Dump]:
    """For the second's modules, the first's: files of the same path or name, then equally many others in order."""
    found: dict[Dump, Dump] = {}
    for name in (attrgetter("file"), attrgetter("title")):
        taken = set(found.values())
        files = {name(dump): dump for dump in reversed(first) if dump.origin == "file" and dump not in taken}
        for dump in second:
            if dump.origin == "file" and dump not in found and name(dump) in files:
                found[dump] = files.pop(name(dump))
    if len(first) == len(second):
        taken = set(found.values())
        rest = (dump for dump in first if dump not in taken)
        found = {dump: found.get(dump) or next(rest) for dump in second}
    return found


def _run_more_often(diff: Diff) -> Iterator[Operation]:
    """The ops of the functions that have gained a call. They are as new as if they were written out there."""
    calls = diff.after.derived(Calls)
    gained = _call_sites(diff.after)
    gained.subtract({diff.functions.get(name, ""): count for name, count in _call_sites(diff.before).items()})
    called = {callee.function for op in diff.added for callee in calls.callees.get(op, ())}
    reached = {one for start in called if start and gained[start.name] > 0 for one in calls.reached_from(start)}
    return (op for function in reached for op in function.walk())


def _call_sites(module: Module) -> Counter[str]:
    callees = (callee for named in module.derived(Calls).callees.values() for callee in named)
    return Counter(callee.function.name for callee in callees if callee.function)
