"""Starting a real server on loopback, and talking to it."""

from __future__ import annotations

import json
import os
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import psutil
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks.measuring import PASSLENS

TOKEN = "a-token-for-trials"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@dataclass(frozen=True)
class LiveServer:
    process: subprocess.Popen[str]
    url: str
    path: str
    """Of what it was started with."""

    def upload(self, name: str, data: bytes) -> str:
        """The id, once the server has acknowledged it."""
        status, answer = post(self.url, name, data)
        if status != 201:
            raise SystemExit(f"uploading {name} gave {status}: {answer!r}")
        return str(json.loads(answer)["id"])

    def megabytes(self) -> float:
        """In memory, with all its workers."""
        parent, total = psutil.Process(self.process.pid), 0
        for process in parent, *parent.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total / 1e6


@contextmanager
def serving(data_dir: Path, *paths: Path, database: str = "", port: int = 0) -> Iterator[LiveServer]:
    command = [PASSLENS, "serve", *map(str, paths), "--port", str(port), "--no-browser", "--data-dir", str(data_dir)]
    settings = {"PASSLENS_TOKEN": TOKEN, "PASSLENS_PUBLIC_URL": "", "PASSLENS_DATABASE_URL": database}
    environment = {**os.environ, **settings}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=environment
    ) as run:
        assert run.stdout
        try:
            printed = urlsplit(run.stdout.readline())
            yield LiveServer(run, f"http://{printed.netloc}", printed.path)
        finally:
            run.terminate()


@contextmanager
def watched(server: LiveServer) -> Iterator[list[float]]:
    samples, done = [server.megabytes()], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            samples.append(server.megabytes())

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()


def post(server: str, name: str, data: bytes) -> tuple[int, bytes]:
    boundary, body = encode_multipart({"file": FileStorage(BytesIO(data), name)})
    return fetch(f"{server}/api/uploads", {**BEARER, "Content-Type": f"multipart/form-data; boundary={boundary}"}, body)


def fetch(
    url: str, headers: Mapping[str, str] | None = None, body: bytes | None = None, method: str | None = None
) -> tuple[int, bytes]:
    try:
        response = urlopen(Request(url, body, dict(headers or {}), method=method), timeout=300)
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.read()
