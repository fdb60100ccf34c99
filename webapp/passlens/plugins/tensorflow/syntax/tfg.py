"""tfg, TensorFlow's graphs as they are. Every node has a control result that its type leaves out."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.plugins.mlir.reader.syntax import (
    FUNCTION,
    TERMINATOR,
    CustomForm,
    Dialect,
    Syntax,
    Types,
    attribute,
    fixed,
    flag,
    integer,
    string,
)

CONTROL = "!tf_type.control"


def _data_and_control(written: CustomForm) -> Types:
    data: Types = written.outputs or ()
    if written.count and len(data) != written.count - 1:
        data = [None] * (written.count - 1)
    return [*data, CONTROL]


def _bounds_first(written: CustomForm) -> Sequence[int]:
    others = len(written.op.operands) - 3
    return [*range(others, others + 3), *range(others)]


_NODE = Syntax(_data_and_control, [string("device", r"\bdevice\(", r"\)"), string("_mlir_name", r"\bname\(", r"\)")])
_WITH_REGIONS = _NODE._replace(keywords="then else do from to by", has_regions=True, dialect="tfg")

TFG = Dialect(
    {
        "": _NODE,
        "graph": Syntax(
            fixed(), [attribute("version", r"(#\S+<.*>)")], has_regions=True, ends_with_region=True, dialect="tfg"
        ),
        "func": FUNCTION._replace(clauses=[flag("generic")], dialect="tfg", argument_token=CONTROL),
        "get_result": Syntax(fixed("!tf_type.tensor"), [string("name"), integer("number", ": ", "ui32")]),
        "condition": TERMINATOR,
        **{
            f"{kind}{construct}Region": _WITH_REGIONS
            for kind in ("", "Stateless", "Stateful")
            for construct in ("If", "Case", "While")
        },
        "ForRegion": _WITH_REGIONS._replace(operand_order=_bounds_first),
    },
    control_types=("!tfg.control",),
    any_word_is_op=True,
)
TF_TYPE = Dialect(control_types=(CONTROL,))
