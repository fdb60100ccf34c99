"""The scene: all that one view draws, as plain immutable data. Layout and output read nothing else.

An *id* names an element of the drawing. It stays the same when any group opens or closes.
A *key* names an op, an argument or a group in a link.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

Status = Literal["", "added", "removed", "changed", "moved"]
Side = Literal["", "before", "after"]
"""The one side of a diff that has an element; empty if both do, and outside a diff."""
EdgeKind = Literal["data", "control", "back", "transfer"]
PinPlace = Literal["", "header", "top", "bottom"]


class Label(NamedTuple):
    """The text and colour of an element."""

    title: str
    prefix: str = ""
    """Written faintly ahead of the title: a dialect, or an argument's SSA name."""
    lines: tuple[str, ...] = ()
    left: str = ""
    """The last line's left end: a type, or a count of ops."""
    right: str = ""
    """Its right end: a device, or a colouring's value."""
    tooltip: str = ""
    colour: str = ""
    """`c0` to `c9` for a category, `s0` (least) to `s5` on a scale, `cu` for neutral, or empty for no fill."""
    legend: tuple[str, ...] = ()
    """The keys of the legend entries that it is or holds."""
    mix: tuple[tuple[str, int], ...] = ()
    """For a closed group, or a pin whose ops differ in colour: each colour with its weight."""
    condition: str = ""
    """For a loop whose test has nodes of its own, that test in words."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Element:
    id: str
    label: Label
    """In a diff it describes both sides at once: `f32 → bf16`."""
    sides: tuple[Label, Label] | None = None
    """What to show instead on the before side and on the after side, if either differs from `label`."""
    op: str | None = None
    """The key of the op or argument that a click selects."""
    ops: tuple[str, ...] = ()
    """The keys of all that it stands for, `op` included: a pin's plumbing, the island around an op, a terminator.
    What a group holds is not listed."""
    status: Status = ""
    side: Side = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Badge(Element):
    """An input that is named on its user instead of being wired to it."""

    kind: Literal["constant", "read", "shared", "unused"] = "constant"
    """A constant or a variable read has no node. A `shared` value has one, which many ops use.
    An `unused` one is a constant or read that a box takes in and does nothing with."""
    sources: tuple[str, ...] = ()
    """The ids of the elements that give the shared value, or the variables that it reads."""
    crossing: bool = False
    """It comes from another device."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Node(Element):
    parent: str | None = None
    kind: Literal["op", "argument", "undefined", "function", "plumbing", "pin"] = "op"
    """`plumbing` is a Switch or the like in a graph drawn as written; `function` is a node of the call graph."""
    pin: PinPlace = ""
    """Where in its parent a pin lies. Top: a loop variable or an input. Bottom: a next value or a result.
    Header: a condition or predicate, beside the title. Empty for a pin that lies among the nodes, such as a
    function's argument. A pin is one line of text."""
    receives: tuple[str, ...] = ()
    """The ids of pins whose value it takes with no line drawn, as `i` does from `↻ i`. They light up together."""
    op_name: str = ""
    """With its dialect; `argument` for an argument."""
    name: str | None = None
    """The op's or argument's own name, in full."""
    function: str | None = None
    """The function that it can be opened as."""
    island: bool = False
    """The op is an island by itself."""
    badges: tuple[Badge, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Group(Element):
    """A box if it is open, else a card. It has the same id either way."""

    key: str
    parent: str | None = None
    kind: str
    """`while`, `cond`, `case`, `branch`, `call`, `region`, `block`, `island`, `launch`, `cluster`, `device`, `scope`,
    `repeat`, `part`, `unchanged`, or another word from a plugin. The `branch` boxes in one parent are set in order."""
    is_open: bool = False
    opened: bool = False
    """It is open only because the user opened it."""
    is_op: bool = False
    """It is closed and looks like its op's node, as a call or a fusion does."""
    is_fold: bool = False
    """The view made it up to save room; the IR has no such thing."""
    count: int = 0
    """The ops inside, without its own. In a diff, those of either side."""
    holds: Iterable[str] = field(default=(), compare=False)
    """The keys of all that a closed group hides. They may be found only when asked for."""
    changes: tuple[tuple[Status, int], ...] = ()
    """How many ops inside have each status; none is zero."""
    receives: tuple[str, ...] = ()
    """As a node's."""
    function: str | None = None
    island: bool = False
    badges: tuple[Badge, ...] = ()


class Edge(NamedTuple):
    """All uses of one kind from one element to another. Either end may be an open group."""

    id: str
    source: str
    target: str
    kind: EdgeKind = "data"
    uses: int = 1
    status: Status = ""
    side: Side = ""
    crossing: bool = False
    """Some of its data crosses devices."""
    crossed: bool = False
    """Some did on the before side of a diff."""
    types: tuple[str, ...] = ()
    value: str = ""
    """The name of the value, if it carries just one."""
    tag: str = ""
    """Written where it ends on a box: the name by which the badges inside refer to it, or that nothing uses it."""
    mark: str = ""
    """A few words from a plugin, to be shown on the edge."""
    tooltip: str = ""
    source_op: str | None = None
    target_op: str | None = None
    """The keys of the ops at the ends of its first use, even inside a closed group. A stub leads there."""


class Outside(NamedTuple):
    """The edges between an element and ops that a focus view leaves out."""

    element: str
    outgoing: bool
    names: tuple[str, ...]
    """Of those ops."""
    op: str
    """The key of the first."""


@dataclass(frozen=True, slots=True)
class LegendEntry:
    key: str
    label: str
    title: str
    colour: str
    count: int
    arguments: int = 0
    """They are coloured as ops are, but not counted among them."""


@dataclass(frozen=True, slots=True)
class TransferRow:
    """What goes from one device to another."""

    source: str
    target: str
    count: int
    """Of tensors."""
    bytes: int | None
    unsized: int
    edges: tuple[str, ...]
    ops: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Summary:
    """What is listed beside the picture."""

    legend: tuple[LegendEntry, ...] = ()
    transfers: Iterable[TransferRow] = field(default=(), compare=False)
    """They may be found only when asked for."""


@dataclass(frozen=True, kw_only=True)
class Scene:
    elements: tuple[Node | Group, ...] = ()
    """Each group ahead of what it holds. Siblings are in the order of the program, and pins in that of their values."""
    edges: tuple[Edge, ...] = ()
    outside: tuple[Outside, ...] = ()
    summary: Summary = Summary()
    sides: Mapping[str, Summary] = field(default_factory=dict)
    """In a diff, the summaries of `before` and `after`; else empty."""
    notes: tuple[str, ...] = ()
    undrawn: Iterable[str] = field(default=(), compare=False)
    """The keys of the ops that have no mark, such as the function itself."""
    control_edges: int = 0
    """How many run between the elements, hidden or not. Those within a closed group do not count."""
    folded: bool = False
    """The function is too large to be shown whole."""
    selected: str | None = None
    """An id."""
    colouring: str = "kind"
    query: tuple[tuple[str, str], ...] = ()
    """The view state, as a link has it."""

    def option(self, name: str) -> str | None:
        """A parameter of the view state, unless it has its default."""
        return dict(self.query).get(name)

    @property
    def is_diff(self) -> bool:
        return bool(self.sides)

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(element for element in self.elements if isinstance(element, Node))

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        return tuple(element for element in self.elements if isinstance(element, Group))

    @cached_property
    def by_id(self) -> Mapping[str, Node | Group]:
        return {element.id: element for element in self.elements}

    def ancestors(self, id: str) -> Iterator[str]:
        """The ids of the boxes around an element, innermost first."""
        while parent := self.by_id[id].parent:
            yield (id := parent)
