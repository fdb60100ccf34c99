"""The option `--data`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from passlens.cli.terminal import say

if TYPE_CHECKING:
    from passlens.data.model import DataSet
    from passlens.pipeline import Document


def _read(context: click.Context, parameter: click.Parameter, path: str | None) -> DataSet | None:
    if path is None:
        return None
    from passlens.data.reading import read_data
    from passlens.inputs import gather

    return read_data(path, gather(path))


def report_matches(data: DataSet, document: Document) -> None:
    """For the view that opens first."""
    from passlens.data.matching import describe_matches
    from passlens.scene.data import dump_for
    from passlens.scene.state import ViewState
    from passlens.scene.subject import choose_subject

    subject = choose_subject(document, ViewState(dump=dump_for(data, document)))
    say(describe_matches(data, subject.modules), err=True)


data_option = click.option(
    "--data", metavar="FILE", callback=_read, help="Values to colour the ops by: CSV, JSON or a profiler's trace."
)
