"""A function as a networkx graph that carries what the analyses know. docs/python.md lists the attributes."""

from __future__ import annotations

import networkx as nx

from passlens.analysis.calls import Calls
from passlens.analysis.control_flow import ControlFlow
from passlens.analysis.dataflow import Dataflow, definer, is_token
from passlens.analysis.names import Names
from passlens.analysis.origins import Origins
from passlens.analysis.placement import Placements, crosses
from passlens.analysis.sharding import Shardings
from passlens.ir import Function, Module, Operation, Value
from passlens.ir.keys import Keys
from passlens.ir.types import parse_type


def function_graph(module: Module, function: Function, as_written: bool) -> nx.MultiDiGraph[str]:
    return _Builder(module, function, as_written).build()


class _Builder:
    def __init__(self, module: Module, function: Function, as_written: bool) -> None:
        self._module = module
        self._function = function
        self._flow = None if as_written else module.derived(Dataflow)
        self._keys = module.derived(Keys)
        self._placements = module.derived(Placements)
        self._graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(name=function.name, file=module.file, format=module.format)
        self._graph.graph["partial"] = module.error is not None
        self._stands_for: dict[Operation, Operation] = {}
        """For a one-op island its op, and for a terminator that is seen through its wrapper."""
        if self._flow:
            for wrapper, ends in self._flow.forwarders.items():
                shown = self._flow.sole_op(wrapper) or wrapper
                self._stands_for |= dict.fromkeys([wrapper, *ends], shown)

    def build(self) -> nx.MultiDiGraph[str]:
        ops = list(self._function.walk())
        if self._function.op:
            self._add_arguments(self._function.op)
        for op in ops:
            if self._shown(op) is op:
                self._add(op)
            self._add_arguments(op)
        for op in ops:
            self._add_edges(op)
        return self._graph

    def _shown(self, op: Operation) -> Operation:
        return self._stands_for.get(op, op)

    def _add_arguments(self, op: Operation) -> None:
        for argument in op.arguments():
            self._add(argument)

    def _add(self, item: Operation | Value) -> str:
        key = self._keys.of(item)
        if key not in self._graph:
            facts = self._of_op(item) if isinstance(item, Operation) else self._of_value(item)
            self._graph.add_node(key, **facts, attributes=item.attributes, placement=self._placements.of(item).devices)
        return key

    def _of_op(self, op: Operation) -> dict[str, object]:
        module = self._module
        line, column = module.position(op) or (None, None)
        return {
            "kind": "op",
            "op": op.name,
            "name": module.derived(Names).of(op),
            "line": line,
            "column": column,
            "parent": self._holder(op.parent),
            "types": tuple(value.type for value in op.results if not value.control),
            "device": self._placements.written(op),
            "control_flow": module.derived(ControlFlow).of(op),
            "calls": tuple(callee.name for callee in module.derived(Calls).callees.get(op, ())),
            "origin": module.derived(Origins).of(op),
            "shards": module.derived(Shardings).shards(op),
        }

    def _of_value(self, value: Value) -> dict[str, object]:
        module = self._module
        inside = value.block.operations if value.block and value.owner is not self._function.op else []
        sharding = module.derived(Shardings).of(value)
        return {
            "kind": "argument" if value.block else "input",
            "op": None,
            "name": (module.derived(Names).of_argument(value) if value.block else None) or value.name,
            "line": None,
            "column": None,
            "parent": self._holder(value.owner),
            "types": () if value.control else (value.type,),
            "device": None,
            "control_flow": module.derived(ControlFlow).of(inside[0]) if inside else (),
            "calls": (),
            "origin": (),
            "shards": sharding.shards(parse_type(value.type)) if sharding else None,
        }

    def _holder(self, op: Operation | None) -> str | None:
        """The nearest node that is this op or holds it."""
        while op and self._shown(op) is not op:
            op = op.parent
        is_node = op and op is not self._function.op and self._module.function_of(op) is self._function
        return self._keys.of(op) if op and is_node else None

    def _add_edges(self, op: Operation) -> None:
        user = self._shown(op)
        forwards = user is not op and not op.regions
        for place, operand in enumerate(op.operands):
            if forwards and not is_token(operand):
                continue
            value = self._flow.source(operand) if self._flow else operand
            origin = definer(value)
            producer = self._shown(origin) if isinstance(origin, Operation) else origin
            self._graph.add_edge(
                self._add(producer),
                self._keys.of(user),
                kind="control" if value.control else "data",
                result=value.index if producer is value.owner else None,
                operand=place if user is op else None,
                type=value.type,
                crossing=crosses(self._placements.of(producer).devices, self._placements.of(user).devices),
            )
