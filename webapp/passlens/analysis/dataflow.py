"""Real producers and consumers: islands, launches, clusters and their terminators are seen through."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from passlens.ir import Block, Module, Operation, Value


def terminator(block: Block) -> Operation | None:
    """The op that hands the block's values out; None in a block that was cut off or has no such op."""
    last = block.operations[-1] if block.operations else None
    return last if last and last.traits.terminator else None


def terminators(blocks: Iterable[Block]) -> list[Operation]:
    return [end for block in blocks if (end := terminator(block))]


def data_only(values: Sequence[Value]) -> list[Value]:
    return [value for value in values if not value.control]


def definer(value: Value) -> Operation | Value:
    """The op that defines the value, or the value itself if it is an argument or undefined."""
    if not value.block:
        return value.owner or value
    # A control input from an argument is a value of its own.
    return value.block.arguments[value.index] if value.control and value.index is not None else value


def replicas(op: Operation) -> int:
    return op.traits.replicas(op) if op.traits.replicas else 1


class Dataflow:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.forwarded: dict[Value, Value] = {}
        """For a wrapper's result, the value inside that it really is."""
        self.forwarders: dict[Operation, Sequence[Operation]] = {}
        """Each wrapper that is seen through, with its terminators."""
        self.ends: set[Operation] = set()
        """All those terminators."""
        self._sole_ops: dict[Operation, Operation] = {}
        for op in reversed(module.operations):  # Inner wrappers first, so that most chains are one step long.
            if op.traits.wrapper and not self._see_through_implied(op):
                self._see_through(op)

    def source(self, value: Value) -> Value:
        """The value as its real producer made it."""
        forwarded = self.forwarded
        steps = len(forwarded)  # Malformed wrappers can yield each other's results in a circle.
        while value in forwarded and steps:
            value, steps = forwarded[value], steps - 1
        return value

    def original(self, value: Value) -> Value:
        """The value that this one is a copy of, through wrappers and identity ops."""
        seen = set()
        while (value := self.source(value)) not in seen and value.owner and not value.block:
            seen.add(value)
            copied = data_only(value.owner.operands) if value.owner.traits.identity else ()
            if port(value) >= len(copied):
                break
            value = copied[port(value)]
        return value

    def inputs(self, op: Operation) -> list[Value]:
        """The op's operands as their real producers made them, then the control inputs of an island around it alone."""
        waits = island.operands if (island := self.island_of(op)) else ()
        return [self.source(value) for value in (*op.operands, *waits)]

    def users(self, item: Operation | Value) -> list[tuple[Value, Operation]]:
        """Each real use of an op's results, or of an argument, as (value, user)."""
        return self._users.get(item, [])

    def sole_op(self, wrapper: Operation) -> Operation | None:
        """The op of a one-op island, which is drawn in the island's place."""
        return self._sole_ops.get(wrapper)

    def island_of(self, op: Operation) -> Operation | None:
        """The island that holds this op alone."""
        return op.parent if op.parent and self.sole_op(op.parent) is op else None

    def _see_through_implied(self, op: Operation) -> bool:
        """An imported graph has an island with an implied terminator for each op. It needs none of the checks below."""
        held = op.children()
        if len(held) != 2 or not held[1].implied or op.traits.wrapper != "island" or held[0].traits.wrapper:
            return False
        self._sole_ops[op] = held[0]
        self.forwarders[op] = held[1:]
        self.ends.add(held[1])
        self.forwarded.update(zip(op.results, held[1].operands, strict=False))
        return True

    def _see_through(self, op: Operation) -> None:
        ends: list[Operation] = []
        given: list[Value] = []
        for region in op.regions:
            end = terminator(region.blocks[0]) if len(region.blocks) == 1 else None
            if end is None:
                return
            ends.append(end)
            given += _without_tokens(end.operands)
        if op.traits.replicas:
            given = [value for value in given for _ in range(min(replicas(op), len(op.results)))]
        results = _without_tokens(op.results)
        if ends and len(results) == len(given):
            self.forwarders[op] = ends
            self.ends.update(ends)
            self.forwarded.update(zip(results, given, strict=True))
            held = ends[0].block.operations
            if len(held) == 2 and op.traits.wrapper == "island" and not held[0].traits.wrapper:
                self._sole_ops[op] = held[0]

    @cached_property
    def _users(self) -> dict[Operation | Value, list[tuple[Value, Operation]]]:
        users: dict[Operation | Value, list[tuple[Value, Operation]]] = {}
        for op in self._module.operations:
            user = self.sole_op(op) or op
            for operand in op.operands:
                if op not in self.ends or is_token(operand):
                    value = self.source(operand)
                    producer = definer(value)
                    inner = self.sole_op(producer) if isinstance(producer, Operation) else None
                    users.setdefault(inner or producer, []).append((value, user))
        return users


def is_token(value: Value) -> bool:
    """A wrapper's own control token, which orders the wrapper as a whole. Other tokens pass through like data."""
    owner = value.owner
    return value.control and owner is not None and owner.traits.own_token


def _without_tokens(values: Sequence[Value]) -> list[Value]:
    return [value for value in values if not (value.control and is_token(value))]


def port(value: Value) -> int:
    """The value's index among its op's results or, where outputs go by name, among the results of that name."""
    if value.index is not None:
        return value.index
    number = value.name.rpartition(":")[2]
    return int(number) if number.isdecimal() and len(number) < 10 else 0
