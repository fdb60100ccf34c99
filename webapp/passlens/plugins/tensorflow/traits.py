"""The traits of TensorFlow's ops, which are the same in a GraphDef and in the `tf` and `tfg` dialects."""

from __future__ import annotations

import re

from passlens.analysis.dataflow import port
from passlens.analysis.devices import canonical
from passlens.ir import Operation, Value
from passlens.ir.attributes import entries, string_attribute, strings
from passlens.ir.traits import Channel, Flow, Traits, matching

_EVERY_OPERAND = 1 << 30


def _channel(op: Operation) -> Channel:
    sender, receiver = (canonical(string_attribute(op, name) or "") for name in ("send_device", "recv_device"))
    return Channel(string_attribute(op, "tensor_name") or "", sender, receiver)


def _switch_side(value: Value) -> int:
    """In a GraphDef function, the sides are `node:output_false:0` and `node:output_true:0`."""
    return 1 if value.index is None and value.name.endswith(":output_true:0") else port(value)


def _gate_scope(name: str) -> str:
    """A gate's own name is like `Merge_1`, or like `merge/_5` where it was made by lowering an op."""
    return re.sub(r"(^|/)([^/]+/_[0-9]+|[^/]*)$", "", name)


def _variable(op: Operation) -> tuple[str, str]:
    return string_attribute(op, "container") or "", string_attribute(op, "shared_name") or ""


def _replicas(op: Operation) -> int:
    count = re.match(r"[0-9]{1,9}", op.attributes.get("n", ""))
    return max(1, int(count[0])) if count else 1


def _device_aliases(op: Operation) -> dict[str, list[str]]:
    return {alias: strings(listed) for alias, listed in entries(op.attributes.get("devices", "{}")).items()}


def _call(*attributes: str, leading: int = 0, trailing: int = 0) -> Traits:
    return Traits(flow=Flow("call", callees=dict.fromkeys(attributes, ""), leading=leading, trailing=trailing))


_IF = Flow("cond", ("true", "false"), {"then_branch": "true", "else_branch": "false"}, leading=1)
_WHILE = Flow("while", ("cond", "body"), {"cond": "cond", "body": "body"})
_APPLY = "(Sparse)?Apply"

GATES = {
    "(Ref)?Enter": Traits(gate="enter", frame=lambda op: string_attribute(op, "frame_name") or ""),
    "(Ref)?Exit": Traits(gate="exit"),
    "(Ref)?Switch": Traits(gate="switch", output=_switch_side),
    "_?SwitchN": Traits(gate="switch", many_sided=True),
    "(Ref|_Xla)?Merge": Traits(gate="merge"),
    "(Ref)?NextIteration": Traits(gate="next"),
    "LoopCond": Traits(gate="condition"),
    "ControlTrigger": Traits(gate="trigger"),
}
GATES["|".join(GATES)] = Traits(scope=_gate_scope)
OPS = {
    **GATES,
    "(Host)?Const": Traits(constant=True),
    "(Ref)?Identity|IdentityN": Traits(identity=True),
    "XlaSharding": Traits(reshards=lambda op: True),
    "NoOp": Traits(no_op=True),
    "Max|Min": Traits(kind="reduction"),
    "(Stateless|Stateful|Xla|_)?While(Region)?": Traits(flow=_WHILE),
    "(Stateless|Stateful|Xla|_)?If(Region)?": Traits(flow=_IF),
    "(Stateless|Stateful)?Case(Region)?": Traits(flow=Flow("case", callees={"branches": ""}, leading=1)),
    "For(Region)?": Traits(flow=Flow("while", ("body",), {"body": "body"}, leading=3, counters=1)),
    "(Stateful)?PartitionedCall|LegacyCall|BatchFunction": _call("f"),
    "TPUPartitionedCall": _call("f", trailing=1),  # The device's ordinal comes last.
    "RemoteCall": _call("f", leading=1),
    "XlaLaunch(V2)?": _call("function"),
    "XlaCallModule": _call("_entry_function"),  # Those in `function_list` are called from inside its module.
    "(_Host|_)?Send": Traits(sends=_channel),
    "(_Host|_)?Recv": Traits(receives=_channel),
    "VarHandleOp|Variable(V2)?": Traits(variable=_variable),
    "Cast|EnsureShape|TPUReplicatedInput": Traits(hands_on=True),
    "ReadVariable.*|ResourceGather.*|VarIsInitializedOp|IsVariableInitialized|VariableShape": Traits(reads=True),
    "ReadVariableOp": Traits(loads=True),
    f"Assign.*|(Resource)?(Scatter.*|CountUpTo|StridedSliceAssign)|Destroy.*|{_APPLY}.*": Traits(writes=1),
    # An optimizer's step writes its slots too. They follow the variable, and its other operands are only read.
    f"{_APPLY}((Proximal)?Adagrad(V2)?|AddSign|PowerSign|Momentum)": Traits(writes=2),
    f"{_APPLY}(AdaMax|Adadelta|AdagradDA|Adam|Ftrl(V2)?|RMSProp)": Traits(writes=3),
    f"{_APPLY}CenteredRMSProp": Traits(writes=4),
    f"Resource{_APPLY}.*": Traits(writes=_EVERY_OPERAND),
}


def op_traits(name: str) -> Traits:
    """`tf.Add`, `tfg.Add` and a GraphDef's `Add` are one op."""
    return Traits(canonical=name) | matching(OPS, name)


def graph_op_traits(name: str) -> Traits:
    if name == "graph":
        return Traits(function=True, anonymous=True, entry=True, unordered=True)
    return op_traits(name) | Traits(calls_by_name=name != "func", unordered=name == "func")


def executor_op_traits(name: str) -> Traits:
    traits = Traits(canonical=name, own_token=True) | matching(GATES | _EXECUTOR, name)
    # V1 control flow reads as it does in a GraphDef.
    return traits | Traits(title=lambda _: name.partition(".")[0]) if traits.gate else traits


_EXECUTOR = {
    "graph": Traits(wrapper="graph", unordered=True),
    "island": Traits(wrapper="island"),
    "fetch": Traits(terminator=True),
    r"NextIteration\.Source": Traits(gate="next", half="source", scope=_gate_scope),
    r"NextIteration\.Sink": Traits(gate="next", half="sink", scope=_gate_scope),
}
DEVICE = {
    "launch": Traits(wrapper="launch"),
    "cluster": Traits(wrapper="cluster"),
    "replicate": Traits(wrapper="replicate", replicas=_replicas, device_aliases=_device_aliases),
    "parallel_execute": Traits(wrapper="parallel"),
    "(launch|cluster)_func": _call("func"),
}

_BRANCHES = {"true_fn": "true", "a_true_fn": "true", "false_fn": "false", "b_false_fn": "false"}
RUNTIME = {
    "if|cond": Traits(flow=Flow("cond", ("true", "false"), _BRANCHES, leading=1)),
    "case": Traits(flow=Flow("case", callees={"branches": ""}, leading=1)),
    "while": Traits(flow=Flow("while", ("body",), {"body_fn": "body"}, leading=1, condition=-1)),
    r"repeat\.i32": Traits(flow=Flow("while", ("body",), leading=1)),
    "once": _call("function"),
    "async": Traits(flow=Flow("call", callees={"callee": ""}, sources=lambda _: [])),  # It gives only a handle.
}
"""Of TFRT's dialects and MLRT."""
CORE_RUNTIME = RUNTIME | {"while": Traits(flow=Flow("while", ("cond", "body"), {"cond_fn": "cond", "body_fn": "body"}))}
