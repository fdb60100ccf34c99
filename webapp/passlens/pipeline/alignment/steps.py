"""The steps of two runs, and whether their programs are alike after each."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from passlens.pipeline.alignment.compilations import Compilation, PassResult, compilations, is_input, paired
from passlens.pipeline.alignment.interleaving import interleave
from passlens.pipeline.alignment.program_hashes import Fingerprint, ProgramHashes, State
from passlens.pipeline.dump import failed_passes
from passlens.pipeline.states.programs import Program, side_by_side
from passlens.pipeline.states.versions import Version
from passlens.pipeline.units import Path

if TYPE_CHECKING:
    from passlens.pipeline.document import Document


@dataclass(frozen=True, eq=False)
class Step:
    """A pass in both runs or in one, or the two inputs."""

    title: str
    pass_name: str | None
    function: str | None
    stream: str
    a: int | None
    b: int | None
    """The pass's dump in each run, by its index in the document; None in a run that lacks the pass."""
    changed_a: bool | None
    changed_b: bool | None
    alike: bool | None
    """Whether the whole programs are the same after it; None if the dumps do not tell."""
    base: int
    dump: int
    """The latest dumps of run A and of run B. As a link's `base` and `dump`, they show this step."""
    programs: tuple[Program, Program] = field(repr=False)

    def versions(self) -> tuple[Version, Version] | None:
        return side_by_side(*self.programs)


@dataclass(frozen=True)
class End:
    """How one program ends in the two runs."""

    step: int
    alike: bool | None
    stops_early: bool
    """B lacks the last passes of A, as it would if its log were cut off between two dumps."""


class Alignment:
    """Get one with `document.derived(Alignment)`, from a document of two runs."""

    def __init__(self, document: Document) -> None:
        fingerprints = ProgramHashes()
        sides = ([dump for dump in document.dumps if dump.side == side] for side in (0, 1))
        pairs = list(paired(*(compilations(dumps, document.runs, fingerprints) for dumps in sides)))
        self.steps: list[Step] = []
        self.ends: list[End] = []
        """One for each program, those that differ first, and then the largest."""
        sizes = {}
        for first, second in pairs:
            steps, alike = _Replay(document, first, second).run() if first and second else _alone(first, second)
            self.steps += steps
            self.ends.append(End(len(self.steps) - 1, alike, not alike and _stops_early(second, steps)))
            sizes[self.ends[-1]] = sum(dump.content.size for one in (first, second) if one for dump in one.dumps)
        self.ends.sort(key=lambda end: (end.alike is not False, -sizes[end]))
        self._places = {(step.dump, step.base): place for place, step in enumerate(self.steps)}
        verdicts = {end.alike for end in self.ends}
        self.ends_alike = False if False in verdicts else None if None in verdicts or document.warnings else True
        self.last = self.ends[0].step
        """The last step of the program that matters most."""
        partings = (self.parting(end) for end in self.ends)
        self.first = next((place for place in partings if place is not None), None)
        """The first step after which the runs differ, in the program that matters most of those that do."""

    def step_of(self, dump: int, base: int | None) -> int | None:
        return None if base is None else self._places.get((dump, base))

    def steps_to(self, end: End) -> range:
        """The steps of one program."""
        return range(max((other.step for other in self.ends if other.step < end.step), default=-1) + 1, end.step + 1)

    def parting(self, end: End) -> int | None:
        return next((place for place in self.steps_to(end) if self.steps[place].alike is False), None)


def _stops_early(second: Compilation | None, steps: list[Step]) -> bool:
    if second is None or second.dumps[-1].role == "result":
        return False
    # Steps on different functions are in no one order, so B's end is sought among the passes of A.
    last = next((step.a for step in reversed(steps) if step.b == second.dumps[-1].index), None)
    return last is not None and any(step.b is None and step.a and step.a > last and step.changed_a for step in steps)


def _alone(first: Compilation | None, second: Compilation | None) -> tuple[list[Step], bool]:
    """A program that only one run compiled."""
    only = first or second
    assert only
    steps = []
    for dump, changed in [(result.dump, result.changed) for result in only.results] or [(only.dumps[0], None)]:
        a, changed_a = (dump.index, changed) if first else (None, None)
        b, changed_b = (dump.index, changed) if second else (None, None)
        names, shown = (dump.title, dump.pass_name, dump.function, only.name), (dump.index, dump.index)
        steps.append(Step(*names, a, b, changed_a, changed_b, False, *shown, (Program(), Program())))
    return steps, False


