"""The lines of a summary that are about matched ops that changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import definer
from passlens.analysis.devices import short_names
from passlens.analysis.placement import crosses
from passlens.diff.comparing.differences import CONTROL_INPUT, NAME, ChangedText, Input
from passlens.diff.comparing.fields import changed_attributes
from passlens.diff.comparing.weights import Deviation
from passlens.diff.result import Change, Diff
from passlens.diff.summary.phrases import SummaryLine, brief, some, subject
from passlens.ir import Block, Operation, Value
from passlens.ir.model import INLINE
from passlens.ir.module import is_function

_ORDER: tuple[Change, ...] = ("op", "device", "parent", "order", "attributes", "types", "operands")
_MOST_VALUES = 2


class _Remark(NamedTuple):
    """What to say of an op, around its name. Ops with equal words share a line."""

    head: str
    tail: str
    values: tuple[str | None, str | None] | None = None
    """Old and new, which the line shows if its ops have only a few such pairs."""
    deviation: Deviation | None = None


def change_lines(diff: Diff) -> list[SummaryLine]:
    return _Changes(diff).lines()


class _Changes:
    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._differences = differences = diff.differences
        self._devices = short_names({*differences.before.placements.devices, *differences.after.placements.devices})
        self._added, self._removed = set(diff.added), set(diff.removed)
        self._worded = {name for rules in differences.after.rules for name in rules.wording}

    def lines(self) -> list[SummaryLine]:
        remarks_on = {
            "op": self._op,
            "device": self._device,
            "parent": self._parent,
            "order": self._order,
            "attributes": self._attributes,
            "types": self._types,
            "operands": self._operands,
        }
        groups: dict[tuple[Change, str, str], dict[Operation, _Remark]] = defaultdict(dict)
        for new, kinds in self._diff.changes.items():
            # Another kind of op has other attributes, types and operands as a matter of course.
            for kind in [k for k in kinds if k in ("op", "device", "parent")] if "op" in kinds else kinds:
                for remark in remarks_on[kind](self._diff.before_of[new], new):
                    found = groups[kind, remark.head, remark.tail]
                    found[new] = remark if found.get(new, remark) == remark else remark._replace(values=None)
        ranked = sorted(groups.items(), key=lambda entry: (_ORDER.index(entry[0][0]), -len(entry[1]), entry[0]))
        return [self._line(kind, remarks) for (kind, _, _), remarks in ranked]

    def _line(self, kind: Change, remarks: dict[Operation, _Remark]) -> SummaryLine:
        news = list(remarks)
        olds = [self._diff.before_of[new] for new in news]
        head, tail, *_ = remarks[news[0]]
        text = f"{head}{subject(olds)}{tail}"
        if amounts := [remark.deviation for remark in remarks.values() if remark.deviation]:
            text += f": {_together(amounts).describe()}"
        elif len(pairs := dict.fromkeys(remark.values for remark in remarks.values())) <= _MOST_VALUES:
            shown = [[value for value in pair or () if value is not None] for pair in pairs]
            if all(pair and pair != ["unit"] and all(brief(value) == value for value in pair) for pair in shown):
                text += f": {'; '.join(map(' → '.join, shown))}"
        return SummaryLine(text, kind, olds, news)

    def _op(self, old: Operation, new: Operation) -> Iterator[_Remark]:
        yield _Remark("", f" became {new.name}")

    def _device(self, old: Operation, new: Operation) -> Iterator[_Remark]:
        source = self._differences.before.placements.of(old).devices
        target = self._differences.after.placements.of(new).devices
        was, now = (", ".join(self._devices[name] for name in names) for names in (source, target))
        if not was or not now:
            yield _Remark("", f" placed on {now}" if now else f" no longer placed on {was}")
        elif len(source) == len(target) and not crosses(source, target):
            yield _Remark("Device of ", f" restated: {', '.join(source)} → {', '.join(target)}")
        else:
            yield _Remark("", f" moved from {was} to {now}")

    def _parent(self, old: Operation, new: Operation) -> Iterator[_Remark]:
        diff = self._diff
        source, target = diff.before.function_of(old), diff.after.function_of(new)
        if not source or not target or diff.functions.get(source.name) == target.name:
            words = self._move(self._differences.place(old).owner, self._differences.place(new).owner)
        elif any(caller.traits.fused for caller, _ in diff.after.derived(Calls).callers.get(target, ())):
            words = "into fusions"
        elif target.op in self._added:
            words = "into new functions"
        else:
            words = f"into @{target.name}" if target.op else "into the main graph"
        yield _Remark("", f" moved {words}")

    def _move(self, left: Operation | None, entered: Operation | None) -> str:
        """A move within a function, between the ops that held it before and after."""
        stayed = self._diff.after_of.get(left) if left else None
        if entered and entered in self._added:
            regrouped = entered in self._diff.derived and entered.traits.wrapper
            return f"into {'regrouped' if regrouped else 'new'} {_plural(entered)}"
        if stayed and stayed is entered:
            return "to another block"
        if entered and (left is None or (stayed and stayed in entered.ancestors())):
            return f"into {_plural(entered)}"
        if entered and stayed and stayed.name == entered.name and entered not in stayed.ancestors():
            return f"between {_plural(entered)}"
        return f"out of {_plural(left)}" if left else "to the top level"

    def _order(self, old: Operation, new: Operation) -> Iterator[_Remark]:
        yield _Remark("", " reordered")

    def _attributes(self, old: Operation, new: Operation) -> Iterator[_Remark]:
        for text in changed_attributes(self._diff, new):
            name, _, argument = text.name.partition(" of argument ")
            values = text.old, text.new
            if text == ChangedText(NAME, old.label, new.label):
                yield _Remark("", " renamed", (None, text.new))
            elif text.deviation:
                yield _Remark(f"Elements of {name} changed on ", "", deviation=text.deviation)
            elif name in self._worded:
                yield _Remark(f"Attribute {name} of ", f": {brief(text.old or 'none')} → {brief(text.new or 'none')}")
            elif name == INLINE:
                yield _Remark("Text of ", " changed", values)
            else:
                verb = "added to" if text.old is None else "removed from" if text.new is None else "changed on"
                yield _Remark(f"Attribute {name} {verb} {'arguments of ' if argument else ''}", "", values)

    def _types(self, old: Operation, new: Operation) -> Iterator[_Remark]:
        if is_function(new):
            yield _Remark("Signature of ", " changed")
            return
        for text in self._differences.types(old, new):
            part = text.name.split()[0].capitalize()
            if text.old is None or text.new is None:
                yield _Remark(f"{part}s {'added to' if text.old is None else 'removed from'} ", "")
            else:
                yield _Remark(f"{part} type of ", " changed", (text.old, text.new))

    def _operands(self, old: Operation, new: Operation) -> Iterator[_Remark]:
        inputs = self._differences.operands(old, new)
        data = [entry for entry in inputs if entry.name.startswith("operand")]
        if waits := {entry.old is None for entry in inputs if entry.name == CONTROL_INPUT}:
            verb = "rewired on" if len(waits) > 1 else "added to" if True in waits else "removed from"
            yield _Remark(f"Control inputs {verb} ", "")
        if any(isinstance(entry.old or entry.new, Block) for entry in inputs):
            yield _Remark("Successors of ", " changed")
        if data:
            how = self._rewiring(data)
            yield (
                _Remark(f"Operands {how} ", "")
                if how.endswith((" to", " from"))
                else _Remark("Operands of ", f" {how}")
            )

    def _rewiring(self, inputs: list[Input]) -> str:
        olds = [entry.old for entry in inputs if isinstance(entry.old, Value)]
        news = [entry.new for entry in inputs if isinstance(entry.new, Value)]
        if len(olds) != len(news):
            return "added to" if len(olds) < len(news) else "removed from"
        differences = self._differences
        if len(olds) == 2 and all(map(differences.same_value, olds, news[::-1])):
            return "swapped"
        if all(definer(differences.after.source(value)) in self._added for value in news):
            return "now come from added ops"
        if all(definer(differences.before.source(value)) in self._removed for value in olds):
            return "rerouted around removed ops"
        return "rewired"


def _together(deviations: list[Deviation]) -> Deviation:
    largest = max((one.largest for one in deviations if one.largest is not None), default=None)
    return Deviation(sum(one.differing for one in deviations), sum(one.elements for one in deviations), largest)


def _plural(op: Operation) -> str:
    """`islands`, or an op's name as it is."""
    return some(2, op).split()[-1]
