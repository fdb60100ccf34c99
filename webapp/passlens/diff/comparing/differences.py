"""How two matched ops differ. Everything is compared in full here; no hash or score decides."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple

from passlens.analysis import devices
from passlens.analysis.dataflow import data_only, definer, port
from passlens.diff.comparing.weights import Deviation, deviation, tensor_of
from passlens.diff.matching.graph import awaited
from passlens.diff.matching.pairs import Pairs
from passlens.diff.result import Change
from passlens.diff.rules import types_agree
from passlens.diff.side import SIGNATURE, Side
from passlens.ir import Block, Operation, Value

NAME = "name"
CONTROL_INPUT = "control input"
_FEW_BYTES = 32
"""A tensor this small is shown in full."""


class ChangedText(NamedTuple):
    """A part of an op that differs, as written on each side."""

    name: str
    old: str | None
    new: str | None
    deviation: Deviation | None = None
    """For two tensors of one type. Their texts then leave out the elements."""


class Input(NamedTuple):
    name: str
    old: Value | Block | None
    new: Value | Block | None


class Differences:
    def __init__(self, pairs: Pairs, implied: set[Operation], reordered: set[Operation]) -> None:
        self.before, self.after = pairs.sides
        self._pairs = pairs
        self._implied = implied
        self._reordered = reordered
        self._conversion = self.before.conversion
        self.undecided: set[Operation] = set()
        """The ops of `after` of which the texts do not tell whether they changed. `kinds` finds them."""
        self._tensors: dict[tuple[str, int, int], ChangedText | None] = {}
        self._identities: dict[tuple[bool, str], str] = {}
        """For each `distinct[N]` of one side, its number on the other, taken from the first pair of ops that has it."""
        ignored, readers = self.before.ignored, {**self.before.device_attributes, **self.after.device_attributes}
        self._device_attributes = [
            (name, read) for name, read in readers.items() if not ("device" in ignored.kinds or ignored.covers(name))
        ]
        self._replicated = all(any(op.traits.replicas for op in side.wrappers) for side in pairs.sides)

    def kinds(self, old: Operation, new: Operation) -> tuple[Change, ...]:
        found: list[Change] = []
        if self.before.kind(old) != self.after.kind(new):
            found.append("op")
        if self.attributes(old, new):
            found.append("attributes")
        if self.types(old, new):
            found.append("types")
        if self.operands(old, new):
            found.append("operands")
        if found and any(rules.may_be_syntax and rules.may_be_syntax(self, old, new) for rules in self.before.rules):
            self.undecided.add(new)
            found = []
        if self._moved_device(old, new):
            found.append("device")
        if self._moved_parent(old, new):
            found.append("parent")
        if new in self._reordered:
            found.append("order")
        return tuple(found)

    def _moved_device(self, old: Operation, new: Operation) -> bool:
        return self.before.placements.of(old).devices != self.after.placements.of(new).devices

    def place(self, op: Operation) -> Block:
        """The op's block, or that of the nearest op around it that both sides would write."""
        while op.parent in self._implied and op.parent:
            op = op.parent
        return op.block

    def _moved_parent(self, old: Operation, new: Operation) -> bool:
        blocks = self._pairs.blocks
        return blocks.get(old.block) is not new.block and blocks.get(self.place(old)) is not self.place(new)

    def attributes(self, old: Operation, new: Operation) -> list[ChangedText]:
        found = []
        may_differ = old.label != new.label and not self._conversion and not self.before.ignored.covers(NAME)
        if may_differ and self.before.stem(old) != self.after.stem(new):
            found.append(ChangedText(NAME, old.label, new.label))
        if old.attributes or new.attributes:
            entries = self._entries(old.attributes, new.attributes)
            for rules in self.before.rules:
                if entries and rules.unexplained and not self._conversion:
                    real = rules.unexplained([text.name for text in entries], old, new)
                    entries = [text for text in entries if text.name in real]
            found += entries
            if not self._conversion and not self._moved_device(old, new):
                found += self._stated_devices(old.attributes, new.attributes)
        if old.regions:
            for name, one, other in self._arguments(old, new):
                if one and other and (one.attributes or other.attributes):
                    changed = self._entries(one.attributes, other.attributes)
                    changed += self._stated_devices(one.attributes, other.attributes)
                    found += [text._replace(name=f"{text.name} of {name}") for text in changed]
        return found

    def _entries(self, old: Mapping[str, str], new: Mapping[str, str]) -> list[ChangedText]:
        olds, news = self.before.normalized(old), self.after.normalized(new)
        names = [] if olds == news else [name for name in olds | news if olds.get(name) != news.get(name)]
        if self.before.spelling.has_identities and not self._conversion:
            names += [name for name in olds if name not in names and not self._same_identities(old, new, name)]
        if names and (conversion := self._conversion):
            names = [name for name in names if conversion.is_difference(name, olds.get(name), news.get(name))]
            old, new = ({conversion.attribute_name(name): given[name] for name in given} for given in (old, new))
        return [text for name in names if (text := self._entry(name, old, new))]

    def _entry(self, name: str, old: Mapping[str, str], new: Mapping[str, str]) -> ChangedText | None:
        """None for one tensor that is stored in two ways."""
        key = name, id(old), id(new)
        if key in self._tensors:
            return self._tensors[key]
        one = tensor_of(self.before.module, old, name)
        other = one and tensor_of(self.after.module, new, name)
        if one and other and max(len(one.content), len(other.content)) > _FEW_BYTES:
            found = deviation(one, other)
            text = ChangedText(name, f"dense<…> : {one.type}", f"dense<…> : {other.type}", found)
            if found or one.type != other.type:
                self._tensors[key] = text if found is None or found.differing else None
                return self._tensors[key]
        return ChangedText(name, old.get(name), new.get(name))

    def _same_identities(self, old: Mapping[str, str], new: Mapping[str, str], name: str) -> bool:
        pairs = zip(self.before.spelling.identities(old[name]), self.after.spelling.identities(new[name]), strict=False)
        known = self._identities
        return all(
            known.setdefault((True, one), other) == other and known.setdefault((False, other), one) == one
            for one, other in pairs
        )

    def _stated_devices(self, old: Mapping[str, str], new: Mapping[str, str]) -> list[ChangedText]:
        """Device attributes that differ by more than the spelling of a device's name."""
        return [
            ChangedText(name, one, other)
            for name, read in self._device_attributes
            if (one := old.get(name)) != (other := new.get(name))
            and len({value and devices.canonical(read(value) or "") for value in (one, other)}) > 1
        ]

    def _arguments(self, old: Operation, new: Operation) -> Iterator[tuple[str, Value | None, Value | None]]:
        """The arguments of the paired blocks of two ops, side by side."""
        for region in old.regions:
            for block in region.blocks:
                other = self._pairs.blocks.get(block)
                if other is None or other.owner is not new or not (block.arguments or other.arguments):
                    continue
                where = f" of region {region.index}" if region.index else ""
                where += f" of {other.label or f'block {other.index}'}" if other.index else ""
                unseen = dict.fromkeys(other.arguments)
                for argument in block.arguments:
                    partner = self._pairs.arguments.get(argument)
                    if isinstance(partner, Value) and partner in unseen:
                        del unseen[partner]
                        yield f"argument {partner.index}{where}", argument, partner
                    else:
                        yield f"argument {argument.index}{where}", argument, None
                yield from ((f"argument {argument.index}{where}", None, argument) for argument in unseen)

    def types(self, old: Operation, new: Operation) -> list[ChangedText]:
        if old.regions and _is_one_op_island(old) and _is_one_op_island(new):
            return []
        values = self._results(old, new)
        if old.regions:
            values += self._arguments(old, new)
        if self.before.module.inputs:
            operands = enumerate(zip(old.operands, new.operands, strict=False))
            values += [
                (f"input {slot}", one, other) for slot, (one, other) in operands if not (one.owner or other.owner)
            ]
        found = [
            ChangedText(name, _type_of(one), _type_of(other))
            for name, one, other in values
            if not (one and other and self._same_type(one.type, other.type))
        ]
        if old.label is not None and not self._conversion:
            signatures = old.attributes.get(SIGNATURE), new.attributes.get(SIGNATURE)
            if not self._same_type(*signatures):
                found.append(ChangedText(SIGNATURE, *signatures))
        return found

    def _results(self, old: Operation, new: Operation) -> list[tuple[str, Value | None, Value | None]]:
        """The pairs of results whose types may differ."""
        olds, news, module = old.results, new.results, self.before.module
        if not self.before.lists_all_results:
            known = {_output(value): value for value in data_only(olds)}
            return [
                (f"result {port(one)}", known[_output(one)], one) for one in data_only(news) if _output(one) in known
            ]
        if module.named:  # Such a node has a control result only if something waits for it.
            olds, news = data_only(olds), data_only(news)
        return [
            (f"result {index}", one, other)
            for index, (one, other) in enumerate(zip_longest(olds, news))
            if module.aliases or not (one and other and one.type == other.type)
        ]

    def _same_type(self, old: str | None, new: str | None) -> bool:
        """Custom syntax may leave a type unwritten."""
        if old is None or new is None:
            return True
        if self._conversion:
            return types_agree(old, new)
        return self.before.spelling.of(old) == self.after.spelling.of(new)

    def operands(self, old: Operation, new: Operation) -> list[Input]:
        if old.implied and _is_one_op_island(old.parent) and _is_one_op_island(new.parent):
            return []
        (olds, old_waits), (news, new_waits) = self.before.operands(old), self.after.operands(new)
        found = [
            Input(f"operand {slot}", one, other)
            for slot, (one, other) in enumerate(zip_longest(olds, news))
            if not (one and other and self.same_value(one, other)) or self._rerouted((old, one), (new, other))
        ]
        if (old_waits or new_waits) and not self._hides_control(old, new):
            was = {self._counterpart(self._awaited(self.before, token)): token for token in old_waits}
            now = {self._awaited(self.after, token): token for token in new_waits}
            found += [Input(CONTROL_INPUT, token, None) for item, token in was.items() if item not in now]
            found += [Input(CONTROL_INPUT, None, token) for item, token in now.items() if item not in was]
        if old.successors or new.successors:
            for index, (one, other) in enumerate(zip_longest(old.successors, new.successors, fillvalue=(None, ()))):
                if one[0] is None or self._pairs.blocks.get(one[0]) is not other[0] or other[0] is None:
                    found.append(Input(f"successor {index}", one[0], other[0]))
        return found

    def _hides_control(self, old: Operation, new: Operation) -> bool:
        conversion = self._conversion
        return conversion is not None and any(map(conversion.hides_control, (old, new), (self.before, self.after)))

    def _rerouted(self, old: tuple[Operation, Value], new: tuple[Operation, Value]) -> bool:
        """Whether the use now waits for a wrapper that only passes the value on, or no longer does."""
        if not (self.before.detours or self.after.detours):
            return False
        olds = {self._pairs.ops.get(step.owner): step for step in self.before.route(old[1]) if step.owner}
        news = {step.owner: step for step in self.after.route(new[1])}
        around_old = {self._pairs.ops.get(op) for op in old[0].ancestors()}
        left = (op for op, step in olds.items() if step in self.before.detours and op not in news)
        entered = (op for op, step in news.items() if step in self.after.detours and op not in olds)
        return any(op and op not in new[0].ancestors() for op in left) or any(
            op and self._pairs.is_matched(op) and op not in around_old for op in entered
        )

    def _awaited(self, side: Side, token: Value) -> Operation | Value:
        """A matched island counts as itself, even if the op in it was replaced."""
        if token.owner and not token.block and self._pairs.is_matched(token.owner):
            return token.owner
        return awaited(side, token)

    def _counterpart(self, item: Operation | Value) -> Operation | Value:
        found = self._pairs.ops.get(item) if isinstance(item, Operation) else None
        return found or self._pairs.arguments.get(item, item)

    def same_value(self, old: Value, new: Value) -> bool:
        one, other = self.before.source(old), self.after.source(new)
        if self._counterpart(definer(one)) is not definer(other):
            return False
        if self._replicated and len({self.before.replica(old), self.after.replica(new)} - {None}) > 1:
            return False
        if one.index == other.index is not None or one.block or other.block or not one.owner:
            return True
        # Only the op's definition could tell which number a named output has.
        return (one.index is None) != (other.index is None) or _output(one) == _output(other)


def _is_one_op_island(op: Operation | None) -> bool:
    """An island around one op, with an implied terminator. Its types and that terminator only repeat the op."""
    held = op.children() if op and op.traits.wrapper == "island" else []
    return len(held) == 2 and held[1].implied


def _type_of(value: Value | None) -> str | None:
    return (value.type or "untyped") if value else None


def _output(value: Value) -> int | str:
    if value.index is not None:
        return value.index
    return value.name.removeprefix(value.owner.label or "") if value.owner else value.name
