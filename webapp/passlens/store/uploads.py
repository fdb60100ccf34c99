"""Adding, reading, renaming and removing uploads."""

from __future__ import annotations

import os
import secrets
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from passlens.errors import NotFoundError, StoreError
from passlens.inputs import InputFile
from passlens.inputs.files import Spool
from passlens.inputs.zstandard import zstd
from passlens.store.database import Database
from passlens.store.packing import Packed

_COLUMNS = "id, title, kind, dumps, size, added"
_KINDS = {"graph": "graph", "pair": "diff", "chunks": "{:,} modules", "pipeline": "{:,} dumps"}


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

    @property
    def contents(self) -> str:
        return _KINDS["graph" if self.dumps == 1 else self.kind].format(self.dumps)


class Store:
    """Safe to share among threads and processes. By default it is in the user's data directory."""

    def __init__(self, directory: Path | None = None) -> None:
        self._database = Database((directory or _default_directory()).expanduser())
        self.path = self._database.path

    @property
    def size(self) -> int:
        """On disk, in bytes."""
        return self.path.stat().st_size

    def secret(self, name: str) -> str:
        """The generated "token" or "signing key"."""
        with self._database.transaction() as db:
            return str(db.execute("SELECT value FROM secrets WHERE name = ?", (name,)).fetchone()[0])

    def check(self) -> None:
        """Raises StoreError unless the store can be read."""
        with self._database.transaction() as db:
            db.execute("SELECT id FROM uploads LIMIT 1")

    def add(
        self, sides: Sequence[Sequence[InputFile]], title: str, kind: str, dumps: int, reuse: bool = False
    ) -> Upload:
        """Returns once the upload is safely on disk. With `reuse`, an equal upload is moved to the top instead."""
        while True:
            with self._database.connection() as db:
                packed = Packed(sides, lambda digest: _blob_id(db, digest) is not None)
            fingerprint = packed.fingerprint()
            with self._database.transaction(write=True) as db:
                equal = db.execute("SELECT id FROM uploads WHERE fingerprint = ?", (fingerprint,)).fetchone()
                if reuse and equal:
                    db.execute("UPDATE uploads SET added = ? WHERE id = ?", (time.time(), equal[0]))
                    return _upload(db, equal[0])
                # If another process has meanwhile deleted a blob that was counted on, packing starts over.
                if all(blob or _blob_id(db, digest) for digest, blob in packed.blobs.items()):
                    upload_id = secrets.token_hex(16)
                    row = (upload_id, _one_line(title), kind, dumps, packed.size, time.time(), fingerprint)
                    db.execute("INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?)", row)
                    _insert_files(db, upload_id, packed)
                    return _upload(db, upload_id)

    def get(self, upload_id: str) -> Upload:
        with self._database.transaction() as db:
            return _upload(db, upload_id)

    def uploads(self) -> list[Upload]:
        """Newest first."""
        with self._database.transaction() as db:
            return [_from_row(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM uploads ORDER BY added DESC")]

    def sides(self, upload_id: str) -> list[list[InputFile]]:
        """The files as they were given to `add`."""
        with self._database.transaction() as db:
            _upload(db, upload_id)
            files = db.execute("SELECT id, side, name, mtime FROM files WHERE upload = ? ORDER BY id", (upload_id,))
            pieces = "SELECT blob FROM pieces WHERE file = ? ORDER BY position"
            recipes = [(row[1:], [blob for (blob,) in db.execute(pieces, row[:1])]) for row in files]
            needed = {blob for _, recipe in recipes for blob in recipe}
            blobs = {id: db.execute("SELECT zstd FROM blobs WHERE id = ?", (id,)).fetchone()[0] for id in needed}
        spool = Spool()
        sides: dict[int, list[InputFile]] = {}
        try:
            for (side, name, mtime), recipe in recipes:
                data = spool.keep_blocks(zstd.decompress(blobs[blob]) for blob in recipe)
                sides.setdefault(side, []).append(InputFile(name, data, mtime))
        except zstd.ZstdError as error:
            raise StoreError(f"this upload is damaged in {self.path} ({error}). Restore a backup.") from error
        return list(sides.values())

    def rename(self, upload_id: str, title: str) -> Upload:
        with self._database.transaction(write=True) as db:
            db.execute("UPDATE uploads SET title = ? WHERE id = ?", (_one_line(title), upload_id))
            return _upload(db, upload_id)

    def remove(self, upload_id: str) -> Upload:
        """Delete the upload and the blobs that no other needs, and give their space back."""
        with self._database.transaction(write=True) as db:
            upload = _upload(db, upload_id)
            db.execute("DELETE FROM uploads WHERE id = ?", (upload_id,))
            db.execute("DELETE FROM blobs WHERE id NOT IN (SELECT blob FROM pieces)")
        self._database.shrink()
        return upload


def _default_directory() -> Path:
    import platformdirs

    return Path(os.environ.get("PASSLENS_DATA_DIR") or platformdirs.user_data_path("passlens", appauthor=False))


def _upload(db: sqlite3.Connection, upload_id: str) -> Upload:
    row = upload_id.isascii() and db.execute(f"SELECT {_COLUMNS} FROM uploads WHERE id = ?", (upload_id,)).fetchone()
    if not row:
        raise NotFoundError(
            f"No upload has the id {upload_id}. It was deleted, the link is cut short, or it belongs to another store."
        )
    return _from_row(*row)


def _from_row(upload_id: str, title: str, kind: str, dumps: int, size: int, added: float) -> Upload:
    return Upload(upload_id, title, kind, dumps, size, datetime.fromtimestamp(added, UTC))


def _blob_id(db: sqlite3.Connection, digest: bytes) -> int | None:
    row = db.execute("SELECT id FROM blobs WHERE sha256 = ?", (digest,)).fetchone()
    return row[0] if row else None


def _insert_files(db: sqlite3.Connection, upload_id: str, packed: Packed) -> None:
    new = [(digest, blob) for digest, blob in packed.blobs.items() if blob]
    db.executemany("INSERT INTO blobs VALUES (NULL, ?, ?) ON CONFLICT DO NOTHING", new)
    for side, files in enumerate(packed.sides):
        for name, mtime, digests in files:
            file = db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", (upload_id, side, name, mtime)).lastrowid
            pieces = [(file, position, digest) for position, digest in enumerate(digests)]
            db.executemany("INSERT INTO pieces VALUES (?, ?, (SELECT id FROM blobs WHERE sha256 = ?))", pieces)


def _one_line(title: str) -> str:
    return " ".join(title.encode("utf-8", "replace").decode().split())
