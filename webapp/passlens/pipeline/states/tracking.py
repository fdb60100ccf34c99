"""The last known state of each function and module, as the dumps of a stream go by.

A nested pass prints only the op that it ran on. That op's previous state may be a dump of its own, a part of
an earlier module, or an earlier module with later dumps of its functions put in. Fed backwards, the same
bookkeeping gives each before dump its next known state.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from passlens.patterns import lazy_pattern
from passlens.pipeline.dump import Dump
from passlens.pipeline.formats import FORMATS
from passlens.pipeline.states.namesakes import tell_namesakes_apart
from passlens.pipeline.states.sameness import overlap
from passlens.pipeline.states.versions import Version
from passlens.pipeline.units import Path, Unit

_WORD = lazy_pattern(r"(?<![%\w])@?[\w$.-]+")


@dataclass(eq=False, repr=False)
class Tracks:
    """Where each dump lies in its program, and what was there before it."""

    previous: dict[Dump, Version] = field(default_factory=dict)
    """The state that each dump's op was last seen in, if it was."""
    paths: dict[Dump, Path] = field(default_factory=dict)
    """Where in the program each dump's op lies."""
    restarts: set[Dump] = field(default_factory=set)
    """The dumps with which the passes start over on another input."""
    asides: set[Dump] = field(default_factory=set)
    """The dumps of a module that a pass compiles for its own use."""

    def add(self, dumps: Iterable[Dump]) -> Tracks:
        """The dumps must be of one stream and format."""
        complete = [dump for dump in dumps if dump.content.complete]
        tracker = _Tracker(self, tell_namesakes_apart(complete))
        for dump in complete:
            tracker.advance(dump)
        return self


def last_known_states(dumps: Iterable[Dump]) -> dict[Dump, Version]:
    return Tracks().add(dumps).previous


class _Tracker:
    def __init__(self, tracks: Tracks, namesakes: dict[Dump, int | None]) -> None:
        self._tracks, self._namesakes = tracks, namesakes
        self._seen: list[Dump] = []
        self._module: Version | None = None
        self._parked: dict[str | None, tuple[Version, int]] = {}
        """Outermost modules that the log turned away from, each with how many dumps had been seen by then."""
        self._loose: list[Version] = []
        """Ops that were dumped alone, and lie in no module seen so far."""
        self._index: _Index | None = None

    def advance(self, dump: Dump) -> None:
        current, first = Version(dump), self._seen[0] if self._seen else dump
        if self._namesakes.get(dump, 0) is None:
            self._seen.append(dump)
            self._tracks.paths[dump] = ((*current.top.key, len(self._seen)),)
            return
        previous = self._take_in(current)
        self._seen.append(dump)
        self._tracks.paths[dump] = () if current is self._module else self._units().paths[current]
        starts_over = dump.origin == "pass" and (dump.pass_name, dump.when) == (first.pass_name, first.when)
        if previous and starts_over and _unrelated(previous, current):
            self._tracks.restarts.add(dump)
        elif previous:
            self._tracks.previous[dump] = previous

    def _take_in(self, current: Version) -> Version | None:
        dump = current.dump
        previous = self._module if dump.whole else self._find(current)
        if previous is None and not dump.whole and not current.top.is_module:
            self._units().add(current, self._loose_path(current))
            self._loose.append(current)
        elif previous is None or previous is self._module:
            previous = previous or self._switch_module(current)
            self._module, self._loose, self._index = current, [], None
        else:
            self._replace(previous, current)
        return previous

    def _find(self, current: Version) -> Version | None:
        root, module = current.top, self._module
        if current.dump in self._namesakes:
            return next((one for one in self._loose if self._units().paths[one] == self._loose_path(current)), None)
        if not root.is_module:
            return self._units().find(current)
        if module and module.top.holds_modules and (found := self._units().find(current)):
            return found
        return module if module and _same_module(module.top, root) else None

    def _loose_path(self, current: Version) -> Path:
        return ((*current.top.key, self._namesakes.get(current.dump) or 0),)

    def _units(self) -> _Index:
        """Made only when a nested pass needs it, so that a log of whole modules costs nothing here."""
        if self._index is None:
            self._index = _Index()
            if self._module:
                self._index.add(self._module, ())
        return self._index

    def _replace(self, previous: Version, current: Version) -> None:
        current.parent = parent = previous.parent
        if parent is None:
            self._loose[self._loose.index(previous)] = current
        else:
            slot = previous.unit or next(unit for unit, patch in parent.patches.items() if patch is previous)
            parent.patches[slot] = current
            while parent.unit and parent.parent:
                parent.parent.patches[parent.unit] = parent
                parent = parent.parent
        self._units().replace(previous, current)

    def _switch_module(self, current: Version) -> Version | None:
        if current.dump.whole:
            return None
        if self._module:
            self._parked[self._module.top.symbol] = self._module, len(self._seen)
        parked, left = self._parked.pop(current.top.symbol, (None, 0))
        if not (parked and parked.top.symbols & current.top.symbols):
            return self._assume(current)
        self._tracks.asides.update(self._seen[left:])
        return parked

    def _assume(self, current: Version) -> Version | None:
        """The previous state of a module that is first seen after some of its functions: itself, with those put in."""
        state, slots = Version(current.dump, assumed=True), defaultdict(list)
        for unit in current.top.children:
            slots[unit.key].append(unit)
        for version in self._loose:
            if slots[version.top.key]:
                state.patches[slots[version.top.key].pop(0)] = version
            elif version.top.symbol and version.top.symbol not in current.top.symbols:
                state.extras.append(version)
        return state if state.patches else None


