"""Pins for control flow that is written as dataflow: enter, merge, switch, next and exit gates, and their pivots."""

from __future__ import annotations

from collections import Counter

from passlens.analysis.dataflow import data_only
from passlens.analysis.frames import Construct, Frames
from passlens.ir import Operation, Value
from passlens.scene.graph.conditions import SELECTORS, in_large_island, set_predicate, set_test
from passlens.scene.graph.naming import VariableNames
from passlens.scene.graph.trace import Pin, Trace, Use
from passlens.scene.subject import Subject


def join_halves(trace: Trace) -> None:
    """Where it has no pin, a `next` gate in two ops is still one node, and the edges from it are back edges."""
    sinks = trace.module.derived(Frames).sinks
    for op in trace.notable:
        if op in trace.plumbing:
            continue
        if op.traits.half == "source" and op in sinks:
            sink = sinks[op]
            trace.inputs[sink] = trace.uses(sink)[1:]
            trace.absorb(op, Use(trace, sink))
            trace.onward |= {value: [Use(trace, sink)] for value in op.results}
        elif op.traits.gate == "merge":
            trace.inputs[op] = [
                use._replace(kind="back") if use.kind == "data" and _gate(trace, use) == "next" else use
                for use in trace.uses(op)
            ]


class Gates:
    """What does not fit the usual pattern keeps its nodes."""

    def __init__(self, subject: Subject, trace: Trace) -> None:
        self._subject, self._trace, self._frames = subject, trace, trace.module.derived(Frames)
        self._conditions: dict[Construct, Use] = {}
        self._names: dict[Construct, VariableNames] = {}
        self._results: dict[Construct, int] = {}
        borders = self._frames.borders
        self._merges = Counter(borders[op] for op in trace.notable if op.traits.gate == "merge" and op in borders)

    def make_pins(self) -> None:
        trace, borders = self._trace, self._frames.borders
        gates = [op for op in trace.notable if op.traits.gate]
        pivots = self._drop_pivot_edges([op for op in gates if self._is_pivot(op)])
        for op in gates:
            given, gate = self._data(op), op.traits.gate
            if (gate == "enter" and given and self._loop(op)) or (
                gate == "switch" and len(given) == 2 and op in borders
            ):
                self._pass_on(op, given[:1])
        # Dumps list named nodes in any order, and a variable or a result must get the same made-up name in each.
        merges = [op for op in gates if op.traits.gate == "merge"]
        merges.sort(key=lambda op: (len(op.label or ""), op.label or ""))
        for op in merges:
            if op not in borders and (loop := self._loop(op)):
                self._add_variable(op, loop)
        for op in gates:
            if op.traits.gate == "condition" and (loop := self._loop(op)) and data_only(op.operands):
                self._add_test(op, loop)
            elif op.traits.gate == "switch" and op in borders and op in trace.plumbing:
                self._add_predicate(op, borders[op])
        for op in merges:
            if op in borders:
                self._add_result(op, borders[op])
        for op, pivot in pivots.items():
            if op.traits.no_op and not trace.uses(op) and not in_large_island(trace, op):
                trace.absorb(op, *trace.plumbing.get(pivot, ()))

    def _is_pivot(self, gate: Operation) -> bool:
        if gate.traits.gate == "merge":
            return gate not in self._frames.borders and self._loop(gate) is not None
        return gate.traits.gate in ("enter", "switch", "condition")

    def _drop_pivot_edges(self, gates: list[Operation]) -> dict[Operation, Operation]:
        """A control edge from a pivot only puts an op that has no other input in its loop or branch, as the box does.

        Returns each pivot with the gate that it comes from.
        """
        trace, pivots = self._trace, {gate: gate for gate in gates}
        pending = list(gates)
        for pivot in pending:
            found = [op for op in trace.users.get(pivot, ()) if op.traits.identity and not in_large_island(trace, op)]
            for op in trace.waiters.get(pivot, ()):
                if (op.traits.identity or op.traits.gate or not data_only(op.operands)) and not op.traits.terminator:
                    uses = trace.uses(op)
                    trace.inputs[op] = [
                        use for use in uses if use.kind != "control" or trace.producer(use.source) is not pivot
                    ]
                    found += [op] if op.traits.no_op and not trace.inputs[op] else []
            for op in found:
                if op not in pivots:
                    pivots[op] = pivots[pivot]
                    pending.append(op)
        return pivots

    def _add_variable(self, merge: Operation, loop: Construct) -> None:
        trace = self._trace
        fed_back = [use for use in self._data(merge) if _gate(trace, use) == "next"]
        initial = [use for use in self._data(merge) if use not in fed_back]
        source = trace.producer(fed_back[0].source) if len(fed_back) == 1 else None
        if not isinstance(source, Operation) or len(initial) != 1:
            return
        sink = self._frames.sinks.get(source, source)
        if not self._frames.contexts.get(sink):  # Its next value comes from outside the loop, which TensorFlow rejects.
            return
        following = self._data(sink)[-1:]
        switches = [op for op in self._users(merge, "switch") if op not in self._frames.borders]
        switches = [op for op in switches if trace.producer(op.operands[0]) is merge]
        exits = [op for switch in switches for op in self._users(switch, "exit")]
        for switch in switches:  # In a partition, the condition may arrive from another device.
            for value in data_only(switch.operands)[1:]:
                if _gate(trace, trace.use(value, switch)) != "condition":
                    self._feed(self._test(loop, switch), value)
        if any(trace.dataflow.original(value).owner in switches for value in data_only(sink.operands)[-1:]):
            for op in (merge, *switches, *exits):
                self._pass_on(op, initial if op is merge else self._data(op)[:1])
            for op in {source, sink}:
                trace.absorb(op)
            return
        if loop not in self._names:
            depth = sum(not step.side for step in loop.outer)
            self._names[loop] = VariableNames("", depth)
        name = self._names[loop].choose(initial[0], None, following[0] if following else None, None)
        enter = trace.producer(initial[0].source)
        entering = [enter] if isinstance(enter, Operation) and _gate(trace, initial[0]) == "enter" else []
        entering = [op for op in entering if trace.users.get(op) == [merge]]
        carried = next(iter(data_only(merge.results)), None)
        top = Pin("variable", name, merge, merge, value=carried)
        bottom = Pin("next", f"↻ {name}", merge, sink, value=carried)
        top.follows.append(bottom)
        trace.add_pin(top, self._data(entering[0]) if entering else initial)
        trace.add_pin(bottom, following)
        for pin, ops in ((top, (*entering, merge, *switches)), (bottom, (*{source: 0, sink: 0}, *exits))):
            for op in ops:
                self._absorb(op, Use(trace, pin))

    def _feed(self, pin: Use, value: Value) -> None:
        inputs, use = self._trace.inputs[pin.source], self._trace.use(value, None)
        inputs += [] if use in inputs else [use]

    def _test(self, loop: Construct, op: Operation) -> Use:
        if loop not in self._conditions:
            self._conditions[loop] = Use(self._trace, self._trace.add_pin(Pin("test", "continue?", op, op)))
        return self._conditions[loop]

    def _add_test(self, gate: Operation, loop: Construct) -> None:
        pin = self._test(loop, gate)
        set_test(self._subject, pin, self._trace, data_only(gate.operands)[0], gate)
        self._absorb(gate, pin)

    def _add_predicate(self, switch: Operation, branch: Construct) -> None:
        trace, (data, predicate) = self._trace, data_only(switch.operands)
        if branch not in self._conditions:
            new, borders = Pin("condition", SELECTORS[branch.kind], branch.first, switch), self._frames.borders
            set_predicate(new, trace, branch.condition or predicate, lambda user: borders.get(user) is branch)
            self._conditions[branch] = Use(trace, trace.add_pin(new))
        pin = self._conditions[branch]
        assert isinstance(pin.source, Pin)
        pin.source.switches.append(switch)
        self._feed(pin, predicate)
        if trace.dataflow.original(data) is trace.dataflow.original(predicate):
            self._absorb(switch, pin)

    def _add_result(self, merge: Operation, branch: Construct) -> None:
        trace = self._trace
        number = self._results[branch] = self._results.get(branch, -1) + 1
        value = next(iter(data_only(merge.results)), None)
        pin = trace.add_pin(
            Pin("result", result_title(number, self._merges[branch]), merge, merge, value=value), self._data(merge)
        )
        pin.follows += [use.source for use in [self._conditions.get(branch)] if use and isinstance(use.source, Pin)]
        self._absorb(merge, Use(trace, pin))

    def _pass_on(self, gate: Operation, sources: list[Use]) -> None:
        trace = self._trace
        trace.plumbing[gate] = []
        trace.onward |= dict.fromkeys(data_only(gate.results), sources)

    def _absorb(self, gate: Operation, pin: Use) -> None:
        self._trace.absorb(gate, pin)
        self._trace.onward |= {value: [pin] for value in data_only(gate.results)}

    def _data(self, op: Operation) -> list[Use]:
        return [self._trace.use(value, op) for value in data_only(op.operands)]

    def _users(self, op: Operation, gate: str) -> list[Operation]:
        return [user for user in dict.fromkeys(self._trace.users.get(op, ())) if user.traits.gate == gate]

    def _loop(self, gate: Operation) -> Construct | None:
        context = self._frames.contexts.get(gate)
        return context[-1].construct if context and not context[-1].side else None


def result_title(number: int, count: int) -> str:
    return f"result {number}" if number or count > 1 else "result"


def _gate(trace: Trace, use: Use) -> str | None:
    producer = trace.producer(use.source)
    return producer.traits.gate if isinstance(producer, Operation) else None
