"""builtin, func and cf, and std, which was split up into these and others."""

from __future__ import annotations

from passlens.plugins.mlir.reader.syntax import (
    CALL,
    FUNCTION,
    TERMINATOR,
    CustomForm,
    Dialect,
    Syntax,
    Types,
    array,
    fixed,
    outputs,
    string,
    symbol,
)
from passlens.plugins.mlir.syntax import numeric


def _function_type(written: CustomForm) -> Types:
    return [written.signature.removeprefix(": ")] if written.signature else ()


def _branch_segments(written: CustomForm) -> dict[str, str]:
    sizes = ", ".join(str(part.count("%")) for part in written.text.split("^"))
    return {"operandSegmentSizes": array(sizes, "i32")}


_CF = {
    "br": TERMINATOR,
    "cond_br": Syntax(fixed(), implied=_branch_segments),
    "assert": Syntax(fixed(), [string("msg")]),
    "switch": TERMINATOR,
}
_MODULE = Syntax(fixed(), has_regions=True, ends_with_region=True)

BUILTIN = Dialect(
    {
        "module": _MODULE,
        "unrealized_conversion_cast": Syntax(outputs),
    }
)
FUNC = Dialect(
    {
        "func": FUNCTION._replace(dialect="func"),
        "call": CALL,
        "call_indirect": Syntax(outputs),
        "constant": Syntax(_function_type, [symbol("value")]),
        "return": TERMINATOR,
    }
)
CF = Dialect(_CF)
STD = Dialect(
    {
        **_CF,
        **numeric.COMPARISONS,
        "constant": numeric.CONSTANT,
        "store": Syntax(fixed()),
        "dealloc": Syntax(fixed()),
    }
)
