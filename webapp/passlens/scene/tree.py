"""All that a view could show, as a tree that grows where it is looked at. A call has its callees as branches."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from passlens.analysis.calls import Callee, Calls
from passlens.ir import Function
from passlens.ir.traits import Flow
from passlens.scene.outline import Outline, make_outline
from passlens.scene.parts import Child, Group, Item, members_of
from passlens.scene.subject import Subject, Versions
from passlens.scene.tracing import trace_function

CALLEE_ROOM = 150
"""A callee that is opened in place shares the page, so it is folded sooner."""


@dataclass(eq=False)
class Instance:
    """One appearance of a function: the one that the view is of, or a callee opened in place."""

    outline: Outline
    function: Function | None = None
    prefix: str = ""
    role: str = ""
    side: str = ""
    """In a diff, the one side that has the call, if only one does."""


@dataclass(eq=False)
class Branch:
    """A group or an item in one instance. A call appears twice: as the box of its callees, and as a node in that."""

    tree: Tree = field(repr=False)
    instance: Instance = field(repr=False)
    content: Child
    parent: Branch | None = field(default=None, repr=False)
    callees: list[Callee] = field(default_factory=list)
    """For the box of a call, what it runs."""
    callee: Callee | None = None
    """For the box of one callee among several."""

    @property
    def is_group(self) -> bool:
        return bool(self.callees) or isinstance(self.content, Group)

    @cached_property
    def key(self) -> str:
        content, subject = self.content, self.tree.subject
        if self.callee:
            return self.instance.prefix.removesuffix(">")
        if isinstance(content, Item):
            return f"{self.instance.prefix}call:{subject.key(content.thing)}"
        if content.anchor:
            return f"{self.instance.prefix}{content.tag}:{subject.key(content.anchor)}"
        members = content.members
        first = subject.key(members[0].thing) if members else ""
        return f"{self.instance.prefix}{content.tag or content.kind}{len(members)}.{self.depth}:{first}"

    @cached_property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    @cached_property
    def form(self) -> Flow | None:
        item = self.content
        return item.module.derived(Calls).flow(item.op) if isinstance(item, Item) and item.op else None

    @cached_property
    def instances(self) -> list[Instance]:
        """The callees of a call's box."""
        side = self.instance.side or (self.content.side if isinstance(self.content, Item) else "")
        return [
            Instance(self.tree.outline_of(callee.function), callee.function, f"{self.key}/{number}>", callee.role, side)
            for number, callee in enumerate(self.callees)
            if callee.function
        ]

    @cached_property
    def children(self) -> list[Branch]:
        if isinstance(self.content, Group):
            return self._branches(self.instance, self.content)
        node = Branch(self.tree, self.instance, self.content, self)
        if len(self.callees) == 1:
            return [*self._branches(self.instances[0], self.instances[0].outline.wiring.root), node]
        pairs = zip(self.instances, self.callees, strict=True)
        return [*(Branch(self.tree, one, one.outline.wiring.root, self, callee=callee) for one, callee in pairs), node]

    @property
    def members(self) -> list[Item]:
        """The items of its own instance."""
        return members_of(self.content)

    def ancestors(self) -> Iterator[Branch]:
        """The groups around it, innermost first, without the root."""
        branch = self.parent
        while branch and branch.parent:
            yield branch
            branch = branch.parent

    def _branches(self, instance: Instance, group: Group) -> list[Branch]:
        children = instance.outline.folding.children(group)
        tree = self.tree
        return [Branch(tree, instance, child, self, _openable(tree.subject, instance, child)) for child in children]


def called_names(subject: Subject, item: Item) -> list[str]:
    """Equal on both sides of a diff if the callees were only renamed."""
    callees = item.module.derived(Calls).callees.get(item.op, ()) if item.op else ()
    return [subject.name_of(callee.function) or callee.name for callee in callees]


def _openable(subject: Subject, instance: Instance, child: Child) -> list[Callee]:
    if isinstance(child, Group) or child.op is None or instance.outline.functions or child.journey == "left":
        return []
    if child.earlier and called_names(subject, child.earlier) != called_names(subject, child):
        return []  # One box cannot show both sides' functions.
    callees = child.module.derived(Calls).callees.get(child.op, ())
    return [callee for callee in callees if callee.function and callee.function.roots]


class Tree:
    def __init__(self, subject: Subject, outline: Outline, function: Function | None, group_by: str) -> None:
        self.subject, self._group_by = subject, group_by
        self.root = Branch(self, Instance(outline, function), outline.wiring.root)
        self._callees: dict[Function, Outline] = {}

    def outline_of(self, callee: Function) -> Outline:
        if callee not in self._callees:
            subject, name = self.subject, self.subject.name_of(callee)
            if name is None:  # It belongs to another partition.
                wiring = trace_function(Subject(subject.module_of(callee.roots[0])), Versions(callee))
            else:
                wiring = trace_function(subject, subject.versions[name])
            self._callees[callee] = make_outline(wiring, self._group_by, CALLEE_ROOM)
        return self._callees[callee]

    def way_to(self, item: Item) -> list[Branch]:
        """The groups that must be open for an item of the root instance to be seen, outermost first."""
        way: list[Branch] = []
        branch = self.root
        while True:
            inside = (child for child in branch.children if isinstance(child.content, Group) and item in child.members)
            found = next(inside, None)
            if found is None or (isinstance(found.content, Group) and found.content.owner is item):
                return way
            way.append(branch := found)
