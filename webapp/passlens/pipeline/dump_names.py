"""Names for dumps that depend on the input alone, so that a link outlives better readers and a better order.

A name is a hash of the side and the file's name, then the dump's line, as in `d5f1c09ab3e-120`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain

from passlens.errors import NotFoundError
from passlens.inputs import InputFile
from passlens.inputs.files import base_name
from passlens.patterns import lazy_pattern
from passlens.pipeline.dump import Dump, digest_of
from passlens.registry import Seam

_NAME = lazy_pattern(r"(d[0-9a-f]{10})-(\d{1,12})(?:\.(\d{1,9}))?(?:_(\d{1,9}))?")
_EXTENSIONS = lazy_pattern(r"(?:\.[a-z]{2,5}){1,2}$")

NUMBERINGS = Seam[Callable[[Sequence[Sequence[InputFile]]], list[Dump]]]("NUMBERINGS")
"""By the format of the store: an input's dumps as the release that stored it numbered them."""


class DumpNames:
    def __init__(self, dumps: Sequence[Dump]) -> None:
        self._files = dict.fromkeys((dump.side, dump.file) for dump in dumps)
        namesakes = Counter((side, base_name(file)) for side, file in self._files)
        self._places: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        """For each way to name a file, the line, part and index of its dumps."""
        self.all: list[str] = []
        seen: Counter[str] = Counter()
        for dump in dumps:
            # One file may be opened from different folders, and is then still one upload.
            short = base_name(dump.file) if namesakes[dump.side, base_name(dump.file)] == 1 else dump.file
            for file in {short, dump.file}:
                self._places[_key(dump.side, file)].append((dump.line, dump.part, dump.index))
            name = f"{_key(dump.side, short)}-{dump.line}" + (f".{dump.part}" if dump.part else "")
            self.all.append(f"{name}_{seen[name]}" if seen[name] else name)  # An archive may hold one name twice.
            seen[name] += 1

    def index(self, name: str) -> int:
        found = _NAME.fullmatch(name)
        if found is None or found[1] not in self._places:
            raise NotFoundError(f"this input has no dump {name!r}. Check that the link is complete")
        return self._nearest(found[1], *(int(number or 0) for number in found.groups()[1:]))

    def index_of(self, dump: Dump) -> int:
        """For a dump of another reading of the same input. Its file may now be left out for a twin in another form."""
        twins = (file for side, file in self._files if side == dump.side and _bare(file) == _bare(dump.file))
        for file in chain([dump.file, base_name(dump.file)], twins):
            if _key(dump.side, file) in self._places:
                return self._nearest(_key(dump.side, file), dump.line, dump.part, 0)
        raise NotFoundError("the link shows a part of its input that passlens no longer takes for IR")

    def _nearest(self, key: str, line: int, part: int, repeat: int) -> int:
        """Where the file is now split in another way, the dump that holds the line."""
        places = self._places[key]
        if exact := [index for *place, index in places if place == [line, part]][repeat:]:
            return exact[0]
        return max((place for place in places if place[:2] <= (line, part)), default=min(places))[2]


def _bare(file: str) -> str:
    return _EXTENSIONS.sub("", file)


@lru_cache(maxsize=4)
def _key(side: int, file: str) -> str:
    return "d" + digest_of(f"{side} {file}").hex()[:10]