class _Index:
    """Every unit of the current state, by its op's name and symbol."""

    def __init__(self) -> None:
        self.paths: dict[Version, Path] = {}
        self._by_key: dict[Hashable, dict[Version, None]] = defaultdict(dict)
        self._inside: dict[Version, list[Version]] = {}
        self._words: dict[Version, set[str]] = {}

    def add(self, version: Version, path: Path) -> None:
        self._by_key[version.top.key][version] = None
        self.paths[version], self._inside[version] = path, []
        for slot, unit in version.top.slots.items():
            self._inside[version].append(version.patches.get(unit) or Version(version.dump, unit, version))
            self.add(self._inside[version][-1], (*path, slot))

    def replace(self, previous: Version, current: Version) -> None:
        if previous.parent:
            siblings = self._inside[previous.parent]
            siblings[siblings.index(previous)] = current
        path = self.paths[previous]
        self._remove(previous)
        self.add(current, path)

    def find(self, current: Version) -> Version | None:
        """Initializers have no name, and the functions and modules of different executables may share one."""
        candidates = list(self._by_key[current.top.key])
        if len(candidates) > 1 and current.top.symbols:
            shared = [overlap(_telling_names(current.top), _telling_names(one.top)) for one in candidates]
            most = max(shared)
            candidates = [candidate for candidate, share in zip(candidates, shared, strict=True) if share >= most / 3]
        if len(candidates) > 1:
            return max(candidates, key=lambda candidate: overlap(self._words_of(current), self._words_of(candidate)))
        return candidates[0] if candidates else None

    def _remove(self, version: Version) -> None:
        del self._by_key[version.top.key][version]
        del self.paths[version]
        self._words.pop(version, None)
        for inner in self._inside.pop(version):
            self._remove(inner)

    def _words_of(self, version: Version) -> set[str]:
        if version not in self._words or version.patches:
            text = version.canonical_text()
            self._words[version] = {*text.split("\n"), *_WORD.findall(text)}
        return self._words[version]


@lru_cache(maxsize=1024)
def _telling_names(unit: Unit) -> frozenset[str]:
    """Those of its functions, if it has any. A pass may give every module an inner one of the same name."""
    return frozenset(one.symbol for one in unit.inner() if one.is_function and one.symbol) or unit.symbols


def _unrelated(previous: Version, current: Version) -> bool:
    """Whether the passes started over on another input, whose functions may have the same names."""
    if previous.assumed or previous.key == current.key:
        return False
    if previous.top.symbols and current.top.symbols and previous.top.symbols.isdisjoint(current.top.symbols):
        return True
    if previous.dump.pass_name == current.dump.pass_name:  # Printed for one pass alone, a log skips whole lowerings.
        return False
    old, new = (one.text(expand=one.unit is not None) for one in (previous, current))
    return FORMATS[current.dump.format].unrelated(old, new)


def _same_module(known: Unit, new: Unit) -> bool:
    """A log can hold the compilations of many modules, and a pass can give one a name."""
    return known.symbol == new.symbol or (None in (known.symbol, new.symbol) and bool(known.symbols & new.symbols))
