"""One version of one function as vertices and their inputs.

Most ops need no entry here: an op is a vertex, and its inputs are its operands. Only the exceptions are recorded,
so that a million ops cost little until the group that holds them is opened.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import Dataflow, definer, is_token, terminator
from passlens.analysis.placement import Placements
from passlens.analysis.tuples import Tuples
from passlens.ir import Function, Module, Operation, Value
from passlens.ir.traits import Traits
from passlens.scene.model import EdgeKind
from passlens.scene.subject import OpOrArg

PinRole = Literal["variable", "next", "result", "condition", "test", "index", "block"]


@dataclass(eq=False)
class Pin:
    """A vertex that stands for plumbing.

    A `condition` lies in the header of its box, and a `test` is a condition too long for that. An `index` is a
    counted loop's counter. A `block` is not drawn: the jumps to it end on its box.
    """

    role: PinRole
    title: str
    anchor: OpOrArg
    """With `role` and `number`, what makes it the same pin on both sides of a diff."""
    op: OpOrArg
    """What a click selects."""
    number: int = 0
    owner: Operation | None = None
    """It lies in this op's box; if None, wherever `op` lies."""
    value: Value | None = None
    """The value that it carries, for its type and its name."""
    note: str = ""
    """For a test, its condition in words, if that is short."""
    spells: list[tuple[Trace, Operation]] = field(default_factory=list, repr=False)
    """For a branch's predicate, the ops that its title spells out, if they serve nothing else."""
    switches: list[Operation] = field(default_factory=list, repr=False)
    """For a branch's predicate, the gates that it drives. Any of them makes it the same pin on both sides too."""
    follows: list[Pin] = field(default_factory=list, repr=False)
    """The pins that it depends on with no line drawn: a variable's next value, a result's condition."""


Vertex = Operation | Value | Pin


class Use(NamedTuple):
    """One input of a vertex."""

    trace: Trace
    """Where the source lies: in a caller or a callee, it is another trace."""
    source: Value | Operation | Pin
    kind: EdgeKind = "data"
    user: Operation | None = None
    """The op that has it as an operand."""


