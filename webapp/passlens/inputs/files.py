"""Input files, and keeping many or large ones without filling memory or running out of descriptors.

A user's own file is never mapped: a compiler that is run again would change or truncate it under the reader.
"""

from __future__ import annotations

import mmap
import os
import threading
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Protocol

from passlens.errors import PasslensError

Buffer = bytes | mmap.mmap
CUT_OFF = " (cut off)"
"""Ends the name of a file that could be unpacked only in part. As a part of the name, it outlives storing."""
MEMORY_BYTES = 64 << 20
_BLOCK = 1 << 20


class LazyBytes(Protocol):
    """Bytes that are not in memory."""

    @property
    def size(self) -> int: ...

    def read(self, start: int, end: int) -> bytes: ...

    def whole(self) -> Buffer: ...


class InputFile:
    def __init__(self, name: str, contents: bytes | LazyBytes, mtime: float | None = None) -> None:
        self.name = valid_name(name)
        """As given, or relative inside a directory or archive. A label only: never a path to open."""
        self.contents = contents
        self.mtime = mtime
        self.problem: str | None = None
        """Why it could not be converted to something that passlens reads."""

    @property
    def size(self) -> int:
        return len(self.contents) if isinstance(self.contents, bytes) else self.contents.size

    @property
    def data(self) -> Buffer:
        """All of it, which may have to be copied or unpacked first. `read` is cheaper for a part."""
        return self.contents if isinstance(self.contents, bytes) else self.contents.whole()

    def read(self, start: int, end: int) -> bytes:
        if isinstance(self.contents, bytes):
            return self.contents[start:end]
        end = min(end, self.size)
        return self.contents.read(start, end) if start < end else b""

    def __repr__(self) -> str:
        return f"<InputFile {self.name}>"


def valid_name(name: str) -> str:
    """Python hands over the bytes of a name that the locale cannot decode as surrogates, which nothing can print."""
    return name.encode(errors="surrogateescape").decode(errors="replace").replace("\0", "\ufffd")


def base_name(name: str) -> str:
    """The last part of a path, with either kind of slash."""
    return name.replace("\\", "/").rpartition("/")[2]


def blocks_of(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, _BLOCK), b"")


class Spool:
    """Keeps the first contents in memory, and later ones in one temporary file."""

    def __init__(self) -> None:
        self._room = MEMORY_BYTES
        self._lock = threading.Lock()

    def keep_file(self, path: Path) -> bytes | LazyBytes:
        """A copy. The file may grow meanwhile, as a log does while its compiler runs."""
        with path.open("rb") as file:
            before = _version(file)
            copy = InputFile("", self.keep_blocks(blocks_of(file)))
            if _version(file) != before:
                file.seek(0)
                blocks = (copy.read(start, start + _BLOCK) for start in range(0, copy.size, _BLOCK))
                if copy.size < before[0] or any(file.read(len(block)) != block for block in blocks):
                    raise _changed(path)
        return copy.contents

    def keep_member(self, path: Path) -> bytes | LazyBytes:
        """A directory may hold gigabytes, so the files that find no room in memory are read when they are needed."""
        return self.keep_file(path) if path.stat().st_size <= self._room else _OnDisk(path, self)

    def keep_blocks(self, blocks: Iterable[bytes]) -> bytes | LazyBytes:
        held, size, rest = [], 0, iter(blocks)
        for block in rest:
            held.append(block)
            size += len(block)
            if size > self._room:
                return self._spill(held, rest)
        self._room -= size
        return b"".join(held)

    def _spill(self, held: list[bytes], rest: Iterable[bytes]) -> LazyBytes:
        with self._lock:
            end = self.file.seek(0, 2)
            start = self.file.seek(end + -end % mmap.ALLOCATIONGRANULARITY)
            self.file.writelines(held)
            self.file.writelines(rest)
            self.file.flush()
            return _Spooled(self, start, self.file.tell() - start)

    @cached_property
    def file(self) -> IO[bytes]:
        import tempfile

        file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the contents that lie in it
        weakref.finalize(self, file.close)
        return file


class _Spooled:
    def __init__(self, spool: Spool, offset: int, size: int) -> None:
        self._spool, self._offset, self.size = spool, offset, size

    def read(self, start: int, end: int) -> bytes:
        return self.whole()[start:end]

    def whole(self) -> Buffer:
        """Mapped only while in use, as each mapping takes a descriptor."""
        return mmap.mmap(self._spool.file.fileno(), self.size, access=mmap.ACCESS_READ, offset=self._offset)


class _OnDisk:
    """A user's file, checked at each reading to be the one that was opened."""

    def __init__(self, path: Path, spool: Spool) -> None:
        self._path, self._spool = path.absolute(), spool
        with path.open("rb") as file:
            self._version = _version(file)
        self.size = self._version[0]

    def read(self, start: int, end: int) -> bytes:
        try:
            with self._path.open("rb") as file:
                file.seek(start)
                data = file.read(end - start)
                if _version(file) == self._version:
                    return data
        except FileNotFoundError:
            pass
        raise _changed(self._path)

    def whole(self) -> Buffer:
        return self.read(0, self.size) if self.size <= MEMORY_BYTES else self._copy.data

    @cached_property
    def _copy(self) -> InputFile:
        blocks = (self.read(start, start + _BLOCK) for start in range(0, self.size, _BLOCK))
        return InputFile("", self._spool.keep_blocks(blocks))


def _version(file: IO[bytes]) -> tuple[int, int, int]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_mtime_ns, status.st_ino


def _changed(path: Path) -> PasslensError:
    """The error for a file that changed. An InputError would skip the file and open the rest."""
    return PasslensError(f"{path}: changed while passlens was reading it. Open it again once it has been written.")
