"""How values enter and leave the bodies of loops, branches and calls, whether those are regions or functions.

Where the counts do not fit, as in a cut-off or malformed input, no binding is guessed. A tuple is bound
member by member.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import Dataflow, data_only, port, terminators
from passlens.analysis.tuples import Tuples
from passlens.ir import Block, Function, Module, Operation, Region, Value
from passlens.ir.traits import Flow, Wire

Step = Literal["enter", "test", "back", "exit"]
"""Into a body; from a loop's condition to its body; to the next iteration or an earlier block; out to a result."""


class Binding(NamedTuple):
    source: Value | Operation
    """The operand as written, or an op that writes the result in place."""
    target: Value
    """An argument of a body, or a result of the op."""
    step: Step
    by: Operation
    """The op or terminator that hands it over."""


class Body(NamedTuple):
    role: str
    region: Region | None
    """None if it is empty, or a function that the module lacks."""
    function: Function | None = None


class LoopVariable(NamedTuple):
    initial: Value | None
    arguments: tuple[Value, ...]
    """The block arguments that carry it, in the condition and in the body."""
    next: Value | None
    result: Value | None
    unchanged: bool
    """Its next value is itself, perhaps by way of ops that only copy it."""


@dataclass(eq=False, repr=False)
class OpBindings:
    """How one op passes values into and out of its bodies."""

    flow: Flow | None
    """None for a jump between blocks or a replicate."""
    bodies: list[Body] = field(default_factory=list)
    bindings: list[Binding] = field(default_factory=list)
    controls: list[Value] = field(default_factory=list)
    """The operands that become no argument: a predicate, bounds, control tokens."""
    counters: list[Value] = field(default_factory=list)
    """The arguments that a loop itself gives values to."""
    condition: Value | None = None
    """What says, in each iteration, whether a loop goes on."""
    variables: list[LoopVariable] = field(default_factory=list)


class Bindings:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._known: dict[Operation, OpBindings | None] = {}

    def of(self, op: Operation) -> OpBindings | None:
        """None for an op that passes no values to a body, or whose way of passing them is unknown."""
        if not (op.traits.flow or op.successors or op.traits.replicas or op.traits.calls_by_name):
            return None
        if op not in self._known:
            self._known[op] = _Binder(self._module, op).passing()
        return self._known[op]


def arguments_of(region: Region | None) -> list[Value]:
    """The region's arguments that carry data, whether the entry block has them or its ops declare them."""
    if region is None:
        return []
    entry = region.blocks[0]
    if entry.arguments:
        return data_only(entry.arguments)
    declared = {op.traits.parameter(op): op for op in entry.operations if op.traits.parameter and op.results}
    return [declared[place].results[0] for place in sorted(declared)]


def _exits(region: Region | None) -> list[Operation]:
    return terminators(region.blocks if region else ())


def _filled(region: Region) -> Region | None:
    return region if region.blocks else None


