"""`passlens share`: upload an input and print its link."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

import click

from passlens.cli.options import data_dir_option, data_option, database_option
from passlens.cli.progress import progress
from passlens.cli.storing import gather_paths, report_left_out, report_matches, store
from passlens.cli.terminal import say
from passlens.data.model import DataSet
from passlens.errors import PasslensError
from passlens.store.lifetimes import parse_lifetime
from passlens.web.address import DEFAULT_PORT, server_url
from passlens.web.jobs import Submission
from passlens.web.site import Site


@click.command("share")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--server", metavar="URL", envvar="PASSLENS_SERVER", help="A team server.  [default: PASSLENS_SERVER]")
@click.option("--lifetime", metavar="TIME", help="Delete the upload after 90m, 12h, 30d or such.  [default: never]")
@data_option
@data_dir_option
@database_option
def share_command(
    paths: tuple[str, ...],
    server: str | None,
    lifetime: str | None,
    data: DataSet | None,
    data_dir: Path | None,
    database: str | None,
) -> None:
    """Upload to a team server, with the token in PASSLENS_TOKEN, and print the link.

    Without a server, keep the input in this machine's store.
    """
    url = server and server_url(server)
    submission = gather_paths(paths, parse_lifetime(lifetime) if lifetime else None)
    say(_send(submission, data, url) if url else _keep(submission, data, Site.open(data_dir, database=database)))


def _send(submission: Submission, data: DataSet | None, server: str) -> str:
    from passlens.web.client import upload
    from passlens.web.intake import open_inputs_only

    token = os.environ.get("PASSLENS_TOKEN", "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise PasslensError(f"set PASSLENS_TOKEN to the token of {server}; whoever runs that server has it")
    with progress(f"Sending {submission.title}"):
        # Whatever else lies in a directory stays on this machine.
        sides, document, whole = open_inputs_only(submission.sides, submission.title)
        report_left_out(whole.skipped, document.warnings)
        if data:
            report_matches(data, document)
        withheld = replace(submission, sides=sides, left_out=len(whole.skipped), unread=len(whole.unread))
        return upload(server, token, withheld, data)


def _keep(submission: Submission, data: DataSet | None, site: Site) -> str:
    upload = store(site, submission, to_serve=False, data=data).upload
    if not site.address.public_url:
        say(
            "This link opens only on this machine, while passlens runs. For a colleague, add --server URL, "
            "or send the file that `passlens render PATH -o view.html` writes.",
            err=True,
        )
    return f"{site.address.public_url or site.address.direct_url(DEFAULT_PORT)}/v/{upload.id}"
