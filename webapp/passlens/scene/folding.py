"""Making a crowded group legible: by name scopes, by repeats, by cuts, and in a diff by hiding what is unchanged."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from passlens.analysis.dialects import kind, tensorflow_name
from passlens.scene import sequence
from passlens.scene.parts import FOLDS, Child, Group, members_of
from passlens.scene.scopes import split_by_scope
from passlens.wording import counted, head

MOST_CHILDREN = 48
_FEW_CHILDREN = 20
_MOST_AROUND_CHANGES = 120
_MOST_IN_A_PART = 90
_PIECE = 40
_MOST_PIECES = 12
_MOST_REPEATS = 10
_CONTEXT_FAN = 8
_TELLING = {"matrix or convolution": 0, "reduction": 1, "transfer": 1, "quantization": 1, "input or constant": 4}
_NUMBERS = re.compile(r"[0-9]+")


@dataclass(frozen=True)
class Folding:
    crowded: bool
    """The function does not fit the page, so no group may have many children."""
    scopes: bool
    """Name scopes were asked for."""
    unchanged: bool
    """The changes of a diff are few enough to be worth hiding the rest."""

    def children(self, group: Group) -> list[Child]:
        """The group's children, folded the first time that they are asked for."""
        if not group.settled:
            group.settled = True
            self._fold(group)
        return group.children

    def _fold(self, group: Group) -> None:
        if self.scopes and group.kind in ("root", "scope"):
            split_by_scope(group, adopt=False)
        elif self.unchanged and group.changes and len(group.children) > 4:
            plain = group.children
            group.children = _Row(group, ("data", "control", "transfer")).around_changes()
            if not self.crowded or len(group.children) <= _MOST_AROUND_CHANGES:
                return
            group.children = plain
        if not self.crowded or (group.kind == "part" and len(group.children) <= _MOST_IN_A_PART):
            return
        if len(group.children) > MOST_CHILDREN and not self.scopes:
            split_by_scope(group, adopt=True)
        named = any(isinstance(child, Group) and child.kind == "scope" for child in group.children)
        if len(group.children) > (_FEW_CHILDREN if named else MOST_CHILDREN):
            # Control edges gather ops of all layers, and would hide that the layers repeat.
            group.children = _Row(group, ("data", "transfer")).folded()


