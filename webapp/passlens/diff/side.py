"""One side of a comparison: a module with its values traced to their producers and its attributes normalized."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from passlens.analysis.attributes import readers
from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import Dataflow, is_token, replicas, terminator
from passlens.analysis.origins import Origins
from passlens.analysis.placement import Placements
from passlens.diff.comparing.spelling import Spelling
from passlens.diff.comparing.weights import WeightNumbers
from passlens.diff.ignoring import Ignored
from passlens.diff.rules import DIFF_RULES, Conversion
from passlens.ir import Function, Module, Operation, Value
from passlens.ir.attributes import deferred
from passlens.ir.locations import Origin

SIGNATURE = "function_type"
"""The attribute that holds a function's type. It is compared with the types."""
_MAX_BODIES = 16


class SharedContext(NamedTuple):
    """What both sides of a comparison have in common."""

    conversion: Conversion | None
    """Set if their formats differ."""
    ignored: Ignored
    contents: WeightNumbers


class Side:
    def __init__(
        self, module: Module, paired: Collection[Function], renamed: Mapping[str, str], shared: SharedContext
    ) -> None:
        """`paired` are the functions that the other side has too."""
        self.module = module
        self.conversion, self.ignored, self._contents = shared
        conversion = self.conversion
        self.rules = DIFF_RULES.every(module.format)
        self.names_identify = not module.generated_labels
        self.lists_all_results = not conversion and not any(rules.lists_used_results for rules in self.rules)
        self.dataflow = module.derived(Dataflow)
        self.placements = module.derived(Placements)
        self.device_attributes = readers(module, lambda traits: traits.device)
        self.spelling = Spelling(module, renamed, untyped=conversion is not None)
        self.wrappers, self.ends = self.dataflow.forwarders, self.dataflow.ends
        self.callers: dict[Function, Operation] = {}
        """For each function that only this side has, the first op that calls it."""
        self.forwarded = self.dataflow.forwarded
        self.detours = {value for value, given in self.forwarded.items() if _only_passes(value, given)}
        """The results of wrappers that only pass on a value from outside."""
        self._normalized: dict[int, dict[str, str]] = {}
        self._filters = {name: keep for rules in self.rules for name, keep in rules.attributes.items()}
        self._respell = next((rules.respell for rules in self.rules if rules.respell), None)
        self._origins: dict[str | None, frozenset[Origin]] = {None: frozenset()}
        if len(paired) < len(module.functions):
            self._see_through_calls(paired)

    def kind(self, op: Operation) -> str:
        return self.conversion.kind(op) if self.conversion else op.name

    def family(self, op: Operation) -> str:
        """The op's kind, or the kind that it is another form of."""
        names = (rules.family(op) for rules in self.rules if rules.family and not self.conversion)
        return next(filter(None, names), self.kind(op))

    def stem(self, op: Operation) -> str | None:
        """The op's label without the counters that tools add; None if labels are generated."""
        if not self.names_identify:
            return None
        stems = (rules.stem(op) for rules in self.rules if rules.stem)
        return next((stem for stem in stems if stem is not None), op.label)

    def origins(self, op: Operation) -> frozenset[Origin]:
        """What its location says that it was made from."""
        if op.location not in self._origins:
            self._origins[op.location] = frozenset(self.module.derived(Origins).parts(op))
        return self._origins[op.location]

    @cached_property
    def bodies(self) -> dict[Value, Value]:
        """For matching alone: from the arguments of an elementwise body to its op's operands, and results to yields."""
        return _through_bodies(self.module)

    def source(self, value: Value) -> Value:
        """The value as its real producer made it, beyond wrappers and the borders of inlined or outlined functions."""
        forwarded = self.forwarded
        steps = len(forwarded)
        while value in forwarded and steps >= 0:  # Malformed IR can forward in a circle.
            value, steps = forwarded[value], steps - 1
        return value

    def source_in_body(self, value: Value) -> Value:
        for _ in range(_MAX_BODIES):
            if value not in self.bodies:
                break
            value = self.source(self.bodies[value])
        return value

    def route(self, value: Value) -> Iterator[Value]:
        """The values that forward it, from this one back towards its source."""
        for _ in range(len(self.forwarded)):
            if value not in self.forwarded:
                break
            yield value
            value = self.forwarded[value]

    def replica(self, value: Value) -> int | None:
        """Which replica's copy the value is, if it comes out of a replicated region."""
        for step in self.route(value):
            if step.owner and step.owner.traits.replicas:
                return (step.index or 0) % replicas(step.owner)
        return None

    def operands(self, op: Operation) -> tuple[list[Value], list[Value]]:
        """The operands whose position matters, and the control inputs, which are a set."""
        operands = [*op.operands, *self.conversion.extra_operands(op, self)] if self.conversion else op.operands
        ordered, waits = [], []
        for value in operands:
            if value.control and (is_token(value) or self._is_in_graph(op)):
                waits.append(value)
            else:
                ordered.append(value)
        return ordered, waits

    def _is_in_graph(self, op: Operation) -> bool:
        module = self.module
        if module.named or not module.ordered:
            return True
        function = module.function_of(op)
        return bool(function and function.op and function.op.traits.unordered)

    def normalized(self, attributes: Mapping[str, str]) -> dict[str, str]:
        """The attributes that count, in their reduced spelling. Devices and a function's type are compared apart."""
        found = self._normalized.get(id(attributes))
        if found is None:
            found = self._normalized[id(attributes)] = {}
            for name in attributes:
                counts = name != SIGNATURE and name not in self.device_attributes and not self.ignored.covers(name)
                if counts and (value := self._reduced(attributes, name)) is not None:
                    found[self.conversion.attribute_name(name) if self.conversion else name] = value
        return found

    def _reduced(self, attributes: Mapping[str, str], name: str) -> str | None:
        weight = deferred(attributes, name)
        if weight and weight.content and not self.conversion and (number := self._contents.number(weight.content)):
            return f"{weight.brief} #{number}"
        value = self._filters[name](attributes[name]) if name in self._filters else attributes[name]
        return value and self.spelling.of(self._respell(name, value) if self._respell else value)

    def _see_through_calls(self, paired: Collection[Function]) -> None:
        """Values flow on through a function that only this side has, if one op runs it, and only once."""
        lone = [
            (op, callee.function)
            for op, callees in self.module.derived(Calls).callees.items()
            for callee in callees
            if callee.function and callee.function not in paired
        ]
        counts = Counter(function for _, function in lone)
        stems = {self.stem(function.op) for function in paired if function.op and not self.names_identify}
        self.forwarded = dict(self.forwarded)
        for op, function in lone:
            self.callers.setdefault(function, op)
            if function.op and not op.traits.fused and self.stem(function.op) in stems:
                continue  # A clone of a function that both sides have: the other side makes this call too.
            from passlens.analysis.bindings import Bindings

            passing = self.module.derived(Bindings).of(op) if counts[function] == 1 else None
            if passing is None or passing.flow is None or passing.flow.kind == "while":
                continue
            for source, target, step, _ in passing.bindings:
                enters = step == "enter" and target.owner and self.module.function_of(target.owner) is function
                if isinstance(source, Value) and (enters or (step == "exit" and passing.flow.kind == "call")):
                    self.forwarded[target] = source


def _only_passes(result: Value, given: Value) -> bool:
    maker = given.owner
    while maker and maker is not result.owner:
        maker = maker.parent
    return maker is None and result.block is None


def _through_bodies(module: Module) -> dict[Value, Value]:
    """A body with an argument for each operand applies to the operands' elements, so its ops continue their flow.

    Where the body makes nothing, as in a transpose, the op itself is what its users read.
    """
    links: dict[Value, Value] = {}
    for op in module.operations:
        if len(op.regions) == 1 and op.operands and not op.traits.wrapper and not op.traits.flow:
            blocks = op.regions[0].blocks
            if len(blocks) == 1 and len(blocks[0].arguments) == len(op.operands) and (end := terminator(blocks[0])):
                links.update(zip(blocks[0].arguments, op.operands, strict=True))
                made = zip(op.results, end.operands, strict=False)
                links.update((result, given) for result, given in made if given.owner and given.owner.parent is op)
    return links
