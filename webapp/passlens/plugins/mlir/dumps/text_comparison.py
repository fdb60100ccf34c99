"""Comparing printed MLIR as text, which is far cheaper than parsing it."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache, reduce

from passlens.ir import Module, Source
from passlens.ir.attributes import STRING
from passlens.patterns import lazy_pattern
from passlens.pipeline.states.sameness import overlap
from passlens.plugins.mlir.dumps.outline import ALIAS_VALUE

_DEFINITION = lazy_pattern(rf"^([#!][\w$.-]+) = ({ALIAS_VALUE})", re.MULTILINE)
_ALIAS_USE = lazy_pattern(r'"(?:[^"\\\n]|\\.)*+"|[#!][\w$.-]+')
_LOCAL_NAME = lazy_pattern(r"%[\w$.-]+")
_LAYOUT = lazy_pattern(r"\n *+(?:builtin\.)?")
_DISTINCT = lazy_pattern(r"distinct\[\d+\]")
_ATTRIBUTE_KIND = lazy_pattern(r"#\w++\.[\w.]++(?=<)")
_BRACKETED = reduce(lambda inner, _: rf'\((?:[^()"\n]++|{STRING}|{inner})*+\)', range(24), "(?!)")
_LOCATION = f" loc{_BRACKETED}"
"""A location, nested as deeply as a call stack usually is. It is slow to compile, so that waits until it is needed."""
_SIGNATURE = lazy_pattern(r"func (?:\w+ )?@.*")
_OP_NAME = lazy_pattern(r'(?:= |wraps )"?(\w+\.[\w.]+)')


def normalized(text: str) -> str:
    """The same whether the op was printed alone or inside its module. Its aliases must be expanded already."""
    # Where an op fixes an attribute's kind, the printer writes `<...>` alone, but an alias is defined in full.
    text = _ATTRIBUTE_KIND.sub("", _LAYOUT.sub("\n", "\n" + text))
    text = _DISTINCT.sub("distinct", text)  # Numbered afresh in each dump.
    if not text.startswith('\n"'):
        return text
    # In generic form, the numbering of values runs on from one function to the next.
    numbers: dict[str, str] = {}

    def renumber(line: str) -> str:
        if "sym_name = " in line:
            numbers.clear()
        return _LOCAL_NAME.sub(lambda name: numbers.setdefault(name[0], f"%{len(numbers)}"), line)

    return "\n".join(map(renumber, text.split("\n")))


def comparable(text: str) -> str:
    """The text without locations and the definitions of aliases."""
    text = _DEFINITION.sub("", text) if " = " in text and (text[:1] in "#!" or "\n#" in text) else text
    return re.sub(_LOCATION, "", text) if " loc(" in text else text


@lru_cache(maxsize=2)
def alias_expander(source: str) -> Callable[[str], str]:
    may_have_some = source.startswith(("#", "!")) or "\n#" in source or "\n!" in source
    aliases = dict(_DEFINITION.findall(source)) if may_have_some else {}
    if not aliases:
        return str
    resolve = cache(Module("mlir", "", lambda: Source(""), aliases=aliases).resolve)
    return lambda text: _ALIAS_USE.sub(lambda use: resolve(use[0]) if use[0] in aliases else use[0], text)


def unrelated(first: str, second: str) -> bool:
    """No signature and few kinds of op in common."""
    old, new = ({line.strip() for line in _SIGNATURE.findall(text)} for text in (first, second))
    if not (old and new and old.isdisjoint(new)):
        return False
    return overlap(op_names(first), op_names(second)) < 0.3


def op_names(text: str) -> set[str]:
    """The names of the ops that have results."""
    return set(_OP_NAME.findall(text))
