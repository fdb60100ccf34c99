"""Compressed files and archives, told by content and read as streams. A member's name is never used as a path."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any, NamedTuple, cast

from passlens.errors import InputError
from passlens.inputs.files import Buffer, InputFile
from passlens.inputs.signatures import packing
from passlens.inputs.zstandard import zstd

_BLOCK = 1 << 20
_DAMAGE = (
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
)


class CutOffError(InputError):
    """The compressed data ends too soon. What came before it is sound."""


class Member(NamedTuple):
    name: str | None
    """None for the content of a compressed file."""
    mtime: float | None
    size: int
    """As the archive declares it, or 0."""
    blocks: Iterator[bytes]


def members(file: InputFile) -> Iterator[Member]:
    """Each member's blocks must be read before the next member is asked for."""
    data = file.data
    try:
        if packing(data) == "zip":
            yield from _zip_members(file.name, data)
        elif _holds_tar(data):
            yield from _tar_members(file.name, data)
        else:
            yield Member(None, file.mtime, 0, _blocks(file.name, _open(data)))
    except _DAMAGE as error:
        raise _damaged(file.name, error) from None


def _holds_tar(data: Buffer) -> bool:
    try:
        return packing(_open(data).read(tarfile.BLOCKSIZE)) == "tar"
    except EOFError:  # It ends before a tar's first header would.
        return False


def _zip_members(name: str, data: Buffer) -> Iterator[Member]:
    with zipfile.ZipFile(_Reader(data)) as archive:
        for entry in archive.infolist():
            if not entry.is_dir():
                mtime = datetime(*entry.date_time).timestamp() if all(entry.date_time[:3]) else None
                # Windows tools write backslashes.
                path = entry.filename.replace("\\", "/")
                with archive.open(entry.filename if entry.flag_bits & 1 else entry) as stream:
                    yield Member(path, mtime, entry.file_size, _blocks(name, stream))


def _tar_members(name: str, data: Buffer) -> Iterator[Member]:
    with tarfile.open(fileobj=_open(data), mode="r|") as archive:
        for entry in archive:
            # Links and devices come as empty files, so that they are counted but never followed.
            stream = archive.extractfile(entry) if entry.isfile() else io.BytesIO()
            if stream and not entry.isdir():
                yield Member(entry.name, entry.mtime, entry.size, _blocks(name, stream))


def _open(data: Buffer) -> IO[bytes]:
    openers: dict[str | None, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open, "zstd": zstd.open}
    return cast("IO[bytes]", openers.get(packing(data), io.BufferedReader)(_Reader(data)))


def _blocks(name: str, stream: IO[bytes]) -> Iterator[bytes]:
    try:
        # read() would lose what it had gathered where the stream breaks off.
        while block := cast("io.BufferedIOBase", stream).read1(_BLOCK):
            yield block
    except _DAMAGE as error:
        raise _damaged(name, error) from None


def _damaged(name: str, error: Exception) -> InputError:
    kind = CutOffError if isinstance(error, EOFError) else InputError
    return kind(f"{name}: cannot be unpacked, as it is cut off, damaged or encrypted ({error})")


class _Reader(io.RawIOBase):
    """Unlike BytesIO, it does not copy a mapped file."""

    def __init__(self, data: Buffer) -> None:
        self._data, self._position = data, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(0, offset + (0, self._position, len(self._data))[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        block = self._data[self._position : self._position + len(buffer)]
        buffer[: len(block)] = block
        self._position += len(block)
        return len(block)
