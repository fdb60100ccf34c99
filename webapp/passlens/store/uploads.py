"""Adding, reading, renaming and removing uploads."""

from __future__ import annotations

import hashlib
import os
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from passlens.errors import NotFoundError
from passlens.inputs import InputFile
from passlens.patterns import lazy_pattern
from passlens.store.database import COLUMNS, FORMAT, Connection, Database
from passlens.store.disk_cache import DiskCache
from passlens.store.packing import Packed, compressed
from passlens.store.reading import stored_sides, unpacked
from passlens.store.sqlite import SQLite
from passlens.store.writing import insert_upload, stored_digests

FOR_EVERY_LINK = "data for every link"
"""The name of an attachment that all of an upload's links show. The same input without it is another upload."""
_DESCRIBED = f"{COLUMNS}, (SELECT count(*) FROM attachments WHERE upload = uploads.id)"
_ALIVE = "(expires IS NULL OR expires > ?)"
_ID = lazy_pattern(r"[0-9a-f]{32}")
_KINDS = {"graph": "graph", "pair": "diff", "chunks": "{:,} modules", "runs": "2 runs"}


@dataclass(frozen=True)
class Upload:
    id: str
    """128 random bits: whoever knows them may view the upload."""
    title: str
    kind: str
    dumps: int
    size: int
    """Of the original files, in bytes."""
    added: datetime
    expires: datetime | None
    left_out: int
    """How many files came with it that were no input. They were not stored."""
    unread: int
    """How many of those may have held IR that could not be read."""
    format: int
    """The store's format when it was added, which tells what release made its first links."""
    attachments: int = 0
    """How many files, such as tables of values, are attached to it."""

    @property
    def contents(self) -> str:
        return _KINDS.get("graph" if self.dumps == 1 else self.kind, "{:,} dumps").format(self.dumps)

    def json(self) -> dict[str, object]:
        times = {"added": self.added, "expires": self.expires}
        facts = {"id": self.id, "title": self.title, "kind": self.kind, "dumps": self.dumps, "size": self.size}
        return facts | {name: moment and moment.isoformat(timespec="seconds") for name, moment in times.items()}


def new_id() -> str:
    return secrets.token_hex(16)


