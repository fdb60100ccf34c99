"""Resolving the inputs of the nodes of one graph or function."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from passlens.ir import Block, Module, Operation, Value
from passlens.plugins.tensorflow.graphdef.result_types import has_one_output_list


class NodeScope:
    def __init__(self, module: Module, block: Block, warn: Callable[[Operation, str], None]) -> None:
        self._module = module
        self._block = block
        self._warn = warn
        self._nodes: dict[str, Operation] = {}
        self._types: dict[Operation, Sequence[str]] = {}
        """Of the outputs of the nodes that are not complete yet."""
        self._values = {argument.name: argument for argument in block.arguments}
        """By every spelling met so far."""
        self._arguments = dict(self._values)
        self._outputs: dict[Operation, dict[int | str, Value]] = {}

    def define(self, op: Operation, name: str, types: Sequence[str]) -> None:
        if self._nodes.setdefault(name, op) is not op:
            self._warn(op, f"two nodes are named `{name}`; inputs of that name are drawn from the first")
        elif len(types) == 1 and self._block.owner is None and ":" not in name and name[:1] != "^":
            # Most nodes are complete with this, and inputs that name them need no resolving.
            self._values[name] = value = Value(op, 0, name, types[0])
            op.results = [value]
            return
        self._types[op] = types

    def connect(self, user: Operation, inputs: Sequence[str]) -> None:
        values = self._values
        user.operands = [values.get(name) or values.setdefault(name, self._resolve(user, name)) for name in inputs]

    def _resolve(self, user: Operation, written: str) -> Value:
        """`^node`, `node` and `node:1`; in a function also `argument` and `node:output:1`."""
        nodes = self._nodes
        if written.startswith("^"):
            if written[1:] in nodes:
                return self._output(nodes[written[1:]], "^", written)
            if argument := self._arguments.get(written[1:]):
                return Value(argument.owner, argument.index, written, control=True, block=self._block)
            return self._undefined(user, written)
        name, _, index = written.rpartition(":")
        numbered = index.isdecimal() and len(index) < 10
        if self._block.owner is not None:
            if op := nodes.get(name.rpartition(":")[0] if numbered else name) or nodes.get(name) or nodes.get(written):
                return self._output(op, written, written)
            return self._arguments.get(name) or self._undefined(user, written)
        if numbered and name in nodes:
            return self._output(nodes[name], int(index), written if int(index) else name)
        if written in nodes:
            return self._output(nodes[written], 0, written)
        if numbered and int(index) == 0:
            return self._values.get(name) or self._values.setdefault(name, self._undefined(user, name))
        return self._undefined(user, written)

    def _output(self, op: Operation, port: int | str, name: str) -> Value:
        if op not in self._types:  # It seemed complete.
            self._types[op], self._outputs[op] = [op.results[0].type or ""], {0: op.results[0]}
        outputs = self._outputs.setdefault(op, {})
        if port not in outputs:
            outputs[port] = Value(op, port if isinstance(port, int) else None, name, self._type(op, port), port == "^")
        return outputs[port]

    def _type(self, op: Operation, port: int | str) -> str | None:
        types = self._types[op]
        if isinstance(port, int):
            return types[port] if port < len(types) else None
        place = port.rpartition(":")[2]
        if port.count(":") > 1 and place.isdecimal() and len(place) < 10 and has_one_output_list(op.name):
            return self._type(op, int(place))
        return types[0] if port != "^" and len(set(types)) == 1 else None

    def _undefined(self, user: Operation, written: str) -> Value:
        self._warn(user, f"`{user.label or 'return'}` has the input `{written}`, but there is no such node")
        value = Value(None, None, written, control=written.startswith("^"))
        self._module.inputs.append(value)
        return value

    def finish(self) -> None:
        """Gives each node the outputs that are used, and those that are not but whose type is known."""
        for op, types in self._types.items():
            outputs = self._outputs.get(op, {})
            if self._block.owner is None or outputs.keys() <= {"^"}:
                for index, known in enumerate(types):
                    if index not in outputs:
                        outputs[index] = Value(op, index, f"{op.label}:{index}" if index else op.label or "", known)
            op.results = sorted(outputs.values(), key=lambda value: (value.control, value.index or 0, value.name))
