"""The dialects of the TensorFlow runtime, which leave most types unwritten."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from passlens.ir import Value
from passlens.plugins.mlir.reader.syntax import (
    CALL,
    CustomForm,
    Dialect,
    ResultRule,
    Syntax,
    Types,
    attribute,
    each,
    fixed,
    ignored,
    integer,
    outputs,
    string,
    symbol,
    trailing,
)
from passlens.plugins.mlir.reader.terms import Argument

CHAIN = "!tfrt.chain"
_HANDLE = "!corert.tensorhandle"
_FALLBACK_TENSOR = "!tfrt_fallback.tf_tensor"


def _all(type: str, chained: bool = False) -> ResultRule:
    return lambda written: [*[CHAIN] * chained, *[type] * (written.count - chained)]


def _named_type(written: CustomForm) -> Types:
    """The type that ends the op's name, as in `tfrt.add.i32`."""
    return [written.op.name.rpartition(".")[2]] * written.count


def _chain_then(rule: ResultRule) -> ResultRule:
    return lambda written: [CHAIN, *rule(written)] if written.count == len(rule(written)) + 1 else rule(written)


def _rebinding(results: ResultRule, passed: Callable[[Sequence[Value]], Sequence[Value]], keywords: str = "") -> Syntax:
    """An op whose regions take some of its operands under the same names."""

    def arguments(written: CustomForm, _: list[Argument]) -> list[Argument]:
        values = passed(written.op.operands)
        listed: Types = [None] * len(values) + list(written.listed)
        types = listed[len(listed) - len(values) :]
        return [Argument(value.name, type or value.type) for value, type in zip(values, types, strict=True)]

    return Syntax(
        results, keywords=keywords, arguments=arguments, shares_arguments=True, rebinds_operands=True, has_regions=True
    )


def _execute(results: ResultRule) -> Syntax:
    clauses = [
        attribute("op_key", r"\bkey\((\d+)\)", "{} : i64"),
        attribute("_tfrt_cost", r"\bcost\((\d+)\)", "{} : i64"),
        attribute("num_args", r"\bnum_args\((\d+)\)", "{} : i64"),
        _DEVICE,
        string("op_name"),
        _RESULT_COUNT,
    ]
    return Syntax(results, clauses, names_op=True)


_DEVICE = string("device", r"\bdevice\(", r"\)")
_RESULT_COUNT = ignored(r": \d+")
_CHAINED = Syntax(fixed(CHAIN))
_FALLBACK = {
    **each("executeop executeop.allocator", _execute(_all(_FALLBACK_TENSOR))),
    "executeop.seq": _execute(_all(_FALLBACK_TENSOR, chained=True)),
    "createop": _execute(fixed(CHAIN)),
    "set_resource": _CHAINED,
    "predicate": Syntax(fixed("i1")),
    **each("const_dense_tensor const_tensor_proto", Syntax(fixed(_FALLBACK_TENSOR), value="value")),
    "const_string_tensor": Syntax(fixed(_FALLBACK_TENSOR)),
    "batch_function": Syntax(_all(_FALLBACK_TENSOR), [_DEVICE, symbol("f"), _RESULT_COUNT]),
}

TFRT = Dialect(
    {
        **each("call once", CALL),
        **each("new.chain merge.chains print", _CHAINED),
        "constant": Syntax(_named_type, value="value"),
        **each("add minus mul div and", Syntax(_named_type)),
        **each("equal lessequal", Syntax(fixed("i1"))),
        "cond": Syntax(outputs, [symbol("a_true_fn"), symbol("b_false_fn")]),
        "case": Syntax(outputs, [attribute("branches", r"(\[@[^]]*\])")]),
        "while": Syntax(outputs, [symbol("body_fn"), integer("parallel_iterations", r"parallel_iterations\(")]),
        "if": _rebinding(outputs, lambda operands: operands[1:], "else"),
        "repeat": _rebinding(trailing, lambda operands: operands[1:]),
        "parallel_for": _rebinding(fixed(CHAIN), lambda operands: [*operands[:2], *operands[3:]], "to fixed"),
        "parallel_call": Syntax(fixed(CHAIN), [symbol("callee")], "to fixed"),
    },
    control_types=(CHAIN,),
)
TFRT_TEST = Dialect(
    {
        "do.async": _rebinding(outputs, lambda operands: operands),
        "benchmark": _rebinding(_all(CHAIN), lambda operands: operands)._replace(names_op=True),
    }
)
TFRT_DHT = Dialect(
    each("print_tensor print_tensor_shape fill_tensor_with_constant set_tensor_with_constant_values", _CHAINED)
)
TFRT_FALLBACK_ASYNC = Dialect(_FALLBACK)
CORERT = Dialect(
    {
        "executeop": _execute(_all(_HANDLE)),
        "executeop.seq": _execute(_all(_HANDLE, chained=True)),
        "get_op_handler": Syntax(fixed("!corert.ophandler"), [string("op_handler_name")]),
        "register_op_handler": _CHAINED,
        **each("create_dense_tensor const_string_tensor", Syntax(fixed(_HANDLE))),
        "const_dense_tensor": Syntax(fixed(_HANDLE), value="value"),
        "tensorhandle_to_int32": Syntax(fixed("i32")),
        "cond": Syntax(_chain_then(outputs), [symbol("a_true_fn"), symbol("b_false_fn")]),
        "while": Syntax(_chain_then(outputs), [symbol("a_cond_fn"), symbol("b_body_fn")]),
    }
)
MLRT = Dialect(
    {
        "cond": Syntax(outputs, [symbol("a_true_fn"), symbol("b_false_fn")]),
        "while": Syntax(outputs, [symbol("body_fn")]),
        "case": Syntax(outputs, [attribute("branches", r"(\[@[^]]*\])")]),
    }
)
TF_MLRT = Dialect(each("await await_all", Syntax(_all("!tf_mlrt.tensor"))))
