"""The language of the search box. static/viewer/export/offline-search.js reads the same one."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from passlens.errors import PasslensError
from passlens.patterns import lazy_pattern
from passlens.search.fields import SearchField, search_fields

Span = tuple[int, int]

_WORD = r'(-(?=[^\s\d]))?(?:({names}):)?(?:"([^"]*)"?|/(.+?)/(?!\S)|(\S*))'
_LOOKS_LIKE_PATTERN = lazy_pattern(r"\.[*+]|[|\\]|^\^|\$$")
_LONGEST_QUERY = 1000
_MOST_REPEATS = 10_000
_PATTERN_SECONDS = 2.0


class QueryError(PasslensError):
    """A search that cannot be run as typed."""


@dataclass(frozen=True)
class Term:
    fields: tuple[SearchField, ...]
    negated: bool
    find: Callable[[str], Span | None]


def parse(query: str) -> list[Term]:
    if len(query) > _LONGEST_QUERY:
        raise QueryError(f"A search may have up to {_LONGEST_QUERY:,} characters.")
    terms, budget = [], _Budget(_PATTERN_SECONDS)
    for negated, name, quoted, slashed, bare in _words(query):
        pattern = slashed or (bare if _LOOKS_LIKE_PATTERN.search(bare) else "")
        if pattern or quoted or bare:
            find = _pattern_finder(pattern, budget) if pattern else _text_finder(quoted or bare)
            terms.append(Term(_fields(name, pattern or quoted or bare), bool(negated), find))
    return terms


def check_strictly(query: str) -> None:
    """Raises for the slips that make a search find nothing, as a check that rests on it would pass for ever."""
    if not parse(query):
        raise QueryError("The search is empty. Give a word to look for, such as op:all-gather.")
    words = _words(query)
    for _, name, _, _, bare in words:
        if re.search("^['‘’“”„]|['‘’“”]$", bare):  # noqa: RUF001 (as a word processor writes them)
            raise QueryError(f'{bare}: these quotes would be searched for. Leave them out, or use plain "quotes".')
        if not name and bare.lower() in ("or", "and", "not", "&", "&&") and len(words) > 1:
            raise QueryError(
                f'{query}: "{bare}" is only a word. All words must match; write a|b for either, -a for not.'
            )
        if re.search(r"^\||\|$|\|\||\|[A-Za-z]+:(?!\d)", bare):
            raise QueryError(f"{query}: write either of two as op:a|b, with one field and no spaces.")
        if not name and (prefix := re.match(r"[A-Za-z]+[:=](?!\d)", bare)):
            known = ", ".join(dict.fromkeys(f"{one}:" for one, _ in search_fields()))
            raise QueryError(f'{bare}: a search has no field {prefix[0]} Use {known} or "quotes" around text.')
        if name in ("", "op", "is", "collective") and re.search(r"[A-Za-z],(?:[A-Za-z]|$)", bare):
            raise QueryError(f'{bare}: a comma does not mean "or". Write a|b, or put "quotes" around text.')
        if re.search(r"(?<!\.)\*", bare) and name in ("", "op", "name") and not _LOOKS_LIKE_PATTERN.search(bare):
            raise QueryError(f'{bare}: * is no wildcard. Write .* for any text, or put "quotes" around text.')
    if sum(name == "op" and not negated for negated, name, *_ in words) > 1:
        raise QueryError(f"{query}: one op would have to be of all these kinds. Write op:a|b for either.")


def _words(query: str) -> list[tuple[str, str, str, str, str]]:
    """Each word's minus sign, its field, and its text in quotes, between slashes or bare."""
    names = "|".join(re.escape(name) for name, _ in search_fields())
    found = re.findall(_WORD.format(names=names), query, re.IGNORECASE)
    return [(negated, name.lower(), quoted, slashed, bare) for negated, name, quoted, slashed, bare in found]


def _fields(name: str, word: str) -> tuple[SearchField, ...]:
    if name:
        return tuple(field for its_name, field in search_fields() if its_name == name)
    return tuple(field for _, field in search_fields() if field.unprefixed and re.search(field.unprefixed, word, re.I))


@dataclass
class _Budget:
    """The time that a query's patterns may still take."""

    seconds: float


def _text_finder(text: str) -> Callable[[str], Span | None]:
    """A number after a colon is a device's, a port's or a line's, so `GPU:1` does not find `GPU:10`.

    With a line, a file's name is whole too: `train.py:24` does not find `pretrain.py:24`.
    """
    whole_name = r"(?<![\w.-])" if re.fullmatch(r"\w.*\.[a-zA-Z]+:\d+", text) else ""
    whole_number = r"(?!\d)" if re.search(r":\d+$", text) else ""
    search = re.compile(whole_name + re.escape(text) + whole_number, re.IGNORECASE).search
    return lambda subject: (match := search(subject)) and match.span()


def _pattern_finder(pattern: str, budget: _Budget) -> Callable[[str], Span | None]:
    import regex

    # The library unrolls counted repeats as it compiles, where no timeout applies.
    if math.prod(int(count) or 1 for count in re.findall(r"\{\s*(\d+)", pattern)) > _MOST_REPEATS:
        raise QueryError(f"/{pattern}/ repeats too often. Use smaller counts, or * and +.")
    if re.search(r"\(\?[\w-]*x", pattern):
        raise QueryError(f"/{pattern}/ is in verbose mode, which a search does not take.")
    try:
        search = regex.compile(pattern, regex.IGNORECASE).search
    except (regex.error, RecursionError, ValueError) as error:
        raise QueryError(f'/{pattern}/ is not a regular expression: {error}. Put "quotes" around text.') from None

    def find(subject: str) -> Span | None:
        began = time.thread_time()
        try:
            match = search(subject, timeout=max(budget.seconds, 0.0))
        except (TimeoutError, MemoryError):
            raise QueryError(f"/{pattern}/ takes too long. Simplify it, or add a filter such as op:.") from None
        budget.seconds -= time.thread_time() - began
        return match.span() if match else None

    return find