class Store:
    """Safe to share among threads and processes."""

    def __init__(self, directory: Path | None = None, url: str | None = None) -> None:
        """Opens PostgreSQL if a URL is given, else the directory. The environment gives what is not given here."""
        url = os.environ.get("PASSLENS_DATABASE_URL") if url is None else url
        directory = (directory or _default_directory()).expanduser().absolute()
        self.database = _postgres(url) if url else SQLite(directory)
        self.cache = DiskCache(directory / "cache", partial(_stored_ids, self.database))

    def key_of(self, upload_id: str) -> tuple[str, str]:
        """The key under which an upload's data is cached in memory.

        The id will not do, as a copied store has the same.
        """
        return self.database.location, upload_id

    def secret(self, name: str) -> str:
        """The generated "token" or "signing key"."""
        with self.database.transaction() as db:
            return str(db.execute("SELECT value FROM secrets WHERE name = ?", (name,)).fetchone()[0])

    def check(self, writing: bool = False) -> None:
        """Raises unless the store can be read, or written."""
        with self.database.transaction("write" if writing else "read") as db:
            db.execute("UPDATE secrets SET value = value" if writing else "SELECT id FROM uploads LIMIT 1")

    def add(
        self,
        sides: Sequence[Sequence[InputFile]],
        title: str,
        kind: str,
        dumps: int,
        reuse: bool = False,
        *,
        lifetime: timedelta | None = None,
        left_out: int = 0,
        unread: int = 0,
        upload_id: str | None = None,
    ) -> Upload:
        """Returns once the upload is safely on disk. With `reuse`, an equal upload is moved to the top instead."""
        self.remove_expired()
        while True:
            packed = Packed(sides, partial(stored_digests, self.database))
            fingerprint = packed.fingerprint()
            if reuse and lifetime is None and (equal := self._reuse(fingerprint)):
                return equal
            now = time.time()
            expires = None if lifetime is None else now + lifetime.total_seconds()
            facts = (_one_line(title), kind, dumps, packed.size, now, expires, left_out, unread)
            row = (upload_id or new_id(), *facts, FORMAT)
            if insert_upload(self.database, (*row, fingerprint), packed):
                return _from_row(*row)

    def get(self, upload_id: str) -> Upload:
        with self.database.transaction() as db:
            return _upload(db, upload_id)

    def uploads(self, limit: int = 1 << 62) -> list[Upload]:
        """Newest first."""
        with self.database.transaction() as db:
            statement = f"SELECT {_DESCRIBED} FROM uploads WHERE {_ALIVE} ORDER BY added DESC LIMIT ?"
            return [_from_row(*row) for row in db.execute(statement, (time.time(), limit))]

    def count(self) -> int:
        with self.database.transaction() as db:
            return int(db.execute(f"SELECT count(*) FROM uploads WHERE {_ALIVE}", (time.time(),)).fetchone()[0])

    def sides(self, upload_id: str) -> list[list[InputFile]]:
        """The files as they were given to `add`. Nothing is unpacked until it is read."""
        with self.database.transaction() as db:
            _upload(db, upload_id)
            sides = stored_sides(self.database, db, upload_id)
            # Again, as PostgreSQL lets a deletion come between two statements.
            _upload(db, upload_id)
            return sides

    def attach(self, upload_id: str, name: str, content: bytes) -> str:
        """Keeps a small file with the upload. Its id follows from its name and content."""
        name = _one_line(name)
        attachment_id = hashlib.sha256(name.encode() + b"\0" + content).hexdigest()[:16]
        row = (upload_id, attachment_id, name, time.time(), compressed(content))
        with self.database.transaction("write") as db:
            _upload(db, upload_id)
            db.execute("INSERT INTO attachments VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", row)
        return attachment_id

    def attachments(self, upload_id: str) -> dict[str, str]:
        """Their names by id, oldest first."""
        with self.database.transaction() as db:
            return dict(db.execute("SELECT id, name FROM attachments WHERE upload = ? ORDER BY added", (upload_id,)))

    def attachment(self, upload_id: str, attachment_id: str) -> bytes:
        statement = "SELECT zstd FROM attachments WHERE upload = ? AND id = ?"
        with self.database.transaction() as db:
            row = db.execute(statement, (upload_id, _one_line(attachment_id))).fetchone()
        if not row:
            raise NotFoundError(f"This upload has no data {attachment_id}. Check that the link is complete.")
        return unpacked(self.database, row[0])

    def rename(self, upload_id: str, title: str) -> Upload:
        with self.database.transaction("write") as db:
            _upload(db, upload_id)
            db.execute("UPDATE uploads SET title = ? WHERE id = ?", (_one_line(title), upload_id))
            return _upload(db, upload_id)

    def remove(self, upload_id: str) -> Upload:
        """Delete the upload and the blobs that no other needs, and give their space back."""
        upload = self.get(upload_id)
        self._delete([upload_id])
        return upload

    def remove_expired(self) -> None:
        """Frees the space of expired uploads. Their links stop working on time in any case."""
        with self.database.transaction() as db:
            expired = [row[0] for row in db.execute("SELECT id FROM uploads WHERE expires <= ?", (time.time(),))]
        if expired:
            self._delete(expired)

    def _delete(self, upload_ids: Sequence[str]) -> None:
        used = "SELECT DISTINCT blob FROM pieces WHERE file IN (SELECT id FROM files WHERE upload = ?)"
        unused = "DELETE FROM blobs WHERE id = ? AND NOT EXISTS (SELECT 1 FROM pieces WHERE blob = blobs.id)"
        for upload_id in upload_ids:
            with self.database.transaction("delete") as db:
                blobs = list(db.execute(used, (upload_id,)))
                db.execute("DELETE FROM uploads WHERE id = ?", (upload_id,))
                db.executemany(unused, blobs)
            self.cache.forget(upload_id)
        self.database.shrink()

    def _reuse(self, fingerprint: bytes) -> Upload | None:
        with self.database.transaction("write") as db:
            statement = (
                "SELECT id FROM uploads WHERE fingerprint = ? AND expires IS NULL"
                " AND NOT EXISTS (SELECT 1 FROM attachments WHERE upload = uploads.id AND name = ?) ORDER BY added"
            )
            if equal := db.execute(statement, (fingerprint, FOR_EVERY_LINK)).fetchone():
                db.execute("UPDATE uploads SET added = ? WHERE id = ?", (time.time(), equal[0]))
            return _upload(db, equal[0]) if equal else None


def _stored_ids(database: Database) -> set[str]:
    with database.transaction() as db:
        return {row[0] for row in db.execute(f"SELECT id FROM uploads WHERE {_ALIVE}", (time.time(),))}


def _postgres(url: str) -> Database:
    from passlens.store.postgres import PostgreSQL

    return PostgreSQL(url)


def _default_directory() -> Path:
    if given := os.environ.get("PASSLENS_DATA_DIR"):
        return Path(given)
    import platformdirs

    return platformdirs.user_data_path("passlens", appauthor=False)


def _upload(db: Connection, upload_id: str) -> Upload:
    statement = f"SELECT {_DESCRIBED} FROM uploads WHERE id = ? AND {_ALIVE}"
    if not _ID.fullmatch(upload_id):
        raise NotFoundError(f"No upload has the id {upload_id}, as the link is cut short or runs on. Copy it again.")
    if row := db.execute(statement, (upload_id, time.time())).fetchone():
        return _from_row(*row)
    raise NotFoundError(
        f"No upload has the id {upload_id}. It was deleted, has expired, or belongs to another store. "
        "Ask whoever sent the link to share it again, or open your own file anew."
    )


def _from_row(*row: Any) -> Upload:
    fields = dict(zip([*COLUMNS.split(", "), "attachments"], row, strict=False))
    times: dict[str, Any] = {
        name: fields[name] and datetime.fromtimestamp(fields[name], UTC) for name in ("added", "expires")
    }
    return Upload(**fields | times)


def _one_line(title: str) -> str:
    return " ".join(title.encode("utf-8", "replace").decode().replace("\0", " ").split())
