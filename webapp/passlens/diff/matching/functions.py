"""Pairs the functions of two modules: by name, then renamed ones by what they hold and where they are called."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cache

from passlens.analysis.calls import Calls
from passlens.diff.rules import Conversion
from passlens.ir import Function, Module, Operation
from passlens.ir.module import TOP_LEVEL
from passlens.patterns import lazy_pattern

_SIMILAR = 0.6
_MAX_RIVALS = 24
_NUMBERS = lazy_pattern(r"\d+")


def pair_functions(before: Module, after: Module, conversion: Conversion | None) -> dict[Function, Function]:
    return _Pairing(before, after, conversion).pairs


def pair_by_ops(
    before: Module, after: Module, functions: Mapping[Function, Function], ops: Mapping[Operation, Operation]
) -> dict[Function, Function]:
    """More pairs, from a matching of the ops: functions with the same caller, or with most of their work in common."""
    taken = {*functions, *functions.values()}
    old_callees, new_callees = before.derived(Calls).callees, after.derived(Calls).callees
    callees = [
        (call.traits.fused, one.function, other.function)
        for call in old_callees
        if call in ops
        for one, other in zip(old_callees[call], new_callees.get(ops[call], ()), strict=False)
    ]
    votes = Counter((before.function_of(old), after.function_of(new)) for old, new in ops.items() if _works(old))
    sharing = [
        (old, new)
        for (old, new), count in votes.most_common()
        if old and new and old not in taken and 2 * count > min(sum(map(_works, one.walk())) for one in (old, new))
    ]
    # Values are followed through a fusion, so its ops say more than its caller. Those of a reducer say nothing.
    plain, fused = ([(old, new) for kind, old, new in callees if kind == wanted] for wanted in (False, True))
    found = {}
    for old, new in (*plain, *sharing, *fused):
        if old and new and old not in taken and new not in taken:
            found[old] = new
            taken |= {old, new}
    return found


def _works(op: Operation) -> bool:
    traits = op.traits
    return not (traits.function or traits.parameter or traits.constant or traits.terminator)


def _path(function: Function) -> tuple[str, ...]:
    """The function's name, then those of the modules around it. `Function.name` can depend on the order of the text."""
    op = function.op
    if op is None:
        return (TOP_LEVEL,)
    # One with no name is still the same after it is lowered to another dialect.
    return op.label or f".{op.name.rpartition('.')[2]}", *(frame.label for frame in op.ancestors() if frame.label)


def _text_of(function: Function) -> Hashable:
    """Its ops' names, attributes and types, in any order. Tells apart functions that are otherwise alike."""
    said = (
        (op.name, *(() if op.symbols else op.attributes.items()), *(value.type for value in op.results))
        for op in function.walk()
    )
    return frozenset(Counter(said).items())


