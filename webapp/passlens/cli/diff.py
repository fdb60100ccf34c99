"""`passlens diff`: how two modules or two runs differ, for a person, a script or a pull request."""

from __future__ import annotations

import re
import sys

import click

from passlens.cli.paths import open_for_diff
from passlens.cli.progress import progress
from passlens.cli.terminal import say, say_json
from passlens.diff.ignoring import KINDS, Ignored
from passlens.ir.collector import collector_paused
from passlens.pipeline.dump import failed_passes
from passlens.reports.comparison import Comparison
from passlens.reports.text import as_markdown, as_text
from passlens.wording import first_few


@click.command("diff")
@click.argument("before")
@click.argument("after")
@click.option("--json", "as_json", is_flag=True, help="Print every pair of ops, and every op with no partner.")
@click.option("--markdown", is_flag=True, help="Print a summary for a pull request's comment.")
@click.option("--verbose", "-v", is_flag=True, help="List the ops of each line, with their old and new values.")
@click.option(
    "--ignore",
    metavar="WHAT",
    multiple=True,
    help=f"Leave out an attribute, by its name, or a kind of change: {', '.join(KINDS)}. May be repeated.",
)
@click.option(
    "--fail-on",
    "queries",
    metavar="QUERY",
    multiple=True,
    help="Exit with 1 only if this search finds an added or changed op. May be repeated.",
)
def diff_command(
    before: str,
    after: str,
    as_json: bool,
    markdown: bool,
    verbose: bool,
    ignore: tuple[str, ...],
    queries: tuple[str, ...],
) -> None:
    """Say how two modules, or two runs of a compiler, differ.

    Exits with 0 if they do not, 1 if they do and 2 if that cannot be told.
    """
    if as_json and markdown:
        raise click.UsageError("Give either --json or --markdown.")
    for query in queries:
        from passlens.search.query import check_strictly

        check_strictly(query)
    first, second, partial = open_for_diff(before, after)
    for document in (first, second):
        if passes := failed_passes(document.dumps):
            where = f" at {first_few(passes, 3)}" if passes != [document.title] else ""
            say(f"warning: {document.title}: the compiler failed{where}.", err=True)
    ignored = Ignored.parse(ignore)
    with collector_paused():
        with progress("Comparing"):
            comparison = Comparison.of(first, second, ignored, partial)
            hits = {query: comparison.find(query) for query in queries}
        _warn(comparison, ignored)
        _warn_of_near_misses(comparison, [query for query in queries if not hits[query]])
        if as_json:
            from passlens.reports.records import as_record

            fields = "name", "line", "label", "function"
            failed = [
                {"query": query, "matches": [{name: getattr(match, name) for name in fields} for match in matches]}
                for query, matches in hits.items()
            ]
            say_json(as_record(comparison) | ({"fail_on": failed} if queries else {}))
        else:
            say("\n".join(as_markdown(comparison, hits) if markdown else as_text(comparison, hits, verbose)))
        fails = any(hits.values()) if queries else comparison.differs
        sys.exit(1 if fails else 2 if comparison.partial else 0)


def _warn(comparison: Comparison, ignored: Ignored) -> None:
    modules = [module for _, diff in comparison.parts for module in (diff.before, diff.after)]
    for module in modules:
        if module.error:
            say(module.error.describe(module.file), err=True)
        if module.unread:
            say(f"warning: {module.file}: {module.unread}, and so were not compared", err=True)
    for name in ignored.names:
        from difflib import get_close_matches

        close = get_close_matches(name, KINDS, n=1, cutoff=0.8)
        if close and not any(name in op.attributes for module in modules for op in module.operations):
            say(f"warning: no op has an attribute {name}. The kind of change is written {close[0]}.", err=True)


def _warn_of_near_misses(comparison: Comparison, queries: list[str]) -> None:
    """Warns of a query that is nearly an added op's name. It is no error: `addf` may be meant beside an `addi`."""
    kinds = {op.name.rpartition(".")[2].lower() for op in comparison.added} if queries else set()
    for word in re.findall(r"[\w-]+", " ".join(queries).lower()):
        from difflib import get_close_matches

        for close in get_close_matches(word, kinds, n=1, cutoff=0.85):
            if close not in word and word not in close:
                say(f"warning: nothing matches {word}, but an op of the kind {close} was added.", err=True)
