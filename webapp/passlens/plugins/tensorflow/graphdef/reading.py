"""From a file's content to modules: which message it is, and where its problems lie."""

from __future__ import annotations

from passlens.errors import WHAT_TO_GIVE, InputError
from passlens.inputs import Buffer
from passlens.ir import Module, Problem, Source
from passlens.ir.collector import collector_paused
from passlens.patterns import lazy_pattern
from passlens.plugins.tensorflow.graphdef.builder import GraphBuilder
from passlens.plugins.tensorflow.graphdef.outline import GraphOutline, Outline
from passlens.plugins.tensorflow.graphdef.schema import FIELDS

_ROOTS = ("GraphDef", "MetaGraphDef", "SavedModel")
_FIRST_NAME = lazy_pattern(r"(?:\s++|#[^\n]*+)*+(\w*)")


@collector_paused()
def modules_of_binary(data: Buffer, file: str) -> list[Module]:
    outline = next(filter(Outline.is_plausible, (Outline(data, root) for root in _ROOTS)), None)
    if outline is None:
        raise InputError(
            f"{file}: this binary file is not a TensorFlow GraphDef, nor in another known format\n{WHAT_TO_GIVE}"
        )
    modules = [_binary_module(data, graph, file) for graph in outline.graphs]
    if outline.damage:
        modules[-1].error = Problem(outline.damage)
    return modules


def _binary_module(data: Buffer, graph: GraphOutline, file: str) -> Module:
    def printed() -> Source:
        from passlens.plugins.tensorflow.graphdef.printer import GraphPrinter

        return GraphPrinter(data, graph, origins).source()

    module = Module("graphdef", file, printed, binary=True)
    builder = GraphBuilder(module, data, graph)
    origins = builder.origins
    if builder.damaged:
        others = f", as are {len(builder.damaged) - 1} more" if len(builder.damaged) > 1 else ""
        module.error = Problem(f"the node at byte {builder.damaged[0]:,} is damaged{others}")
    if builder.has_unknown_fields:
        module.warn("some fields are unknown to passlens; they are compared but not shown")
    for _, message in builder.warnings:
        module.warn(message)
    return module


@collector_paused()
def modules_of_text(text: str, file: str, first_line: int) -> list[Module]:
    from passlens.plugins.tensorflow.graphdef.text import EncodedText

    first = _FIRST_NAME.match(text)
    root = next((root for root in _ROOTS if first and first[1] in FIELDS[root]), _ROOTS[0])
    translation = EncodedText(text, root)
    outline = Outline(translation.data, root)
    graphs = outline.graphs or [GraphOutline()]
    spans = dict(zip(outline.starts, translation.spans, strict=True))
    source = Source(text, first_line)
    modules: list[Module] = []
    for graph in graphs:
        module = Module("graphdef", file, lambda: source)
        builder = GraphBuilder(module, translation.data, graph)
        for op, start in builder.origins.items():
            span = spans[start]
            op.start, op.name_offset, op.end = span.start, span.name, span.end
        for what, offset in () if modules else translation.unknown.items():
            module.warn(f"unknown {what}", offset)
        for op, message in builder.warnings:
            module.warn(message, (op.parent if op.parent and op.name_offset < 0 else op).name_offset)
        modules.append(module)
    if translation.error:
        modules[-1].error = source.problem(*translation.error)
    return modules
