"""A counted loop's range in the words of its own syntax: `%j = %i to min(%i + 32, %n)`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from passlens.ir import Operation
from passlens.ir.model import INLINE
from passlens.patterns import lazy_pattern

_END = lazy_pattern(r"\s*(?:iter_args|shared_outs|reduce|->(?!\s*\([^<>]*\)>)|\{)")
_APPLIED_MAP = lazy_pattern(
    r"(?:(?P<choice>min|max) )?affine_map<(?P<parameters>[^>]*?) -> \((?P<results>[^>]*)\)>"
    r"(?P<arguments>\s*\([^()]*\)(?:\s*\[[^]]*\])?)"
)
_NAME = lazy_pattern(r"[^\s,()[\]]+")


def written_range(op: Operation, counters: Sequence[str], bounds: Sequence[str]) -> str | None:
    """None in the generic form."""
    written = _END.split(op.attributes.get(INLINE, ""))[0]
    if written.count("%") != len(counters) + len(bounds):
        return None
    names = iter((*counters, *bounds))
    return _APPLIED_MAP.sub(_applied, re.sub("%", lambda _: next(names), re.sub(r"(?<=\w)\(", " (", written)))


def affine_range(op: Operation, counters: Sequence[str], bounds: Sequence[str]) -> str:
    """The loop's range as written. Its operands are only the arguments of maps, not the bounds themselves."""
    return written_range(op, counters, bounds) or " by ".join(filter(None, map(", ".join, (counters, bounds))))


def _applied(found: re.Match[str]) -> str:
    parameters, arguments = _NAME.findall(found["parameters"]), _NAME.findall(found["arguments"])
    if len(parameters) != len(arguments):
        return found[0]
    given = dict(zip(parameters, arguments, strict=True))
    results = re.sub(r"\w+", lambda word: given.get(word[0], word[0]), found["results"])
    return f"{found['choice']}({results})" if found["choice"] else results
