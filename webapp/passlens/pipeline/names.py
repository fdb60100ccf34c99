"""Names for dumps that depend on the input alone, so that a link outlives better readers and a better order.

A name is a hash of the side and the file's name, then the dump's line, as in `d5f1c09ab3e-120`.
"""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from passlens.errors import NotFoundError
from passlens.inputs import InputFile
from passlens.pipeline.dump import Dump
from passlens.registry import Seam

_NAME = re.compile(r"(d[0-9a-f]{10})-(\d{1,12})(?:\.\d+)?(?:_\d+)?")

NUMBERINGS = Seam[Callable[[Sequence[Sequence[InputFile]]], list[Dump]]]("NUMBERINGS")
"""By the format of the store: an input's dumps as the release that stored it numbered them."""


def names_of(dumps: Sequence[Dump]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for dump in dumps:
        name = f"{_file_key(dump)}-{dump.line}" + (f".{dump.part}" if dump.part else "")
        names.append(f"{name}_{seen[name]}" if seen[name] else name)  # An archive may hold one name twice.
        seen[name] += 1
    return names


def _file_key(dump: Dump) -> str:
    return "d" + hashlib.sha256(f"{dump.side} {dump.file}".encode()).hexdigest()[:10]


class DumpNames:
    def __init__(self, dumps: Sequence[Dump]) -> None:
        self.all = names_of(dumps)
        self._index = {name: index for index, name in enumerate(self.all)}
        self._lines: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for name, dump in zip(self.all, dumps, strict=True):
            self._lines[name.partition("-")[0]].append((dump.line, dump.index))

    def index(self, name: str) -> int:
        """Where a file is now split in another way, the dump that holds the line."""
        if name in self._index:
            return self._index[name]
        found = _NAME.fullmatch(name)
        if found is None or found[1] not in self._lines:
            raise NotFoundError(f"there is no dump {name!r} in this input. Was the link cut short?")
        lines = self._lines[found[1]]
        return max((place for place in lines if place[0] <= int(found[2])), default=min(lines))[1]
