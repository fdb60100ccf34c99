"""stablehlo, mhlo, chlo and sdy."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.ir.attributes import entries, items, quote
from passlens.plugins.mlir.reader.syntax import (
    Clause,
    CustomForm,
    Dialect,
    Syntax,
    array,
    attribute,
    dense,
    each,
    fixed,
    ignored,
    integer,
    listed_arguments,
    string,
    trailing,
)
from passlens.plugins.mlir.reader.terms import Argument, symbol_name
from passlens.plugins.mlir.reader.tokens import SYMBOL

_LIST = r"\[([-\d, ]*)\]"
_COMMON = {"": Syntax(trailing, has_regions=None), "constant": Syntax(trailing, value="value")}
_WINDOW_FIELDS = {"stride": "window_strides", "lhs_dilate": "lhs_dilation", "rhs_dilate": "rhs_dilation"}


def _inputs_then_inits(written: CustomForm) -> Sequence[int]:
    count = len(written.op.operands)
    return [*range(0, count, 2), *range(1, count, 2)]


def _reducer_arguments(written: CustomForm, arguments: list[Argument]) -> list[Argument]:
    return arguments[::2] + arguments[1::2]


class _HloSyntax:
    """The ops of stablehlo and mhlo are written alike. They differ in the attributes that the text stands for."""

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect

    def _vector(self, numbers: str, type: str = "i64") -> str:
        if self._dialect == "stablehlo":
            return array(numbers, type)
        return dense(f"[{numbers}]", str(len(items(f"[{numbers}]"))), type)

    def _list(self, name: str, keyword: str) -> Clause:
        return Clause(rf"\b{keyword} = {_LIST}", lambda numbers: {name: self._vector(numbers)})

    def _enum(self, name: str, pattern: str, kind: str | None = None) -> Clause:
        return attribute(name, pattern, f"#{self._dialect}<{kind or name} {{}}>")

    def _precision(self, names: str) -> dict[str, str]:
        each_operand = (f"#{self._dialect}<precision {name}>" for name in items(f"[{names}]"))
        return {"precision_config": f"[{', '.join(each_operand)}]"}

    def _dot_dimensions(self, *lists: str | None) -> dict[str, str]:
        names = [f"{side}_{kind}_dimensions" for kind in ("batching", "contracting") for side in ("lhs", "rhs")]
        fields = ", ".join(f"{name} = [{numbers}]" for name, numbers in zip(names, lists, strict=True) if numbers)
        return {"dot_dimension_numbers": f"#{self._dialect}.dot<{fields}>"}

    def _slice(self, ranges: str) -> dict[str, str]:
        bounds = [[*part.split(" : "), "1", "1"] for part in items(f"[{ranges}]")]
        names = enumerate(("start_indices", "limit_indices", "strides"))
        return {name: self._vector(", ".join(bound[place] for bound in bounds)) for place, name in names}

    def _window(self, written: str) -> dict[str, str]:
        attributes = {}
        for key, value in entries(written).items():
            if key == "pad":
                attributes["padding"] = dense(value, f"{len(items(value))}x2")
            elif key == "reverse":
                flags = value[1:-1].replace("0", "false").replace("1", "true")
                attributes["window_reversal"] = self._vector(flags, "i1")
            else:
                attributes[_WINDOW_FIELDS.get(key, key)] = self._vector(value[1:-1])
        return attributes

    def table(self) -> dict[str, Syntax]:
        precision = Clause(r"\bprecision = \[([\w, ]*)\]", self._precision)
        pair = rf"{_LIST} x ?{_LIST}"
        clauses: dict[str, list[Clause]] = {
            "broadcast": [self._list("broadcast_sizes", "sizes")],
            "broadcast_in_dim dynamic_broadcast_in_dim": [self._list("broadcast_dimensions", "dims")],
            "transpose": [self._list("permutation", "dims")],
            "reverse": [self._list("dimensions", "dims")],
            "dynamic_slice": [self._list("slice_sizes", "sizes")],
            "slice": [Clause(r"\[([-\d:, ]*)\]", self._slice)],
            "pad": [
                self._list("edge_padding_low", "low"),
                self._list("edge_padding_high", "high"),
                self._list("interior_padding", "interior"),
            ],
            "concatenate get_dimension_size set_dimension_size": [integer("dimension", "dim = ")],
            "iota dynamic_iota": [integer("iota_dimension", "dim = ")],
            "get_tuple_element": [attribute("index", r"\[(\d+)\]", "{} : i32")],
            "compare": [
                self._enum("comparison_direction", r"^([A-Z]+),"),
                self._enum("compare_type", r", ([A-Z]+)$", "comparison_type"),
            ],
            "dot": [precision],
            "dot_general": [
                Clause(rf"(?:batching_dims = {pair}, )?contracting_dims = {pair}", self._dot_dimensions),
                precision,
                attribute("algorithm", r"algorithm = (<.*>)", f"#{self._dialect}.dot_algorithm{{}}"),
            ],
            "convolution dynamic_conv": [
                attribute(
                    "dimension_numbers",
                    r"dim_numbers = (\[[^]]*\]) x ?(\[[^]]*\]) -> (\[[^]]*\])",
                    f"#{self._dialect}.conv<{{}}x{{}}->{{}}>",
                ),
                Clause(r"window = (\{[^}]*\})", self._window),
            ],
            "custom_call": [Clause(f"({SYMBOL})", lambda target: {"call_target_name": quote(symbol_name(target))})],
            "einsum unary_einsum": [string("einsum_config", "config = ")],
            "trace": [string("tag")],
            "composite": [string("name")],
            "cholesky": [attribute("lower", r"lower = (\w+)")],
            "fft": [self._enum("fft_type", r"type = (\w+)"), self._list("fft_length", "length")],
            "rng": [self._enum("rng_distribution", r"distribution = (\w+)")],
            "rng_bit_generator": [self._enum("rng_algorithm", r"algorithm = (\w+)")],
            "reduce_precision": [
                Clause(
                    r"format = e(\d+)m(\d+)",
                    lambda exponent, mantissa: {
                        "exponent_bits": f"{exponent} : i32",
                        "mantissa_bits": f"{mantissa} : i32",
                    },
                )
            ],
        }
        return {
            **_COMMON,
            **{name: Syntax(trailing, of_op) for names, of_op in clauses.items() for name in names.split()},
            "while": Syntax(
                trailing, keywords="cond do", arguments=listed_arguments, shares_arguments=True, has_regions=True
            ),
            "reduce": Syntax(
                trailing,
                [
                    self._list("dimensions", "across dimensions"),
                    ignored(r"reducer\(.*"),
                    ignored(r"^(?:\(% init : %\),? ?)+"),
                ],
                operand_order=_inputs_then_inits,
                arguments=_reducer_arguments,
                has_regions=True,
                optional_regions=True,
            ),
        }


_OUT_SHARDING = [attribute("out_sharding", r"out_sharding = (<@.*>)", "#sdy.sharding{}")]
_MANUAL_CLAUSES = [
    attribute("in_shardings", r"in_shardings = (\[.*\])(?= out_shardings)", "#sdy.sharding_per_value<{}>"),
    attribute("out_shardings", r"out_shardings = (\[.*\])(?= manual_axes)", "#sdy.sharding_per_value<{}>"),
    attribute("manual_axes", r"manual_axes = (\{[^}]*\})", "#sdy<manual_axes{}>"),
]

STABLEHLO = Dialect(_HloSyntax("stablehlo").table(), control_types=("!stablehlo.token",))
MHLO = Dialect(_HloSyntax("mhlo").table(), control_types=("!mhlo.token",))
CHLO = Dialect({**_COMMON, "top_k": Syntax(trailing, [integer("k", r"\bk = ")])})
SDY = Dialect(
    {
        **_COMMON,
        "all_reduce": Syntax(trailing, _OUT_SHARDING, leading_braces=True),
        **each("all_gather all_slice all_to_all collective_permute reduce_scatter", Syntax(trailing, _OUT_SHARDING)),
        "mesh": Syntax(fixed(), [attribute("mesh", r"= (<.*>)", "#sdy.mesh{}")]),
        **each("sharding_constraint reshard", Syntax(trailing, [attribute("sharding", r"(<@.*>)", "#sdy.sharding{}")])),
        "manual_computation": Syntax(trailing, _MANUAL_CLAUSES, has_regions=True),
    }
)
