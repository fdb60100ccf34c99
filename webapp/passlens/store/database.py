"""The store's tables, and what it needs of a database.

Blobs live in the database too, so one transaction makes an upload whole or absent, and one backup holds everything.
"""

from __future__ import annotations

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, Protocol

from passlens.errors import StoreError

FORMAT = 2
COLUMNS = "id, title, kind, dumps, size, added, expires, left_out, unread, format"
"""Those of `uploads` that describe one."""
Access = Literal["read", "write", "delete"]
"""Deleting excludes all other writing, so that no blob goes while a new upload counts on it."""

# Each format's statements upgrade the one before. A new store runs them all. The types are SQLite's.
UPGRADES = {
    1: (
        "CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE uploads (
            id TEXT PRIMARY KEY, title TEXT NOT NULL, kind TEXT NOT NULL, dumps INTEGER NOT NULL,
            size INTEGER NOT NULL, added REAL NOT NULL, fingerprint BLOB NOT NULL)""",
        """CREATE TABLE files (
            id INTEGER PRIMARY KEY, upload TEXT NOT NULL REFERENCES uploads ON DELETE CASCADE,
            side INTEGER NOT NULL, name TEXT NOT NULL, mtime REAL)""",
        "CREATE TABLE blobs (id INTEGER PRIMARY KEY, sha256 BLOB NOT NULL UNIQUE, zstd BLOB NOT NULL)",
        """CREATE TABLE pieces (
            file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE, position INTEGER NOT NULL,
            blob INTEGER NOT NULL REFERENCES blobs, PRIMARY KEY (file, position)) WITHOUT ROWID""",
        "CREATE INDEX uploads_by_fingerprint ON uploads (fingerprint)",
        "CREATE INDEX files_by_upload ON files (upload)",
        "CREATE INDEX pieces_by_blob ON pieces (blob)",
    ),
    2: (
        "ALTER TABLE uploads ADD COLUMN expires REAL",
        "ALTER TABLE uploads ADD COLUMN left_out INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE uploads ADD COLUMN unread INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE uploads ADD COLUMN format INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE pieces ADD COLUMN size INTEGER NOT NULL DEFAULT 0",
        """CREATE TABLE attachments (
            upload TEXT NOT NULL REFERENCES uploads ON DELETE CASCADE, id TEXT NOT NULL, name TEXT NOT NULL,
            added REAL NOT NULL, zstd BLOB NOT NULL, PRIMARY KEY (upload, id))""",
        "CREATE INDEX uploads_by_expiry ON uploads (expires)",
        "CREATE INDEX uploads_by_age ON uploads (added)",
    ),
}


class Rows(Iterable[Any], Protocol):
    def fetchone(self) -> Any: ...


class Connection(Protocol):
    """Parameters are written `?`."""

    def execute(self, statement: str, parameters: Sequence[Any] = ..., /) -> Rows: ...

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> object: ...


class Database(ABC):
    """Safe to share among threads and forked processes, and to pickle for a worker."""

    location: str
    """For messages. It holds no password."""

    @abstractmethod
    def transaction(self, access: Access = "read") -> AbstractContextManager[Connection]:
        """Raises StoreError, or UnavailableError where trying again may help."""

    @abstractmethod
    def size(self) -> int:
        """On disk, in bytes."""

    def shrink(self) -> None:  # noqa: B027 - most databases do so by themselves
        """Give the space of deleted rows back."""

    def refuse_if_newer(self, found: int) -> int:
        if found > FORMAT:
            raise StoreError(
                f"the store {self.location} was written by a newer passlens (format {found}; this one reads up to "
                f"{FORMAT}) and was left untouched. Upgrade passlens, or choose another store."
            )
        return found


def upgrade(db: Connection, found: int, given_secrets: Mapping[str, str] | None = None) -> None:
    """Brings the database up from format `found`, which is 0 for an empty one."""
    for number in range(found + 1, FORMAT + 1):
        for statement in UPGRADES[number]:
            db.execute(statement)
    if found == 0:
        generated = {name: secrets.token_hex(24) for name in ("token", "signing key")}
        db.executemany("INSERT INTO secrets VALUES (?, ?)", (given_secrets or generated).items())
