"""The whole program at one point of a pipeline, although a nested pass prints only the op that it ran on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from passlens.pipeline.dump import Dump
from passlens.pipeline.states.pass_runs import PassRuns, lane_of
from passlens.pipeline.states.sameness import same_text
from passlens.pipeline.states.versions import Version
from passlens.pipeline.units import Path, Unit


class Program(NamedTuple):
    """All that the dumps so far tell of it."""

    module: Version | None = None
    loose: Mapping[Path, Version] = MappingProxyType({})
    """Until a module has been printed: the functions that have been."""

    def put(self, path: Path, version: Version) -> Program:
        """The program with a newer state of the op at the path."""
        if not path:
            return Program(version)
        if self.module:
            return Program(_patched(self.module, path, version))
        outer = self.loose.get(path[:1])
        return Program(None, {**self.loose, path[:1]: _patched(outer, path[1:], version) if outer else version})

    def at(self, path: Path) -> Version | None:
        version, rest = (self.module, path) if self.module or not path else (self.loose.get(path[:1]), path[1:])
        for step in rest:
            unit = version and version.top.slots.get(step)
            version = _inside(version, unit) if version and unit else None
        return version

    def version(self) -> Version | None:
        """Patches that change nothing are left out, so that a dump keeps its own lines where it can."""
        if self.module:
            return _without_idle_patches(self.module)
        first, *others = self.loose.values() or [None]
        return first and replace(first, extras=list(filter(None, others)))


def program_at(runs: PassRuns, dump: Dump) -> Program:
    program = Program()
    lane = runs.lanes[lane_of(dump)]
    for one in lane[: lane.index(dump) + 1]:
        if one in runs.tracks.restarts:
            program = Program()
        if one.content.complete or one is dump:
            program = program.put(runs.tracks.paths.get(one, ()), Version(one))
    return with_inputs(program, runs, lane[lane.index(dump) + 1 :])


def with_inputs(program: Program, runs: PassRuns, later: Iterable[Dump]) -> Program:
    """A function's first before dump also tells what it was like while passes ran on the others."""
    for dump in later if program.module is None else ():
        path = runs.tracks.paths.get(dump)
        if not path or dump in runs.tracks.restarts:
            break
        if dump.when == "before" and dump not in runs.previous:
            program = program.put(path, Version(dump))
    return program


def side_by_side(first: Program, second: Program) -> tuple[Version, Version] | None:
    """Both programs as versions.

    A function that one has not printed yet is taken from the other, to invent no change.
    """
    one, other = first.version(), second.version()
    if one is None or other is None:
        return None
    one, other = _filled_in(first, second) or one, _filled_in(second, first) or other
    return replace(one, is_program=True), replace(other, is_program=True)


def _filled_in(program: Program, other: Program) -> Version | None:
    if program.module:
        return None
    if other.module is None:
        unknown = {path: version for path, version in other.loose.items() if path not in program.loose}
        merged = Program(None, {**program.loose, **unknown}).version()
        return merged and replace(merged, borrowed=_names(version.top for version in unknown.values()))
    whole, extras = other.module, []
    places = dict(_functions(whole, ()))
    for version in program.loose.values():
        if path := next((path for path, unit in places.items() if unit.key == version.top.key), None):
            whole = _patched(whole, path, version)
            places = {other: unit for other, unit in places.items() if other[: len(path)] != path}
        else:
            extras.append(version)
    return replace(whole, extras=extras, borrowed=_names(unit for unit in places.values() if not unit.children))


def _functions(version: Version, path: Path) -> Iterable[tuple[Path, Unit]]:
    for step, unit in version.top.slots.items():
        yield (*path, step), unit
        yield from _functions(_inside(version, unit), (*path, step))


def _names(units: Iterable[Unit]) -> tuple[str, ...]:
    return tuple(f"@{unit.symbol}" if unit.symbol else unit.name for unit in units)


def _inside(version: Version, unit: Unit) -> Version:
    return version.patches.get(unit) or Version(version.dump, unit)


def _patched(version: Version, path: Path, new: Version) -> Version:
    if not path:
        return new
    unit = version.top.slots.get(path[0])
    if unit is None:
        return version
    patches = {**version.patches, unit: _patched(_inside(version, unit), path[1:], new)}
    return Version(version.dump, version.unit, patches=patches)


def _without_idle_patches(version: Version) -> Version:
    patches = {unit: one for unit, one in version.patches.items() if not same_text(Version(version.dump, unit), one)}
    return replace(version, patches=patches)
