"""What was computed from an upload, kept for after a restart. Any of it may be deleted at any time.

There is a folder for each upload and a file for each value, with no index that could disagree with them.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from passlens.assets import STATIC, TEMPLATES
from passlens.errors import PasslensError
from passlens.inputs.zstandard import zstd
from passlens.registry import plugins
from passlens.store.packing import compressed

MOST_BYTES = 1 << 30
_PRUNE_SECONDS = 60


class DiskCache:
    """Failures are passed over: without the cache, passlens is only slower."""

    def __init__(self, directory: Path, stored_ids: Callable[[], Collection[str]]) -> None:
        self.directory, self._stored_ids = directory, stored_ids

    def get(self, upload_id: str, key: str) -> bytes | None:
        path = self._path(upload_id, key)
        with suppress(OSError, zstd.ZstdError):
            value = zstd.decompress(path.read_bytes())
            os.utime(path)
            return value
        return None

    def put(self, upload_id: str, key: str, value: bytes) -> None:
        path = self._path(upload_id, key)
        with suppress(OSError):
            for folder in self.directory.parent, self.directory, path.parent:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(compressed(value))
            Path(file.name).replace(path)
        with suppress(OSError, PasslensError):
            self._prune()

    def forget(self, upload_id: str) -> None:
        shutil.rmtree(self.directory / upload_id, ignore_errors=True)

    def _path(self, upload_id: str, key: str) -> Path:
        return self.directory / upload_id / hashlib.sha256(ascii((_code_version(), key)).encode()).hexdigest()[:32]

    def _prune(self) -> None:
        """Removes what belongs to uploads that are gone, as another host may delete them, then the least used."""
        stamp = self.directory / "pruned"
        if stamp.exists() and time.time() - stamp.stat().st_mtime < _PRUNE_SECONDS:
            return
        stamp.touch(mode=0o600)
        folders = {folder.name for folder in self.directory.glob("[0-9a-f]" * 32)}
        for gone in folders.difference(self._stored_ids()):
            self.forget(gone)
        files = [(path.stat(), path) for folder in folders for path in (self.directory / folder).glob("*")]
        total = 0
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            total += status.st_size
            if total > MOST_BYTES:
                path.unlink()


@cache
def _code_version() -> str:
    """Changes with any file of passlens or of a plugin, also in a checkout, where the release number does not."""
    own = [path for top in (Path(__file__).parents[1], STATIC, TEMPLATES) for path in _files_in(str(top))]
    files = sorted({*own, *(plugin.__file__ for plugin in plugins() if plugin.__file__)})
    return hashlib.sha256(ascii([(file, os.path.getmtime(file)) for file in files]).encode()).hexdigest()  # noqa: PTH204


def _files_in(folder: str) -> Iterator[str]:
    """The files below the folder. Pathlib would take several times as long, at every start."""
    for entry in list(os.scandir(folder)):
        if entry.name != "__pycache__":
            yield from _files_in(entry.path) if entry.is_dir() else [entry.path]
