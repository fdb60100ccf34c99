"""`passlens list`, `passlens rm` and `passlens copy-store`."""

from __future__ import annotations

from pathlib import Path

import click

from passlens.activity import activity
from passlens.cli.options import data_dir_option, database_option
from passlens.cli.progress import progress
from passlens.cli.terminal import say, say_json
from passlens.store import Store
from passlens.wording import byte_count, counted


@click.command("list")
@data_dir_option
@database_option
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each upload.")
def list_command(data_dir: Path | None, database: str | None, as_json: bool) -> None:
    """List the stored uploads, newest first."""
    store = Store(data_dir, database)
    uploads, where = store.uploads(), store.database.location
    for upload in uploads:
        if as_json:
            say_json(upload.json())
        else:
            added = f"{upload.added.astimezone():%Y-%m-%d %H:%M}"
            until = f"  (until {upload.expires.astimezone():%Y-%m-%d %H:%M})" if upload.expires else ""
            say(f"{upload.id}  {added}  {byte_count(upload.size):>9}  {upload.contents:<12}  {upload.title}{until}")
    if not as_json:
        count = "1 upload takes" if len(uploads) == 1 else f"{len(uploads)} uploads take"
        say(f"{count} {byte_count(store.database.size())} in {where}" if uploads else f"No uploads in {where}")


@click.command("rm")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@data_dir_option
@database_option
def rm_command(ids: tuple[str, ...], data_dir: Path | None, database: str | None) -> None:
    """Delete uploads, given by id or by link. Their links stop working."""
    store = Store(data_dir, database)
    size = store.database.size()
    # All are looked up first, so that a mistyped one deletes none.
    for upload in dict.fromkeys([store.get(_id_in(text)) for text in ids]):
        store.remove(upload.id)
        say(f"Deleted {upload.title}")
    if (freed := size - store.database.size()) >= 0:
        say(f"Freed {byte_count(freed)}")


@click.command("copy-store")
@click.argument("url")
@data_dir_option
def copy_store_command(url: str, data_dir: Path | None) -> None:
    """Copy the data directory's uploads to PostgreSQL, with their links. Run it again to copy newer ones."""
    from passlens.store.copying import copy_store

    source, copied, present = Store(data_dir, url=""), 0, 0
    with progress("Copying"), activity(lambda: f"Copying upload {copied + present + 1:,}"):
        for _, is_new in copy_store(source, url):
            copied, present = copied + is_new, present + (not is_new)
    say(f"Copied {counted(copied, 'upload')} from {source.database.location}; {present:,} were already there.")


def _id_in(link: str) -> str:
    return link.strip().partition("?")[0].rpartition("/v/")[2].partition(".")[0].rstrip("/")
