"""Writing a packed upload, in one transaction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from passlens.store.database import COLUMNS, Connection, Database
from passlens.store.packing import Packed


def stored_digests(database: Database, digests: Sequence[bytes]) -> set[bytes]:
    """The digests whose blobs are already stored."""
    with database.transaction() as db:
        return _stored(db, digests)


def insert_upload(database: Database, row: Sequence[Any], packed: Packed) -> bool:
    """False, and nothing is written, if a blob that `packed` counts on has been deleted meanwhile."""
    with database.transaction("write") as db:
        counted_on = [digest for digest, blob in packed.blobs.items() if blob is None]
        if len(_stored(db, counted_on)) < len(counted_on):
            return False
        db.execute(f"INSERT INTO uploads ({COLUMNS}, fingerprint) VALUES ({', '.join('?' * len(row))})", row)
        _insert_files(db, row[0], packed)
        return True


def _insert_files(db: Connection, upload_id: str, packed: Packed) -> None:
    # Sorted, so that two servers that add the same blobs cannot wait for each other.
    new = sorted((digest, blob) for digest, blob in packed.blobs.items() if blob)
    db.executemany("INSERT INTO blobs (sha256, zstd) VALUES (?, ?) ON CONFLICT DO NOTHING", new)
    files = [(side, file) for side, files in enumerate(packed.sides) for file in files]
    rows = [(upload_id, side, file.name, file.mtime) for side, file in files]
    db.executemany("INSERT INTO files (upload, side, name, mtime) VALUES (?, ?, ?, ?)", rows)
    ids = [row[0] for row in db.execute("SELECT id FROM files WHERE upload = ? ORDER BY id", (upload_id,))]
    pieces = [
        (file_id, position, *piece)
        for file_id, (_, file) in zip(ids, files, strict=True)
        for position, piece in enumerate(file.pieces)
    ]
    db.executemany("INSERT INTO pieces VALUES (?, ?, (SELECT id FROM blobs WHERE sha256 = ?), ?)", pieces)


def _stored(db: Connection, digests: Sequence[bytes]) -> set[bytes]:
    batches = (digests[start : start + 500] for start in range(0, len(digests), 500))
    statement = "SELECT sha256 FROM blobs WHERE sha256 IN ({})"
    return {row[0] for batch in batches for row in db.execute(statement.format(", ".join("?" * len(batch))), batch)}
