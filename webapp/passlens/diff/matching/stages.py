"""The stages that pair nodes, from the surest evidence to the weakest. The order of the text comes last."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import terminator
from passlens.analysis.names import Names
from passlens.diff.matching.evidence import ENOUGH
from passlens.diff.matching.fingerprints import Fingerprints
from passlens.diff.matching.graph import NONE, MatchGraph
from passlens.diff.matching.inlining import inlined_by_name
from passlens.diff.matching.propagation import Matcher
from passlens.diff.matching.sequences import common_stretches
from passlens.diff.side import Side
from passlens.ir import Function, Operation, Value

_TRUSTED = 0.8
"""Locations are used only if they agree with this share of the edges, and of the ops that are one of a kind."""


class Matching:
    def __init__(
        self,
        graph: MatchGraph,
        sides: tuple[Side, Side],
        functions: Mapping[Function, Function],
        known: Mapping[Operation, Operation],
    ) -> None:
        self._graph, self._sides = graph, sides
        self._matcher = matcher = Matcher(graph)
        self.partner = matcher.partner
        for old, new in functions.items():
            self._match_functions(old, new)
        for item in graph.items[: graph.split] if known else ():
            self._match_items(item, known.get(item) if isinstance(item, Operation) else None)
        self._by_labels()
        self._by_inlined_labels(functions)
        self._by_locations()
        self._by_callees(functions)
        self._by_order_of_writes()
        own = [hash((key, graph.content.get(node, 0))) for node, key in enumerate(graph.key)]
        if origins := self._matcher.evidence.origins:
            self._by_fingerprints([hash((key, origins.get(node))) for node, key in enumerate(own)], False)
        self._by_fingerprints(own, with_control=False)
        self._by_fingerprints(own, with_control=True)
        self._by_order_of_constants()
        self._by_fingerprints(graph.kind, with_control=False)
        self._by_surroundings()
        matcher.settle(with_doubts=True)
        self._by_order(own)

    def _unmatched(self) -> list[int]:
        """Empty once either side has run out."""
        nodes = [node for node, other in enumerate(self.partner) if other == NONE]
        return nodes if nodes and nodes[0] < self._graph.split <= nodes[-1] else []

    def _match_items(self, old: Operation | Value | None, new: Operation | Value | None) -> None:
        graph = self._graph
        if old in graph.node and new in graph.node and graph.kind[graph.node[old]] == graph.kind[graph.node[new]]:
            self._matcher.match(graph.node[old], graph.node[new])

    def _match_functions(self, old: Function, new: Function) -> None:
        self._match_items(old.op, new.op)
        olds, news = (_arguments(function, side) for function, side in zip((old, new), self._sides, strict=True))
        if len(olds) == len(news) or not (old.op and new.op):
            for index, argument in olds.items():
                self._match_items(argument, news.get(index))
        bodies = [f.op.regions[0].blocks for f in (old, new) if f.op and f.op.regions]
        if [len(blocks) for blocks in bodies] == [1, 1]:
            self._match_items(*(terminator(blocks[0]) for blocks in bodies))

    def _side(self, node: int) -> Side:
        return self._sides[node >= self._graph.split]

    def _unique(self, nodes: list[int], signature: Callable[[int], Hashable]) -> list[tuple[int, int]]:
        return [
            (olds[0], news[0]) for olds, news in self._matcher.groups(nodes, signature) if len(olds) == 1 == len(news)
        ]

    def _by_labels(self) -> None:
        """A named node may become another kind of op; a symbol may not."""
        graph, labels = self._graph, {}
        for node, item in enumerate(graph.items):
            side = self._side(node)
            if isinstance(item, Value):
                if side.module.named:
                    labels[node] = item.name, graph.argument
            elif item.label is not None:
                is_node = not item.traits.function and (side.module.named or item.results)
                may_change = is_node and side.names_identify and not side.conversion
                labels[node] = item.label, NONE if may_change else graph.kind[node]
        if not all(side.names_identify for side in self._sides):
            self._match_if_consistent(self._unique(list(labels), lambda node: (labels[node], graph.scope[node])))
            return
        for pair in self._unique(list(labels), lambda node: (labels[node], self._holder(node), graph.scope[node])):
            self._matcher.match(*pair)
        for pair in self._unique(list(labels), lambda node: (labels[node], graph.kind[node], graph.scope[node])):
            self._matcher.propose(*pair, hint=2.0)

    def _by_inlined_labels(self, functions: Mapping[Function, Function]) -> None:
        """The ops of a function that is gone live on in its first inlined copy."""
        graph = self._graph
        news = (op for n in self._unmatched() if n >= graph.split and isinstance(op := graph.items[n], Operation))
        for function, pairs in inlined_by_name(*self._sides, news):
            for old, new in pairs if function not in functions else ():
                if old in graph.node:
                    self._matcher.match(graph.node[old], graph.node[new])

    def _by_locations(self) -> None:
        graph = self._graph
        if not any(isinstance(item, Operation) and item.location for item in graph.items):
            return
        ops = {node: op for node in self._unmatched() if isinstance(op := graph.items[node], Operation)}
        places = {node: origins for node, op in ops.items() if (origins := self._side(node).origins(op))}
        if self._match_if_consistent(self._unique(list(places), lambda node: (places[node], graph.kind[node]))):
            self._matcher.evidence.origins = places
        names = {node: name for node, op in ops.items() if (name := self._side(node).module.derived(Names).of(op))}
        self._match_if_consistent(self._unique(list(names), lambda n: (names[n], graph.kind[n], graph.scope[n])))

    def _match_if_consistent(self, pairs: list[tuple[int, int]]) -> bool:
        """Locations mislead when they are positions in two different files of one name."""
        inputs, after_of = self._graph.inputs, dict(pairs)
        edges_kept: list[bool] = []
        for old, new in pairs:
            producers = {node for node, _, _ in inputs[new]}
            known = [after_of.get(node, self.partner[node]) for node, _, _ in inputs[old]]
            edges_kept += [node in producers for node in known if node != NONE]
        distinctive = self._unique(self._unmatched(), self._graph.key.__getitem__)
        agreed = [after_of[old] == new for old, new in distinctive if old in after_of]
        if not pairs or any(sum(checks) < _TRUSTED * len(checks) for checks in (edges_kept, agreed)):
            return False
        for pair in pairs:
            self._matcher.propose(*pair, hint=2.0)
        self._matcher.settle(with_doubts=False)
        return True

    def _by_callees(self, functions: Mapping[Function, Function]) -> None:
        """The only call, loop or branch that runs some functions is the same one, whatever it is given."""
        graph, runs = self._graph, {}
        for side in self._sides:
            for op, callees in side.module.derived(Calls).callees.items():
                if op in graph.node and op.traits.flow and not op.traits.fused:
                    runs[graph.node[op]] = tuple(
                        functions.get(one.function, one.function) for one in callees if one.function
                    )
        for old, new in self._unique(list(runs), lambda node: (runs[node], graph.kind[node], graph.scope[node])):
            if runs[old]:
                self._matcher.match(old, new)

    def _by_order_of_writes(self) -> None:
        """Ops that come to write to buffers lose the edges between them, but keep their order."""
        graph = self._graph
        ops = [node for node in self._unmatched() if isinstance(graph.items[node], Operation)]
        for olds, news in self._matcher.groups(ops, lambda node: (graph.kind[node], graph.scope[node])):
            if all(graph.op(old).results for old in olds) and not any(graph.op(new).results for new in news):
                was, now = ([(graph.attributes[node], graph.content.get(node)) for node in one] for one in (olds, news))
                for old, new, size in common_stretches(was, now) or ():
                    for pair in zip(olds[old : old + size], news[new : new + size], strict=True):
                        self._matcher.match(*pair)

    def _by_order_of_constants(self) -> None:
        """Where a pass kept every copy of a constant and their order, that says more than their new users do."""
        graph = self._graph
        if not all(side.module.ordered for side in self._sides):
            return
        constants = [n for n in self._unmatched() if isinstance(op := graph.items[n], Operation) and op.traits.constant]
        for olds, news in self._matcher.groups(constants, graph.scope.__getitem__):
            if len(olds) > 1 and [graph.key[old] for old in olds] == [graph.key[new] for new in news]:
                for pair in zip(olds, news, strict=True):
                    self._matcher.match(*pair)

    def _by_fingerprints(self, labels: list[int], with_control: bool) -> None:
        graph, matcher = self._graph, self._matcher
        if not self._unmatched():
            return
        prints = Fingerprints(graph, self.partner, labels, with_control)
        up, down, scope, shape = prints.up, prints.down, graph.scope, matcher.evidence.shape
        matcher.evidence.prints.append(prints)
        exact = labels is not graph.kind
        for old, new in self._unique(prints.nodes, lambda node: (up[node], down[node], scope[node])):
            if exact or (graph.inputs[old] and graph.users[old]):
                matcher.match(old, new)
            else:
                matcher.propose(old, new, hint=0.5)
        ups = self._unique(prints.nodes, lambda node: (up[node], scope[node]))
        downs = self._unique(prints.nodes, lambda node: (down[node], scope[node]))
        claimed = dict(downs) | {new: old for old, new in downs}
        for old, new in ups:
            agreed = claimed.get(old, new) == new and claimed.get(new, old) == old
            if exact and agreed and graph.inputs[old] and shape(old) == shape(new):
                matcher.match(old, new)
        for old, new in ups + downs:
            if self.partner[old] == NONE == self.partner[new]:
                matcher.propose(old, new, hint=0.5)
        matcher.settle(with_doubts=False)

    def _by_surroundings(self) -> None:
        """Proposes first pairs in the parts of the graph that no edge ties to what is matched."""
        graph, matcher = self._graph, self._matcher
        shape, nodes = matcher.evidence.shape, self._unmatched()
        signatures: list[Callable[[int], Hashable]] = [
            lambda node: (graph.key[node], shape(node)),
            lambda node: (graph.key[node], shape(node), graph.scope[node]),
            lambda node: (graph.kind[node], shape(node), graph.scope[node]),
            lambda node: (graph.key[node], graph.scope[node]),
            lambda node: (graph.kind[node], graph.scope[node]),
        ]
        for signature in signatures:
            for old, new in self._unique(nodes, signature):
                matcher.propose(old, new, hint=0.5)
            matcher.settle(with_doubts=False)

    def _by_order(self, labels: list[int]) -> None:
        """Pairs nodes that nothing tells apart in the order of the text, and propagates each pair before the next."""
        graph, matcher, partner = self._graph, self._matcher, self.partner
        if not self._unmatched():
            return
        prints, evidence = Fingerprints(graph, partner, labels, with_control=True), matcher.evidence
        signatures: list[Callable[[int], Hashable]] = [
            lambda node: (prints.up[node], prints.down[node], evidence.region(node), self._holder(node)),
            lambda node: (prints.up[node], prints.down[node]),
            lambda node: (prints.up[node], evidence.shape(node)),
            lambda node: (graph.kind[node], evidence.shape(node), self._holder(node)),
            lambda node: (graph.key[node], self._holder(node)),
        ]
        for signature in signatures:
            self._in_order(prints.nodes, signature)
        # As many of a kind went as came: most likely they are the same, with all their neighbours changed.
        for olds, news in matcher.groups(prints.nodes, lambda node: (graph.kind[node], graph.scope[node])):
            for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else ():
                if partner[old] == NONE == partner[new]:
                    matcher.propose(old, new, hint=1.5 if len(olds) > 1 else 1.0)
                    matcher.settle(with_doubts=True)

    def _in_order(self, nodes: list[int], signature: Callable[[int], Hashable]) -> None:
        matcher, partner, scope = self._matcher, self.partner, self._graph.scope
        for olds, news in matcher.groups(nodes, lambda node: (signature(node), scope[node])):
            waiting = news[::-1]
            for old in olds:
                while waiting and partner[waiting[-1]] != NONE:
                    waiting.pop()
                if waiting and partner[old] == NONE and matcher.score(old, waiting[-1]) >= ENOUGH:
                    matcher.match(old, waiting[-1])
                    matcher.settle(with_doubts=True)

    def _holder(self, node: int) -> int:
        """The same number for matched holders, and a number of its own for an unmatched one."""
        holder = self._graph.holder[node]
        return holder if holder == NONE or self.partner[holder] == NONE else min(holder, self.partner[holder])


def _arguments(function: Function, side: Side) -> dict[int | None, Operation | Value]:
    """The function's arguments, or the ops that stand for them, by position."""
    if function.arguments:
        return {argument.index: argument for argument in function.arguments}
    if side.conversion:
        return {index: op for op in function.roots if (index := side.conversion.parameter(op)) is not None}
    return {op.traits.parameter(op): op for op in function.roots if op.traits.parameter}
