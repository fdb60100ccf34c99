"""Makes a module of one graph."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from google.protobuf.message import DecodeError

from passlens.inputs import Buffer, wire
from passlens.ir import Block, Module, Operation, Region, Value
from passlens.ir.attributes import quote
from passlens.ir.traits import Flow, Traits, traits_of
from passlens.patterns import lazy_pattern
from passlens.plugins.tensorflow.graphdef import declarations
from passlens.plugins.tensorflow.graphdef.attributes import (
    UNKNOWN,
    Attribute,
    Attributes,
    digest,
    full_type,
    functions_in,
)
from passlens.plugins.tensorflow.graphdef.debug_info import add_stacks
from passlens.plugins.tensorflow.graphdef.outline import Extent, FunctionOutline, GraphOutline, own_unknown_fields
from passlens.plugins.tensorflow.graphdef.result_types import result_types
from passlens.plugins.tensorflow.graphdef.schema import FIELDS, decode, message_class
from passlens.plugins.tensorflow.graphdef.scope import NodeScope

_FUNCTION = Traits(canonical="function", function=True, unordered=True)
_RETURN = Traits(canonical="return", terminator=True, kind="control flow")
_CALL = Traits(flow=Flow("call", callees={"callee": ""}))
"""A node may call a function by having its name as the op type."""
_LARGE_NODE = 1 << 16
_COLOCATION = "_class"
"""It names another node, so it sets apart thousands of nodes that are otherwise equal."""
_COLOCATION_FIELD = lazy_pattern(rb"\x2a([\x80-\xff]?[\x00-\x7f])\n\x06_class")
"""How it starts in an encoded node: the tag of `attr`, its size, and its key."""


class _NodeTemplate(NamedTuple):
    """All of a node but its name and inputs. Nodes that are otherwise equal share one."""

    name: str
    traits: Traits
    attributes: Attributes
    symbols: Sequence[tuple[str, str]]
    types: Sequence[str]


class GraphBuilder:
    def __init__(self, module: Module, data: Buffer, graph: GraphOutline) -> None:
        self._module = module
        module.named, module.ordered = True, False
        self._data = data
        self._library = {function.head.signature.name for function in graph.functions}
        self._attribute = cache(Attribute)
        self._templates: dict[bytes, _NodeTemplate] = {}
        self._colocated: dict[tuple[bytes, bytes], _NodeTemplate] = {}
        self._quoted, self._full_type = cache(quote), cache(lambda typed: full_type(decode("FullType", typed)))
        self.origins: dict[Operation, int] = {}
        """Where the bytes of each node and function start."""
        self.warnings: list[tuple[Operation, str]] = []
        self.has_unknown_fields = False
        self.damaged: list[int] = []
        """Where the nodes start that could not be decoded."""

        self._add_nodes(module.body, graph.nodes)
        defined: set[str] = set()
        for function in graph.functions:
            op = self._add_function(function)
            if op.label in defined:
                self._warn(op, f"two functions are named `{op.label}`")
            defined.add(op.label or "")
        self._report_missing_functions()
        add_stacks(module, graph.head.graph_def.debug_info)
        module.signatures = declarations.signatures(graph.head)
        module.metadata = declarations.metadata(graph.head)
        self.has_unknown_fields |= UNKNOWN in module.metadata

    def _warn(self, op: Operation, message: str) -> None:
        self.warnings.append((op, message))

    def _add(self, name: str, block: Block, traits: Traits) -> Operation:
        op = Operation(len(self._module.operations), name, block, traits, implied=traits is _RETURN)
        self._module.operations.append(op)
        block.operations.append(op)
        return op

    def _add_nodes(self, block: Block, extents: list[Extent], returned: list[str] | None = None) -> None:
        scope, data = NodeScope(self._module, block, self._warn), self._data
        parse, templates = message_class("NodeIdentity").FromString, self._templates
        operations = self._module.operations
        pending: list[tuple[Operation, list[str]]] = []
        for start, stop in extents:
            try:
                encoded, large = (data[start:stop], None) if stop - start < _LARGE_NODE else _split(data, start, stop)
                node = parse(encoded)
                label, inputs, location = node.name, node.input[:], None
                node.ClearField("name")
                node.ClearField("input")
                if info := node.experimental_debug_info:
                    location = _location(info)
                    node.ClearField("experimental_debug_info")
                rest = node.SerializeToString()
                if large:
                    template = self._build_template(rest, large)
                else:
                    template = templates.get(rest) or templates.setdefault(rest, self._new_template(rest))
            except (DecodeError, wire.DamageError):
                self.damaged.append(start)
                continue
            name, traits, attributes, symbols, types = template
            op = Operation(len(operations), name, block, traits)
            operations.append(op)
            block.operations.append(op)
            op.label, op.attributes, op.symbols, op.location = label, attributes, symbols, location
            self.origins[op] = start
            scope.define(op, label, types)
            pending.append((op, inputs))
        if returned is not None:
            pending.append((self._add("return", block, _RETURN), returned))
        for op, inputs in pending:
            scope.connect(op, inputs)
        scope.finish()

    def _new_template(self, encoded: bytes) -> _NodeTemplate:
        """Nodes that differ only in what they are colocated with share their traits, symbols and types."""
        found = _COLOCATION_FIELD.search(encoded)
        if not found or encoded.count(b"_class") > 1:
            return self._build_template(encoded)
        start, stop = found.end(1), found.end(1) + wire.read_varint(found[1], 0, 2)[0]
        around = encoded[: found.start()], encoded[stop:]
        if alike := self._colocated.get(around):
            colocation = self._attribute(encoded[start:stop])
            if colocation.key == _COLOCATION and not colocation.functions:
                attributes = Attributes(alike.attributes.entries | {_COLOCATION: colocation})
                return _NodeTemplate(alike.name, alike.traits, attributes, alike.symbols, alike.types)
        template = self._build_template(encoded)
        # Otherwise those bytes lie within some other field.
        if _COLOCATION in template.attributes and not template.symbols:
            self._colocated[around] = template
        return template

    def _build_template(self, encoded: bytes, large: Sequence[Attribute] = ()) -> _NodeTemplate:
        node = decode("ShallowNode", encoded)
        name, device, typed, unknown = node.op, node.device, node.experimental_type, own_unknown_fields(node)
        found = large or map(self._attribute, node.attr)
        by_key = {attribute.key: attribute for attribute in found}
        entries: dict[str, Attribute | str] = {key: by_key[key] for key in sorted(by_key)}
        if device:
            if "device" in entries:
                entries["attr.device"] = entries["device"]
            entries["device"] = self._quoted(device)
        if typed:
            entries["experimental_type"] = self._full_type(typed)
        if unknown:
            self.has_unknown_fields = True
            entries[UNKNOWN] = digest(unknown)
        symbols = [("callee", name)] if name in self._library else []
        symbols += [(key, function) for key in sorted(by_key) for function in by_key[key].functions]
        attributes = Attributes(entries)
        traits = traits_of(name, "tf") | _CALL if name in self._library else traits_of(name, "tf")
        return _NodeTemplate(name or "(no op)", traits, attributes, symbols or (), result_types(name, attributes))

    def _add_function(self, function: FunctionOutline) -> Operation:
        head = function.head
        op = self._add("function", self._module.body, _FUNCTION)
        op.label = head.signature.name
        self.origins[op] = function.start
        region = Region(op, 0)
        block = Block(region)
        region.blocks.append(block)
        op.regions = [region]
        for index, (name, known, attributes) in enumerate(declarations.arguments(head)):
            block.arguments.append(Value(op, index, name, known, block=block))
            block.arguments[-1].attributes = attributes
        op.attributes = declarations.function_attributes(head, [argument.type for argument in block.arguments])
        self.has_unknown_fields |= UNKNOWN in op.attributes
        op.symbols = [(entry.key, name) for entry in head.attr for name in functions_in(entry.value)]
        returned, missing = declarations.returned(head)
        for name in missing:
            self._warn(op, f"function `{op.label}` does not say what its output `{name}` is")
        self._add_nodes(block, function.nodes, returned)
        return op

    def _report_missing_functions(self) -> None:
        reported = set(self._library)
        for op in self._module.operations:
            for _, name in op.symbols:
                if name not in reported:
                    reported.add(name)
                    self._warn(op, f"`{op.label}` refers to the function `{name}`, which the library lacks")


def _split(data: Buffer, start: int, stop: int) -> tuple[bytes, list[Attribute]]:
    """A large node without its attributes, and those as views of the file: weights are neither copied nor read."""
    rest, entries = wire.taken_out(memoryview(data)[start:stop], [FIELDS["ShallowNode"]["attr"].number])
    return rest, list(map(Attribute, entries))


def _location(debug_info: bytes) -> str | None:
    """The nodes that an optimizer made this one from."""
    names = [quote(name) for name in decode("DebugInfo", debug_info).original_node_names]
    return f"fused[{', '.join(names)}]" if len(names) > 1 else names[0] if names else None
