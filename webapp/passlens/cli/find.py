"""`passlens find`: the page's search."""

from __future__ import annotations

import re
import sys

import click

from passlens.cli.paths import dump_at, open_and_warn
from passlens.cli.progress import progress
from passlens.cli.terminal import say, say_json
from passlens.ir.module import TOP_LEVEL
from passlens.pipeline.dump import Dump
from passlens.search.index import doubts
from passlens.search.matches import Match, find_matches
from passlens.search.query import parse
from passlens.wording import counted


class _Find(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A word that leaves ops out, such as `-op:add`, is no option."""
        return super().parse_args(ctx, [f" {word}" if re.match(r"-[^-\d].", word) else word for word in args])


@click.command(cls=_Find)
@click.argument("path")
@click.argument("query", nargs=-1, required=True)
@click.option("--dump", "index", type=int, help="Only this dump, as `passes` numbers it; -1 is the last.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, one for each match.")
@progress()
def find_command(path: str, query: tuple[str, ...], index: int | None, as_json: bool) -> None:
    """List the ops that match a search, in every dump or in one. Exits 1 if there are none, 2 if that cannot be told.

    Every word must match: `passlens find model.mlir op:MatMul device:GPU -name:gradients`.
    """
    document = open_and_warn([path])
    total, is_partial = 0, bool(document.unread or document.warnings) and (index is None or index < 0)
    for dump in document.dumps if index is None else [dump_at(document, index)]:
        module = document.module(dump.index)
        is_partial |= bool(module.error) or not dump.content.complete
        if module.error:
            say(f"{module.error.describe(module.file)}\nWhat follows the error was not searched.", err=True)
        matches = find_matches(module, " ".join(query))
        total += len(matches)
        if matches and len(document.dumps) > 1 and not as_json:
            say(f"dump {dump.index}, {dump.title}: {counted(len(matches), 'op')}")
        for match in matches:
            if as_json:
                said = {name: value for name, value in vars(match).items() if name != "item"}
                say_json({"file": dump.file, "dump": dump.index, "pass": dump.pass_name, **said})
            else:
                say(_line(dump, match))
    for doubt in doubts(module, parse(" ".join(query))) if index is not None or len(document.dumps) == 1 else ():
        say(doubt, err=True)
    if index is not None and dump.function and not dump.whole and len(document.dumps) > 1:
        say(f"Dump {dump.index} holds only @{dump.function}. `extract --whole` gives the whole program.", err=True)
    if not total:
        say("Nothing matches in the part that could be read." if is_partial else "Nothing matches.", err=True)
        sys.exit(2 if is_partial else 1)


def _line(dump: Dump, match: Match) -> str:
    """The match as `file:line: op`, which editors and terminals turn into a link."""
    place = dump.file if match.line is None else f"{dump.file}:{match.line}"
    function = None if match.function in (None, TOP_LEVEL) else f"in @{match.function}"
    return f"{place}: " + " ".join(filter(None, [match.name, match.label, function]))
