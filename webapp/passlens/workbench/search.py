"""The results of the search box."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from passlens.ir import Module, Operation
from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.view import View
from passlens.search.fields import SEARCHED_CHARACTERS, search_fields
from passlens.search.index import Index
from passlens.search.query import Span, Term, parse
from passlens.workbench.refs import Json, modules_on, name_and_label, ref

PAGE = 200
"""How many matches are listed at a time."""
_BEFORE_MATCH, _AFTER_MATCH = 28, 110


def search(view: View, query: str, first: str | None = None, start: int | None = 0) -> Json:
    """One page of matches, with those of the function `first` ahead. With no `start`, the selection's page."""
    subject, terms = view.subject, parse(query)
    found = matches(subject, view.state.side, terms)
    functions = {item: subject.function_of(latest) or "module" for latest, item in found.items()}
    counts = Counter(functions.values())
    order = {name: place for place, name in enumerate(dict.fromkeys([first or view.state.fn, *counts]))}
    ranked = sorted(functions, key=lambda item: (order[functions[item]], _rank(subject, item, terms)))
    if start is None:
        selected = subject.find(view.state.sel or "")
        start = ranked.index(found[selected]) // PAGE * PAGE if selected and selected in found else 0
    return {
        "total": len(found),
        "start": start,
        "functions": counts,
        "matches": [
            ref(subject, item) | {"function": functions[item], "excerpt": excerpt(subject.module_of(item), item, terms)}
            for item in ranked[start : start + PAGE]
        ],
        "elements": list(dict.fromkeys(id for item in found for id in view.elements_of(item))),
    }


def matches(subject: Subject, side: str, terms: list[Term]) -> dict[OpOrArg, OpOrArg]:
    """For each op that matches on a side that is shown, its latest version and the version that matched."""
    found: dict[OpOrArg, OpOrArg] = {}
    for module in modules_on(subject, side):
        for item in module.derived(Index).matching(terms):
            found.setdefault(subject.latest(item), item)
    return found


def describe_fields() -> Json:
    """For the hints under the search box, and for an exported file to read a query as the server does."""
    return {
        "fields": [
            {"name": name, "example": field.example, "meaning": field.meaning, "unprefixed": field.unprefixed}
            for name, field in search_fields()
        ]
    }


def searchable(subject: Subject) -> Iterator[tuple[OpOrArg, Json]]:
    """What an exported file searches in. In a comparison, an op has an entry for each side that it is on."""
    for module in subject.modules:
        index = module.derived(Index)
        for item in index.items:
            entry = {
                "function": subject.function_of(subject.latest(item)) or "module",
                "side": "before" if subject.diff and module is subject.diff.before else "after",
                "text": excerpt(module, item, [])[2],
                "fields": [index.texts(item, field) for _, field in search_fields()],
            }
            yield subject.latest(item), ref(subject, item) | entry


def excerpt(module: Module, item: OpOrArg, terms: list[Term]) -> tuple[str, str, str]:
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


def _rank(subject: Subject, item: OpOrArg, terms: list[Term]) -> int:
    """First an op that is called just what was typed, then those with it in their names, then the rest."""
    term = next((term for term in terms if not term.negated), None)
    kind, label = name_and_label(subject.module_of(item), item)
    names = [kind, label, f"{label}:0"] if label else [kind]
    spans = [(name, span) for name in names if term and (span := term.find(name))]
    if any(end == len(name) and name[:start][-1:] in ("", ".") for name, (start, end) in spans):
        return 0
    return 1 if spans else 2


def _marked(text: str, span: Span) -> tuple[str, str, str]:
    start, end = span
    before = text[:start] if start <= _BEFORE_MATCH else f"…{text[start - _BEFORE_MATCH : start]}"
    return before, text[start:end][:_AFTER_MATCH], text[end : end + _AFTER_MATCH]
