"""Completes a matching of nodes with what follows from it: wrappers, terminators, blocks and arguments."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import filterfalse
from operator import attrgetter

from passlens.analysis.dataflow import terminator
from passlens.diff.side import Side
from passlens.ir import Block, Function, Operation, Region, Value
from passlens.ir.model import walk

_NAME = attrgetter("name")


class Pairs:
    def __init__(
        self, before: Side, after: Side, functions: Mapping[Function, Function], known: Mapping[Operation, Operation]
    ) -> None:
        self.sides = before, after
        self.ops = dict(known)
        self.old_of = dict(zip(known.values(), known, strict=True))
        """The inverse of `ops`."""
        self.arguments: dict[Operation | Value, Operation | Value] = {}
        """Block arguments and undefined inputs. Across formats, also the ops that stand for arguments."""
        self.blocks: dict[Block, Block] = {before.module.body: after.module.body}
        self.bodies = {old.op: new.op for old, new in functions.items()}
        """The ops of paired functions, even where they are not the same kind of op."""
        self.shared: Counter[tuple[Operation, Operation]] = Counter()
        """How many ops two wrappers of one kind have in common."""
        self.functions = functions

    def add(self, old: Operation, new: Operation) -> None:
        if old not in self.ops and new not in self.old_of:
            self.ops[old], self.old_of[new] = new, old

    def is_matched(self, op: Operation) -> bool:
        return op in self.ops or op in self.old_of

    def unmatched(self, ops: Iterable[Operation], side: int) -> Iterator[Operation]:
        """The unmatched ones among one side's ops, which may be a million."""
        return filterfalse((self.old_of if side else self.ops).__contains__, ops)

    def match_wrappers(self, members: Iterable[tuple[Operation, Operation]]) -> None:
        """Two wrappers are one if most of the given ops in each are in the other."""
        before, after = self.sides
        if not (before.wrappers and after.wrappers):
            return
        open_ended = self._inside_unmatched_wrappers()
        inner = Counter((old.parent, new.parent) for old, new in members if old in open_ended or new in open_ended)
        sizes: Counter[Operation] = Counter()
        shared = self.shared
        for (old_parent, new_parent), count in inner.items():
            olds, news = _wrappers_from(before, old_parent), _wrappers_from(after, new_parent)
            # An op that was outlined or inlined says nothing against the wrappers that it left or entered.
            in_both = (
                {op.name for op in olds} & {op.name for op in news} if self._crosses(old_parent, new_parent) else None
            )
            for wrapper in olds + news:
                if in_both is None or wrapper.name in in_both:
                    sizes[wrapper] += count
            for one, other in _at_like_depth(tuple(map(_NAME, olds)), tuple(map(_NAME, news))):
                shared[olds[one], news[other]] += count
        # Wrappers of one kind inside each other can hold the same ops: pair them outermost first.
        for (old, new), count in sorted(shared.items(), key=lambda entry: (-entry[1], entry[0][0].id, entry[0][1].id)):
            if 2 * count > max(sizes[old], sizes[new]):
                self.add(old, new)

    def _inside_unmatched_wrappers(self) -> set[Operation]:
        found: set[Operation] = set()
        for index, side in enumerate(self.sides):
            for wrapper in self.unmatched(reversed(side.wrappers), index):  # Outer ones come first.
                if wrapper not in found:
                    found.update(walk(wrapper.children()))
        return found

    def _crosses(self, old: Operation | None, new: Operation | None) -> bool:
        source = self.sides[0].module.function_of(old) if old else None
        target = self.sides[1].module.function_of(new) if new else None
        return bool(source and self.functions.get(source) is not target)

    def match_leftovers(self, alike: Iterable[tuple[Operation, Operation]]) -> None:
        """Wrappers that hold no matched op, if their edges or their place pair them."""
        voted = {wrapper for pair in self.shared for wrapper in pair}
        for old, new in alike:
            if old not in voted and new not in voted:
                self.add(old, new)
        groups: dict[Hashable, tuple[list[Operation], list[Operation]]] = defaultdict(lambda: ([], []))
        for index, side in enumerate(self.sides):
            for op in side.wrappers:
                if op.traits.wrapper != "island" and not self.is_matched(op):
                    groups[op.name, op.parent if index else self._counterpart(op.parent)][index].append(op)
        for olds, news in groups.values():
            if len(olds) == 1 == len(news):
                self.add(olds[0], news[0])

    def _counterpart(self, op: Operation | None) -> Operation | None:
        return op and (self.ops.get(op) or self.bodies.get(op) or op)

    def match_blocks(self) -> None:
        """Blocks of paired ops, with their terminators and, where there are equally many, their arguments."""
        votes = Counter((old.block, new.block) for old, new in self.ops.items() if old.block.index and new.block.index)
        owners = self.bodies | {old: new for old, new in self.ops.items() if old.regions}
        unpaired: list[tuple[list[Block], list[Block]]] = []
        for old, new in owners.items():
            for old_region, new_region in _by_role(old, new) if old and new else ():
                if old_region.blocks and new_region.blocks:
                    self.blocks[old_region.blocks[0]] = new_region.blocks[0]
                    if len(old_region.blocks) > 1:
                        unpaired.append((old_region.blocks[1:], new_region.blocks[1:]))
        taken: set[Block] = set()
        for (old_block, new_block), _ in votes.most_common():
            if old_block not in self.blocks and new_block not in taken and self._same_region(old_block, new_block):
                self.blocks[old_block] = new_block
                taken.add(new_block)
        for olds, news in unpaired:
            left = [block for block in olds if block not in self.blocks], [b for b in news if b not in taken]
            if len(left[0]) == len(left[1]):
                self.blocks.update(zip(*left, strict=True))
        self._follow_blocks()
        for old, new in owners.items():
            if old and new and old.traits.flow and len(old.arguments()) != len(new.arguments()):
                self._match_variables(old, new)

    def _match_variables(self, old: Operation, new: Operation) -> None:
        """Where a loop gained or lost variables, pairs each as a whole: in its condition and in its body."""
        olds, news = (_variables(side, op) for side, op in zip(self.sides, (old, new), strict=True))
        places = {part: place for place, (arguments, made) in enumerate(news) for part in (*arguments, made) if part}
        votes: Counter[tuple[int, int | None]] = Counter()
        for place, (arguments, made) in enumerate(olds):
            votes.update((place, places.get(other)) for other in map(self.arguments.get, arguments) if other)
            if made in self.ops:
                votes[place, places.get(self.ops[made])] += 2
        decided = {argument for arguments, _ in (*olds, *news) for argument in arguments}
        pairs: dict[int, int] = {}
        for (place, other), _ in votes.most_common():
            if other is not None and place not in pairs and other not in pairs.values():
                pairs[place] = other
        self.arguments = {a: b for a, b in self.arguments.items() if a not in decided and b not in decided}
        for place, other in pairs.items():
            self.arguments.update(zip(olds[place][0], news[other][0], strict=False))

    def _same_region(self, old: Block, new: Block) -> bool:
        if not old.region or not new.region:
            return False
        return self._counterpart(old.owner) is new.owner and old.region.index == new.region.index

    def _follow_blocks(self) -> None:
        by_place: dict[Operation | Value, Operation | Value] = {}
        for old, new in self.blocks.items():
            old_end = terminator(old)
            if old_end and old_end not in self.ops and (new_end := terminator(new)) and old_end.name == new_end.name:
                self.add(old_end, new_end)
            if old.arguments and len(old.arguments) == len(new.arguments):
                by_place.update(zip(old.arguments, new.arguments, strict=True))
        placed = set(by_place.values())
        self.arguments = {old: new for old, new in self.arguments.items() if new not in placed} | by_place


