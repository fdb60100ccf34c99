"""The results of the search box."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.view import View
from passlens.search.fields import search_fields
from passlens.search.index import Index, doubts
from passlens.search.matches import excerpt
from passlens.search.query import Term, parse
from passlens.workbench.refs import Json, modules_on, name_and_label, ref

PAGE = 200
"""How many matches are listed at a time."""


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
        "doubts": doubts(subject.module, terms),
        "start": start,
        "functions": counts,
        "matches": [
            ref(subject, item) | {"function": functions[item], "excerpt": excerpt(subject.module_of(item), item, terms)}
            for item in ranked[start : start + PAGE]
        ],
        "elements": list(dict.fromkeys(id for item in found for id in view.elements_around(item))),
    }


def matches(subject: Subject, side: str, terms: list[Term]) -> dict[OpOrArg, OpOrArg]:
    """For each op that matches on a side that is shown, its latest version and the version that matched."""
    found: dict[OpOrArg, OpOrArg] = {}
    for module in modules_on(subject, side):
        for item in module.derived(Index).matching(terms):
            found.setdefault(subject.latest(item), item)
    return found


def describe_fields() -> Json:
    """The search fields, for the hints under the search box and for an exported file to read queries by."""
    return {
        "fields": [
            {"name": name, "example": field.example, "meaning": field.meaning, "unprefixed": field.unprefixed}
            for name, field in search_fields()
        ]
    }


def searchable(subject: Subject) -> Iterator[Json]:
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
            yield ref(subject, item) | entry


def _rank(subject: Subject, item: OpOrArg, terms: list[Term]) -> int:
    """First an op that is called just what was typed, then those with it in their names, then the rest."""
    term = next((term for term in terms if not term.negated), None)
    kind, label = name_and_label(subject.module_of(item), item)
    names = [kind, label, f"{label}:0"] if label else [kind]
    spans = [(name, span) for name in names if term and (span := term.find(name))]
    if any(end == len(name) and name[:start][-1:] in ("", ".") for name, (start, end) in spans):
        return 0
    return 1 if spans else 2
