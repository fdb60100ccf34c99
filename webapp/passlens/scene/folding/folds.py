"""Making a crowded box legible: by name scopes, by repeats, by cuts, and in a diff by hiding what is unchanged."""

from __future__ import annotations

import math
from itertools import groupby, pairwise
from typing import NamedTuple

from passlens.scene.folding import sequence
from passlens.scene.folding.adopting import few_inputs
from passlens.scene.folding.row import Row
from passlens.scene.folding.scopes import split_by_scope, split_by_word
from passlens.scene.folding.titles import CONTROL_FLOW, describe, tell_apart
from passlens.scene.graph.boxes import FOLDS, Box, Child, Graph, is_drawn_as_pin, members_of
from passlens.scene.graph.trace import Pin

_MOST_CHILDREN = 48
_FEW_CHILDREN = 20
_MOST_WORDS = 32
_MOST_PINS = 40
_MOST_RESULTS = 4
_MOST_AROUND_CHANGES = 120
_MOST_IN_A_PART = 90
_PIECE = 40
_MOST_PIECES = 12
_MOST_REPEATS = 10
_MOST_LANDMARKS = 16
_LARGE_SCOPE = 0.01
"""Its share of the ops in a box."""
_CONTEXT_FAN = 8
_WORTH_HIDING = 60
_WORTH_AN_OVERVIEW = 120
_WORTH_HIDING_LOOPS = 200


class Folding(NamedTuple):
    """How one graph is folded."""

    crowded: bool
    """It does not fit the page, so no box may have many children."""
    scopes: bool
    """Name scopes were asked for."""
    unchanged: bool
    """The changes of a diff are few enough to be worth hiding the rest."""

    def contents(self, box: Box) -> list[Child]:
        """The box's children, with some of them in new folds. Its pins stay in sight."""
        if box.kind == "repeat":
            return _open_repeat(box)
        is_top = not (box.parent or box.graph.prefix)
        if is_top:
            pins: list[Child] = [child for child in box.children if type(child) is Pin and child.role == "result"]
        else:
            pins = [child for child in box.children if box.kind not in FOLDS and is_drawn_as_pin(box.graph, child)]
        arguments = few_inputs(box.children) if is_top and self.crowded and not self.unchanged else []
        taken = {*arguments, *pins}
        rest = [child for child in box.children if child not in taken] if taken else box.children
        folded = self._fold(box, rest)
        if self.crowded and len(pins) > (_MOST_RESULTS if is_top else _MOST_PINS):
            pins = _fold_pins(box, pins)
        tell_apart(folded)
        return [*arguments, *pins, *folded]

    def _fold(self, box: Box, children: list[Child]) -> list[Child]:
        if self.scopes and box.kind in ("body", "scope"):
            children = split_by_scope(box, children, adopt=False)
        elif self.unchanged and box.changes and len(children) > 4:
            around = _around_changes(box, Row(box.graph, children, with_control=True))
            if not self.crowded or len(around) <= _MOST_AROUND_CHANGES:
                return around
        if not self.crowded or (box.kind == "part" and len(children) <= _MOST_IN_A_PART):
            return children
        if len(children) > _MOST_CHILDREN and not self.scopes:
            children = split_by_scope(box, children, adopt=True)
        is_named = len(children) <= _MOST_CHILDREN and any(_is_kind(child, "scope") for child in children)
        if len(children) > (_FEW_CHILDREN if is_named else _MOST_CHILDREN):
            row = Row(box.graph, children)
            has_scopes = any(_is_kind(child, "scope") for child in children[:_MOST_CHILDREN])
            by_word = split_by_word(box, row.children) if has_scopes else None
            return by_word if by_word and len(by_word) <= _MOST_WORDS else _by_repeats_and_cuts(box, row)
        return children


def choose_folding(graph: Graph, group_by: str, room: int) -> Folding:
    """`room` is the size beyond which a graph is always folded."""
    members = len(graph.root.members) if graph.statuses else 0
    unchanged = graph.size > _WORTH_HIDING and 0 < len(graph.statuses) < members / 4
    crowded = graph.size > room or (group_by == "structure" and not graph.statuses and _has_overview(graph))
    return Folding(crowded, group_by == "scope", unchanged)


def _has_overview(graph: Graph) -> bool:
    """A graph that would fit is still easier to read by its name scopes, if those divide most of it."""
    children = graph.root.children
    has_loops = any(_is_kind(child, *CONTROL_FLOW) for child in children)
    if len(children) < (_WORTH_HIDING_LOOPS if has_loops else _WORTH_AN_OVERVIEW):
        return False
    box, split = graph.root, split_by_scope(graph.root, children, adopt=True)
    while largest := next((one for one in split if _is_kind(one, "scope") and _holds_most(one, children)), None):
        assert isinstance(largest, Box)
        box = largest
        split = [*(one for one in split if one is not box), *split_by_scope(box, box.children, adopt=True)]
    return len(split) <= _MOST_CHILDREN and sum(_is_kind(child, "scope") for child in split) > 2


def _holds_most(fold: Child, children: list[Child]) -> bool:
    return isinstance(fold, Box) and len(fold.children) > 0.7 * len(children)