def _variables(side: Side, loop: Operation) -> list[tuple[tuple[Value, ...], Operation | None]]:
    """The arguments that carry each variable, and the op that computes its next value."""
    from passlens.analysis.bindings import Bindings

    bindings, found = side.module.derived(Bindings).of(loop), []
    for variable in bindings.variables if bindings else ():
        made = variable.next and side.dataflow.original(side.source(variable.next))
        found.append((variable.arguments, made.owner if made and not made.block else None))
    return found


@lru_cache(maxsize=256)
def _at_like_depth(olds: tuple[str, ...], news: tuple[str, ...]) -> list[tuple[int, int]]:
    """The places of wrappers of one kind, give or take one that was put between or taken away."""
    found: list[tuple[int, int]] = []
    for name in dict.fromkeys(olds):
        others = [place for place, other in enumerate(news) if other == name]
        for depth, old in enumerate(place for place, one in enumerate(olds) if one == name):
            found += ((old, new) for new in others[max(0, depth - 1) : depth + 2])
    return found


def _wrappers_from(side: Side, op: Operation | None) -> list[Operation]:
    """The op and those around it, as far as they are wrappers."""
    wrappers = []
    while op:
        if op in side.wrappers:
            wrappers.append(op)
        op = op.parent
    return wrappers


def _by_role(old: Operation, new: Operation) -> Iterator[tuple[Region, Region]]:
    """Their regions, side by side. One format may write a branch's true arm first, and another its false one."""
    first, second = (op.traits.flow.roles if op.traits.flow else () for op in (old, new))
    are_reversed = first != second and first == second[::-1]
    return zip(old.regions, new.regions[::-1] if are_reversed else new.regions, strict=False)
