"""Describing what a search found."""

from __future__ import annotations

from dataclasses import dataclass, field

from passlens.ir import Module, Operation, Value
from passlens.ir.keys import Keys
from passlens.ir.positions import line_of
from passlens.search.fields import SEARCHED_CHARACTERS, given_name, search_fields
from passlens.search.index import Index
from passlens.search.query import QueryError, Span, Term, parse

_BEFORE_MATCH, _AFTER_MATCH = 28, 110


@dataclass(frozen=True)
class Match:
    """An op or a function's argument that a search found."""

    name: str
    """The kind of op, or the argument as the text writes it."""
    label: str | None
    """Its own name: a node's or symbol's, or the one in its location."""
    function: str | None
    line: int | None
    key: str
    """What a link selects it by, with `sel=`."""
    text: str
    """A stretch of the line, or the fact, that matched."""
    item: Operation | Value = field(repr=False)


def find_matches(module: Module, query: str) -> list[Match]:
    terms, keys = parse(query), module.derived(Keys)
    if not terms:
        raise QueryError("The search is empty. Give a word to look for, such as op:add.")
    matches = []
    for item in module.derived(Index).matching(terms):
        function = module.function_of(item)
        place = function.name if function else None, line_of(module, item), keys.of(item)
        matches.append(Match(item.name, given_name(module, item), *place, "".join(excerpt(module, item, terms)), item))
    return matches


def excerpt(module: Module, item: Operation | Value, terms: list[Term]) -> tuple[str, str, str]:
    """The source line that holds the match or, where none does, the fact that matched: before, match and after."""
    lines = []
    if isinstance(item, Operation) and not module.binary and module.source and item.start >= 0:
        end = min(item.end, item.start + 4 * SEARCHED_CHARACTERS)
        lines = [line.strip() for line in module.source.text[item.start : end].split("\n")]
        lines = lines[:1] if item.regions else lines
    # Matches are listed under their functions already.
    function = dict(search_fields())["fn"]
    for term in (term for term in terms if not term.negated and term.fields != (function,)):
        facts = [text for field in term.fields for text in module.derived(Index).texts(item, field)]
        for text in [*lines, *facts]:
            if span := term.find(text):
                return _marked(text, span)
    return _marked(lines[0] if lines else "", (0, 0))


def _marked(text: str, span: Span) -> tuple[str, str, str]:
    start, end = span
    before = text[:start] if start <= _BEFORE_MATCH else f"…{text[start - _BEFORE_MATCH : start]}"
    return before, text[start:end][:_AFTER_MATCH], text[end : end + _AFTER_MATCH]
