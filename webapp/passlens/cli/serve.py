"""`passlens serve`: open an input in the browser."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from passlens.cli.options import data_dir_option, data_option, database_option
from passlens.ir.collector import collector_paused
from passlens.web.address import DEFAULT_HOST, DEFAULT_PORT
from passlens.web.limits import LARGE_BYTES, PRELOAD
from passlens.workers import Worker

if TYPE_CHECKING:
    from passlens.data.model import DataSet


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
@database_option
@click.option("--public-url", metavar="URL", help="The address that others use: allowed host, prefix and shared links.")
@click.option("--run-tools", is_flag=True, help="Let installed tools convert uploads that need it, such as bytecode.")
@data_option
def serve_command(paths: tuple[str, ...], data: DataSet | None, **options: Any) -> None:
    """Show a graph, the diff of two, or a pipeline's passes in the browser.

    Without a PATH, show the start page. The first line on stdout is the address to open.
    """
    if data and not paths:
        raise click.UsageError("--data needs a PATH whose ops it names")
    with collector_paused():
        from passlens.cli.serving import Server
    worker = _early_worker() if any(map(_is_large_file, paths)) else None
    with Server(**options) as server:
        if worker:
            server.site.scheduler.warm_up(worker)
        server.run(server.store(paths, data).upload if paths else None)


def _early_worker() -> Worker:
    """It loads the code that draws while the input is stored. The store and the port must not be open yet."""
    with collector_paused():
        import passlens.web.intake  # noqa: F401  # Both processes need it.
    return Worker(PRELOAD, fork=True)


def _is_large_file(path: str) -> bool:
    return Path(path).is_file() and Path(path).stat().st_size > LARGE_BYTES