def _by_repeats_and_cuts(box: Box, row: Row) -> list[Child]:
    size = len(row.children)
    found = sequence.repeats(row.tokens, row.live, shortest=size / 50)
    found = sorted(sorted(found, key=lambda repeat: repeat.start - repeat.end)[:_MOST_REPEATS])
    borders = [0, *(gap for repeat in found for gap in (repeat.start, repeat.end)), size]
    stretches = list(zip(borders[::2], borders[1::2], strict=True))
    loose = sum(end - start for start, end in stretches)
    landmarks = _landmarks(box, row, stretches)
    children: list[Child] = []
    for (start, end), repeat in zip(stretches, [*found, None], strict=True):
        if loose + len(found) <= (_PIECE if found else _MOST_CHILDREN):
            children += row.children[start:end]
        else:
            around = {gap for at in landmarks if start <= at < end for gap in (at, at + 1)}
            for first, last in pairwise(sorted({start, end, *around})):
                pieces = min(math.ceil((last - first) / _PIECE), math.ceil(_MOST_PIECES * (last - first) / size))
                for one, other in pairwise(sequence.cuts(first, last, pieces, row.live)):
                    part = row.children[one:other]
                    children += [_fold(box, "part", part)] if len(part) > 3 else part
        if repeat:
            children.append(_repeat(box, row.children[repeat.start : repeat.end], repeat.period, 1))
    if len(children) == 1 and isinstance(only := children[0], Box) and box.kind in FOLDS:
        return _open_repeat(only) if only.kind == "repeat" else only.children
    return children


def _landmarks(box: Box, row: Row, stretches: list[tuple[int, int]]) -> list[int]:
    """The places of the loops, branches and large scopes, which stay in sight between two parts."""
    boxes = {at: one for span in stretches for at in range(*span) if isinstance(one := row.children[at], Box)}
    loops = [at for at, one in boxes.items() if one.kind in CONTROL_FLOW]
    least = _LARGE_SCOPE * len(box.members)
    scopes = [at for at, one in boxes.items() if one.kind == "scope" and len(one.members) > least]
    return [at for places in (loops, scopes) if len(places) <= _MOST_LANDMARKS for at in places]


def _repeat(box: Box, children: list[Child], period: int, first: int) -> Box:
    times, what = len(children) // period, describe(children[:period], children[-period:])
    repeat = _fold(box, "repeat", children, f"{times:,} × {what}")
    repeat.period, repeat.first = period, first
    if box.kind == "repeat":
        repeat.title = f"#{first:,} to #{first + times - 1:,}: {what}"
    return repeat


def _open_repeat(repeat: Box) -> list[Child]:
    """Each repetition as a part, unless it is tiny. Too many of them are put on pages."""
    children, period = repeat.children, repeat.period
    times, each = len(children) // period, 1 if period >= 4 else period
    if times * each > _MOST_CHILDREN:
        per_page = _MOST_CHILDREN * 2 // 3 // each
        while per_page * _MOST_CHILDREN < times:
            per_page *= _MOST_CHILDREN // 3
        pages = range(0, times, per_page)
        return [
            _repeat(repeat, children[at * period : (at + per_page) * period], period, repeat.first + at) for at in pages
        ]
    if each == period:
        return children
    blocks = (children[at * period : (at + 1) * period] for at in range(times))
    return [_fold(repeat, "part", block, f"#{at:,} {describe(block)}") for at, block in enumerate(blocks, repeat.first)]


def _around_changes(box: Box, row: Row) -> list[Child]:
    """What changed, its direct neighbours, and one fold for each stretch between."""
    statuses = box.graph.statuses
    changed = {
        number
        for number, child in enumerate(row.children)
        if any(vertex in statuses for vertex in members_of(box.graph, child))
    }
    users: dict[int, list[int]] = {}
    for number, sources in enumerate(row.inputs):
        for source in changed.intersection(sources):
            users.setdefault(source, []).append(number)
    fans = [*users.values(), *(row.inputs[number] for number in changed)]
    shown = changed.union(*(fan for fan in fans if len(fan) <= _CONTEXT_FAN))
    children: list[Child] = []
    for is_shown, run in groupby(enumerate(row.children), key=lambda pair: pair[0] in shown):
        stretch = [child for _, child in run]
        if is_shown or len(stretch) < 3 or len(stretch) == len(row.children):
            children += stretch
        else:
            children.append(fold := _fold(box, "unchanged", stretch, "unchanged"))
            fold.note = describe(stretch)
    return children


def _fold_pins(box: Box, pins: list[Child]) -> list[Child]:
    """Folds the pins of each role together, as a loop may carry hundreds of values."""
    nouns = {"variable": "loop variables", "next": "next values", "result": "results"}
    by_noun: dict[str | None, list[Child]] = {}
    for pin in pins:
        by_noun.setdefault(nouns.get(pin.role) if isinstance(pin, Pin) else None, []).append(pin)
    return [
        child
        for noun, alike in by_noun.items()
        for child in ([_fold(box, "part", alike, f"{len(alike):,} {noun}")] if noun and len(alike) > 3 else alike)
    ]


def _fold(box: Box, kind: str, children: list[Child], title: str = "") -> Box:
    return Box(box.graph, kind, title or describe(children), parent=box, children=children, scope=box.scope)


def _is_kind(child: Child, *kinds: str) -> bool:
    return isinstance(child, Box) and child.kind in kinds