class _Binder:
    def __init__(self, module: Module, op: Operation) -> None:
        self._module, self._op = module, op
        self._found = OpBindings(module.derived(Calls).flow(op))
        self._tuples = module.derived(Tuples)
        self._operands = data_only(op.operands)
        self._captured: list[Value] = []
        results = data_only(op.results)
        # A format that names its nodes has only the results that something uses.
        leaves = self._tuples.flat(results)
        by_port = module.named and leaves == results
        self._results = {port(value): value for value in results} if by_port else dict(enumerate(leaves))

    def passing(self) -> OpBindings | None:
        op, found = self._op, self._found
        if found.flow:
            found.bodies = self._bodies(found.flow)
            if found.flow.kind == "while":
                self._loop(found.flow)
            else:
                self._branches(found.flow)
            self._stated_sources(found.flow)
        elif op.traits.replicas:
            self._replicate(op.traits.replicas(op))
        elif not op.successors:
            return None
        for block, given in op.successors:
            self._jump(block, given)
        found.controls = self._tuples.flat(op.operands)
        for operand in (*self._handed_on(), *self._captured):
            found.controls.remove(operand)
        return found

    def _handed_on(self) -> list[Value]:
        """The operands that are bound, each as often as it is written and bound."""
        left = self._tuples.flat(self._op.operands)
        bound = [one.source for one in self._found.bindings if one.by is self._op and one.step in ("enter", "back")]
        return [left.pop(left.index(value)) for value in bound if isinstance(value, Value) and value in left]

    def _bodies(self, flow: Flow) -> list[Body]:
        op = self._op
        if op.regions:
            return [Body(flow.role(op, region.index), _filled(region)) for region in op.regions]
        bodies = []
        for callee in self._module.derived(Calls).callees.get(op, ()):
            if callee.runs:
                defined = callee.function.op if callee.function else None
                region = _filled(defined.regions[0]) if defined and defined.regions else None
                bodies.append(Body(callee.role, region, callee.function))
        return bodies

    def _arguments(self, region: Region | None) -> list[Value]:
        return self._tuples.flat(arguments_of(region))

    def _given(self, flow: Flow, wanted: int) -> list[Value]:
        end = len(self._operands) - flow.trailing
        return self._operands[max(0, end - wanted) if flow.leading is None else flow.leading : end]

    def _bind(self, sources: Sequence[Value], targets: Sequence[Value], step: Step, by: Operation) -> bool:
        if len(sources) == len(targets):
            self._found.bindings += (Binding(*pair, step, by) for pair in zip(sources, targets, strict=True))
        return len(sources) == len(targets)

    def _leave(self, sources: Sequence[Value], by: Operation) -> None:
        fits = (
            max(self._results, default=-1) < len(sources) if self._module.named else len(self._results) == len(sources)
        )
        if fits and self._found.flow and not self._found.flow.sources:
            self._found.bindings += (Binding(sources[at], result, "exit", by) for at, result in self._results.items())

    def _branches(self, flow: Flow) -> None:
        bodies = self._found.bodies
        for place, body in enumerate(bodies):
            if flow.wiring:
                self._wire(flow.wiring(self._op, body.region.blocks[0]) if body.region else (), _exits(body.region))
                continue
            arguments = self._arguments(body.region)
            given = self._given(flow, len(arguments))
            if flow.one_each:
                given = given[place : place + 1] if len(given) == len(bodies) else []
            self._bind(self._tuples.flat(given), arguments, "enter", self._op)
            for end in _exits(body.region):
                self._leave(self._tuples.flat(data_only(end.operands)), end)

    def _wire(self, wires: Iterable[Wire], exits: list[Operation]) -> None:
        op = self._op
        for source, target in wires:
            leaves = target.owner is op and target.block is None
            by = next((end for end in exits if leaves and source in end.operands), op)
            self._found.bindings.append(Binding(source, target, "exit" if leaves else "enter", by))

    def _loop(self, flow: Flow) -> None:
        found, op = self._found, self._op
        if len(found.bodies) != max(1, len(flow.roles)):
            return
        by_role = {body.role: body.region for body in found.bodies}
        test, body = by_role.get("cond"), by_role.get("body")
        counters = max(0, flow.counters(op) if callable(flow.counters) else flow.counters)
        first = self._arguments(test or body)
        found.counters, carried = first[:counters], first[counters:]
        initial = self._tuples.flat(self._given(flow, len(carried)))
        if flow.captures:
            initial, self._captured = initial[: len(carried)], initial[len(carried) :]
        entered = self._bind(initial, carried, "enter", op)
        inner, passed = (self._arguments(body), self._test(test, carried, body)) if test else (carried, carried)
        if flow.sliced:
            carried = carried[: max(0, len(carried) - flow.sliced(op))]
        following: list[Value] = []
        for end in _exits(body):
            handed = self._tuples.flat(data_only(end.operands))
            if flow.condition is not None and handed:
                found.condition = handed.pop(flow.condition)
            if self._bind(handed[: len(carried)], carried, "back", end):
                following = handed
            for at in range(len(carried), len(handed)) if self._captured else ():
                self._bind(handed[at : at + 1], op.results[at : at + 1], "exit", end)
            if test is None and "cond" not in by_role:
                self._leave(handed, end)
        places = {value: place for place, value in reversed(list(enumerate(passed)))}
        for at, argument in enumerate(carried):
            place = places.get(argument)
            twin = [inner[place]] if test and place is not None and len(inner) == len(passed) else []
            arguments, next_value = (argument, *twin), following[at] if following else None
            result = None if place is None else self._results.get(place)
            unchanged = next_value is not None and self._module.derived(Dataflow).original(next_value) in arguments
            found.variables.append(
                LoopVariable(initial[at] if entered else None, arguments, next_value, result, unchanged)
            )

    def _test(self, test: Region, carried: list[Value], body: Region | None) -> list[Value]:
        """What a condition passes on to the body and the results: its other operands, or else its arguments."""
        inner, passed = self._arguments(body), carried
        for end in _exits(test):
            handed = self._tuples.flat(data_only(end.operands))
            self._found.condition = handed[0] if handed else None
            passed = handed[1:] or (carried if inner or body is None else [])
            self._bind(passed, inner, "test", end)
            self._leave([*passed, *self._captured], end)
        return passed

    def _stated_sources(self, flow: Flow) -> None:
        for place, sources in enumerate(flow.sources(self._op) if flow.sources else ()):
            if result := self._results.get(place):
                self._found.bindings += (Binding(source, result, "exit", self._op) for source in sources)

    def _replicate(self, count: int) -> None:
        """An argument has an operand for each replica, but for the last ones, which all replicas share."""
        arguments = arguments_of(_filled(self._op.regions[0])) if self._op.regions else []
        replicated, spare = divmod(len(self._operands) - len(arguments), count - 1) if count > 1 else (0, 0)
        if not spare and 0 <= replicated <= len(arguments):
            spread = [argument for argument in arguments[:replicated] for _ in range(count)]
            self._bind(self._operands, spread + arguments[replicated:], "enter", self._op)

    def _jump(self, block: Block, given: Sequence[Value]) -> None:
        self._bind(given, block.arguments, "back" if block.index <= self._op.block.index else "enter", self._op)
