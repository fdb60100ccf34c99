"""Finding ops and arguments by what they say."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from passlens.analysis import types
from passlens.analysis.dataflow import Dataflow
from passlens.analysis.devices import short_names
from passlens.analysis.placement import Placements, own_device
from passlens.ir import Module, Operation
from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.view import View
from passlens.workbench.query import FIELDS, Span, Term, parse
from passlens.workbench.refs import Json, line_of, name_and_label, ref

_MOST_LISTED = 200
_SEARCHED_CHARACTERS = 2000
"""Of one attribute: the rest of a large constant is only noise."""
_BEFORE_MATCH, _AFTER_MATCH = 28, 110


class Index:
    """A module's distinct texts, so that each is searched once however many ops share it."""

    def __init__(self, module: Module) -> None:
        self._module = module
        arguments = [argument for function in module.functions.values() for argument in function.arguments]
        written = [op for op in module.operations if module.format != "mlir" or op.name_offset >= 0]
        self._sole_op = module.derived(Dataflow).sole_op
        self.things: list[OpOrArg] = [*(op for op in written if not self._sole_op(op)), *arguments]
        self._short = short_names(set(module.derived(Placements).devices))
        self._places: dict[str, dict[str, list[int]]] = {}
        self._attributes: dict[int, list[str]] = {}

    def matching(self, terms: list[Term]) -> list[OpOrArg]:
        """In the order of the text."""
        kept = set(range(len(self.things) if terms else 0))
        for term in terms:
            tables = map(self._table, term.fields)
            hits = {place for table in tables for text in table if term.find(text) for place in table[text]}
            kept = kept - hits if term.negated else kept & hits
        return [self.things[place] for place in sorted(kept)]

    def texts(self, thing: OpOrArg, field: str) -> list[str]:
        """An island of one op is drawn as that op, so what it says counts as the op's."""
        island = thing.parent if isinstance(thing, Operation) else None
        own = self._own_texts(thing, field)
        if island is None or self._sole_op(island) is not thing:
            return own
        return list(dict.fromkeys([*own, *self._own_texts(island, field)]))

    def _own_texts(self, thing: OpOrArg, field: str) -> list[str]:
        module = self._module
        op = thing if isinstance(thing, Operation) else None
        values = thing.results if isinstance(thing, Operation) else [thing]
        found: Iterable[str | None]
        if field == "attr":
            return self._attribute_texts(thing)
        if field == "op":
            found = [op.name] if op else []
        elif field == "name":
            found = [
                name_and_label(module, thing)[1],
                *(value.name for value in values if module.format == "mlir" or not op),
            ]
        elif field == "device":
            placement = module.derived(Placements).of(thing)
            found = [*placement.devices, placement.alias, placement.pending, own_device(op) if op else None]
            found = [*found, *map(self._short.get, placement.devices)]
        elif field == "type":
            written = [value.type for value in values if value.type and not value.control]
            found = [*written, *map(types.short, written)]
        else:
            holder = thing if isinstance(thing, Operation) else thing.owner
            function = module.function_of(holder) if holder else None
            found = [f"@{function.name}"] if function else []
        return list(dict.fromkeys(filter(None, found)))

    def _attribute_texts(self, thing: OpOrArg) -> list[str]:
        attributes = thing.attributes  # Ops that are written alike share this object.
        if id(attributes) not in self._attributes:
            texts = [f"{name} = {value[:_SEARCHED_CHARACTERS]}" for name, value in attributes.items()]
            self._attributes[id(attributes)] = texts
        return self._attributes[id(attributes)]

    def _table(self, field: str) -> dict[str, list[int]]:
        if field not in self._places:
            table: dict[str, list[int]] = {}
            for place, thing in enumerate(self.things):
                for text in self.texts(thing, field):
                    table.setdefault(text, []).append(place)
            self._places[field] = table
        return self._places[field]


def search(scene: View, query: str) -> Json:
    subject, terms = scene.subject, parse(query)
    found: dict[OpOrArg, OpOrArg] = {}
    for module in subject.modules:
        for thing in module.derived(Index).matching(terms):
            found.setdefault(subject.latest(thing), thing)
    functions = {thing: subject.function_of(latest) or "module" for latest, thing in found.items()}
    counts = Counter(functions.values())
    order = {name: place for place, name in enumerate(dict.fromkeys([scene.state.fn, *counts]))}
    ranked = sorted(functions, key=lambda thing: (order[functions[thing]], _rank(subject, thing, terms)))
    return {
        "total": len(found),
        "functions": counts,
        "matches": [_match(subject, thing, terms) | {"function": functions[thing]} for thing in ranked[:_MOST_LISTED]],
        "elements": list(dict.fromkeys(id for thing in found for id in scene.elements_of(thing))),
    }


def searchable(subject: Subject) -> Iterator[tuple[OpOrArg, Json]]:
    """What an exported file searches in."""
    entries: dict[OpOrArg, Json] = {}
    for module in subject.modules:
        index = module.derived(Index)
        for thing in index.things:
            entry = entries.setdefault(subject.latest(thing), {"fields": {field: [] for field in FIELDS}})
            for field, texts in entry["fields"].items():
                texts += [text for text in index.texts(thing, field) if text not in texts]
            if "key" not in entry:
                text = _excerpt(module, thing, [])[2]
                function = subject.function_of(subject.latest(thing)) or "module"
                entry |= {"key": subject.key(thing), "function": function, "line": line_of(module, thing), "text": text}
    return iter(entries.items())


def _rank(subject: Subject, thing: OpOrArg, terms: list[Term]) -> int:
    """First an op that is called just what was typed, then those with it in their names, then the rest."""
    term = next((term for term in terms if not term.negated), None)
    names = filter(None, name_and_label(subject.module_of(thing), thing))
    spans = [(name, span) for name in names if term and (span := term.find(name))]
    if any(end == len(name) and name[:start][-1:] in ("", ".") for name, (start, end) in spans):
        return 0
    return 1 if spans else 2


def _match(subject: Subject, thing: OpOrArg, terms: list[Term]) -> Json:
    module = subject.module_of(thing)
    return {**ref(subject, thing), "line": line_of(module, thing), "excerpt": _excerpt(module, thing, terms)}


def _excerpt(module: Module, thing: OpOrArg, terms: list[Term]) -> tuple[str, str, str]:
    """The source line that holds the match or, where none does, the fact that matched."""
    lines = []
    if isinstance(thing, Operation) and not module.binary and module.source and thing.start >= 0:
        end = min(thing.end, thing.start + 4 * _SEARCHED_CHARACTERS)
        lines = [line.strip() for line in module.source.text[thing.start : end].split("\n")]
        lines = lines[:1] if thing.regions else lines
    for term in terms:
        facts = [text for field in term.fields for text in module.derived(Index).texts(thing, field)]
        for text in [*lines, *facts] if not term.negated and term.fields != ("fn",) else ():
            if span := term.find(text):
                return _marked(text, span)
    return _marked(lines[0] if lines else "", (0, 0))


def _marked(text: str, span: Span) -> tuple[str, str, str]:
    start, end = span
    before = text[:start] if start <= _BEFORE_MATCH else f"…{text[start - _BEFORE_MATCH : start]}"
    return before, text[start:end][:_AFTER_MATCH], text[end : end + _AFTER_MATCH]
