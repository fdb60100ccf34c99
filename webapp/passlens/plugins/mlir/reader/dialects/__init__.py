"""What we know of each dialect's custom syntax. An op that is in no table still reads, by the general rule."""

from __future__ import annotations

from functools import lru_cache

from passlens.plugins.mlir.reader.dialects import affine, builtin, hlo, loops, numeric, shaped, tensorflow, tfg, tfrt
from passlens.plugins.mlir.reader.syntax import CALL, FUNCTION, TERMINATOR, UNKNOWN, Syntax

_TABLES: dict[str, dict[str, Syntax]] = {
    dialect: table
    for module in (affine, builtin, hlo, loops, numeric, shaped, tensorflow, tfg, tfrt)
    for dialect, table in module.DIALECTS.items()
}
"""By dialect, then by op. `a.b` also stands for `a.b.c`, and the empty name for all other ops."""
_BY_LAST_WORD = {"func": FUNCTION, "return": TERMINATOR, "yield": TERMINATOR}
_IN_OTHER_DIALECTS = {
    "for": Syntax(has_regions=True, induction=True, known=False),
    "if": Syntax(has_regions=True, known=False),
}

STANDARD_DEFAULTS = ("", "func")
UNPREFIXED = ("module", "func", "return", "call", "call_indirect", "yield", "br", "cond_br")
"""Ops that are commonly written with neither dialect nor results."""
CONTROL_TYPES = frozenset(
    {tensorflow.CONTROL, tfg.CONTROL, tfrt.CHAIN, "!tfl.control", "!tfg.control", "!stablehlo.token", "!mhlo.token"}
)


def is_control(type: str | None) -> bool:
    return type in CONTROL_TYPES


@lru_cache(maxsize=4096)
def syntax_of(name: str) -> Syntax:
    dialect, _, op = name.partition(".")
    table = _TABLES.get(dialect, {})
    if op in table:
        return table[op]
    words = op.split(".", 8)
    if words[-1] in _BY_LAST_WORD:
        return _BY_LAST_WORD[words[-1]]
    for length in range(len(words) - 1, -1, -1):
        if syntax := table.get(".".join(words[:length])):
            return syntax
    if "call" in words:
        return Syntax(clauses=CALL.clauses, has_regions=None, known=False)
    return _IN_OTHER_DIALECTS.get(op, UNKNOWN)


def default_dialect(name: str) -> str | None:
    """The dialect of the ops written without one in this op's regions, if that is not the enclosing default."""
    dialect = name.partition(".")[0]
    return syntax_of(name).dialect if dialect in _TABLES else dialect


def full_name(name: str, dialect: str, has_results: bool, takes_symbol: bool) -> str | None:
    """The name of an op that is written without its dialect, or None if the word cannot be one."""
    if name in _TABLES["builtin"] and dialect != "tfg":  # where any word may be the name of a called function
        return f"builtin.{name}"
    if dialect not in STANDARD_DEFAULTS and (name != "func" or dialect == "shape"):
        return f"{dialect}.{name}"
    if name in _TABLES["func"] and (name != "constant" or takes_symbol):
        return f"func.{name}"
    return f"std.{name}" if has_results or name in UNPREFIXED or name in _TABLES["std"] else None
