"""Collecting the files behind a path or an upload, within limits."""

from __future__ import annotations

import os
import posixpath
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import IO

from passlens.errors import NO_ROOM, InputError, LimitError, ToolsRefusedError
from passlens.inputs.converters import CONVERTERS, HEAD_BYTES
from passlens.inputs.files import CUT_OFF, InputFile, Spool, blocks_of, valid_name
from passlens.inputs.signatures import not_input_beside, packing

MAX_UNPACKED_BYTES = 8 << 30
MAX_FILES = 100_000
_MAX_NESTING = 3


def gather(path: str) -> list[InputFile]:
    """The files of a path: a file, a directory, an archive, or `-` for standard input."""
    gatherer = _Gatherer(path, MAX_UNPACKED_BYTES, run_tools=True)
    try:
        if path == "-":
            return gatherer.expand(gatherer.from_stream(path, sys.stdin.buffer))
        if not Path(path).is_dir():
            return gatherer.expand(gatherer.from_path(path, Path(path)))
        files = [file for name in _walk(Path(path)) for file in gatherer.from_directory(Path(path), name)]
    except OSError as error:
        if error.errno in NO_ROOM:
            raise InputError(f"{path}: no room for a temporary copy. Set TMPDIR to a directory that has some") from None
        raise InputError(f"{error.filename or path}: {error.strerror}") from None
    if not files:
        raise InputError(f"{path}: the directory holds no files")
    return files


def unpack(
    file: InputFile, max_bytes: int = MAX_UNPACKED_BYTES, among_others: bool = False, run_tools: bool = False
) -> list[InputFile]:
    """The file itself, or what it holds if it is compressed or an archive. `run_tools` allows converters."""
    gatherer = _Gatherer(file.name, max_bytes, run_tools)
    return gatherer.expand_inner(file, 0) if among_others else gatherer.expand(file)


def unpack_sides(
    sides: Sequence[Sequence[InputFile]], run_tools: bool, max_bytes: int | None = None
) -> list[list[InputFile]]:
    """The limit is for all of them together."""
    room = max_bytes or MAX_UNPACKED_BYTES
    unpacked: list[list[InputFile]] = [[] for _ in sides]
    for members, files in zip(unpacked, sides, strict=True):
        for file in files:
            found = unpack(file, room, len(files) > 1, run_tools)
            room -= sum(member.size for member in found)
            members += found
    return unpacked


def title_of(paths: Sequence[str]) -> str:
    names = ["standard input" if path == "-" else PurePath(valid_name(path)).name or path for path in paths]
    return " → ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} more"


def _walk(root: Path) -> Iterator[str]:
    """Relative names, without hidden entries and without a saved model's weights and other parts that hold no graph."""

    def fail(error: OSError) -> None:
        raise error

    for directory, folders, names in os.walk(root, onerror=fail):
        unwanted = not_input_beside(names)
        folders[:] = sorted(name for name in folders if not _hidden(name) and name not in unwanted)
        inside = Path(directory).relative_to(root)
        yield from ((inside / name).as_posix() for name in sorted(names) if not _hidden(name) and name not in unwanted)


def _hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


class _Gatherer:
    def __init__(self, title: str, max_bytes: int, run_tools: bool) -> None:
        self._title, self._max_bytes, self._run_tools = title, max_bytes, run_tools
        self._bytes = self._files = 0
        self._spool = Spool()

    def from_stream(self, name: str, stream: IO[bytes]) -> InputFile:
        return InputFile(name, self._spool.keep_blocks(self._counted(blocks_of(stream))))

    def from_path(self, name: str, path: Path) -> InputFile:
        if not path.is_file():  # A pipe, as `<(command)` gives.
            with path.open("rb") as stream:
                return self.from_stream(name, stream)
        return InputFile(name, self._spool.keep_file(path), path.stat().st_mtime)

    def from_directory(self, root: Path, name: str) -> list[InputFile]:
        self._count_file()
        path = root / name
        if not path.is_file():
            return [InputFile(name, b"")]
        return self.expand_inner(InputFile(name, self._spool.keep_member(path), path.stat().st_mtime), 0)

    def expand(self, file: InputFile, depth: int = 0, inner: bool = False) -> list[InputFile]:
        head = file.read(0, HEAD_BYTES)
        if packing(head) is None or depth == _MAX_NESTING:
            return [self._converted(file, head)]
        from passlens.inputs.archives import members

        files = []
        for member in members(file):
            self._count_file()
            self._check_size(self._bytes + member.size)
            if member.name is None:
                files += self.expand(self._decompressed(file, member.blocks), depth + 1, inner)
                continue
            content = self._spool.keep_blocks(self._counted(member.blocks))
            parts = [part for part in member.name.split("/") if part not in ("", ".", "..")]
            if parts and not any(map(_hidden, parts)):
                name = posixpath.join(file.name if inner else "", *parts)
                files += self.expand_inner(InputFile(name, content, member.mtime), depth + 1)
        if not files:
            raise InputError(f"{file.name}: the archive holds no files")
        return files

    def expand_inner(self, file: InputFile, depth: int) -> list[InputFile]:
        """One bad archive among other files stays packed, and is later listed as passed over."""
        try:
            return self.expand(file, depth, inner=True)
        except (LimitError, ToolsRefusedError):
            raise
        except InputError:
            return [file]

    def _converted(self, file: InputFile, head: bytes) -> InputFile:
        converter = next((one for one in CONVERTERS.values() if one.matches(head)), None)
        if converter is None:
            return file
        if not self._run_tools:
            raise ToolsRefusedError(
                f"{file.name}: is {converter.title}, which only another tool can read, and this server runs none on "
                "uploads. Send it with `passlens share`, which converts it on your machine, or start the server "
                "with --run-tools."
            )
        try:
            text = converter.convert(file.data[:])
        except InputError as error:
            file.problem = str(error)
            return file
        return InputFile(file.name, self._spool.keep_blocks(self._counted([text])), file.mtime)

    def _decompressed(self, file: InputFile, blocks: Iterator[bytes]) -> InputFile:
        """A log that was being compressed when its compiler was killed is worth reading as far as it goes."""
        from passlens.inputs.archives import CutOffError

        name, counted = file.name, self._bytes

        def until_cut() -> Iterator[bytes]:
            nonlocal name
            try:
                yield from blocks
            except CutOffError:
                if self._bytes == counted:
                    raise
                name += CUT_OFF

        content = self._spool.keep_blocks(self._counted(until_cut()))
        return InputFile(name, content, file.mtime)

    def _counted(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        for block in blocks:
            self._bytes += len(block)
            self._check_size(self._bytes)
            yield block

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            limit = f"{self._max_bytes >> 20:,} MiB"
            raise LimitError(f"{self._title}: comes to more than {limit} unpacked; give the plain files by their path")

    def _count_file(self) -> None:
        self._files += 1
        if self._files > MAX_FILES:
            raise LimitError(f"{self._title}: holds more than {MAX_FILES:,} files; give a part of it")
