"""`passlens render`: one view as a file."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import parse_qsl

import click

from passlens.cli.options import data_option
from passlens.cli.output_files import write_whole
from passlens.cli.paths import dump_at, open_and_warn
from passlens.cli.progress import progress
from passlens.cli.terminal import say
from passlens.errors import NotFoundError
from passlens.layout.engine import warm_up
from passlens.scene.state import CHOICES, ViewState

if TYPE_CHECKING:
    from passlens.data.model import DataSet
    from passlens.pipeline import Document
    from passlens.scene.view import View

Command = TypeVar("Command", bound=Callable[..., None])
_VIEW_OPTIONS = {
    "dump": "The chunk or dump to draw, by its index; -1 is the last.",
    "base": "The dump to compare it with.",
    "fn": "The function to draw.",
    "show": "The function, the module's call graph, or all partitions joined.",
    "color": "What the colours stand for: device, kind, type, or a plugin's colouring.",
    "group": "What the boxes stand for: structure, device, scope, or a plugin's grouping.",
    "plumbing": "Whether gates, arguments and terminators are pins, or nodes as written.",
    "control": "Whether control edges are drawn.",
    "side": "The side of a diff.",
    "sel": "An op to mark and open the way to: LINE.COLUMN, or a node's name.",
    "focus": "Draw only the surroundings of the op named by --of.",
    "of": "The op that --focus starts from.",
    "to": "The other end of --focus path.",
}


def _view_options(command: Command) -> Command:
    for name, words in reversed(_VIEW_OPTIONS.items()):
        option = click.option(f"--{name}", type=click.Choice(CHOICES[name]) if name in CHOICES else str, help=words)
        command = option(command)
    return command


@click.command("render")
@click.argument("path")
@click.argument("after", required=False)
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The file to write."
)
@click.option("--view", "link", default="", help="A viewer link, or its query, to take the view from.")
@_view_options
@data_option
def render_command(
    path: str, after: str | None, output: Path, link: str, data: DataSet | None, **options: str | None
) -> None:
    """Draw a graph, or the diff of two, as .svg, .png, .dot, .json or self-contained .html."""
    warm_up()  # Graphviz loads beside these imports, which `passlens --help` does without.
    from passlens.data.matching import describe_matches
    from passlens.scene.data_colourings import data_sets
    from passlens.workbench.resolving import view_of
    from passlens.workbench.views import PICTURE_FILES, picture

    extension, known = output.suffix.lower(), (*PICTURE_FILES, ".html")
    if extension not in known:
        raise click.BadParameter(f"{output.name} must end in one of {', '.join(known)}", param_hint="--output")
    pairs = [*parse_qsl(link.rpartition("?")[2]), *((name, value) for name, value in options.items() if value)]
    dumps = {name: text for name, text in pairs if name in ("dump", "base")}
    state = ViewState.from_query(pair for pair in pairs if pair[0] not in dumps)
    with progress(f"Drawing {path}"):
        document = open_and_warn([path, after] if after else [path])
        dump, base = (_dump_index(document, dumps[name]) if name in dumps else None for name in ("dump", "base"))
        state = replace(state, dump=dump, base=base, data="file" if data else None)
        if data:
            document.derived(data_sets)["file"] = data
        view = view_of(document, state)
        _check_names(view, state)
        drawing = picture(view, document)
        write_whole(output, _html(document, view.state) if extension == ".html" else PICTURE_FILES[extension](drawing))
    if data:
        say(describe_matches(data, view.subject.modules), err=True)
    for module in view.subject.modules:
        if module.error:
            say(module.error.describe(module.file), err=True)
    if drawing.layout.failure:
        say(drawing.notes[-1], err=True)


def _dump_index(document: Document, text: str) -> int:
    """An option numbers a dump, and a link names it."""
    return dump_at(document, int(text)).index if re.fullmatch(r"-?\d{1,9}", text) else document.names.index(text)


def _check_names(view: View, state: ViewState) -> None:
    """A page passes over names that it cannot find, as it shows what it fell back on. A script would not notice."""
    subject = view.subject
    if state.fn and state.fn not in subject.versions:
        raise NotFoundError(f"there is no function {state.fn!r}; try one of: {', '.join(list(subject.versions)[:10])}")
    for key in filter(None, (None if view.selected else state.sel, state.of, state.to)):
        if subject.find(key) is None:
            raise NotFoundError(f"there is no op {key!r}; give LINE.COLUMN of an MLIR op's name, or a node's name")
    if state.focus not in (None, "lineage") and not (state.of and (state.to or state.focus != "path")):
        raise click.UsageError("--focus needs --of, and --focus path needs --to as well")


def _html(document: Document, state: ViewState) -> bytes:
    from passlens.workbench.export import export_html

    return export_html(document, state).encode()
