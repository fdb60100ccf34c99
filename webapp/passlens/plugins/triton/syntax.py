"""The custom syntax of Triton's dialects, where it leaves a result's type unwritten."""

from __future__ import annotations

import re

from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.syntax import (
    CALL,
    CustomForm,
    Dialect,
    ResultRule,
    Syntax,
    Types,
    each,
    fixed,
    outputs,
    trailing,
)

_POINTER = lazy_pattern(r"!tt\.ptr<(.*?)(?:, \d+)?>(?=$|[,>])")
_TOKEN = "!ttg.async.token"


def _first_listed(written: CustomForm) -> Types:
    return written.listed[:1]


def _loaded(written: CustomForm) -> Types:
    """A pointer gives what it points to, and a tensor of pointers a tensor of that."""
    if written.outputs is not None or not written.listed:
        return written.outputs or ()
    pointers = written.listed[0]
    if pointers.startswith("!tt.ptr<"):
        return [re.sub(r", \d+$", "", pointers[len("!tt.ptr<") : -1])]
    return [_POINTER.sub(r"\1", pointers, count=1)] if "!tt.ptr<" in pointers else [pointers]


def _described(results: ResultRule) -> Syntax:
    """The syntax of an op of which only the results are described. Its keywords are kept as written."""
    return Syntax(results, has_regions=None, known=False)


TT = Dialect(
    {
        "call": CALL,
        "load": _described(_loaded),
        **each("addptr advance", _described(_first_listed)),
        **each("dot dot_scaled", _described(outputs)),
        **each("clampf precise_sqrt precise_divf mulhiui make_range", _described(trailing)),
    }
)
TTG = Dialect(
    each("async_copy_global_to_local async_commit_group async_wait", _described(fixed(_TOKEN))), control_types=(_TOKEN,)
)
