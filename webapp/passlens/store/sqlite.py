"""The store as one SQLite file that only its owner can read.

The rollback journal is preferred to WAL, which cannot be read on a full disk or shared over NFS.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from passlens.errors import StoreError, UnavailableError
from passlens.inputs.zstandard import zstd
from passlens.store.database import FORMAT, Access, Connection, Database, upgrade

FILE_NAME = "store.sqlite3"
_LOCK_SECONDS = 120
_FRAME_HEADER_BYTES = 18
_ADVICE = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "Check the disk's free space and your quota.",
    sqlite3.SQLITE_CORRUPT: "Restore it from a backup, or choose another --data-dir.",
    sqlite3.SQLITE_NOTADB: "Restore it from a backup, or choose another --data-dir.",
}


class SQLite(Database):
    """Each transaction has a connection of its own."""

    def __init__(self, directory: Path) -> None:
        self.path = directory / FILE_NAME
        self.location = str(self.path)
        if not self.path.exists():
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(directory.iterdir()):
                directory.chmod(0o700)
            self.path.touch(mode=0o600)
        with self._connection() as connection:
            if self._format(connection) < FORMAT:
                self._upgrade(connection)
        # A copy or a restored backup may have come with wider permissions.
        if self.path.stat().st_mode & 0o077:
            self.path.chmod(0o600)

    @contextmanager
    def transaction(self, access: Access = "read") -> Iterator[Connection]:
        with self._connection() as connection:
            connection.execute("BEGIN" if access == "read" else "BEGIN IMMEDIATE")
            # A newer release may have upgraded the store since this process opened it.
            self._format(connection)
            yield connection
            connection.commit()

    def size(self) -> int:
        return self.path.stat().st_size

    def shrink(self) -> None:
        """Gives free pages back to the disk, in steps that each make room for the next one's journal."""
        with self._connection() as connection:
            free, freed = connection.execute("PRAGMA freelist_count").fetchone()[0], 0
            while freed < free:
                step = max(4, freed // 2)
                connection.executescript(f"PRAGMA incremental_vacuum({step})")
                freed += step

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            uri = uri_of(self.path)
            with closing(sqlite3.connect(uri, timeout=_LOCK_SECONDS, isolation_level=None, uri=True)) as connection:
                connection.executescript("PRAGMA foreign_keys=ON; PRAGMA synchronous=EXTRA; PRAGMA secure_delete=FAST")
                yield connection
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise UnavailableError("Another process is holding the store. Try again.") from error
            advice = _ADVICE.get(code, "Check its owner and permissions.")
            raise StoreError(f"cannot use the store {self.path}: {error}. {advice}") from error

    def _format(self, connection: sqlite3.Connection) -> int:
        return self.refuse_if_newer(connection.execute("PRAGMA user_version").fetchone()[0])

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        connection.executescript("PRAGMA auto_vacuum=INCREMENTAL; BEGIN IMMEDIATE")
        # Processes that start together race to get here.
        found = self._format(connection)
        upgrade(connection, found)
        if found == 1:
            _measure_pieces(connection)
        connection.execute(f"PRAGMA user_version={FORMAT}")
        connection.commit()


def uri_of(path: PurePath) -> str:
    """A file URI with an empty host. `Path.as_uri` puts the server of a UNC path there, which SQLite rejects."""
    posix = path.as_posix()
    return f"file://{quote(posix if posix.startswith('/') else f'/{posix}', '/:', errors='surrogateescape')}?mode=rw"


def _measure_pieces(connection: sqlite3.Connection) -> None:
    """Format 1 has a piece's size only in the header of its compressed blob."""
    for (blob,) in connection.execute("SELECT id FROM blobs").fetchall():
        size = 1  # Any size but 0 has a damaged piece read, and so reported.
        with suppress(zstd.ZstdError), connection.blobopen("blobs", "zstd", blob, readonly=True) as content:
            size = zstd.get_frame_info(content.read(_FRAME_HEADER_BYTES)).decompressed_size or size
        connection.execute("UPDATE pieces SET size = ? WHERE blob = ?", (size, blob))
