"""A PostgreSQL server of one's own on loopback, for the tests and the trials."""

from __future__ import annotations

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg


class Postgres:
    def __init__(self, directory: Path) -> None:
        self._directory, self._password, self.port = directory, secrets.token_hex(8), free_port()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.getuid() == 0 else None
        (directory / "password").write_text(self._password)
        if self._user:
            shutil.chown(directory, self._user)
        self._run("initdb", "--username=passlens", "--pwfile=password", "--auth=scram-sha-256", "--no-sync")

    def start(self) -> None:
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def stop(self) -> None:
        """As abruptly as a crash."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_database(self) -> str:
        server, name = f"postgresql://passlens:{self._password}@127.0.0.1:{self.port}", f"db{secrets.token_hex(4)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}".encode())
        return f"{server}/{name}"

    def _run(self, program: str, *args: str) -> None:
        # Debian keeps these programs off the PATH.
        path = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])
        found = shutil.which(program, path=path)
        if found is None:
            raise RuntimeError("PostgreSQL is not installed. Run `make postgres`.")
        environment = {"PATH": path, "PGDATA": "data", "LC_ALL": "C"}
        subprocess.run(
            [found, *args], cwd=self._directory, user=self._user, env=environment, check=True, stdout=subprocess.DEVNULL
        )


@contextmanager
def running_postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as directory:
        server = Postgres(Path(directory))
        server.start()
        try:
            yield server
        finally:
            server.stop()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
