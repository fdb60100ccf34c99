"""Comparing printed MLIR as text, which is far cheaper than parsing it."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache, reduce

from passlens.ir import Module, Source
from passlens.ir.attributes import STRING
from passlens.pipeline.states.sameness import overlap
from passlens.plugins.mlir.dumps.outline import ALIAS_VALUE

_DEFINITION = re.compile(rf"^([#!][\w$.-]+) = ({ALIAS_VALUE})", re.MULTILINE)
_ALIAS_USE = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[#!][\w$.-]+')
_LOCAL_NAME = re.compile(r"%[\w$.-]+")
_LAYOUT = re.compile(r"\n *+(?:builtin\.)?")
_DISTINCT = re.compile(r"distinct\[\d+\]")
_ATTRIBUTE_KIND = re.compile(r"#\w++\.[\w.]++(?=<)")
_BRACKETED = reduce(lambda inner, _: rf'\((?:[^()"\n]++|{STRING}|{inner})*+\)', range(24), "(?!)")
_LOCATION = f" loc{_BRACKETED}"
"""A location, nested as deeply as a call stack usually is. It is slow to compile, so that waits until it is needed."""
_SIGNATURE = re.compile(r"func (?:\w+ )?@.*")
_OP_NAME = re.compile(r'(?:= |wraps )"?(\w+\.[\w.]+)')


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
    """Without locations and the definitions of aliases."""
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
    """Of the ops that have results."""
    return set(_OP_NAME.findall(text))
