"""Options that several commands share."""

from pathlib import Path

import click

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
