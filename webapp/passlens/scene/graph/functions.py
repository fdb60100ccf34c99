"""The graph of a function, of the partitions of one, and of what a call runs."""

from __future__ import annotations

from typing import NamedTuple

from passlens.analysis.bindings import Bindings, OpBindings
from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import terminators
from passlens.analysis.devices import short_names
from passlens.analysis.rendezvous import Rendezvous
from passlens.ir import Function, Module, Operation
from passlens.scene.graph.assembly import assemble
from passlens.scene.graph.badges import absorb_copies, make_badges
from passlens.scene.graph.bodies import Bodies, add_jumps, add_return_pins
from passlens.scene.graph.boxes import Box, Child, Graph
from passlens.scene.graph.focus import Focus, narrow
from passlens.scene.graph.gates import Gates, join_halves
from passlens.scene.graph.sides import merge_sides
from passlens.scene.graph.structure import branch_title, has_simple_bodies
from passlens.scene.graph.trace import Pin, Trace, Use
from passlens.scene.subject import Subject, Versions


class Tracer(NamedTuple):
    subject: Subject
    group_by: str
    pins: bool
    """False draws plumbing as it is written."""

    def function(self, name: str | None, focus: Focus | None) -> Box:
        subject, versions = self.subject, self.subject.versions.get(name or "", Versions(None))
        traces = [self._trace(subject.module, versions.after, "after")]
        if subject.diff:
            traces.append(self._trace(subject.diff.before, versions.before, "before"))
        for trace in traces:
            self._finish(trace, None, 0)
        return self._graph(traces, focus=focus).root

    def partitions(self, focus: Focus | None) -> Box:
        subject = self.subject
        traces = [self._trace(module, module.derived(Calls).entry, "after") for module in subject.partitions.values()]
        names = short_names({device for trace in traces for device in trace.placements.devices})
        for trace in traces:
            self._finish(trace, None, 0)
            for sender in traces:
                if sender is not trace:
                    _join_channels(sender, trace)
        graphs = [Graph(subject, [trace]) for trace in traces]
        top = Graph(subject, [Trace(subject.module, None, "after", self.pins)])
        kept = narrow(graphs, focus, top.notes) if focus else None
        for dump, graph in zip(subject.partitions, graphs, strict=True):
            assemble(graph, self.group_by, kept)
            title = ", ".join(dict.fromkeys(names[device] for device in graph.traces[0].placements.devices))
            root = graph.root
            root.kind, root.title, root.tag = "partition", f"partition {title or dump}", f"partition{dump}"
            top.root.children += [root] if root.members else []
            top.size += graph.size
        return top.root

    def callees(self, call: Box) -> list[Child]:
        """What an open call holds: its pins, and a box for each callee."""
        outer, subject = call.graph, self.subject
        assert call.owner
        loops = outer.loops + sum(box.kind == "while" for box in (call, *call.ancestors()))
        own: list[Trace] = []
        inner: list[list[Trace]] = [[] for _ in call.callees]
        has_pins = False
        for trace, op in outer.sides_of(call.owner):
            assert isinstance(op, Operation)
            own.append(pins := Trace(trace.module, None, trace.side, self.pins))
            pins.inputs[op] = trace.uses(op)
            named = trace.module.derived(Calls).callees[op]
            wanted = [subject.name_of(callee.function) or callee.name for callee in call.callees]
            shown = [one for one in named if (subject.name_of(one.function) or one.name) in wanted and one.function]
            traces = {id(one): self._trace(trace.module, one.function, trace.side) for one in shown}
            if passing := trace.module.derived(Bindings).of(op):
                bodies = [traces.get(id(callee), pins) for callee in named if callee.runs]
                has_pins = self._wire(op, passing, trace, pins, bodies, loops - (call.kind == "while"))
            for sides, body in zip(inner, traces.values(), strict=False):
                self._finish(body, pins, loops)
                sides.append(body)
        boxes: list[Child] = [self._graph(own, f"{call.key}>").root]
        is_one = len(call.callees) == 1 and call.kind not in ("cond", "case")
        for number, (callee, sides) in enumerate(zip(call.callees, inner, strict=True)):
            root = self._graph(sides, f"{call.key}/{number}>", loops).root
            if not (is_one or (has_pins and call.kind == "while")):
                root.kind, root.title, root.note = "branch", branch_title(callee.role), f"@{callee.name}"
            boxes.append(root)
        return boxes

    def _trace(self, module: Module, function: Function | None, side: str) -> Trace:
        return Trace(module, function, side, self.pins)

    def _finish(self, trace: Trace, callers_pins: Trace | None, loops: int) -> None:
        """Runs once the function's arguments are bound, so that names can be followed to the caller."""
        has_boxes = self.group_by == "structure"
        _join_channels(trace, trace)
        if any(op.traits.gate for op in trace.notable):
            if self.pins:
                Gates(self.subject, trace).make_pins()
            join_halves(trace)
        bindings = trace.module.derived(Bindings)
        for op in (op for op in trace.notable if op.regions or op.successors):
            if passing := bindings.of(op):
                depth = loops + sum(one.traits.is_loop for one in op.ancestors())
                self._wire(op, passing, trace, trace, [trace] * len(passing.bodies), depth)
        if has_boxes:
            add_jumps(trace)
        else:
            _do_without_boxes(trace)
        if self.pins:
            self._hide_terminators(trace, callers_pins)
            absorb_copies(trace, callers_pins)
        make_badges(trace)

    def _wire(
        self, op: Operation, passing: OpBindings, outer: Trace, own: Trace, inner: list[Trace], loops: int
    ) -> bool:
        """Returns whether it got pins."""
        flow, bodies = passing.flow, Bodies(op, passing, outer, own, inner)
        regions = [
            body.region for body in passing.bodies if body.region or not (op.regions and flow and flow.kind != "while")
        ]
        has_box = self.group_by == "structure" or not op.regions
        has_pins = self.pins and has_box and flow is not None and bool(regions) and has_simple_bodies(regions)
        if has_pins:
            bodies.make_pins(self.subject, loops)
        else:
            bodies.wire_as_written()
        return has_pins

    def _hide_terminators(self, trace: Trace, callers_pins: Trace | None) -> None:
        function = trace.function
        for op in trace.notable:
            if not op.traits.terminator or op in trace.plumbing or op in trace.dataflow.ends:
                continue
            is_return = function is not None and op.parent is function.op and callers_pins is None
            follows_others = function and len(function.roots) > 1 and op.block is function.roots[0].block
            if is_return and follows_others and not op.operands:
                trace.absorb(op)
            elif is_return:
                add_return_pins(trace, op)
            elif not op.operands and op.parent and self.group_by == "structure":
                trace.absorb(op)

    def _graph(self, traces: list[Trace], prefix: str = "", loops: int = 0, focus: Focus | None = None) -> Graph:
        graph = Graph(self.subject, traces, prefix, loops)
        merge_sides(graph)
        assemble(graph, self.group_by, narrow([graph], focus, graph.notes) if focus else None)
        return graph