class _Replay:
    """Applies the passes of both runs to one program, in step, and compares the states after each."""

    def __init__(self, document: Document, first: Compilation, second: Compilation) -> None:
        self._document, self._runs = document, (first, second)
        self._states = first.input.copy(), second.input.copy()
        self._latest = [first.dumps[0].index, second.dumps[0].index]
        self._applied: tuple[dict[Path, int], dict[Path, int]] = {}, {}
        self._seen: set[PassResult] = set()
        self._compared: dict[Hashable, bool | None] = {}
        self._parted = False

    def run(self) -> tuple[list[Step], bool | None]:
        first, second = self._runs
        steps = list(self._inputs())
        for pair in interleave(first.results, second.results):
            for side, result in enumerate(pair):
                if result:
                    self._apply(side, result)
                elif (other := pair[1 - side]) and self._may_have_run(side, other.path):
                    self._states[side].unknown.add(other.path)
            steps.append(self._step(*pair))
        _blame_unpaired(steps)
        # A log of before dumps lacks the last pass's result. If both do, their last states are what there is.
        if self._states[0].unknown == self._states[1].unknown:
            for state in self._states:
                state.unknown &= {path for path in state.unknown if state.program.at(path) is None}
        self._parted = False
        alike = None if first.breaks_off or second.breaks_off else self._alike()
        if alike and failed_passes(first.dumps) != failed_passes(second.dumps):
            return steps, None
        if alike is not None:
            steps[-1] = replace(steps[-1], alike=alike, programs=self._programs())
        return steps, alike

    def _inputs(self) -> Iterator[Step]:
        first, second = self._runs
        alike = self._alike()
        are_printed = all(one.dumps[0].when == "before" or is_input(one.dumps[0]) for one in self._runs)
        if are_printed or alike is False or not (first.results or second.results):
            a, b = self._latest
            yield Step("input", None, None, first.name, a, b, None, None, alike, a, b, self._programs())

    def _apply(self, side: int, result: PassResult) -> None:
        """Where the runs order their passes differently, a function's dump may be older than its module's."""
        applied, path = self._applied[side], result.path
        self._latest[side] = result.dump.index
        self._seen.add(result)
        if all(applied.get(path[:length], -1) < result.place for length in range(len(path))):
            applied[path] = result.place
            self._runs[side].apply(result, self._states[side])

    def _may_have_run(self, side: int, path: Path) -> bool:
        """Whether a pass that a run's dumps lack may be one that was not printed, or lie beyond their cut."""
        if self._runs[side].dumps[0].selected:
            return True
        return self._runs[side].breaks_off and not any(
            result.output and result.path[: len(path)] == path[: len(result.path)] and result not in self._seen
            for result in reversed(self._runs[side].results)
            if result.counts
        )

    def _step(self, one: PassResult | None, other: PassResult | None) -> Step:
        results = [result for result in (one, other) if result]
        dump = results[0].dump
        return Step(
            title=dump.title,
            pass_name=dump.pass_name,
            function=dump.function,
            stream=self._runs[0].name,
            a=one.dump.index if one else None,
            b=other.dump.index if other else None,
            changed_a=one.changed if one else None,
            changed_b=other.changed if other else None,
            alike=self._alike() if all(result.counts for result in results) else None,
            base=self._latest[0],
            dump=self._latest[1],
            programs=self._programs(),
        )

    def _programs(self) -> tuple[Program, Program]:
        """A function whose state one run does not tell is taken from the other."""
        first, second = (state.program for state in self._states)
        for path in filter(None, self._states[0].unknown):
            first = first.put(path, known) if first.at(path) and (known := second.at(path)) else first
        for path in filter(None, self._states[1].unknown):
            second = second.put(path, known) if second.at(path) and (known := first.at(path)) else second
        return first, second

    def _alike(self) -> bool | None:
        first, second = self._states
        if first.format != second.format or not (first.fingerprints and second.fingerprints):
            return None
        old, new, is_all = _known_in_both(first, second)
        if old != new:
            differing = [frozenset(one.items() - other.items()) for one, other in ((old, new), (new, old))]
            rough = [sum(fingerprint.rough for _, fingerprint in items) for items in differing]
            # Parsing at every step would take too long, so once the runs have parted the text is trusted.
            same = False if self._parted and rough[0] != rough[1] else self._compare(tuple(differing))
            if not same:
                self._parted = same is False
                return same
        self._parted = False
        return is_all or None

    def _compare(self, key: Hashable) -> bool | None:
        if key not in self._compared:
            versions = side_by_side(*self._programs())
            diff = versions and self._document.compare(*versions, keep=False)
            self._compared[key] = (
                None if diff is None or diff.partial else not diff.differs and (diff.conclusive or None)
            )
        return self._compared[key]


def _known_in_both(first: State, second: State) -> tuple[dict[Path, Fingerprint], dict[Path, Fingerprint], bool]:
    """The fingerprints that can be compared, and whether those are all."""
    old, new = first.fingerprints, second.fingerprints
    if is_unsure := bool(first.unknown or second.unknown):
        old, new = (
            {path: one for path, one in known.items() if not (first.is_unknown(path) or second.is_unknown(path))}
            for known in (old, new)
        )
    if first.program.module and second.program.module:
        return old, new, not is_unsure
    # Until a module is printed, it is not known where its functions lie, or whether there are more.
    old, new = ({path[-1:]: one for path, one in known.items() if path} for known in (old, new))
    shared = old.keys() & new.keys()
    is_all = not is_unsure and len(shared) == len(old) == len(new)
    return {path: old[path] for path in shared}, {path: new[path] for path in shared}, is_all


def _blame_unpaired(steps: list[Step]) -> None:
    """A log's first passes have no earlier state to be judged by. If one of them is in one run only, and the runs
    differ as soon as they can be compared, they part there."""
    known = next((place for place, step in enumerate(steps) if step.alike is not None), 0)
    if steps[known].alike is not False or None in (steps[known].a, steps[known].b):
        return
    in_a, in_b = (
        {step.pass_name for step in steps if step.a is not None},
        {step.pass_name for step in steps if step.b is not None},
    )
    suspects = [
        # A log of changes lacks idle passes, so one that the other run never has is the likelier cause.
        (changed is None, step.pass_name in in_a & in_b, place)
        for place, step in enumerate(steps[:known])
        if None in (step.a, step.b) and step.function in (None, steps[known].function)
        if (changed := step.changed_b if step.a is None else step.changed_a) is not False
    ]
    if suspects:
        place = min(suspects)[-1]
        steps[place] = replace(steps[place], alike=False)
