"""The files of a stored upload. Their pieces are fetched and unpacked only as they are read."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from passlens.errors import NotFoundError, StoreError
from passlens.inputs import Buffer, InputFile
from passlens.inputs.files import Spool
from passlens.inputs.zstandard import zstd
from passlens.store.database import Connection, Database
from passlens.store.packing import Piece

_BATCH_PIECES = 500
_BATCH_BYTES = 16 << 20


def stored_sides(database: Database, db: Connection, upload_id: str) -> list[list[InputFile]]:
    pieces: dict[int, list[Piece]] = defaultdict(list)
    listed = """SELECT file, sha256, size FROM pieces JOIN blobs ON blobs.id = blob
        WHERE file IN (SELECT id FROM files WHERE upload = ?) ORDER BY file, position"""
    files = list(db.execute("SELECT id, side, name, mtime FROM files WHERE upload = ? ORDER BY id", (upload_id,)))
    for file, digest, size in db.execute(listed, (upload_id,)):
        pieces[file].append(Piece(digest, size))
    spool = Spool()
    sides: dict[int, list[InputFile]] = defaultdict(list)
    for file, side, name, mtime in files:
        sides[side].append(InputFile(name, _Stored(database, pieces[file], spool), mtime))
    return list(sides.values())


def unpacked(database: Database, blob: bytes) -> bytes:
    try:
        return zstd.decompress(blob)
    except zstd.ZstdError as error:
        raise StoreError(f"this upload is damaged in {database.location} ({error}). Restore a backup.") from error


class _Stored:
    def __init__(self, database: Database, pieces: list[Piece], spool: Spool) -> None:
        self._database, self._pieces, self._spool = database, pieces, spool
        self._starts = [0, *accumulate(piece.size for piece in pieces)]
        self.size = self._starts[-1]

    def read(self, start: int, end: int) -> bytes:
        if "_copy" in vars(self):
            return self._copy.read(start, end)
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)
        offset = self._starts[first]
        return b"".join(self._blocks(first, last))[start - offset : end - offset]

    def whole(self) -> Buffer:
        return self._copy.data

    @cached_property
    def _copy(self) -> InputFile:
        return InputFile("", self._spool.keep_blocks(self._blocks(0, len(self._pieces))))

    def _blocks(self, first: int, last: int) -> Iterator[bytes]:
        while first < last:
            end = min(last, first + _BATCH_PIECES, bisect_left(self._starts, self._starts[first] + _BATCH_BYTES))
            batch, first = self._pieces[first:end], end
            digests = list({piece.digest for piece in batch})
            statement = f"SELECT sha256, zstd FROM blobs WHERE sha256 IN ({', '.join('?' * len(digests))})"
            with self._database.transaction() as db:
                blobs = dict(db.execute(statement, digests))
            if len(blobs) < len(digests):
                raise NotFoundError("This upload has just been deleted.")
            blocks = {digest: unpacked(self._database, blob) for digest, blob in blobs.items()}
            yield from (blocks[piece.digest] for piece in batch)
