"""The box that each vertex lies in: its island, launch, loop, branch, region or block."""

from __future__ import annotations

from collections.abc import Iterable

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import definer, replicas
from passlens.analysis.frames import Construct, Context, Frames
from passlens.analysis.names import Names, is_stock_name
from passlens.ir import Block, Operation, Region, Value
from passlens.scene.graph.boxes import Box, Child, Graph
from passlens.scene.graph.naming import op_title, value_name
from passlens.scene.graph.trace import Pin, Trace, Vertex
from passlens.scene.subject import OpOrArg
from passlens.wording import tail

KEYWORDS = {"while": "while", "cond": "if", "case": "case", "call": "call"}
_KEYWORDS = ("while", "body", "cond", "if", "case", "")
Boxes = dict[tuple[object, ...], Box]
"""By what they stand for, so that both sides of a diff find the same one."""


class Structure:
    """The boxes of one side. A box is made when something is first found to lie in it."""

    def __init__(self, graph: Graph, trace: Trace, boxes: Boxes) -> None:
        self._graph, self._trace, self._boxes = graph, trace, boxes
        self._frames = trace.module.derived(Frames)
        self._blocks: dict[Block | None, Box] = {None: graph.root}
        self._contexts: dict[tuple[Box, Context], Box] = {}
        self._gates: dict[Construct, list[Operation]] = {}
        for op in (op for op in trace.notable if op.traits.gate in ("enter", "switch", "merge")):
            context = self._frames.contexts.get(op)
            is_loops = op.traits.gate == "merge" and context and not context[-1].side
            if construct := self._frames.borders.get(op) or (context[-1].construct if context and is_loops else None):
                self._gates.setdefault(construct, []).append(op)

    def home(self, vertex: Vertex) -> Box:
        if isinstance(vertex, Pin):
            if vertex.owner is None:
                return self.home(vertex.op)
            return self.box_of(vertex.owner) if self._trace.function else self._graph.root
        home = self._blocks.get(vertex.block) or self._of_block(vertex.block)
        if not self._frames.contexts or isinstance(vertex, Value):
            return home
        if context := self._frames.contexts.get(vertex):
            home = self._in_context(home, context)
        if (construct := self._frames.borders.get(vertex)) and construct.outer == context:
            return self._of_construct(construct, home)
        return home

    def box_of(self, op: Operation) -> Box:
        """The box of an op's regions."""
        key = ("op", self._graph.subject.latest(op))
        if key not in self._boxes:
            flow, wrapper = op.traits.flow, op.traits.wrapper
            if op in self._trace.dataflow.forwarders and wrapper:
                title = op_title(op)[1] + (f" ×{replicas(op)}" if wrapper == "replicate" else "")
                self._add(key, wrapper, title, op, self.home(op))
            else:
                kind = flow.kind if flow and flow.kind != "call" else "region"
                self._add(key, kind, flow_title(self._trace, op) if kind != "region" else op.name, op, self.home(op))
        return self._boxes[key]

    def _of_block(self, block: Block | None) -> Box:
        assert block
        trace, owner, region = self._trace, block.owner, block.region
        function = trace.function
        if not (owner and region and function):
            return self._graph.root
        if owner is function.op:
            box = self._graph.root
        elif trace.module.function_of(owner) is not function:
            return self._graph.root
        elif trace.dataflow.sole_op(owner) or owner in trace.undrawn:
            box = self.home(owner)
        else:
            box = self._of_region(region, self.box_of(owner))
        if len(region.blocks) > 1:
            title = f"^{block.label.lstrip('^')}" if block.label else "entry"
            anchor = block.operations[-1] if block.operations else owner
            box = self._inner("block", "block" if block.operations else f"block{block.index}", anchor, title, box)
        self._blocks[block] = box
        return box

    def _of_region(self, region: Region, box: Box) -> Box:
        op, flow = region.owner, region.owner.traits.flow
        is_only = sum(bool(other.blocks) for other in op.regions) == 1
        is_loop_with_pins = box.kind == "while" and self._trace.pins and has_simple_bodies(op.regions)
        if is_loop_with_pins or (is_only and box.kind not in ("cond", "case")):
            return box
        noun = "thread" if op.traits.wrapper else "region"
        role = flow.role(op, region.index) if flow else f"{noun} {region.index}"
        return self._arm(f"region{region.index}", op, role, box)

    def _arm(self, tag: str, anchor: OpOrArg, role: str, home: Box) -> Box:
        """The box of a branch's arm. Arms are sorted, since one that holds only constants is made last."""
        arm = self._inner("branch", tag, anchor, branch_title(role), home)
        home.children.sort(key=_arm_order)
        return arm

    def _in_context(self, base: Box, context: Context) -> Box:
        if (base, context) not in self._contexts:
            home = base
            for construct, side in context:
                home = self._of_construct(construct, home)
                if side:
                    home = self._arm(f"side{side}", home.anchor or construct.first, side, home)
            self._contexts[base, context] = home
        return self._contexts[base, context]

    def _of_construct(self, construct: Construct, home: Box) -> Box:
        condition, subject = construct.condition, self._graph.subject
        identity = construct.frame or subject.latest(definer(condition) if condition else construct.first)
        key = (construct.kind, identity, None if construct.frame or not condition else condition.index, home)
        if key not in self._boxes:
            scope = self._scope_of(construct)
            inner = scope[len(home.scope) :] if scope[: len(home.scope)] == home.scope else scope
            name = "/".join(inner) or _frame_name(construct)
            told = value_name(self._trace, condition) if condition and not self._trace.pins else ""
            box = self._add(key, construct.kind, _named(construct.kind, name), construct.first, home, construct.kind)
            box.scope, box.note = scope, told and f"on {told}"
        return self._boxes[key]

    def _scope_of(self, construct: Construct) -> tuple[str, ...]:
        """The scope of its merges, or else the shortest of its switches'.

        Other gates are named after the ops they feed.
        """
        gates, names = self._gates.get(construct, ()), self._trace.module.derived(Names)
        telling = [op for op in gates if op.traits.gate == "merge"] or gates
        scopes = (
            op.traits.scope(name) if op.traits.scope else name.rpartition("/")[0]
            for op in telling
            if (name := names.scoped(op))
        )
        return min((tuple(scope.split("/")) if scope else () for scope in scopes), key=len, default=())

    def _inner(self, kind: str, tag: str, anchor: OpOrArg, title: str, home: Box) -> Box:
        key = (tag, self._graph.subject.latest(anchor))
        return self._boxes.get(key) or self._add(key, kind, title, anchor, home, tag)

    def _add(self, key: tuple[object, ...], kind: str, title: str, anchor: OpOrArg, home: Box, tag: str = "op") -> Box:
        box = self._boxes[key] = Box(self._graph, kind, title, anchor=anchor, tag=tag, parent=home, scope=home.scope)
        home.children.append(box)
        return box


