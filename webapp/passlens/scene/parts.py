"""What views are made of, before anything is opened or closed: items, the links between them, and groups."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from passlens.analysis.placement import Placement, crosses
from passlens.ir import Module, Operation, Value
from passlens.scene.subject import OpOrArg

FOLDS = frozenset({"scope", "repeat", "part", "unchanged"})
"""Kinds of group that the view makes up, as opposed to those that the IR has."""
_SIDES = {"added": "after", "arrived": "after", "removed": "before", "left": "before"}


@dataclass(eq=False, slots=True)
class Item:
    """An op or argument, drawn as a node, as a badge on its `host`, or (a `frame`) as the box that is its home."""

    thing: OpOrArg
    module: Module
    home: Group
    placement: Placement
    status: str = ""
    """In a diff: `added`, `removed`, `changed` or `moved`."""
    journey: str = ""
    """`left` or `arrived`, for an op that a diff moved between functions."""
    earlier: Item | None = None
    """What a changed op or argument was before."""
    frame: bool = False
    host: Item | None = None
    hosted: tuple[Item, ...] = ()
    guest: bool = False
    """A badge whose host lies deeper than it does."""
    riders: tuple[Operation, ...] = ()
    """Ops that it stands for as well: the island around it alone, a terminator that only forwards, a Source."""
    inputs: list[Link] = field(default_factory=list, repr=False)
    outputs: list[Link] = field(default_factory=list, repr=False)
    op: Operation | None = field(init=False)

    def __post_init__(self) -> None:
        self.op = self.thing if isinstance(self.thing, Operation) else None

    @property
    def side(self) -> str:
        """`before` or `after` if only that side of a diff has it in this function."""
        return _SIDES.get(self.journey or self.status, "")

    def on(self, side: str) -> Item:
        return self.earlier if self.earlier and side == "before" else self

    def is_guest_in(self, group: Group) -> bool:
        """An outer constant is worn by its users in an island or region, but does not lie there."""
        real = next(around for around in group.ancestors() if around.kind not in FOLDS)
        return self.guest and real not in self.home.ancestors()


@dataclass(eq=False, slots=True)
class Link:
    source: Item
    target: Item
    kind: str
    """`data`, `control`, `back` or `transfer`."""
    value: Value | None = None
    slot: int = 0
    """For an op's data operand, its place counted from the end: -1 is the last."""
    status: str = ""
    box: Group | None = None
    """The box that it points at as a whole, where that is drawn."""
    crossing: bool = field(init=False)
    """Its data must leave a device."""
    crossed: bool = False
    """It did so before, in a diff."""
    number: int = 0
    """Its place among the wiring's links."""

    def __post_init__(self) -> None:
        source, target = self.source.placement.devices, self.target.placement.devices
        self.crossing = source is not target and self.kind != "control" and crosses(source, target)

    @property
    def is_worn(self) -> bool:
        """Shown as a badge on its target. A badge's control edges leave from the node that hosts it."""
        return self.source.host is not None and self.kind != "control"


@dataclass(eq=False)
class Group:
    kind: str
    title: str = ""
    note: str = ""
    anchor: OpOrArg | None = None
    """What its key is made from, with `tag`; by default its first member."""
    tag: str = ""
    parent: Group | None = field(default=None, repr=False)
    owner: Item | None = field(default=None, repr=False)
    """The op whose regions it shows."""
    children: list[Item | Group] = field(default_factory=list, repr=False)
    scope: tuple[str, ...] = ()
    """The name scope that all inside it share."""
    colours: dict[str, Counter[str]] = field(default_factory=dict, repr=False)
    """Its residents counted, by colouring."""
    settled: bool = False
    """Its children have been folded as far as they will be."""

    @cached_property
    def members(self) -> list[Item]:
        """Every item inside, at any depth. Folding rearranges children but never changes this."""
        members: list[Item] = []
        pending: list[Item | Group] = [self]
        while pending:
            child = pending.pop()
            if isinstance(child, Item):
                members.append(child)
                members += child.hosted
            else:
                if child.owner and child.owner.frame:
                    members.append(child.owner)
                pending += reversed(child.children)
        return members

    @cached_property
    def residents(self) -> list[Item]:
        return [item for item in self.members if not item.guest or not item.is_guest_in(self)]

    @cached_property
    def count(self) -> int:
        """The ops inside, apart from its own."""
        inner = (item for item in self.residents if not item.frame and item is not self.owner)
        return sum(isinstance(item.thing, Operation) for item in inner)

    @cached_property
    def changes(self) -> Counter[str]:
        return Counter(item.status for item in self.members if item.status)

    @cached_property
    def showing(self) -> list[Link]:
        """The links from its members that count while it is closed: they leave it, or cross devices."""
        inside = set(self.members)
        links = (link for item in self.members for link in item.outputs)
        return [link for link in links if link.crossing or link.crossed or link.target not in inside]

    def ancestors(self) -> Iterator[Group]:
        group: Group | None = self
        while group:
            yield group
            group = group.parent


Child = Item | Group


def members_of(child: Child) -> list[Item]:
    return child.members if isinstance(child, Group) else [child, *child.hosted]


@dataclass(eq=False)
class Wiring:
    """The graph of one function, or of both its versions in a diff."""

    root: Group = field(default_factory=lambda: Group("root"))
    items: list[Item] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    item_of: dict[OpOrArg, Item] = field(default_factory=dict)
    """By latest version, riders included."""
    undrawn: list[Operation] = field(default_factory=list)
    """Ops that only frame the rest, such as `tf_executor.graph`."""
    borders: list[Link] = field(default_factory=list)
    """Links with one end outside a focus view."""
    colours: dict[tuple[str, str], Counter[str]] = field(default_factory=dict)
    """Its items counted, by colouring and side of a diff."""
    notes: list[str] = field(default_factory=list)
    """Where a focus view is not quite what was asked for."""

    @cached_property
    def control_links(self) -> int:
        return sum(link.kind == "control" for link in self.links)

    @cached_property
    def undefined_inputs(self) -> int:
        return sum(isinstance(item.thing, Value) and item.thing.owner is None for item in self.items)

    def add(self, item: Item) -> Item:
        self.items.append(item)
        self.item_of[item.thing] = item
        return item

    def connect(self, link: Link) -> None:
        link.number = len(self.links)
        self.links.append(link)
        link.source.outputs.append(link)
        link.target.inputs.append(link)
