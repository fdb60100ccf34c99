"""tf_executor, tf_device and tfr. The ops of tf and tf_saved_model have generic syntax only."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from passlens.ir.attributes import items
from passlens.plugins.mlir.reader.syntax import (
    CALL,
    TERMINATOR,
    CustomForm,
    Dialect,
    ResultRule,
    Syntax,
    Types,
    array,
    attribute,
    each,
    fixed,
    flag,
    ignored,
    integer,
    outputs,
    string,
    symbol,
    trailing,
    wrapper,
    yielded,
)
from passlens.plugins.mlir.reader.terms import Argument

CONTROL = "!tf_executor.control"


def _executor(*others: str) -> ResultRule:
    """In the short form one type stands for all data results, and those of `others` and the token go unwritten."""

    def results(written: CustomForm) -> Types:
        if written.outputs is not None:
            return written.outputs
        data = [written.listed[0] if written.listed else None] * (written.count - len(others) - 1)
        return [*data, *others, CONTROL] if data else ()

    return results


def _fetched(written: CustomForm) -> Types:
    types = yielded(written)
    return types[: written.count] if written.count else [type for type in types if type not in (CONTROL, None)]


def _replica_inputs(written: CustomForm) -> list[str]:
    return items(written.text) if written.text.startswith("(") else []


def _replicated_first(written: CustomForm) -> list[int]:
    """The places of the inputs, with those written `[%a, %b] as %x` ahead of the packed ones."""
    inputs = _replica_inputs(written)
    return sorted(range(len(inputs)), key=lambda place: not inputs[place].startswith("["))


def _replicate_arguments(written: CustomForm, arguments: list[Argument]) -> list[Argument]:
    order = _replicated_first(written)
    return [arguments[place] for place in order] if len(order) == len(arguments) else arguments


def _replicate_operands(written: CustomForm) -> Sequence[int]:
    starts = [0, *accumulate(part.partition(" as")[0].count("%") for part in _replica_inputs(written))]
    return [index for place in _replicated_first(written) for index in range(starts[place], starts[place + 1])]


def _replicate_segments(written: CustomForm) -> dict[str, str]:
    packed = sum(not part.startswith("[") for part in _replica_inputs(written))
    return {"operandSegmentSizes": array(f"{len(written.op.operands) - packed}, {packed}", "i32")}


def _replicated(written: CustomForm) -> Types:
    """Each value that the body returns gives one result for each replica."""
    types = yielded(written)
    return [type for type in types for _ in range(written.count // len(types))]


def _enter_defaults(written: CustomForm) -> dict[str, str]:
    return {"is_constant": "false", "parallel_iterations": "10 : i64"}


_ENTER = [
    string("frame_name", "frame "),
    integer("parallel_iterations", "parallel_iterations "),
    flag("is_constant", "constant", "true"),
]

TF_EXECUTOR = Dialect(
    {
        "graph": Syntax(_fetched, has_regions=True),
        "island": wrapper("wraps", "tf_executor.yield", CONTROL),
        **each("fetch NextIteration.Sink", TERMINATOR),
        **each("Switch Exit LoopCond", Syntax(_executor())),
        **each("_SwitchN SwitchN", Syntax(_executor(), [integer("num_outs", "of ")])),
        "Merge": Syntax(_executor("tensor<i32>")),
        "Enter": Syntax(_executor(), _ENTER, implied=_enter_defaults),
        "NextIteration.Source": Syntax(_executor("!tf_executor.token")),
        "ControlTrigger": Syntax(fixed(CONTROL)),
    },
    control_types=(CONTROL,),
)
TF_DEVICE = Dialect(
    {
        "replicate": Syntax(
            _replicated,
            [ignored(r"^\(.*\)")],
            implied=_replicate_segments,
            operand_order=_replicate_operands,
            arguments=_replicate_arguments,
            has_regions=True,
        ),
        "send": Syntax(fixed(), [string("key"), string("dst_host")]),
        "receive": Syntax(trailing, [string("key"), string("src_host")]),
        "remote_run": Syntax(outputs, [string("host"), symbol("callee")]),
    }
)
TFR = Dialect(
    {
        "call": CALL,
        "constant": Syntax(outputs, [attribute("value", r"(.+)")]),
        "get_shape": Syntax(outputs),
        "get_length": Syntax(outputs),
    }
)
