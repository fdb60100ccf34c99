"""What the analyses know about particular ops. Any other op is a plain node, and its regions are plain boxes."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from passlens.ir import Operation
from passlens.ir.traits import traits_of

ISLAND = "tf_executor.island"
EXECUTOR_GRAPH = "tf_executor.graph"
LAUNCH = "tf_device.launch"
CLUSTER = "tf_device.cluster"
REPLICATE = "tf_device.replicate"
PARALLEL = "tf_device.parallel_execute"
ITERATION_SOURCE = "tf_executor.NextIteration.Source"
ITERATION_SINK = "tf_executor.NextIteration.Sink"

ISLANDS = frozenset({ISLAND, "tfl.control_node"})
WRAPPERS = ISLANDS | {EXECUTOR_GRAPH, LAUNCH, CLUSTER, REPLICATE, PARALLEL}
"""Ops that compute nothing: their results are what their terminators are given."""

CLUSTER_ATTRIBUTES = {
    "_tpu_replicate": "TPU cluster",
    "_replication_info": "replicated cluster",
    "_XlaCluster": "XLA cluster",
    "_xla_outside_compilation": "outside compilation",
}
"""Marks of clusters that are not regions yet, outermost first."""

SENDS = frozenset({"_Send", "_HostSend", "Send"})
RECEIVES = frozenset({"_Recv", "_HostRecv", "Recv"})


@dataclass(frozen=True)
class Form:
    """How an op runs its regions or functions."""

    kind: str
    """`while`, `cond`, `case` or `call`."""
    roles: tuple[str, ...] = ()
    """The name of each region; a case's are numbered."""
    counters: int = 0
    """Leading arguments that no operand feeds."""
    cases: str = ""
    """The attribute that lists the value for each numbered region, where that is not its place."""

    def role(self, op: Operation, index: int) -> str:
        roles = (*self.roles, *re.findall(r"-?\d+", op.attributes.get(self.cases, "").partition(":")[2]))
        return roles[index] if index < len(roles) else str(index)


_WHILE, _FOR = Form("while", ("cond", "body")), Form("while", ("body",), counters=1)
_IF, _CASE, _CALL = Form("cond", ("true", "false")), Form("case"), Form("call")

_REGION_FORMS = {
    r"(tfg?\.(Stateless|Stateful)?WhileRegion|(tfl|stablehlo|mhlo|scf)\.while)": _WHILE,
    r"(tfg?\.(Stateless|Stateful)?IfRegion|(tfl|stablehlo|mhlo|scf|affine|tfrt)\.if)": _IF,
    r"(tfg?\.(Stateless|Stateful)?CaseRegion|(stablehlo|mhlo)\.case)": _CASE,
    r"(tfg\.ForRegion|(scf|affine)\.for)": _FOR,
    r"tfrt\.repeat\.i32": Form("while", ("body",)),
    r"(scf\.(parallel|forall)|affine\.parallel)": Form("while", ("body",), counters=1 << 30),
    r"scf\.index_switch": Form("case", ("default",), cases="cases"),
}
_FUNCTION_FORMS = {
    r"(tfg?\.)?(Stateless|Stateful|Xla)?While": _WHILE,
    r"((tfg?\.)?(Stateless|Stateful|Xla|_)?If|(tfrt|mlrt|corert)\.cond)": _IF,
    r"((tfg?\.)?(Stateless|Stateful)?Case|(tfrt|mlrt)\.case)": _CASE,
    r"(tfg?\.)?For": _FOR,
    r"(tfrt|mlrt)\.while": Form("while", ("body",)),
    r"(tfg?\.)?(\w*PartitionedCall|LegacyCall|BatchFunction|XlaCallModule|XlaLaunch)": _CALL,
    r"(\w+\.call|tf_device\.(launch|cluster)_func|(stablehlo|mhlo)\.composite|mlrt\.async)": _CALL,
}
FUNCTION_ROLES = {
    "cond": "cond",
    "then_branch": "true",
    "true_fn": "true",
    "a_true_fn": "true",
    "else_branch": "false",
    "false_fn": "false",
    "b_false_fn": "false",
    "body": "body",
    "body_fn": "body",
}
"""What the attribute that names a function says about its part in a loop or branch."""


@lru_cache(maxsize=8192)
def region_form(name: str) -> Form | None:
    return next((form for pattern, form in _REGION_FORMS.items() if re.fullmatch(pattern, name)), None)


@lru_cache(maxsize=8192)
def function_form(name: str) -> Form | None:
    return next((form for pattern, form in _FUNCTION_FORMS.items() if re.fullmatch(pattern, name)), None)


@lru_cache(maxsize=8192)
def tensorflow_name(name: str) -> str:
    """An op's name as a GraphDef has it: `tf.Add`, `tfg.Add` and `Add` are one op."""
    dialect, _, rest = name.partition(".")
    return rest if rest and dialect in ("tf", "tfg", "tf_executor", "_tf") else name


def kind(name: str) -> str:
    traits = traits_of(name, "" if "." in name else "tf")
    return "control flow" if traits.flow else traits.kind if isinstance(traits.kind, str) else "other"


def is_constant(name: str) -> bool:
    return traits_of(name, "" if "." in name else "tf").constant


def is_variable_read(name: str) -> bool:
    return traits_of(name, "" if "." in name else "tf").loads


def role(op: Operation) -> str | None:
    return op.traits.gate and {"next": "NextIteration", "condition": "LoopCond"}.get(
        op.traits.gate, op.traits.gate.title()
    )
