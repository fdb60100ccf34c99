"""What a scene says beside the picture: its transfers, its notes, and the ops that have no mark."""

from __future__ import annotations

from collections.abc import Iterator

from passlens.analysis.frames import Frames
from passlens.analysis.transfers import transfers
from passlens.errors import LimitError
from passlens.ir import Operation, Value
from passlens.scene.display.links import Link
from passlens.scene.display.palette import Palette
from passlens.scene.display.shapes import Shapes
from passlens.scene.folding.tree import Tree
from passlens.scene.graph.boxes import Box
from passlens.scene.graph.trace import Trace
from passlens.scene.model import Edge, TransferRow
from passlens.wording import counted

_MOST_LISTED = 200


def top_traces(tree: Tree) -> list[Trace]:
    """Those of the function in view, or of its partitions."""
    children = tree.root.children if tree.root.graph.subject.partitions else []
    partitions = (child.graph for child in children if isinstance(child, Box) and child.kind == "partition")
    return [trace for graph in (tree.root.graph, *partitions) for trace in graph.traces if trace.function]


def list_transfers(
    tree: Tree, palette: Palette, edges: list[tuple[Edge, list[Link]]], side: str
) -> Iterator[TransferRow]:
    subject = tree.root.graph.subject
    carrying: dict[Value | None, dict[str, None]] = {}
    for edge, links in edges:
        for link in (link for link in links if link.crossing and link.side == side):
            carrying.setdefault(link.origin.value, {})[edge.id] = None
    for trace in (trace for trace in top_traces(tree) if trace.side == side and trace.function):
        try:
            rows = transfers(trace.module, trace.function) if trace.function else []
        except LimitError:  # The table of transfers says why.
            continue
        for row in rows:
            source, target = (
                ", ".join(palette.short.get(name, name) for name in end) for end in (row.source, row.target)
            )
            ids = dict.fromkeys(id for tensor in row.tensors for id in carrying.get(tensor.value, ()))
            users = list(dict.fromkeys(user for tensor in row.tensors for user in tensor.users))[:_MOST_LISTED]
            yield TransferRow(
                source, target, len(row.tensors), row.bytes, row.unsized, tuple(ids), tuple(map(subject.key, users))
            )


def undrawn_keys(shapes: Shapes) -> Iterator[str]:
    """The functions in view, what holds them, and the ops that only frame the rest."""
    for trace, graph in shapes.graph_of.items():
        function = trace.function
        inner = function.op or next(iter(function.roots), None) if function else None
        around = (
            [op for op in (inner, *inner.ancestors()) if op is function.op or op.traits.module]
            if inner and function
            else []
        )
        for op in (*around, *trace.undrawn):
            if not shapes.holder(trace, op):
                yield from map(graph.subject.key, trace.parts(op))
    for graph, vertex, _ in shapes.loose:
        for trace, own in graph.sides_of(vertex):
            if own in trace.plumbing and not shapes.stand_ins(trace, own):
                yield from map(graph.subject.key, trace.parts(own))


def list_notes(tree: Tree) -> Iterator[str]:
    graph, traces = tree.root.graph, top_traces(tree)
    for module in graph.subject.modules:
        if module.error:
            place = f" at line {module.error.line}" if module.error.line else ""
            yield f"Partial: reading {module.file_name} stopped{place}, so ops and edges are missing."
    if not tree.root.children:
        yield "There are no ops here to draw."
    yield from graph.notes
    if tree.tracer.group_by != "structure":
        if (wrappers := sum(len(trace.undrawn) for trace in traces[:1])) > 1:
            yield f"{wrappers:,} ops that only wrap others, such as islands, show when grouped by structure."
        if any(op.traits.gate for trace in traces for op in trace.notable if trace.pins):
            yield "Which loop or branch an op lies in shows when grouped by structure."
    if undefined := len({graph.latest(value) for trace in traces for value in trace.undefined}):
        yield f"{counted(undefined, 'input')} that nothing defines, drawn with a dashed outline."
    for trace in (trace for trace in traces if trace.side == "after"):
        faults = trace.module.derived(Frames).faults
        own = (
            fault
            for op, fault in faults
            if isinstance(op, Operation) and trace.module.function_of(op) is trace.function
        )
        yield from (f"Malformed control flow: {fault}." for fault in dict.fromkeys(own))