def _arm_order(child: Child) -> tuple[int, str]:
    """`true` ahead of `false`, and numbers in order."""
    return (len(child.tag), child.tag) if isinstance(child, Box) and child.kind == "branch" else (0, "")


def has_simple_bodies(regions: Iterable[Region | None]) -> bool:
    return all(region is not None and len(region.blocks) == 1 for region in regions)


def flow_title(trace: Trace, op: Operation) -> str:
    """`while rnn`, whatever the op is called. A counted loop keeps its own word."""
    flow = trace.module.derived(Calls).flow(op)
    assert flow
    if flow.counters:
        return op_title(op)[1]
    return _named(flow.kind, _telling_part(trace.module.derived(Names).scoped(op) or ""))


def _frame_name(loop: Construct) -> str:
    """The loop's frame name, without the parts that the loops around it have too."""
    outer = {part for step in loop.outer for part in step.construct.frame.split("/")}
    return "/".join(part for part in loop.frame.split("/") if part not in outer and _is_telling(part))


def _telling_part(name: str) -> str:
    return next(filter(_is_telling, reversed(name.split("/"))), "")


def _is_telling(part: str) -> bool:
    return part.lower() not in _KEYWORDS and not is_stock_name(part)


def branch_title(role: str) -> str:
    return f"branch {role}" if role.lstrip("-").isdecimal() else role


def _named(kind: str, name: str) -> str:
    word = KEYWORDS[kind]
    return word if name in (word, kind, "") else f"{word} {tail(name, 48)}"
