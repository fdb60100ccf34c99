"""Cuts an encoded message into graphs, functions and nodes, keeping whatever lies ahead of any damage."""

from __future__ import annotations

from dataclasses import dataclass, field

from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from passlens.inputs import Buffer, wire
from passlens.inputs.schemas import Message
from passlens.plugins.tensorflow.graphdef.schema import FIELDS, decode, message_class

# The fields on the way from the outermost message to the nodes, each with the type of message that it holds.
_FIELDS_TO_NODES = {
    (holder, FIELDS[holder][name].number): FIELDS[holder][name].type
    for holder, name in [
        ("SavedModel", "meta_graphs"),
        ("MetaGraphDef", "graph_def"),
        ("GraphDef", "node"),
        ("GraphDef", "library"),
        ("Library", "function"),
        ("FunctionDef", "node_def"),
    ]
}
_SKIPPED = {(holder, f.number) for holder, fields in FIELDS.items() for f in fields.values() if f.type == "Skipped"}

Extent = tuple[int, int]
"""Where a NodeDef's bytes start and end."""


@dataclass
class FunctionOutline:
    start: int
    head: Message = field(default_factory=lambda: message_class("FunctionDef")())
    """The FunctionDef without its nodes."""
    nodes: list[Extent] = field(default_factory=list)


@dataclass
class GraphOutline:
    head: Message = field(default_factory=lambda: message_class("MetaGraphDef")())
    """The MetaGraphDef without its nodes and functions; a bare GraphDef is given one."""
    nodes: list[Extent] = field(default_factory=list)
    functions: list[FunctionOutline] = field(default_factory=list)


class Outline:
    """`data` read as the message `root`."""

    def __init__(self, data: Buffer, root: str) -> None:
        self.data = data
        self.graphs = [] if root == "SavedModel" else [GraphOutline()]
        self.starts: list[int] = []
        """Of every node and function, in order."""
        self.damage: str | None = None
        try:
            self._scan(root, 0, len(data))
        except wire.DamageError as error:
            self.damage = str(error)

    def _scan(self, holder: str, first: int, end: int) -> None:
        for number, kind, at, start, stop in wire.fields(self.data, first, end):
            inner = _FIELDS_TO_NODES.get((holder, number)) if kind == wire.SIZED else None
            if inner == "NodeDef":
                graph = self.graphs[-1]
                if stop <= len(self.data):
                    (graph if holder == "GraphDef" else graph.functions[-1]).nodes.append((start, stop))
                    self.starts.append(start)
            elif inner:
                if inner == "MetaGraphDef":
                    self.graphs.append(GraphOutline())
                elif inner == "FunctionDef":
                    self.graphs[-1].functions.append(FunctionOutline(start))
                    self.starts.append(start)
                self._scan(inner, start, stop)
            elif stop <= len(self.data) and holder != "SavedModel" and (holder, number) not in _SKIPPED:
                try:
                    self._head(holder).MergeFromString(self.data[at:stop])
                except DecodeError:
                    raise wire.DamageError(at, "the data is damaged") from None

    def _head(self, holder: str) -> Message:
        graph = self.graphs[-1]
        if holder == "FunctionDef":
            return graph.functions[-1].head
        if holder == "MetaGraphDef":
            return graph.head
        return graph.head.graph_def if holder == "GraphDef" else graph.head.graph_def.library

    def is_plausible(self) -> bool:
        """Whether the bytes were meant as this message. The wire format names no type, and much else parses."""
        for graph in self.graphs:
            nodes = graph.nodes or [node for function in graph.functions for node in function.nodes[:1]]
            if nodes:
                return any(self._is_node(*extent) for extent in nodes[:3])
            if graph.functions:
                signature = graph.functions[0].head.signature
                return signature.name.isidentifier() and bool(signature.input_arg or signature.output_arg)
        heads = [graph.head for graph in self.graphs]
        stamped = any(head.graph_def.versions.producer > 0 for head in heads)
        return stamped and not self.damage and not any(map(unknown_fields, heads))

    def _is_node(self, start: int, stop: int) -> bool:
        try:
            node = decode("ShallowNode", self.data[start:stop])
            keys = [decode("AttrEntry", entry).key for entry in node.attr]
        except DecodeError:
            return False
        return bool(node.name and node.op) and all(map(str.isprintable, [node.op, *node.input, *keys]))


def unknown_fields(message: Message) -> bytes:
    """The content of the fields, at any depth, that the schema lacks; empty if there are none."""
    found, pending = [], [message]
    while pending:
        part = pending.pop()
        found.append(own_unknown_fields(part))
        fields = FIELDS[part.DESCRIPTOR.name]
        for descriptor, value in part.ListFields():
            known = fields[descriptor.name]
            if known.type in FIELDS and known.type not in ("Skipped", "GraphDebugInfo"):
                pending.extend(value if known.repeated else [value])
    return b"".join(sorted(found))


def own_unknown_fields(message: Message) -> bytes:
    if not len(UnknownFieldSet(message)):
        return b""
    rest = type(message)()
    rest.CopyFrom(message)
    for name in FIELDS[message.DESCRIPTOR.name]:
        rest.ClearField(name)
    content: bytes = rest.SerializeToString()
    return content
