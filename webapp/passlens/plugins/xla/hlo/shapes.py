"""HLO's shapes as types: `f32[4,8]{0,1}`, `(s32[], pred[<=4])`."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from passlens.ir.types import Type, parse_type
from passlens.patterns import lazy_pattern

_ARRAY = lazy_pattern(r"(\w+)\[([^\]]*)\](\{.*\})?")
_PUNCTUATION = lazy_pattern(r"[][(){},]")
_WIDTH = lazy_pattern(r"([a-z]+?)(\d{1,3})(e\w+)?")
_DEEPEST_TUPLE = 64


@lru_cache(maxsize=1024)
def tuple_members(shape: str) -> tuple[str, ...]:
    """The shapes in a tuple; none for any other shape."""
    members, depth, start = [], 0, 1
    for mark in _PUNCTUATION.finditer(shape) if shape.startswith("(") else ():
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth == 0 or (depth == 1 and mark[0] == ","):
            members.append(shape[start : mark.start()].strip())
            start = mark.end()
    return tuple(filter(None, members))


def parse_shape(shape: str) -> Type | None:
    if shape.startswith("(") and "->" not in shape:
        too_deep = max(accumulate((mark == "(") - (mark == ")") for mark in re.findall("[()]", shape))) > _DEEPEST_TUPLE
        members = () if too_deep else tuple_members(shape)
        return Type("tuple", members=tuple(replace(parse_type(member), written=member) for member in members))
    if shape.startswith("b("):
        return replace(parse_type(shape[2:-1]), container="buffer")
    array = _ARRAY.fullmatch(shape)
    if array is None:
        return None
    sizes = [size for size in array[2].split(",") if size]
    default = "{" + ",".join(map(str, reversed(range(len(sizes))))) + "}"
    element, bits = _element(array[1])
    known = tuple(int(size) if size.isdecimal() and len(size) < 20 else None for size in sizes)
    return Type(element, known, bits, element_word=array[1], layout="" if array[3] in (None, default) else array[3])


def _element(name: str) -> tuple[str, int | None]:
    """The element type's name in other formats, so that types compare across a conversion, and its width."""
    if name == "pred":
        return "i1", 1
    parts = _WIDTH.fullmatch(name)
    if parts is None:
        return name, 0 if name == "token" else None
    family, bits = parts[1], int(parts[2])
    names = {"s": f"i{bits}", "u": f"ui{bits}", "c": f"complex<f{bits // 2}>"}
    return names.get(family, f"{family}{bits}{(parts[3] or '').upper()}"), bits
