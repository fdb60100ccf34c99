"""Looks ops up in the tables of custom syntax that plugins provide. An op in no table is read by the general rule."""

from __future__ import annotations

from functools import lru_cache

from passlens.plugins.mlir.reader.syntax import CALL, FUNCTION, SYNTAX, TERMINATOR, UNKNOWN, Dialect, Syntax

_NO_TABLE = Dialect()
_BY_LAST_WORD = {"func": FUNCTION, "return": TERMINATOR, "yield": TERMINATOR}
_IN_OTHER_DIALECTS = {
    "for": Syntax(has_regions=True, induction=True, known=False),
    "if": Syntax(has_regions=True, known=False),
}

STANDARD_DEFAULTS = ("", "func")
UNPREFIXED = ("module", "func", "return", "call", "call_indirect", "yield", "br", "cond_br")
"""Ops that are commonly written with neither dialect nor results."""


@lru_cache(maxsize=4096)
def dialect_named(name: str) -> Dialect:
    return next(reversed(SYNTAX.every(name)), _NO_TABLE)


@lru_cache(maxsize=4096)
def is_control(type: str | None) -> bool:
    return type is not None and type[:1] == "!" and type in dialect_named(type[1:64].partition(".")[0]).control_types


@lru_cache(maxsize=4096)
def syntax_of(name: str) -> Syntax:
    dialect, _, op = name.partition(".")
    table = dialect_named(dialect).ops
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
    return syntax_of(name).dialect if dialect in SYNTAX else dialect


def full_name(name: str, dialect: str, has_results: bool, takes_symbol: bool) -> str | None:
    """The name of an op that is written without its dialect, or None if the word cannot be one."""
    if name in SYNTAX["builtin"].ops and not dialect_named(dialect).any_word_is_op:
        return f"builtin.{name}"
    if dialect not in STANDARD_DEFAULTS and (name != "func" or dialect == "shape"):
        return f"{dialect}.{name}"
    if name in SYNTAX["func"].ops and (name != "constant" or takes_symbol):
        return f"func.{name}"
    return f"std.{name}" if has_results or name in UNPREFIXED or name in SYNTAX["std"].ops else None