class Trace:
    def __init__(self, module: Module, function: Function | None, side: str, pins: bool) -> None:
        self.module, self.function, self.side, self.pins = module, function, side, pins
        self.dataflow, self.placements = module.derived(Dataflow), module.derived(Placements)
        self.inputs: dict[Vertex, list[Use]] = {}
        """For the vertices whose inputs are not just their operands."""
        self.onward: dict[Value, list[Use]] = {}
        """For a value that plumbing only hands on, where it comes from: another value, or a pin."""
        self.plumbing: dict[Vertex, list[Use]] = {}
        """The vertices that get no node, each with the pins or nodes that stand for it, or else its box does."""
        self.badges: dict[Vertex, Vertex | None] = {}
        """Constants and variable reads. A read with control edges maps to its user, from which those are drawn."""
        self.undrawn: list[Operation] = []
        """Ops that only enclose the rest, such as a graph op."""
        self.users: defaultdict[Vertex, list[Operation]] = defaultdict(list)
        self.waiters: defaultdict[Vertex, list[Operation]] = defaultdict(list)
        """Who takes the data, and who has a control input, of each vertex that may become a badge or plumbing."""
        self._used: set[Value] = set()
        ops = list(function.walk()) if function else []
        special = set(filter(_is_special, {op.traits for op in ops}))
        self._tuples = module.derived(Tuples) if pins and _has_tuples(special) else None
        callers = module.derived(Calls).callees
        self.notable = [op for op in ops if op.traits in special or op.regions or op.successors or op in callers]
        """The ops that may need more than a plain node: constants, plumbing, calls and ops with regions."""
        self.seen_through: set[Operation] = set()
        """The wrappers and tuples whose results are really those of other ops."""
        self._returned_by: dict[Operation, Operation] = {}
        """For a graph op's terminator, that of the block around the graph."""
        skipped = self._see_through_wrappers()
        self._see_through_tuples(ops)
        self.undefined: dict[Value, None] = {}
        """The values that it uses and nothing defines."""
        self._find_users(ops)
        self.vertices: list[Vertex] = [
            *self.undefined,
            *self._from_outside(ops),
            *self._arguments(function.op if function else None),
        ]
        self.vertices += [op for op in ops if op not in skipped] if skipped else ops
        self.vertices += (argument for op in self.notable for argument in self._arguments(op))

    def use(self, value: Value | Operation, user: Operation | None) -> Use:
        return Use(self, value, "control" if isinstance(value, Value) and value.control else "data", user)

    def uses(self, vertex: Vertex) -> list[Use]:
        if vertex in self.inputs:
            return self.inputs[vertex]
        return self._operands(vertex) if isinstance(vertex, Operation) else []

    def leaves(self, values: Sequence[Value]) -> Sequence[Value]:
        """The values, with each tuple taken apart."""
        return self._tuples.flat(values) if self._tuples else values

    def is_used(self, result: Value) -> bool:
        """Known only for a result of a loop, a branch or a call."""
        return result in self._used

    def uses_as_node(self, vertex: Vertex) -> list[Use]:
        """The inputs of plumbing that is drawn after all, with those that pins had taken over."""
        uses = self.uses(vertex)
        if isinstance(vertex, Operation) and all(use.kind == "control" for use in uses):
            return [*(use for use in self._operands(vertex) if use.kind == "data"), *uses]
        return uses

    def badge_parts(self, vertex: Vertex) -> list[Vertex]:
        """The vertex, with the constant that it broadcasts or the variable that is only read."""
        sources = (self.producer(use.source) for use in self.uses(vertex))
        return [vertex, *(source for source in sources if source in self.badges)]

    def badge_users(self, badge: Vertex) -> list[Operation]:
        """The ops that a badge is written on."""
        users = self.users[badge]
        if self.badges.keys().isdisjoint(users):
            return users
        return [one for user in users for one in (self.users[user] if user in self.badges else [user])]

    def show(self, vertex: Vertex) -> None:
        """Give a badge or plumbing a node of its own."""
        if self.plumbing.pop(vertex, None) is not None:
            self.inputs[vertex] = self.uses_as_node(vertex)
        self.badges.pop(vertex, None)

    def producer(self, source: Value | Operation | Pin) -> Vertex:
        """The vertex that gives a value, past islands, launches and their terminators."""
        if isinstance(source, Value):
            if source.owner and not (source.block or self.dataflow.forwarders):
                return source.owner  # The same as below, for the most common case.
            source = definer(self.dataflow.source(source))
        return self.dataflow.sole_op(source) or source if isinstance(source, Operation) else source

    def vertex_of(self, item: OpOrArg) -> Vertex:
        """A wrapper's terminator is a part of the wrapper, and an island of one op is a part of that op.

        A graph op is not drawn, so its terminator is a part of the one that follows it.
        """
        if isinstance(item, Value):
            return item
        if item in self._returned_by:
            return self.vertex_of(self._returned_by[item])
        if item.parent and item in self.dataflow.ends and item not in self.inputs:
            item = item.parent
        return self.dataflow.sole_op(item) or item

    def parts(self, vertex: Vertex) -> list[OpOrArg]:
        """The inverse of `vertex_of`."""
        if not isinstance(vertex, Operation):
            return [vertex] if isinstance(vertex, Value) else []
        island = self.island_of(vertex)
        ends = self.dataflow.forwarders.get(island or vertex, ())
        if vertex.traits.terminator:
            ends = [end for end, outer in self._returned_by.items() if outer is vertex]
        return [vertex, *([island] if island else ()), *(end for end in ends if end not in self.inputs)]

    def island_of(self, op: Operation) -> Operation | None:
        """The island that holds this op alone."""
        return self.dataflow.island_of(op)

    def add_pin(self, pin: Pin, inputs: Iterable[Use] = ()) -> Pin:
        self.vertices.append(pin)
        self.inputs[pin] = list(dict.fromkeys(inputs))
        return pin

    def absorb(self, vertex: Vertex, *pins: Use) -> None:
        """The pins stand for the vertex, and have its data inputs as their own."""
        self.plumbing.setdefault(vertex, []).extend(pins)
        self.inputs[vertex] = [use for use in self.uses(vertex) if use.kind == "control"]

    def _operands(self, op: Operation) -> list[Use]:
        return [self.use(value, op) for value in self.leaves(op.operands)]

    def _arguments(self, op: Operation | None) -> Iterator[Value]:
        for block in op.blocks() if op else ():
            for previous, argument in zip([None, *block.arguments], block.arguments, strict=False):
                if previous and argument.control and argument.name.startswith(f"{previous.name}."):
                    self.plumbing[argument] = [Use(self, previous)]  # It is the control token of that argument.
                yield argument

    def _see_through_tuples(self, ops: list[Operation]) -> None:
        """A member is shown by what gives it, and a tuple by what takes it. One that nothing takes keeps its node."""
        if self._tuples is None:
            return
        takers = {value.owner: op for op in ops for value in op.operands if not value.control}
        for op in filter(self._tuples.is_plumbing, self.notable):
            if op.traits.picks:
                self.absorb(op, Use(self, self._tuples.leaves(op.results[0])[0]))
            elif op in takers:
                self.absorb(op, Use(self, takers[op]))
            if op in self.plumbing:
                self.seen_through.add(op)

    def _see_through_wrappers(self) -> set[Operation]:
        """Returns the ops that are no vertices."""
        dataflow, skipped = self.dataflow, set()
        for op in self.notable if dataflow.forwarders else ():
            if op not in dataflow.forwarders:
                continue
            self.seen_through.add(op)
            if sole := dataflow.sole_op(op):
                skipped.add(op)
                if op.operands:
                    self.inputs[sole] = [self.use(value, sole) for value in (*sole.operands, *op.operands)]
            elif op.traits.wrapper == "graph":
                skipped.add(op)
                self.undrawn.append(op)
            for end in dataflow.forwarders[op]:
                if waits := [self.use(value, end) for value in end.operands if value.control and is_token(value)]:
                    self.inputs[end] = waits
                else:
                    skipped.add(end)
                    if op.traits.wrapper == "graph" and not sole and (outer := terminator(op.block)):
                        self._returned_by[end] = outer
        return skipped

    def _find_users(self, ops: list[Operation]) -> None:
        watched = {None, *self.notable, self.function and self.function.op}
        dataflow, users, callers = self.dataflow, self.users, self.module.derived(Calls).callees
        tuples = self._tuples
        for op in [op for op in ops if op not in self.plumbing] if tuples else ops:
            for operand in tuples.flat(op.operands) if tuples else op.operands:
                owner = operand.owner
                if owner not in watched:
                    continue
                if owner and owner.traits.constant and not operand.control and not dataflow.ends:
                    users[owner].append(op)  # The same as below, for the most common case.
                elif op not in dataflow.ends or is_token(operand):
                    value = dataflow.source(operand)
                    producer = self.producer(value)
                    (self.waiters if value.control else users)[producer].append(dataflow.sole_op(op) or op)
                    if value.owner is None:
                        self.undefined[value] = None
                    elif value.owner.regions or value.owner in callers:
                        self._used.add(value)

    def _from_outside(self, ops: list[Operation]) -> Iterator[Vertex]:
        """Pasted ops beside a function may share values with it."""
        functions = self.module.functions.values()
        if len(functions) > 1 and not self.module.named and any(function.op is None for function in functions):
            producers = {self.producer(value): None for op in ops for value in op.operands if value.owner}
            for producer in producers:
                holder = producer.owner if isinstance(producer, Value) else producer
                if isinstance(holder, Operation) and self.module.function_of(holder) is not self.function:
                    self.inputs[producer] = []
                    yield producer


def _has_tuples(traits: set[Traits]) -> bool:
    """A function with no tuple op of its own may still hand a tuple on."""
    return any(one.packs or one.picks or one.parameter for one in traits)


def _is_special(traits: Traits) -> bool:
    return any(
        (
            traits.constant,
            traits.loads,
            traits.broadcasts,
            traits.variable,
            traits.wrapper,
            traits.terminator,
            traits.flow,
            traits.gate,
            traits.identity,
            traits.no_op,
            traits.parameter,
            traits.infix,
            traits.packs,
            traits.picks,
            traits.sends,
            traits.receives,
        )
    )
