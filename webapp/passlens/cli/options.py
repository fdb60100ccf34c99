"""Options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from passlens.data.model import DataSet

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where uploads are kept.  [default: PASSLENS_DATA_DIR, else your user data directory]",
)
database_option = click.option(
    "--database",
    metavar="URL",
    help="Keep uploads in PostgreSQL: postgresql://user@host/name.  [default: PASSLENS_DATABASE_URL]",
)


def _read_data(context: click.Context, parameter: click.Parameter, path: str | None) -> DataSet | None:
    if path is None:
        return None
    from passlens.data.reading import read_data
    from passlens.inputs import gather

    return read_data(path, gather(path))


data_option = click.option(
    "--data", metavar="FILE", callback=_read_data, help="Values to colour the ops by: CSV, JSON or a profiler's trace."
)
