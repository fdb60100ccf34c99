"""builtin, func and cf, and std, which was split up into these and others."""

from __future__ import annotations

from dataclasses import replace

from passlens.plugins.mlir.reader.dialects import numeric
from passlens.plugins.mlir.reader.syntax import (
    CALL,
    FUNCTION,
    TERMINATOR,
    Syntax,
    Types,
    Written,
    array,
    fixed,
    outputs,
    string,
    symbol,
)


def _function_type(written: Written) -> Types:
    return [written.signature.removeprefix(": ")] if written.signature else ()


def _branch_segments(written: Written) -> dict[str, str]:
    sizes = ", ".join(str(part.count("%")) for part in written.text.split("^"))
    return {"operandSegmentSizes": array(sizes, "i32")}


_CF = {
    "br": TERMINATOR,
    "cond_br": Syntax(fixed(), implied=_branch_segments),
    "assert": Syntax(fixed(), [string("msg")]),
    "switch": TERMINATOR,
}
_MODULE = Syntax(fixed(), has_regions=True, ends_with_region=True)

DIALECTS = {
    "builtin": {
        "module": _MODULE,
        "unrealized_conversion_cast": Syntax(outputs),
    },
    "func": {
        "func": replace(FUNCTION, dialect="func"),
        "call": CALL,
        "call_indirect": Syntax(outputs),
        "constant": Syntax(_function_type, [symbol("value")]),
        "return": TERMINATOR,
    },
    "cf": _CF,
    "std": {
        **_CF,
        **numeric.COMPARISONS,
        "constant": numeric.CONSTANT,
        "store": Syntax(fixed()),
        "dealloc": Syntax(fixed()),
    },
}
