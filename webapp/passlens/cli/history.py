"""`passlens history`: what an op came from, what each pass did to it, and what became of it."""

from __future__ import annotations

import time
from collections.abc import Iterator

import click

from passlens.analysis.origins import is_library
from passlens.cli.paths import dump_at, open_passes
from passlens.cli.progress import progress
from passlens.cli.terminal import say, say_json
from passlens.pipeline import Document
from passlens.pipeline.history.events import Branch, Event
from passlens.pipeline.history.op_history import HistoryBuilder
from passlens.pipeline.history.op_lookup import op_named, op_on_line

_BRANCHES_FOLLOWED = 6
_QUIET_SECONDS = 1.5


@click.command()
@click.argument("path")
@click.option(
    "--dump", "index", type=int, required=True, help="A dump that holds the op, as `passes` numbers it; -1 is the last."
)
@click.option("--line", type=int, help="The op's line in the file.")
@click.option("--node", help="The name of a node (NAME@FUNCTION inside a function), or of a symbol.")
@click.option("--all", "every", is_flag=True, help="Follow every op that came of it, and not just the first few.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def history_command(path: str, index: int, line: int | None, node: str | None, every: bool, as_json: bool) -> None:
    """Follow one op through all the passes: what it came from, what changed it, and what became of it."""
    if (line is None) == (node is None):
        raise click.UsageError("Name the op with either --line or --node.")
    document = open_passes(path)
    index = dump_at(document, index).index
    module = document.module(index)
    op = op_on_line(module, index, line) if line is not None else op_named(module, index, node or "")
    position, within = module.position(op), module.function_name(op)
    builder = HistoryBuilder(document, module, op)
    with progress(f"Following {op.name}"):
        if not as_json:
            say(" ".join(filter(None, [op.name, op.label, within and f"in @{within}"])))
            _print(builder, every)
            return
        events = [*_earlier(builder), *filter(None, builder.later())]
        for branch, later in _branches(builder, every):
            branch.events += later
    subject = {"name": op.name, "label": op.label, "dump": index, "line": position and position[0], "function": within}
    source = [frame._asdict() for frame in builder.stack]
    say_json({"op": subject, "source": source, "events": [_record(document, event) for event in events]})


def _earlier(builder: HistoryBuilder) -> list[Event]:
    """The earlier events, oldest first. They are found in reverse, and a slow search reports each on stderr."""
    began, found = time.monotonic(), []
    for event in filter(None, builder.earlier()):
        found.append(event)
        if time.monotonic() - began > _QUIET_SECONDS and event.kind != "present":
            say(f"Going back: {_line(event).strip()}", err=True)
    return found[::-1]


def _branches(builder: HistoryBuilder, every: bool) -> Iterator[tuple[Branch, Iterator[Event]]]:
    """The list grows as its branches are followed."""
    for count, (branch, start) in enumerate(builder.branches):
        if count == _BRANCHES_FOLLOWED and not every:
            return
        yield branch, filter(None, builder.later(start))


def _print(builder: HistoryBuilder, every: bool) -> None:
    earlier = _earlier(builder)
    if frames := [frame for frame in builder.stack if not is_library(frame)]:
        say(f"from {frames[0].file}:{frames[0].line}")
    for event in earlier:
        say(_line(event))
    last = earlier[-1]
    for last in filter(None, builder.later()):
        say(_line(last))
    if last.kind not in ("removed", "lost"):
        say(f"{'':8}unchanged from there to the last dump")
    for branch, events in _branches(builder, every):
        say(f"{'and' if branch.certain else 'and perhaps'} {branch.op}, from dump {branch.dump}")
        for event in events:
            if event.kind != "changed":
                say(f"  |{_line(event)}")
    if not every and (rest := len(builder.branches) - _BRANCHES_FOLLOWED) > 0:
        say(f"and {rest:,} more; --all follows them")


def _line(event: Event) -> str:
    return f"{event.dump:6}  {event.kind:9} {event.title}{': ' if event.detail else ''}{event.detail}"


def _record(document: Document, event: Event) -> dict[str, object]:
    branches = [vars(one) | {"events": [_record(document, later) for later in one.events]} for one in event.branches]
    return vars(event) | {"pass": document.dumps[event.dump].pass_name, "branches": branches}
