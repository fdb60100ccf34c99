"""Telling the user where an input breaks off, so that a part of a pipeline is never taken for all of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from passlens.inputs.files import CUT_OFF, base_name
from passlens.pipeline.dump import Dump
from passlens.pipeline.states.pass_runs import PassRun, PassRuns, open_inliner

_MOST_NAMED = 5


def breaks_off(dumps: Sequence[Dump], runs: PassRuns) -> bool:
    """Whether more passes may have followed these dumps of one program."""
    return not dumps[-1].content.complete or any([*_unfinished(dumps, runs), *_ends_without_result(dumps)])


def warnings_about(dumps: Sequence[Dump], runs: PassRuns) -> list[str]:
    """The dumps are numbered from the first of these, as `passlens passes` numbers one run of two."""
    start, last_of_file = dumps[0].index, {(dump.side, dump.file): dump for dump in dumps}
    cut = (dump for dump in dumps if not dump.content.complete)
    found = [_cut(dump, dump.index - start, dump is last_of_file[dump.side, dump.file]) for dump in cut]
    found += [
        f"{_name(run.first)} ends while {run.first.title} runs (dump {run.first.index - start}): it is cut off, "
        "or the compiler was stopped. The passes after that are missing."
        for run in _unfinished(dumps, runs)
    ]
    found += [
        f"The dumps of {dump.stream} end at {dump.title} (dump {dump.index - start}), with no final program: "
        "the compiler was stopped, or files are missing."
        for dump in _ends_without_result(dumps)
    ]
    more = len(found) - _MOST_NAMED
    return [*found[:_MOST_NAMED], f"{more:,} more dumps are cut off."] if more > 0 else found


def _cut(dump: Dump, number: int, ends_file: bool) -> str:
    if dump.origin != "pass" or dump.line == 1:
        return f"{_name(dump)} is cut off (dump {number}). Only a part of its IR is there."
    rest = "Any passes after that are missing." if ends_file else "Only a part of that dump is there."
    return f"{_name(dump)} is cut off at {dump.title} (dump {number}, line {dump.line:,}). {rest}"


def _unfinished(dumps: Sequence[Dump], runs: PassRuns) -> Iterator[PassRun]:
    """The passes that never ended: each is the last of its lane and has no after dump, while the others have both."""
    for lane in runs.lanes.values():
        if not dumps[0].index <= lane[-1].index <= dumps[-1].index:
            continue
        last = runs.of[open_inliner(lane) or lane[-1]]
        if last.after or lane[-1].failed or not lane[-1].content.complete:
            continue
        if last.first.origin != "pass" or last.first.after_if_changed:
            continue
        earlier = [runs.of[dump] for dump in lane if runs.of[dump].before is dump and dump.index < last.first.index]
        # Had only changes been printed, some pass would lack its after dump, and the dumps of none would be alike.
        idle = (run for run in earlier if run.after and run.first.content.digest == run.last.content.digest)
        if (earlier and all(run.after for run in earlier)) or any(idle):
            yield last


def _ends_without_result(dumps: Sequence[Dump]) -> Iterator[Dump]:
    """The last dump of each stream that has an input but no result. Inputs alone are taken as picked by the user."""
    last = {dump.stream: dump for dump in dumps}
    finished = {dump.stream for dump in dumps if dump.role == "result" or dump.failed}
    for start in (dump for dump in dumps if dump.role == "start" and dump.stream not in finished):
        end = last[start.stream]
        if end.content.complete and (finished or end is not start):
            yield end


def _name(dump: Dump) -> str:
    """The file's name without its folders, which a link must not reveal."""
    name = base_name(dump.file).removesuffix(CUT_OFF)
    return "The input" if name == "-" else name
