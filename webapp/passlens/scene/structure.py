"""An item for each op and argument of a function, at home in the islands, loops, branches and regions around it."""

from __future__ import annotations

from passlens.analysis import dialects
from passlens.analysis.dataflow import Dataflow, definer, is_token, replicas
from passlens.analysis.frames import Construct, Context, Frames
from passlens.analysis.names import Names
from passlens.analysis.placement import Placements
from passlens.ir import Block, Function, Module, Operation, Region, Value
from passlens.scene.parts import Group, Item, Wiring
from passlens.scene.subject import OpOrArg, Subject
from passlens.wording import tail

Boxes = dict[tuple[object, ...], Group]
"""Groups by what they stand for, so that both sides of a diff find the same one."""

_WRAPPER_KINDS = {dialects.LAUNCH: "launch", dialects.CLUSTER: "cluster", dialects.PARALLEL: "parallel_execute"}
_TITLES = {"while": "while", "cond": "if", "case": "case"}


class Structure:
    """Adds one version of a function to a wiring. What an earlier call added stays where it is."""

    def __init__(self, wiring: Wiring, boxes: Boxes, subject: Subject, module: Module, root: Group) -> None:
        self.wiring, self.boxes, self.subject, self.module, self.root = wiring, boxes, subject, module, root
        self.dataflow, self.frames = module.derived(Dataflow), module.derived(Frames)
        self.placements = module.derived(Placements)
        self.homes: dict[Block, Group] = {}
        self.items: dict[OpOrArg, Item] = {}
        """By this version's own ops and arguments."""
        self._context_homes: dict[tuple[Group, Context], Group] = {}

    def add(self, function: Function) -> None:
        for region in function.op.regions if function.op else ():
            self._enter(region, self.root)
        sources = []
        for op in function.walk():
            if op.name == dialects.ITERATION_SOURCE:
                sources.append(op)
            elif op not in self.items:
                self._add_op(op)
        for source in sources:
            self._add_source(source)

    def item(self, thing: OpOrArg, home: Group | None = None) -> Item:
        """The thing's item. One that the function uses but does not hold is put at its top."""
        item = self.items.get(thing)
        if item is None:
            latest = self.subject.latest(thing)
            item = self.wiring.item_of.get(latest)
            if item is None:
                module = self.module if latest is thing else self.subject.module
                item = self.wiring.add(Item(latest, module, home or self.root, self.placements.of(thing)))
            self.items[thing] = item
        return item

    def _add_op(self, op: Operation) -> None:
        home = self._home(op)
        if sole := self.dataflow.sole_op(op):
            self._add_lone_island(op, sole, home)
        elif op in self.dataflow.ends and not any(value.control and is_token(value) for value in op.operands):
            self._ride(op, self.items.get(op.parent) if op.parent else None)
        elif not op.regions or not any(_holds_something(region) for region in op.regions):
            self.item(op, home)
        elif op not in self.dataflow.forwarders:
            self._add_region_op(op, home)
        elif op.name == dialects.EXECUTOR_GRAPH:
            self._enter(op.regions[0], home)
            self._ride(op, None)
        else:
            self._add_wrapper(op, home)

    def _add_lone_island(self, island: Operation, sole: Operation, home: Group) -> None:
        end = sole.block.operations[1]
        if self.subject.diff or sole.regions or end.name_offset >= 0:
            self.homes[sole.block] = home
            self._add_op(sole)
            self._ride(island, self.items[sole])
            return
        # The same in one step, as an imported graph is nothing but these.
        item = self.wiring.add(Item(sole, self.module, home, self.placements.of(sole), riders=(island, end)))
        self.items[sole] = self.items[island] = self.items[end] = item
        self.wiring.item_of[island] = self.wiring.item_of[end] = item

    def _ride(self, op: Operation, item: Item | None) -> None:
        latest = self.subject.latest(op)
        assert isinstance(latest, Operation)
        if latest in self.wiring.item_of:
            self.items[op] = self.wiring.item_of[latest]
        elif item:
            item.riders += (latest,)
            self.items[op] = self.wiring.item_of[latest] = item
        elif latest not in self.wiring.undrawn:
            self.wiring.undrawn.append(latest)

    def _add_source(self, source: Operation) -> None:
        """A NextIteration's Source and Sink are one node, as in a GraphDef."""
        sink = self.frames.sinks.get(source)
        if sink in self.items:
            self._ride(source, self.items[sink])
        else:
            self.item(source, self._home(source))

    def _add_wrapper(self, op: Operation, home: Group) -> None:
        kind = "island" if op.name in dialects.ISLANDS else _WRAPPER_KINDS.get(op.name, "replicate")
        title = f"replicate ×{replicas(op)}" if kind == "replicate" else kind
        group = self._owned_box(op, kind, op.name if op.name.startswith("tfl.") else title, home, frame=True)
        for region in op.regions:
            self._enter(region, self._region_box(region, f"thread {region.index}", group))

    def _add_region_op(self, op: Operation, home: Group) -> None:
        form = dialects.region_form(op.name)
        group = self._owned_box(op, form.kind if form else "region", _TITLES[form.kind] if form else op.name, home)
        if form:
            group.note = op.name
        for region in op.regions:
            role = form.role(op, region.index) if form else f"region {region.index}"
            self._enter(region, self._region_box(region, role, group))

    def _owned_box(self, op: Operation, kind: str, title: str, home: Group, frame: bool = False) -> Group:
        group = self._box(kind, "op", op, title, home)
        is_new = self.subject.latest(op) not in self.wiring.item_of
        item = self.item(op, group)
        if is_new:
            group.owner, item.frame = item, frame
        return group

    def _region_box(self, region: Region, role: str, group: Group) -> Group:
        if sum(bool(other.blocks) for other in region.owner.regions) == 1 and group.kind not in ("cond", "case"):
            return group
        return self._box("branch", f"region{region.index}", region.owner, role, group)

    def _enter(self, region: Region, group: Group) -> None:
        for block in region.blocks:
            home = group
            if len(region.blocks) > 1:
                title = f"^{block.label.lstrip('^')}" if block.label else "entry"
                anchor = block.operations[-1] if block.operations else region.owner
                home = self._box("block", "block" if block.operations else f"block{block.index}", anchor, title, group)
            self.homes[block] = home
            self._add_arguments(block, home)

    def _add_arguments(self, block: Block, home: Group) -> None:
        previous: Value | None = None
        for argument in block.arguments:
            if previous and argument.name == f"{previous.name}.ctl":  # tfg pairs each argument with a control token.
                self.items[argument] = self.wiring.item_of[self.subject.latest(argument)] = self.items[previous]
            else:
                self.item(argument, home)
            previous = argument

    def _home(self, op: Operation) -> Group:
        home = self.homes.get(op.block, self.root)
        if not self.frames.contexts:
            return home
        if context := self.frames.contexts.get(op):
            home = self._context_home(home, context)
        if (construct := self.frames.borders.get(op)) and construct.outer == context:
            return self._construct_box(construct, home)
        return home

    def _context_home(self, base: Group, context: Context) -> Group:
        if (base, context) not in self._context_homes:
            home = base
            for construct, side in context:
                home = self._construct_box(construct, home)
                if side:
                    home = self._box("branch", f"side{side}", home.anchor or construct.first, side, home)
            self._context_homes[base, context] = home
        return self._context_homes[base, context]

    def _construct_box(self, construct: Construct, home: Group) -> Group:
        condition = construct.condition
        identity = construct.frame or self.subject.latest(definer(condition) if condition else construct.first)
        key = (construct.kind, identity, None if construct.frame or not condition else condition.index, home)
        if key not in self.boxes:
            told = self._describe(condition) if condition else ""
            word, name = _TITLES[construct.kind], tail(construct.frame, 48) or told
            title = word if name in (word, "") else f"{word} {name}"
            note = f"on {told}" if construct.frame and told else ""
            self.boxes[key] = Group(construct.kind, title, note, construct.first, construct.kind, home)
        return self.boxes[key]

    def _describe(self, value: Value) -> str:
        """A predicate, by its node's name or by what computes it."""
        op = definer(value)
        if isinstance(op, Value):
            return self.module.derived(Names).of_argument(op) or op.name
        if name := self.module.derived(Names).of(op):
            return tail(name, 32)
        position = self.module.position(op)
        return op.name + (f", line {position[0]}" if position else "")

    def _box(self, kind: str, tag: str, anchor: OpOrArg, title: str, home: Group) -> Group:
        key = (tag, self.subject.latest(anchor))
        if key not in self.boxes:
            self.boxes[key] = Group(kind, title, anchor=anchor, tag=tag, parent=home)
        return self.boxes[key]


def _holds_something(region: Region) -> bool:
    return any(block.operations or block.arguments for block in region.blocks)