def _join_channels(sender: Trace, receiver: Trace) -> None:
    """A receive takes its value from its send."""
    receives = [op for op in receiver.notable if op.traits.receives]
    sends = sender.module.derived(Rendezvous).sends if receives else {}
    for op in receives:
        assert op.traits.receives
        found = [
            send for send in sends.get(op.traits.receives(op), ()) if sender.module.function_of(send) is sender.function
        ]
        receiver.inputs[op] = [*receiver.uses(op), *(Use(sender, send, "transfer", op) for send in found)]


def _do_without_boxes(trace: Trace) -> None:
    """An op's node takes what its regions hand out. A wrapper keeps a node only if an edge needs it."""
    dataflow, idle = trace.dataflow, set()
    for op in trace.notable:
        for block, _ in op.successors:
            for first in [trace.vertex_of(one) for one in block.operations[:1]]:
                jump = Use(trace, op, "back" if block.index <= op.block.index else "control")
                trace.inputs[first] = [*trace.uses(first), jump]
        if op.regions and op not in dataflow.forwarders:
            trace.inputs[op] = [*trace.uses(op), *(Use(trace, end) for end in terminators(op.blocks()))]
        elif op.regions and not (dataflow.sole_op(op) or op in trace.undrawn or trace.uses(op) or op in trace.waiters):
            idle.add(op)
            trace.undrawn.append(op)
    trace.vertices = [vertex for vertex in trace.vertices if isinstance(vertex, Pin) or vertex not in idle]
