"""The two texts side by side, aligned by the matching, so that renumbering and harmless reordering are no change."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal

from passlens.analysis.dataflow import Dataflow
from passlens.diff.result import Diff
from passlens.errors import NotFoundError
from passlens.ir import Function, Module, Operation

Status = Literal["same", "added", "removed", "changed", "moved"]

_MOVES = {"parent", "order"}
_NUMBERED = re.compile(r"%[\w$.#-]+|\^bb\d+|#(?:map|set|loc)\d*|\s+")
_MAX_SEARCHED = 400


@dataclass(frozen=True, slots=True)
class Row:
    """Lines are numbered as in the files; `module.source.line_span` gives their text."""

    status: Status
    before_line: int | None
    after_line: int | None
    before_op: Operation | None
    after_op: Operation | None


def aligned_rows(diff: Diff, function_name: str | None = None) -> list[Row]:
    """Every line of one function, or of both modules, once. The rows follow the order of `after`.

    The function is named as in `after`, or as in `before` if it was removed. A row for an op that moved into or out
    of the function holds a line from outside it.
    """
    rows = list(_Alignment(diff).rows())
    if function_name is None:
        return rows
    new = diff.after.functions.get(function_name)
    old_name = next((old for old, name in diff.functions.items() if name == function_name), None)
    old = diff.before.functions.get(old_name or function_name) if old_name or not new else None
    if not (old or new):
        raise NotFoundError(f"there is no function named {function_name}")
    return [row for row in rows if _lies_in(diff.before, row.before_op, old) or _lies_in(diff.after, row.after_op, new)]


def _lies_in(module: Module, op: Operation | None, function: Function | None) -> bool:
    return bool(op and function and module.function_of(op) is function)


class _Lines:
    """Which op each line belongs to: the first that starts on it, else the innermost that spans it."""

    def __init__(self, module: Module) -> None:
        self.source = source = module.source
        count = len(source.line_starts) - (not source.text or source.text.endswith("\n"))
        self.numbers = range(source.first_line, source.first_line + count)
        self.owner: dict[int, Operation] = {}
        self.starting: dict[int, list[Operation]] = defaultdict(list)
        dataflow = module.derived(Dataflow)
        for op in module.operations:
            if op.start < 0:
                continue
            first, last = source.position(op.start)[0], source.position(max(op.start, op.end - 1))[0]
            earlier = self.starting[first]
            keeps_line = earlier and not (earlier[-1] is op.parent and dataflow.sole_op(earlier[-1]) is op)
            self.owner.update(dict.fromkeys(range(first + bool(keeps_line), last + 1), op))
            earlier.append(op)

    @cached_property
    def of_op(self) -> dict[Operation | None, list[int]]:
        lines: dict[Operation | None, list[int]] = defaultdict(list)
        for number in self.numbers:
            lines[self.owner.get(number)].append(number)
        return lines

    def text(self, number: int) -> str:
        start, end = self.source.line_span(number)
        return self.source.text[start:end]

    def gist(self, number: int) -> str:
        return _NUMBERED.sub("", self.text(number))


class _Alignment:
    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._before, self._after = _Lines(diff.before), _Lines(diff.after)
        self._lone = {*diff.removed, *diff.added}
        self._old_line: dict[int, int] = {}
        self._edited: set[Operation] = set()
        """Ops of `after` with a line that shows what changed."""
        self._differing: set[int] = set()
        for old, new in diff.after_of.items():
            self._pair_lines(new, self._before.of_op.get(old, []), self._after.of_op.get(new, []))
        self._pair_loose_lines()

    def _pair_lines(self, op: Operation, olds: list[int], news: list[int]) -> None:
        if len(olds) == len(news) and (len(olds) == 1 or op not in self._diff.changes):
            self._old_line.update(zip(news, olds, strict=True))
            return
        was, now = [self._before.gist(line) for line in olds], [self._after.gist(line) for line in news]
        stretches = [(0, len(olds), 0, len(news))]
        if max(len(olds), len(news)) <= _MAX_SEARCHED:
            stretches = [step[1:] for step in SequenceMatcher(None, was, now, autojunk=False).get_opcodes()]
        for old_start, old_end, new_start, new_end in stretches:
            for old, new in zip(range(old_start, old_end), range(new_start, new_end), strict=False):
                self._old_line[news[new]] = olds[old]
                if was[old] != now[new]:
                    self._differing.add(news[new])
        if was != now:
            self._edited.add(op)

    def _pair_loose_lines(self) -> None:
        """Aliases, comments and resources, by their text."""
        waiting: dict[str, deque[int]] = defaultdict(deque)
        for line in self._before.of_op[None]:
            waiting[self._before.gist(line)].append(line)
        for line in self._after.of_op[None]:
            if equal := waiting.get(self._after.gist(line)):
                self._old_line[line] = equal.popleft()

    def rows(self) -> Iterator[Row]:
        """A line that only `before` has comes after the line that it followed there."""
        paired = set(self._old_line.values())
        trailing: dict[int | None, list[int]] = defaultdict(list)
        anchor = None
        for line in self._before.numbers:
            if line in paired:
                anchor = line
            else:
                trailing[anchor].append(line)
        yield from map(self._old_row, trailing[None])
        for line in self._after.numbers:
            old, op = self._old_line.get(line), self._after.owner.get(line)
            if old is None:
                yield Row("added" if self._stands_alone(op, op, self._after, line) else "same", None, line, None, op)
            else:
                yield Row(self._status(old, line), old, line, self._before.owner.get(old), op)
                yield from map(self._old_row, trailing.get(old, ()))

    def _old_row(self, line: int) -> Row:
        op = self._before.owner.get(line)
        differs = self._stands_alone(op, op and self._diff.after_of.get(op), self._before, line)
        return Row("removed" if differs else "same", line, None, op, None)

    def _stands_alone(self, op: Operation | None, new: Operation | None, lines: _Lines, line: int) -> bool:
        """Whether a line with no counterpart is a difference, and not just another way to write the same."""
        if op is None:
            return bool(lines.text(line).strip()) and self._diff.differs
        return op in self._lone or bool(new and set(self._diff.changes.get(new, ())) - _MOVES)

    def _status(self, old: int, line: int) -> Status:
        changes, owner = self._diff.changes, self._after.owner.get(line)
        starting = self._after.starting.get(line, [])
        kinds = {kind for op in starting if op not in self._edited for kind in changes.get(op, ())}
        if owner and line in self._differing:
            kinds.update(changes.get(owner, ()))
        if kinds - _MOVES:
            return "changed"
        if owner and _MOVES.intersection(changes.get(owner, ())):
            return "moved"
        others = [*starting, *self._before.starting.get(old, ())]
        return "changed" if any(op in self._lone for op in others) else "moved" if kinds else "same"
