"""An input made ready for the store: hashed and compressed ahead of the write, during which nobody can read."""

from __future__ import annotations

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from passlens.inputs import Buffer, InputFile
from passlens.inputs.log_marks import find_marks
from passlens.inputs.zstandard import zstd

_WITH_CHECKSUM: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
_LARGEST_PIECE = 16 << 20


class Piece(NamedTuple):
    digest: bytes
    """SHA-256, by which equal pieces share a blob."""
    size: int


class PackedFile(NamedTuple):
    name: str
    mtime: float | None
    pieces: list[Piece]


class Packed:
    def __init__(self, sides: Sequence[Sequence[InputFile]], stored: Callable[[list[bytes]], set[bytes]]) -> None:
        """`stored` gives those of some digests whose blobs the store has."""
        self.size = sum(file.size for files in sides for file in files)
        self.blobs: dict[bytes, bytes | None] = {}
        """Each distinct piece, compressed; None if the store has it."""
        self._stored = stored
        self._waiting: dict[bytes, bytes] = {}
        self._waiting_bytes = 0
        self.sides = [[self._pack(file) for file in files] for files in sides]
        self._compress_waiting()

    def fingerprint(self) -> bytes:
        """Equal for inputs that open alike, wherever a lone file was named from and whenever it was written.

        Within a directory, names and the order of file times can decide the order of the dumps.
        """
        digest = hashlib.sha256()
        for side, files in enumerate(self.sides):
            times = sorted(file.mtime or 0 for file in files)
            for file in files:
                name = PurePath(file.name).name if len(files) == 1 else file.name
                pieces = [piece.digest for piece in file.pieces]
                digest.update(ascii((side, name, bisect_left(times, file.mtime or 0), pieces)).encode())
        return digest.digest()

    def _pack(self, file: InputFile) -> PackedFile:
        pieces = []
        for data in _cut(file.data):
            digest = hashlib.sha256(data).digest()
            pieces.append(Piece(digest, len(data)))
            if digest not in self.blobs and digest not in self._waiting:
                self._waiting[digest] = data
                self._waiting_bytes += len(data)
            if self._waiting_bytes >= _LARGEST_PIECE:
                self._compress_waiting()
        return PackedFile(file.name, file.mtime, pieces)

    def _compress_waiting(self) -> None:
        """Compresses pieces in batches, as each query to the store may cross a network."""
        stored = self._stored(list(self._waiting))
        self.blobs |= {digest: None if digest in stored else compressed(data) for digest, data in self._waiting.items()}
        self._waiting, self._waiting_bytes = {}, 0


def compressed(data: bytes) -> bytes:
    return zstd.compress(data, options=_WITH_CHECKSUM)


def _cut(data: Buffer) -> Iterator[bytes]:
    """Each dump becomes a piece, apart from the line that names its pass, so that equal dumps share a blob.

    A file is just its pieces joined, so this rule can change without changing the store's format.
    """
    edges = [0, *(edge for mark in find_marks(data) for edge in (mark.start, mark.end)), len(data)]
    for start, end in pairwise(edges):
        for offset in range(start, end, _LARGEST_PIECE):
            yield data[offset : min(offset + _LARGEST_PIECE, end)]
