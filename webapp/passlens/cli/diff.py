"""`passlens diff`: how two modules differ, for a person or as JSON."""

from __future__ import annotations

import sys
from collections.abc import Iterator

import click

from passlens.cli.opening import open_for_diff
from passlens.cli.progress import progress
from passlens.cli.runs import last_states, runs_record, runs_report
from passlens.cli.terminal import say, say_json
from passlens.diff import compare
from passlens.diff.comparing.fields import changed_fields, excerpts
from passlens.diff.counts import countable
from passlens.diff.result import Diff
from passlens.diff.summary.lines import SummaryLine, summarize
from passlens.errors import InputError
from passlens.ir import Module, Operation
from passlens.ir.collector import collector_paused
from passlens.pipeline import Document, join_sides

_MARKS = {"added": "+", "removed": "-", "error": "!"}
Record = dict[str, object]


@click.command("diff")
@click.argument("before")
@click.argument("after")
@click.option("--json", "as_json", is_flag=True, help="Print every pair of ops, and every op with no partner.")
@click.option("--verbose", "-v", is_flag=True, help="List the ops of each line, with their old and new values.")
def diff_command(before: str, after: str, as_json: bool, verbose: bool) -> None:
    """Say how two modules, or two runs of a compiler, differ.

    Exits with 0 if they do not, 1 if they do and 2 if that cannot be told.
    """
    report: dict[str, list[Record]] = {}
    first, second, partial = open_for_diff(before, after)
    both = join_sides([first.dumps, second.dumps], f"{first.title} → {second.title}")
    differs, are_runs = False, both.kind == "runs"
    with collector_paused():
        if are_runs:
            with progress("Aligning the runs"):
                partial = both.alignment.ends_alike is None or partial
            if not as_json:
                say("\n".join(runs_report(both)))
        for heading, diff in last_states(both) if are_runs else _comparisons(first, second):
            differs, partial = differs or diff.differs, partial or diff.partial
            for module in (diff.before, diff.after):
                if module.error:
                    say(module.error.describe(module.file), err=True)
            if as_json:
                for name, records in _records(diff).items():
                    report.setdefault(name, []).extend(records)
            elif diff.differs or diff.partial:
                say("\n".join([*heading, *_words(diff, verbose)]))
        if as_json:
            say_json({**report, "runs": runs_record(both)} if are_runs else report)
        elif not (differs or partial or are_runs):
            say("No differences.")
        sys.exit(1 if differs else 2 if partial else 0)


def _comparisons(first: Document, second: Document) -> Iterator[tuple[list[str], Diff]]:
    """Files of several modules, such as a lit test and its output, are compared module by module."""
    count = len(first.dumps)
    if count != len(second.dumps):
        raise InputError(
            f"cannot pair the modules of {first.title} ({count}) with those of {second.title} ({len(second.dumps)}). "
            "Give one module or one pipeline on each side, or use `passlens passes` to see what each pass of a log did"
        )
    for index, dump in enumerate(second.dumps):
        with progress(f"Comparing {dump.title}"):
            diff = compare(first.module(index), second.module(index))
        yield [f"[{index}] {dump.title}"] if count > 1 else [], diff


def _words(diff: Diff, verbose: bool) -> Iterator[str]:
    for line in summarize(diff):
        module, ops = (diff.after, line.after) if line.after else (diff.before, line.before)
        place = _place(module, ops[0]) if len(ops) == 1 and not verbose else ""
        yield f"{_MARKS.get(line.kind, '~')} {line.text}{place}"
        if verbose:
            yield from _details(diff, line)
    lone = countable(diff.added), countable(diff.removed)
    counts = *map(len, lone), len(diff.changes), len(diff.after_of) - len(diff.changes)
    yield "{:,} added, {:,} removed, {:,} changed, {:,} unchanged".format(*counts)


def _place(module: Module, op: Operation) -> str:
    place = module.place(op)
    return f"  ({place[0]}:{place[1]})" if place else ""


def _details(diff: Diff, line: SummaryLine) -> Iterator[str]:
    for op in line.before:
        if op not in diff.after_of:
            yield f"    - {_located(diff.before, op)}"
    for op in line.after:
        yield f"    {'~' if op in diff.before_of else '+'} {_located(diff.after, op)}"
        for field in changed_fields(diff, op):
            if field.change == line.kind:
                yield f"        {field.name}: {field.old or '(none)'} → {field.new or '(none)'}"


def _located(module: Module, op: Operation) -> str:
    return f"{op.name} {op.label or ''}".strip() + _place(module, op)


def _records(diff: Diff) -> dict[str, list[Record]]:
    old, new = _references(diff.before), _references(diff.after)
    sides = ("before", diff.before, old), ("after", diff.after, new)
    return {
        "matched": [
            {"before": old[before.id], "after": new[after.id], "changes": diff.changes.get(after, ())}
            for before, after in diff.after_of.items()
        ],
        "removed": [old[op.id] for op in diff.removed],
        "added": [new[op.id] for op in diff.added],
        "derived": [{"after": new[op.id], "from": [old[one.id] for one in olds]} for op, olds in diff.derived.items()],
        "implied": [
            {side: refs[op.id]} for side, module, refs in sides for op in module.operations if op in diff.implied
        ],
        "metadata": [
            dict(zip(("name", "before", "after"), (name, *excerpts(*texts)), strict=True))
            for name, *texts in diff.metadata
        ],
        "errors": [
            {"side": side, "line": module.error.line, "column": module.error.column, "message": module.error.message}
            for side, module, _ in sides
            if module.error
        ],
    }


def _references(module: Module) -> list[Record]:
    references: list[Record] = []
    for op in module.operations:
        place, function = module.place(op), module.function_of(op)
        name = function.name if function and function.op else None
        references.append({"name": op.name, "line": place and place[1], "label": op.label, "function": name})
    return references
