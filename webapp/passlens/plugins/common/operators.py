"""Comparisons and their joins as signs, so that a short condition can be written out: `i < 16`."""

from __future__ import annotations

import re

from passlens.ir import Operation
from passlens.ir.traits import NO_TRAITS, Traits

_SIGNS = {"lt": "<", "le": "≤", "gt": ">", "ge": "≥", "eq": "=", "ne": "≠", "and": "and", "or": "or"}
_NAMES = {
    "less": "lt",
    "lessequal": "le",
    "lessorequal": "le",
    "greater": "gt",
    "greaterequal": "ge",
    "greaterorequal": "ge",
    "equal": "eq",
    "notequal": "ne",
    "logicaland": "and",
    "logicalor": "or",
    "and": "and",
    "or": "or",
    "andi": "and",
    "ori": "or",
}
_INTEGER_PREDICATES = ("eq", "ne", "lt", "le", "gt", "ge", "lt", "le", "gt", "ge")
_FLOAT_PREDICATES = ("", "eq", "gt", "ge", "lt", "le", "ne", "", "eq", "gt", "ge", "lt", "le", "ne")


def operator_traits(plain_name: str) -> Traits:
    """The name is in lower case, without underscores and hyphens."""
    if plain_name in _NAMES:
        return Traits(infix=lambda _: _SIGNS[_NAMES[plain_name]])
    if plain_name == "compare":
        return Traits(infix=_direction)
    predicates = {"cmpi": _INTEGER_PREDICATES, "cmpf": _FLOAT_PREDICATES}.get(plain_name)
    return Traits(infix=lambda op: _predicate(op, predicates)) if predicates else NO_TRAITS


def _direction(op: Operation) -> str | None:
    written = op.attributes.get("comparison_direction") or op.attributes.get("direction", "")
    found = re.search(r"\b(LT|LE|GT|GE|EQ|NE)\b", written)
    return _SIGNS[found[1].lower()] if found else None


def _predicate(op: Operation, predicates: tuple[str, ...]) -> str | None:
    number = op.attributes.get("predicate", "").partition(" ")[0]
    return _SIGNS.get(dict(enumerate(predicates)).get(int(number), "")) if number.isdecimal() else None
