"""What a scene shows: nodes, closed groups and open boxes, the badges on them, and the edges between them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from passlens.scene.faces import Face
from passlens.scene.parts import Item, Link
from passlens.scene.tree import Branch


@dataclass(eq=False)
class Badge:
    id: str
    item: Item
    key: str
    text: str
    tooltip: str
    classes: list[str]
    legend: list[str]
    earlier_colour: str = ""
    """Its colour before, where a diff changed that."""


@dataclass(eq=False)
class Element:
    id: str
    branch: Branch = field(repr=False)
    parent: Element | None = field(repr=False)
    is_open: bool
    item: Item | None = field(repr=False)
    """The op or argument that it is, or whose regions or callees it shows."""
    face: Face
    key: str | None = None
    """Its item's."""
    kind: str = ""
    """For a group, what kind."""
    function: str | None = None
    """The function that it can be opened as."""
    status: str = ""
    classes: list[str] = field(default_factory=list)
    earlier_colour: str = ""
    """Its colour before, where a diff changed that."""
    legend: list[str] = field(default_factory=list)
    mix: list[tuple[str, int]] = field(default_factory=list)
    """For a closed group, each colour inside with its count."""
    count: int = 0
    changes: Counter[str] = field(default_factory=Counter)
    badges: list[Badge] = field(default_factory=list)
    children: list[Element] = field(default_factory=list, repr=False)

    @property
    def side(self) -> str:
        """The one side of a diff that has it, if only one does."""
        return self.branch.instance.side or (self.item.side if self.item else "")

    def ancestors(self) -> Iterator[Element]:
        element = self.parent
        while element:
            yield element
            element = element.parent


@dataclass(eq=False)
class Edge:
    id: str
    source: Element
    target: Element
    kind: str
    status: str
    crossing: bool = False
    """Some of its links cross devices."""
    crossed: bool = False
    """Some did before, in a diff."""
    links: list[Link] = field(default_factory=list, repr=False)

    @property
    def side(self) -> str:
        """The one side of a diff that has it, if only one does."""
        return {"added": "after", "removed": "before"}.get(self.status) or self.source.side or self.target.side

    @property
    def classes(self) -> list[str]:
        crossing = "crossing" if self.crossing else "was-crossing" if self.crossed else ""
        is_new = self.crossing and not self.crossed and not self.status and self.source.branch.tree.subject.diff
        marks = (self.kind, crossing, is_new and "newly", self.status, self.side and f"only-{self.side}")
        return [mark for mark in marks if mark]


@dataclass(eq=False)
class Exit:
    """Links between an element and ops that a focus view leaves out."""

    element: Element
    outgoing: bool
    far: list[Item] = field(default_factory=list)
