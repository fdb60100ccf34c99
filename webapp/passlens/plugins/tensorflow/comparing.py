"""What is no difference in TensorFlow: the counters in generated names, and all that its importer does to a graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import is_token
from passlens.diff.result import Diff
from passlens.diff.rules import Conversion, DiffRules
from passlens.diff.side import Side
from passlens.ir import Function, Operation, Value
from passlens.ir.module import TOP_LEVEL
from passlens.patterns import lazy_pattern

# Tracing ends a function's name with a counter of the process. Later tools append to that name.
_TRACED = lazy_pattern(r"__(inference|forward|backward)_.*|(.*_)?(while_(body|cond)|cond_(true|false)|branch\d+)_.*")
_COUNTER = lazy_pattern(r"_\d+(?=(?:_(?:grad|rewritten|specialized|frozen)\w*?|_\d+)*$)")
_KINDS = {
    "NextIteration.Source": "NextIteration",
    "func.return": "return",
    **{f"Stateless{name}": name for name in ("If", "While", "Case")},
    **{f"Ref{name}": name for name in ("Enter", "Exit", "Switch", "Merge", "NextIteration")},
}
_CONSUMED = lazy_pattern(r"_(output_shapes|input_shapes|handle_\w+|disable_call_shape_inference|mlir_\w+)|res_attrs")


def _stem(op: Operation) -> str | None:
    return _COUNTER.sub("", op.label) if op.label and op.traits.function and _TRACED.fullmatch(op.label) else None


def _argument_name(value: str) -> str | None:
    """A captured tensor is named by a counter."""
    return None if value.strip('"').isdecimal() else value


def _family(op: Operation) -> str | None:
    """`tf.While` names functions where `tf.WhileRegion` holds regions."""
    return op.name.removesuffix("Region") if op.traits.flow else None


def _checkpoints(diff: Diff) -> Iterator[str]:
    if "saver" in diff.before.metadata and "saver" in diff.after.metadata:
        yield "Not compared: the values of variables, which lie in a checkpoint."


RULES = DiffRules(
    stem=_stem,
    family=_family,
    attributes={
        **dict.fromkeys(("_user_specified_name", "tf._user_specified_name"), _argument_name),
        "send_device_incarnation": lambda value: None,  # Each process draws it at random.
    },
)
GRAPH_RULES = RULES._replace(lists_used_results=True, doubts=_checkpoints)


class GraphDefImport(Conversion):
    """From a GraphDef to MLIR."""

    def kind(self, op: Operation) -> str:
        if op.symbols and op.symbols[0] == ("callee", op.name):
            return "LegacyCall"
        return "function" if op.traits.function else _KINDS.get(op.traits.canonical, op.traits.canonical)

    def parameter(self, op: Operation) -> int | None:
        return _index(op) if op.name in ("_Arg", "_DeviceArg") else None

    def result(self, op: Operation) -> int | None:
        return _index(op) if op.name in ("_Retval", "_DeviceRetval") else None

    def is_scaffolding(self, op: Operation, side: Side) -> bool:
        """The importer gives each op an island of its own, so any other island is a pass's work."""
        holder = op.parent if op.traits.terminator and op.parent else op
        if holder.name == "tf_executor.island":
            return side.dataflow.sole_op(holder) is not None
        return holder.name == "tf_executor.graph" or op.traits.half == "sink"

    def extra_operands(self, op: Operation, side: Side) -> Sequence[Value]:
        if op in self._sinks:
            return self._sinks[op].operands[1:]
        if island := side.dataflow.island_of(op):
            return island.operands
        graph = op.block.operations[0]
        if op.name == "func.return" and graph.name == "tf_executor.graph" and graph in side.wrappers:
            return list(filter(is_token, side.wrappers[graph][0].operands))
        return ()

    def hides_control(self, op: Operation, side: Side) -> bool:
        """In a larger island, the control inputs of its node are those of the whole island."""
        return op.parent is not None and op.parent.name == "tf_executor.island" and not side.dataflow.sole_op(op.parent)

    def functions(self) -> Iterator[tuple[Function | None, Function | None]]:
        """The main graph becomes the entry function, and the importer appends 0 to the names of the others."""
        graph, imported = self.source.functions, self.target.functions
        suffix = max(("", "0"), key=lambda end: sum(name + end in imported for name in graph))
        yield from ((function, imported.get(name + suffix)) for name, function in graph.items() if name != TOP_LEVEL)
        yield graph.get(TOP_LEVEL), self.target.derived(Calls).entry

    def attribute_name(self, name: str) -> str:
        """A function's and an argument's attributes are imported with a dialect prefix."""
        return name.removeprefix("tf.").removeprefix("tfg.")

    def is_difference(self, name: str, first: str | None, second: str | None) -> bool:
        """Only private attributes are carried as they are."""
        return not _CONSUMED.fullmatch(name) and (name.startswith("_") or super().is_difference(name, first, second))

    @cached_property
    def _sinks(self) -> dict[Operation | None, Operation]:
        return {op.operands[0].owner: op for op in self.target.operations if op.traits.half == "sink" and op.operands}


def _index(op: Operation) -> int | None:
    index = op.attributes.get("index", "")
    return int(index) if index.isdecimal() else None
