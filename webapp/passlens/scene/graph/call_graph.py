"""The overview of a module: its functions, and which calls which."""

from __future__ import annotations

from passlens.analysis.calls import Calls
from passlens.ir import Function, Module, Operation
from passlens.scene.graph.boxes import Box, Graph
from passlens.scene.graph.trace import Trace, Use, Vertex
from passlens.scene.subject import Subject, parts_of_ops


def call_graph(subject: Subject) -> Box:
    """A function's vertex is its op; that of a top level is its first op."""
    modules = {"after": subject.module, **({"before": subject.diff.before} if subject.diff else {})}
    graph = Graph(subject, [Trace(module, None, side, pins=False) for side, module in modules.items()])
    vertices: dict[str | None, Vertex] = {}
    for name, versions in subject.versions.items():
        function = versions.after or versions.before
        assert function
        if function not in subject.module_of(_vertex(function)).derived(parts_of_ops):
            vertices[name] = vertex = _vertex(function)
            graph.names[vertex] = name
            if subject.diff and (subject.changes[name] or not (versions.after and versions.before)):
                graph.statuses[vertex] = "removed" if not versions.after else "changed" if versions.before else "added"
    for trace in graph.traces:
        functions = {name: getattr(subject.versions[name], trace.side) for name in graph.names.values()}
        present = {name: function for name, function in functions.items() if function}
        trace.vertices = [vertices[name] for name in present]
        trace.inputs = {vertex: [] for vertex in trace.vertices}
        graph.versions |= {trace: {vertex: vertex for vertex in trace.vertices}} if subject.diff else {}
        for name, function in present.items():
            for callee in dict.fromkeys(map(subject.name_of, _callees(trace.module, function))):
                if callee in present:
                    call = Use(trace, vertices[name], "back" if callee == name else "data")
                    trace.inputs[vertices[callee]].append(call)
    graph.root.children += graph.names
    graph.size = len(graph.names)
    return graph.root


def _vertex(function: Function) -> Operation:
    return function.op or function.roots[0]


def _callees(module: Module, function: Function) -> list[Function]:
    callees = module.derived(Calls).callees
    return [callee.function for op in function.walk() for callee in callees.get(op, ()) if callee.function]
