"""The text of a binary graph, for the source panel and the text diff."""

from __future__ import annotations

from io import StringIO
from textwrap import indent

from google.protobuf import text_format
from google.protobuf.text_encoding import CEscape

from passlens.inputs import Buffer
from passlens.inputs.schemas import Message
from passlens.ir import Operation, Source
from passlens.plugins.tensorflow.graphdef.outline import Extent, GraphOutline
from passlens.plugins.tensorflow.graphdef.schema import FIELDS, decode, message_class

_SHOWN_BYTES = 1024


class GraphPrinter:
    """Prints as TensorFlow does, less the bulk of large constants, and gives the ops their offsets."""

    def __init__(self, data: Buffer, graph: GraphOutline, origins: dict[Operation, int]) -> None:
        self._data, self._graph = data, graph
        self._ops = {start: op for op, start in origins.items()}
        self._out = StringIO()
        self._attributes: dict[tuple[bytes, str], str] = {}

    def source(self) -> Source:
        graph = self._graph
        self._nodes(graph.nodes, "node", "")
        library = _text(graph.head.graph_def.library, 2)
        if graph.functions or library:
            self._out.write("library {\n")
            for function in graph.functions:
                self._function(self._ops[function.start], function.head, function.nodes)
            self._out.write(library + "}\n")
        if graph.head.graph_def.HasField("versions"):
            self._out.write(f"versions {{\n{_text(graph.head.graph_def.versions, 2)}}}\n")
        return Source(self._out.getvalue())

    def _function(self, op: Operation, head: Message, nodes: list[Extent]) -> None:
        opening = "  function {\n    signature {\n"
        op.start, op.name_offset = (
            self._out.tell() + 2,
            self._out.tell() + len(opening) + (len("      name: ") if op.label else 0),
        )
        self._out.write(f"{opening}{_text(head.signature, 6)}    }}\n")
        self._nodes(nodes, "node_def", "    ")
        rest = message_class("FunctionDef")()
        rest.CopyFrom(head)
        rest.ClearField("signature")
        for entries in (rest.ret, rest.attr, rest.control_ret, rest.arg_attr, *(a.value.attr for a in rest.arg_attr)):
            entries.sort(key=lambda entry: entry.key)
        self._out.write(f"{_text(rest, 4)}  }}\n")
        op.end = self._out.tell() - 1

    def _nodes(self, extents: list[Extent], field: str, margin: str) -> None:
        inner = margin + "  "
        for start, stop in extents:
            op = self._ops.get(start)
            if op is None:
                continue
            node = decode("ShallowNode", self._data[start:stop])
            opening = f"{margin}{field} {{\n{inner}name: "
            op.start, op.name_offset = self._out.tell() + len(margin), self._out.tell() + len(opening)
            lines = [f"{opening}{_quote(node.name)}\n{inner}op: {_quote(node.op)}\n"]
            lines += [f"{inner}input: {_quote(name)}\n" for name in node.input]
            if node.device:
                lines.append(f"{inner}device: {_quote(node.device)}\n")
            lines += sorted(self._attribute(entry, inner) for entry in node.attr)
            for name, kind in (("experimental_debug_info", "DebugInfo"), ("experimental_type", "FullType")):
                if encoded := getattr(node, name):
                    lines.append(f"{inner}{name} {{\n{_text(decode(kind, encoded), len(inner) + 2)}{inner}}}\n")
            self._out.write(f"{''.join(lines)}{margin}}}\n")
            op.end = self._out.tell() - 1

    def _attribute(self, encoded: bytes, margin: str) -> str:
        if (encoded, margin) not in self._attributes:
            entry = decode("AttrEntry", encoded)
            note = ""
            if entry.value.HasField("tensor") and len(encoded) > _SHOWN_BYTES:
                tensor = entry.value.tensor
                for name in FIELDS["TensorProto"].keys() - {"dtype", "tensor_shape"}:
                    tensor.ClearField(name)
                note = f"  # {len(encoded):,} bytes of elements are not printed\n"
            self._attributes[encoded, margin] = indent(f"attr {{\n{_text(entry, 2)}{note}}}\n", margin)
        return self._attributes[encoded, margin]


def _text(message: Message, margin: int) -> str:
    return text_format.MessageToString(message, indent=margin, as_utf8=False)


def _quote(text: str) -> str:
    plain = text.isascii() and text.isprintable() and '"' not in text and "\\" not in text
    return f'"{text if plain else CEscape(text.encode(), as_utf8=False)}"'
