"""`passlens history`: the passes that created, changed, moved and removed one op."""

from __future__ import annotations

from dataclasses import asdict
from difflib import get_close_matches

import click

from passlens.cli.opening import open_and_warn
from passlens.cli.terminal import say, say_json
from passlens.errors import NotFoundError
from passlens.ir import Module, Operation
from passlens.ir.keys import Keys
from passlens.pipeline.history.op_history import history


@click.command()
@click.argument("path")
@click.option("--dump", "index", type=int, required=True, help="A dump that holds the op, as `passes` numbers it.")
@click.option("--line", type=int, help="The op's line in the file.")
@click.option("--node", help="A GraphDef node (NAME@FUNCTION inside a function), or an MLIR symbol.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def history_command(path: str, index: int, line: int | None, node: str | None, as_json: bool) -> None:
    """Show the passes that created, changed, moved and removed one op."""
    if (line is None) == (node is None):
        raise click.UsageError("Name the op with either --line or --node.")
    document = open_and_warn([path])
    module = document.module(index)
    op = _on_line(module, index, line) if line is not None else _named(module, index, node or "")
    events = history(document, module, op).events
    position, function = module.position(op), module.function_of(op)
    within = function.name if function and function.op else None
    if as_json:
        subject = {"name": op.name, "label": op.label, "dump": index, "line": position and position[0]}
        records = [asdict(event) | {"pass": document.dumps[event.dump].pass_name} for event in events]
        say_json({"op": subject | {"function": within}, "events": records})
        return
    say(" ".join(filter(None, [op.name, op.label, within and f"in @{within}"])))
    for event in events:
        say(f"{event.dump:6}  {event.kind:9} {event.title}{': ' if event.detail else ''}{event.detail}")
    if not events or events[-1].kind not in ("removed", "replaced", "lost"):
        say(f"{'':8}unchanged from there to the last dump")


def _on_line(module: Module, index: int, line: int) -> Operation:
    """The last op that starts on the line, which for `island wraps` is the one that is wrapped."""
    lines = {position[0]: op for op in module.operations if (position := module.position(op))}
    if line in lines:
        return lines[line]
    if not lines:
        raise NotFoundError(f"dump {index} has no op with a line; use --node")
    if module.format == "graphdef":  # A node takes many lines.
        at = module.source.position
        if around := [op for op in lines.values() if at(op.start)[0] <= line <= at(op.end - 1)[0]]:
            return around[-1]
    raise NotFoundError(
        f"no op starts on line {line} of {module.file}; dump {index} has them on lines {min(lines)} to {max(lines)}"
    )


def _named(module: Module, index: int, name: str) -> Operation:
    keys = module.derived(Keys)
    found = keys.find(name) if module.format == "graphdef" else None
    if isinstance(found, Operation):
        return found
    ops = [op for op in module.operations if op.label == name.removeprefix("@")]
    if len(ops) == 1:
        return ops[0]
    if ops:
        choices = ", ".join(map(keys.of, ops[:5])) if module.format == "graphdef" else "use --line"
        raise NotFoundError(f"dump {index} has {len(ops)} ops named {name}: {choices}")
    close = get_close_matches(name, [op.label for op in module.operations if op.label])
    raise NotFoundError(f"dump {index} has no op named {name}" + (f"; it has {', '.join(close)}" if close else ""))
