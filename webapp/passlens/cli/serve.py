"""`passlens serve`: open an input in the browser."""

from __future__ import annotations

from pathlib import Path

import click

from passlens.cli.options import data_dir_option
from passlens.ir.collector import collector_paused
from passlens.web.address import DEFAULT_HOST, DEFAULT_PORT


@click.command("serve")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--host", default=DEFAULT_HOST, show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"0 picks a free port.  [default: {DEFAULT_PORT}, or the next free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@data_dir_option
@click.option("--public-url", metavar="URL", help="The address that others use: allowed host, prefix and shared links.")
def serve_command(
    paths: tuple[str, ...], host: str, port: int | None, no_browser: bool, data_dir: Path | None, public_url: str | None
) -> None:
    """Show a graph, the diff of two, or a pipeline's passes in the browser.

    Without a PATH, show the start page. The first line on stdout is the address to open.
    """
    from passlens.layout.engine import warm_up

    # The layout worker starts up beside the imports below, which take as long.
    warm_up()
    with collector_paused():
        from passlens.cli.serving import serve
        from passlens.web.site import Site

    serve(Site.open(data_dir, public_url, host), paths, port, open_browser=not no_browser)
