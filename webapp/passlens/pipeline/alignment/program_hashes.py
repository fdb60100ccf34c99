"""Hashes of each function and module of a program, so that two programs are mostly compared without parsing."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from passlens.patterns import lazy_pattern
from passlens.pipeline.formats import FORMATS
from passlens.pipeline.states.programs import Program
from passlens.pipeline.states.versions import Version
from passlens.pipeline.units import Path, Unit

_NAMES = lazy_pattern(r"[%@^][\w$.-]+")


class Fingerprint(NamedTuple):
    exact: int
    """Equal only for the same IR."""
    rough: int
    """Also equal if names or the order of lines differ."""


class ProgramHashes:
    def __init__(self) -> None:
        self._known: dict[Hashable, dict[Path, Fingerprint]] = {}

    def of(self, version: Version) -> dict[Path, Fingerprint]:
        """A hash for the op and for each unit in it, without the units that those hold. Paths start at the op."""
        key = version.dump.content.digest, version.unit and version.unit.start
        if key not in self._known:
            self._known[key] = _of_text(version)
        found = self._known[key]
        for slot, unit in version.top.slots.items() if version.patches else ():
            if patch := version.patches.get(unit):
                found = {path: one for path, one in found.items() if path[:1] != (slot,)}
                found |= {(slot, *path): one for path, one in self.of(patch).items()}
        return found


def _of_text(version: Version) -> dict[Path, Fingerprint]:
    content = version.dump.content
    if content.binary or content.parse:
        return {(): Fingerprint(hash(content.digest), 0)}
    format, source = FORMATS[content.format], version.source()
    expand = format.alias_expander(source)

    def plain(text: str) -> str:
        return format.normalized(expand(format.comparable(text))).strip()

    top = version.top
    span = (top.start, top.end) if version.unit else (0, len(source))
    return dict(_walk(source, top, span, (), plain))


def _walk(
    source: str, unit: Unit, span: tuple[int, int], path: Path, plain: Callable[[str], str]
) -> Iterator[tuple[Path, Fingerprint]]:
    position, own = span[0], []
    for slot, child in unit.slots.items():
        own.append(source[position : child.start])
        position = child.end + 1
        yield from _walk(source, child, (child.start, child.end), (*path, slot), plain)
    text = plain("".join([*own, source[position : span[1]]]))
    yield path, Fingerprint(hash(text), sum(map(hash, _NAMES.sub("", text).split("\n"))))


@dataclass
class State:
    """One run's program as its passes go by."""

    program: Program = field(default_factory=Program)
    fingerprints: dict[Path, Fingerprint] = field(default_factory=dict)
    unknown: set[Path] = field(default_factory=set)
    """The ops for which `program` has nothing, or only an earlier state."""
    format: str | None = None

    def copy(self) -> State:
        return State(self.program, dict(self.fingerprints), set(self.unknown), self.format)

    def put(self, path: Path, version: Version, fingerprints: dict[Path, Fingerprint]) -> bool | None:
        """Returns whether that changed the program."""
        old = self.program.at(path)
        was_known = old and self.format == version.dump.format and not self.is_unknown(path)
        inside = [other for other in self.fingerprints if _holds(path, other)] if old and old.top.children else [path]
        before = {other[len(path) :]: self.fingerprints.pop(other, None) for other in inside}
        self.fingerprints = self.fingerprints if path else {}
        self.fingerprints |= {(*path, *inner): one for inner, one in fingerprints.items()}
        self.unknown = {other for other in self.unknown if not _holds(path, other)}
        self.program, self.format = self.program.put(path, version), version.dump.format
        return before != fingerprints if was_known else None

    def is_unknown(self, path: Path) -> bool:
        return any(path[:length] in self.unknown for length in range(len(path) + 1))


def _holds(outer: Path, inner: Path) -> bool:
    return inner[: len(outer)] == outer