class _Pairing:
    def __init__(self, before: Module, after: Module, conversion: Conversion | None) -> None:
        self._modules = before, after
        self._conversion = conversion
        self.pairs: dict[Function, Function] = {}
        self._taken = set(conversion.leftovers() if conversion else ())
        self._content = cache(self._count_ops)
        for source, target in conversion.functions() if conversion else ():
            if conversion and source and target:
                self._pair(*((source, target) if conversion.source is before else (target, source)))
        if before.generated_labels and after.generated_labels and not conversion:
            self._by_generated_names()
            return
        self._by(_path, checked=False)
        self._by(lambda function: _path(function)[0], checked=False)
        if all(self._unpaired()):
            self._by(lambda function: (_path(function), _text_of(function)), in_order=True)
            self._by(_path, checked=False, in_order=True)
            self._by(lambda function: _NUMBERS.sub("", function.name))
            self._by(_text_of)
            self._by_callers()
            self._by(lambda function: frozenset(self._content(function).items()), in_order=True)
            self._by_callers()
            self._by_likeness()

    def _by_generated_names(self) -> None:
        """A counter in a name may mean another function in another compilation, so its ops' names must agree too.

        Only what is sure is paired here. `pair_by_ops` tells apart the many functions that look alike.
        """
        before, after = self._modules
        entries = before.derived(Calls).entry, after.derived(Calls).entry
        if entries[0] and entries[1]:
            self._pair(entries[0], entries[1])
        for name, old in before.functions.items():
            if new := after.functions.get(name):
                olds, news = ({(op.label, op.name) for op in one.walk() if op.label} for one in (old, new))
                is_exported = old not in before.derived(Calls).callers and new not in after.derived(Calls).callers
                if is_exported or 2 * len(olds & news) > min(len(olds), len(news)):
                    self._pair(old, new)
        if all(self._unpaired()):
            self._by(_text_of)

    def _pair(self, old: Function, new: Function) -> None:
        if old not in self._taken and new not in self._taken:
            self.pairs[old] = new
            self._taken |= {old, new}

    def _unpaired(self) -> list[list[Function]]:
        return [[f for f in module.functions.values() if f not in self._taken] for module in self._modules]

    def _count_ops(self, function: Function) -> Counter[str]:
        return Counter(self._kind(op) for op in function.walk() if not (op.traits.wrapper or op.traits.terminator))

    def _kind(self, op: Operation) -> str:
        return self._conversion.kind(op) if self._conversion else op.traits.canonical

    def _likeness(self, old: Function, new: Function) -> float:
        first, second = self._content(old), self._content(new)
        total = first.total() + second.total()
        if not total:
            return float(len(old.arguments) == len(new.arguments) and bool(old.roots) == bool(new.roots))
        return 2 * (first & second).total() / total

    def _by(self, signature: Callable[[Function], Hashable], checked: bool = True, in_order: bool = False) -> None:
        groups: dict[Hashable, tuple[list[Function], list[Function]]] = defaultdict(lambda: ([], []))
        for side, functions in enumerate(self._unpaired()):
            for function in functions:
                groups[signature(function)][side].append(function)
        for olds, news in groups.values():
            if len(olds) == len(news) and (in_order or len(olds) == 1):
                for old, new in zip(olds, news, strict=True):
                    if not checked or self._likeness(old, new) >= _SIMILAR:
                        self._pair(old, new)

    def _by_callers(self) -> None:
        """Functions that paired functions call in the same way, such as the body of their only loop."""
        old_sites, new_sites = map(self._call_sites, self._modules)
        pending = list(self.pairs)
        while pending:
            caller = pending.pop()
            for site, olds in old_sites[caller].items():
                news = new_sites[self.pairs[caller]].get(site, {})
                for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else ():
                    if not {old, new} & self._taken and self._likeness(old, new) >= _SIMILAR:
                        self._pair(old, new)
                        pending.append(old)

    def _call_sites(self, module: Module) -> dict[Function | None, dict[Hashable, dict[Function, None]]]:
        sites: dict[Function | None, dict[Hashable, dict[Function, None]]] = defaultdict(dict)
        for op, callees in module.derived(Calls).callees.items():
            for callee in callees:
                if callee.function and callee.function not in self._taken:
                    site = self._kind(op), callee.role, _NUMBERS.sub("", callee.name) if len(callees) == 1 else ""
                    sites[module.function_of(op)].setdefault(site, {})[callee.function] = None
        return sites

    def _by_likeness(self) -> None:
        olds, news = self._unpaired()
        holders: dict[str, list[Function]] = defaultdict(list)
        for new in news:
            for name in self._content(new):
                holders[name].append(new)
        found = []
        for old in olds:
            rare = sorted(filter(None, map(holders.get, self._content(old))), key=len)[:3]
            rivals = {new: None for functions in rare if len(functions) <= _MAX_RIVALS for new in functions}
            found += [
                (self._likeness(old, new), old, new) for new in rivals if len(old.arguments) == len(new.arguments)
            ]
        for likeness, old, new in sorted(found, key=lambda entry: -entry[0]):
            if likeness >= _SIMILAR:
                self._pair(old, new)