class _Row:
    """A group's children in an order that keeps layers together."""

    def __init__(self, group: Group, kinds: tuple[str, ...]) -> None:
        self.group = group
        children = group.children
        members = [members_of(child) for child in children]
        index = {item: number for number, items in enumerate(members) for item in items}
        inputs: list[list[int]] = []
        for number, items in enumerate(members):
            sources = {}
            for item in items:
                for link in item.inputs:
                    if link.kind in kinds and not link.is_worn:
                        sources[index.get(link.source, number)] = True
            sources.pop(number, None)
            inputs.append(list(sources))
        words = [_word(child) for child in children]
        numbers = {word: number for number, word in enumerate(sorted(set(words)))}
        tokens = [numbers[word] for word in words]
        self.inputs, self.order = inputs, sequence.deepest_first(inputs, tokens)
        self.children = [children[number] for number in self.order]
        self.tokens = [tokens[number] for number in self.order]

    def folded(self) -> list[Child]:
        live = sequence.live_counts(self.inputs, self.order)
        size = len(self.children)
        found = [repeat for repeat in sequence.repeats(self.tokens, live) if repeat.end - repeat.start >= size / 50]
        found = sorted(sorted(found, key=lambda repeat: repeat.start - repeat.end)[:_MOST_REPEATS])
        borders = [0, *(gap for repeat in found for gap in (repeat.start, repeat.end)), size]
        stretches = list(zip(borders[::2], borders[1::2], strict=True))
        loose = sum(end - start for start, end in stretches)
        children: list[Child] = []
        for (start, end), repeat in zip(stretches, [*found, None], strict=True):
            if loose + len(found) <= (_PIECE if found else MOST_CHILDREN):
                children += self.children[start:end]
            elif start < end:
                pieces = min(math.ceil((end - start) / _PIECE), math.ceil(_MOST_PIECES * (end - start) / size))
                for first, last in pairwise(sequence.cuts(start, end, pieces, live)):
                    children += self._part(self.children[first:last])
            if repeat:
                children.append(self._repeat(repeat))
        if len(children) == 1 and isinstance(children[0], Group) and self.group.kind in FOLDS:
            return children[0].children
        return children

    def around_changes(self) -> list[Child]:
        """What changed, its direct neighbours, and one group for each stretch between."""
        changed = {number for number, child in zip(self.order, self.children, strict=True) if _differs(child)}
        users: dict[int, list[int]] = {}
        for number, sources in enumerate(self.inputs):
            for source in changed.intersection(sources):
                users.setdefault(source, []).append(number)
        fans = [*users.values(), *(self.inputs[number] for number in changed)]
        shown = changed.union(*(fan for fan in fans if len(fan) <= _CONTEXT_FAN))
        children: list[Child] = []
        for is_shown, run in groupby(zip(self.order, self.children, strict=True), key=lambda pair: pair[0] in shown):
            stretch = [child for _, child in run]
            if is_shown or len(stretch) < 3 or len(stretch) == len(self.children):
                children += stretch
            else:
                group = self._group("unchanged", stretch)
                group.title, group.note = "unchanged", group.title
                children.append(group)
        return children

    def _repeat(self, repeat: sequence.Repeat) -> Group:
        starts = range(repeat.start, repeat.end, repeat.period)
        blocks = [self.children[start : start + repeat.period] for start in starts]
        what = _describe(blocks[0], generic=True)
        if repeat.period >= 4:
            blocks = [
                [self._group("part", block, f"#{number} {_describe(block)}")] for number, block in enumerate(blocks, 1)
            ]
        group = self._paged(blocks, 1, what)
        group.title, group.note = f"{repeat.times:,} × {what}" if group.count else "arguments", ""
        return group

    def _paged(self, blocks: list[list[Child]], first: int, what: str) -> Group:
        per_page = MOST_CHILDREN * 2 // 3 // len(blocks[0])
        if len(blocks) * len(blocks[0]) <= MOST_CHILDREN:
            children = [child for block in blocks for child in block]
        else:
            while per_page * MOST_CHILDREN < len(blocks):
                per_page *= MOST_CHILDREN // 3
            starts = range(0, len(blocks), per_page)
            children = [self._paged(blocks[start : start + per_page], first + start, what) for start in starts]
        group = self._group("repeat", children, f"{len(blocks):,} × {what}")
        group.note, group.settled = f"#{first:,} to #{first + len(blocks) - 1:,}", True
        return group

    def _part(self, children: list[Child]) -> list[Child]:
        return [self._group("part", children)] if len(children) > 3 else children

    def _group(self, kind: str, children: list[Child], title: str = "") -> Group:
        return Group(kind, title or _describe(children), parent=self.group, children=children, scope=self.group.scope)


def _differs(child: Child) -> bool:
    return bool(child.changes) if isinstance(child, Group) else any(item.status for item in members_of(child))


def _word(child: Child) -> str:
    """What makes two children count as alike."""
    if isinstance(child, Group):
        return f"{child.kind} {_NUMBERS.sub('', child.title)} {'' if child.kind == 'scope' else child.count}"
    return child.op.name if child.op else ""


def _describe(children: list[Child], generic: bool = False) -> str:
    """A title that says what is inside: its scopes, else its most telling ops."""
    scopes = [child.title for child in children if isinstance(child, Group) and child.kind == "scope"]
    if scopes and 3 * len(scopes) >= len(children):
        first, last = (head(_NUMBERS.sub("*", title) if generic else title, 26) for title in (scopes[0], scopes[-1]))
        return first if first == last else f"{first} … {last}"
    ops = (item.op for child in children for item in members_of(child) if not item.host and not item.frame)
    counts = Counter(op.name for op in ops if op)
    if not counts:
        return "argument" if generic else counted(len(children), "argument")

    def rank(name: str) -> tuple[int, int, str]:
        return (
            _TELLING.get(kind(name), 3 if kind(name) in ("shape or layout", "control flow") else 2),
            -counts[name],
            name,
        )

    names = [tensorflow_name(name).rpartition(".")[2] for name in sorted(counts, key=rank)]
    shown = 3 if len(", ".join(names[:3])) <= 36 else 2
    return head(", ".join(names[:shown]), 44) + (", …" if len(names) > shown else "")
