"""A server's life in the terminal: its address, its browser, and what it has to report."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Self
from urllib.parse import urlencode
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from passlens.cli import storing
from passlens.cli.progress import progress
from passlens.cli.terminal import say
from passlens.data.model import DataSet
from passlens.errors import PasslensError, UnavailableError
from passlens.ir.collector import collector_paused
from passlens.store import Upload
from passlens.web.address import DEFAULT_PORT, is_loopback, listen
from passlens.web.jobs import FIRST_VIEW, Question, Receipt, ask, read_error
from passlens.web.site import Site

_MOST_PROBLEMS = 5


class Server:
    """Opens its store and its port at once, so that neither can fail after long work."""

    def __init__(
        self,
        host: str,
        port: int | None,
        no_browser: bool,
        data_dir: Path | None,
        database: str | None,
        public_url: str | None,
        run_tools: bool,
    ) -> None:
        self.site = Site.open(data_dir, public_url, host, database=database, run_tools=run_tools)
        self._listener = listen(self.site.address.host, port)
        self._port = self._listener.getsockname()[1]
        self._moved = port is None and self._port != DEFAULT_PORT
        self._open_browser = not no_browser

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._listener.close()
        self.site.scheduler.close()

    def store(self, paths: Sequence[str], data: DataSet | None = None) -> Receipt:
        return storing.store(self.site, storing.gather_paths(paths), to_serve=True, data=data)

    def run(self, upload: Upload | None) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # A small request waits this long after each system call while another thread parses; the default is 5 ms.
        sys.setswitchinterval(0.001)
        with suppress(KeyboardInterrupt):
            with _signals_put_off(), collector_paused():
                _announce(self.site, self._port, f"/v/{upload.id}" if upload else "/", self._open_browser)
                for note in _notes(self.site, self._port, self._moved):
                    say(note, err=True)
                if upload:
                    threading.Thread(target=_read_ahead, args=[self.site, upload], daemon=True).start()
                # Only now, so that Flask loads while the browser does. Its request waits at the open port.
                from passlens.web.server import make_server

                server = make_server(_app_with_progress(self.site), self._listener)
            server.run()


@contextmanager
def _signals_put_off() -> Iterator[None]:
    """An interrupt in the middle of an import can be swallowed, and leave Python's import lock held for good."""
    caught: list[int] = []
    numbers = signal.SIGINT, signal.SIGTERM
    handlers = {one: signal.signal(one, lambda number, _: caught.append(number)) for one in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if caught:
        raise KeyboardInterrupt


def _announce(site: Site, port: int, target: str, open_browser: bool) -> None:
    address = site.address
    direct = address.direct_url(port)
    base = direct if is_loopback(address.host) else address.public_url or direct
    say(f"{base}{target}?{urlencode({'token': site.token})}")
    if open_browser and _has_screen():
        launch = f"{address.local_url(port)}/launch/{site.tickets.issue(target)}"
        threading.Thread(target=_open_browser, args=[launch], daemon=True).start()


def _notes(site: Site, port: int, moved: bool) -> Iterator[str]:
    address = site.address
    if moved:
        yield f"Port {DEFAULT_PORT} is in use. To open this run's links later, start passlens with --port {port}."
    if address.public_url:
        yield f"Others reach this server at {address.public_url}/"
    if not is_loopback(address.host):
        yield f"Listening on {address.host}: other machines can connect, and this port is not encrypted."
    elif "SSH_CONNECTION" in os.environ and not address.public_url:
        yield f"From your own computer, forward the port first: ssh -L {port}:{address.host}:{port} THIS-MACHINE"
    yield "That address holds your token; the one in the browser's address bar is safe to share. Ctrl+C stops."


def _has_screen() -> bool:
    """Whether there is a display. Without one, Python would start a text browser in this terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _open_browser(url: str) -> None:
    import webbrowser

    if not webbrowser.open(url):
        say("No browser could be started. Open the address above.", err=True)


def _read_ahead(site: Site, upload: Upload) -> None:
    """Draw the first view while the browser starts, and say what is wrong with the input."""
    problems: list[str] = []
    with progress(f"Drawing {upload.title}"), suppress(PasslensError):
        ask(site, upload, Question(FIRST_VIEW))
    for index in range(upload.dumps) if upload.kind in ("pair", "chunks") else [None]:
        try:
            problems += filter(None, [read_error(site, upload, index)])
        except UnavailableError:  # The server is stopping, or is busy.
            break
        except PasslensError as error:
            problems.append(str(error))
    for problem in problems[:_MOST_PROBLEMS]:
        say(problem, err=True)
    if len(problems) > _MOST_PROBLEMS:
        say(f"{len(problems) - _MOST_PROBLEMS} more modules have errors; `passlens inspect` lists them all.", err=True)


def _app_with_progress(site: Site) -> WSGIApplication:
    from werkzeug.wsgi import ClosingIterator

    from passlens.web.app import create_app

    app = create_app(site)

    def reporting(environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        activity = "Preparing a view" if environ["REQUEST_METHOD"] == "GET" else "Updating the store"
        with progress(activity), closing(ClosingIterator(app(environ, start_response))) as body:
            yield from body

    return reporting
