"""One module as a comparison sees it: where values really come from, and what attributes really say."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import Dataflow, data_only, is_token, port, replicas, terminator
from passlens.analysis.dialects import EXECUTOR_GRAPH, ISLAND, ITERATION_SINK, REPLICATE, WRAPPERS, region_form
from passlens.analysis.placement import Placements
from passlens.diff import importer
from passlens.diff.comparing.spelling import Spelling
from passlens.ir import Function, Module, Operation, Value

DEVICE_ATTRIBUTES = ("device", "_mlir_assigned_device", "tac.device")
_COMPARED_APART = frozenset({*DEVICE_ATTRIBUTES, "function_type"})
_MAX_BODIES = 16


class Side:
    def __init__(self, module: Module, paired: Collection[Function], renamed: Mapping[str, str], mixed: bool) -> None:
        """`paired` are the functions that the other side has too. `mixed` is for a GraphDef against MLIR."""
        self.module = module
        self.mixed = mixed
        self.dataflow = module.derived(Dataflow)
        self.placements = module.derived(Placements)
        self.spelling = Spelling(module, renamed, untyped=mixed)
        self.wrappers = self.dataflow.forwarders
        self.ends = {end for ends in self.wrappers.values() for end in ends}
        """The terminators of the wrappers."""
        self.callers: dict[Function, Operation] = {}
        """For each function that only this side has, the first op that calls it."""
        self._forwarded = self.dataflow.forwarded
        self.detours = {value for value, given in self._forwarded.items() if _only_passes(value, given)}
        """The results of wrappers that were made outside them."""
        self._said: dict[int, dict[str, str]] = {}
        self._sinks = {
            op.operands[0].owner: op for op in module.operations if mixed and op.name == ITERATION_SINK and op.operands
        }
        self._unordered = module.format == "graphdef"
        self.bodies = _through_bodies(module)
        """For matching alone: what the arguments and results of ops such as `linalg.generic` stand for."""
        if len(paired) < len(module.functions):
            self._see_through_calls(paired)

    def kind(self, op: Operation) -> str:
        return importer.kind(op) if self.mixed else op.name

    def source(self, value: Value) -> Value:
        """The value as its real producer made it, beyond wrappers and the borders of inlined or outlined functions."""
        forwarded = self._forwarded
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
        for _ in range(len(self._forwarded)):
            if value not in self._forwarded:
                break
            yield value
            value = self._forwarded[value]

    def replica(self, value: Value) -> int | None:
        """Which replica's copy the value is, if it comes out of a `tf_device.replicate`."""
        for step in self.route(value):
            if step.owner and step.owner.name == REPLICATE:
                return (step.index or 0) % replicas(step.owner)
        return None

    def operands(self, op: Operation) -> tuple[list[Value], list[Value]]:
        """Those whose place matters, and the control inputs, which are a set."""
        operands = [*op.operands, *self._imported_inputs(op)] if self.mixed else op.operands
        ordered, waits = [], []
        for value in operands:
            if value.control and (self._unordered or is_token(value) or op.name.startswith("tfg.")):
                waits.append(value)
            else:
                ordered.append(value)
        return ordered, waits

    def shares_island(self, op: Operation) -> bool:
        """Against a GraphDef: the control inputs of its node are now those of the whole island."""
        return (
            self.mixed and op.parent is not None and op.parent.name == ISLAND and not self.dataflow.sole_op(op.parent)
        )

    def _imported_inputs(self, op: Operation) -> list[Value]:
        """What a node has as inputs, but the importer gives to the ops around it."""
        if op in self._sinks:
            return list(self._sinks[op].operands[1:])
        if op.parent and self.dataflow.sole_op(op.parent) is op:
            return list(op.parent.operands)
        graph = op.block.operations[0]
        if op.name == "func.return" and graph.name == EXECUTOR_GRAPH and graph in self.wrappers:
            return list(filter(is_token, self.wrappers[graph][0].operands))
        return []

    def says(self, attributes: Mapping[str, str]) -> dict[str, str]:
        """The attributes in their reduced spelling, less devices and a function's type."""
        said = self._said.get(id(attributes))
        if said is None:
            reduce = self.spelling.of
            said = {name: reduce(value) for name, value in attributes.items() if name not in _COMPARED_APART}
            if self.mixed:
                said = {importer.attribute_name(name): value for name, value in said.items()}
            self._said[id(attributes)] = said
        return said

    def _see_through_calls(self, paired: Collection[Function]) -> None:
        calls = self.module.derived(Calls)
        lone = [
            (op, callee.function)
            for op, callees in calls.callees.items()
            for callee in callees
            if callee.function and callee.function not in paired
        ]
        counts = Counter(function for _, function in lone)
        self._forwarded = dict(self._forwarded)
        for op, function in lone:
            self.callers.setdefault(function, op)
            form = calls.flow(op)
            kind = form.kind if form else None
            given = data_only(op.operands)[kind != "call" :]
            if counts[function] > 1 or kind in (None, "while") or len(given) != len(function.arguments):
                continue
            self._forwarded.update(zip(function.arguments, given, strict=True))
            blocks = function.op.regions[0].blocks if function.op and function.op.regions else []
            if kind == "call" and len(blocks) == 1 and (end := terminator(blocks[0])):
                returned = data_only(end.operands)
                results = (value for value in data_only(op.results) if port(value) < len(returned))
                self._forwarded.update((value, returned[port(value)]) for value in results)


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
        if len(op.regions) == 1 and op.operands and op.name not in WRAPPERS and not region_form(op.name):
            blocks = op.regions[0].blocks
            if len(blocks) == 1 and len(blocks[0].arguments) == len(op.operands) and (end := terminator(blocks[0])):
                links.update(zip(blocks[0].arguments, op.operands, strict=True))
                made = zip(op.results, end.operands, strict=False)
                links.update((result, given) for result, given in made if given.owner and given.owner.parent is op)
    return links
