"""A function's wiring, grouped and ready to be folded."""

from __future__ import annotations

from dataclasses import dataclass, field

from passlens.scene import grouping
from passlens.scene.badges import make_badges
from passlens.scene.folding import Folding
from passlens.scene.parts import Item, Wiring

_ROOMY = 200
_WORTH_HIDING = 60


@dataclass(eq=False)
class Outline:
    wiring: Wiring
    folding: Folding
    size: int
    """The nodes and boxes that it takes to show all of it."""
    functions: dict[Item, str] = field(default_factory=dict)
    """In a call graph, the function that each item stands for."""


def make_outline(wiring: Wiring, group_by: str, room: int, badges: bool = True) -> Outline:
    """`room` is the size beyond which the function is folded."""
    if group_by == "device":
        grouping.rehome_by_device(wiring)
    elif group_by == "scope":
        grouping.rehome_flat(wiring)
    if badges:
        make_badges(wiring, roomy=len(wiring.items) <= _ROOMY)
    groups = grouping.assemble(wiring)
    if group_by == "structure":
        grouping.box_marked_clusters(wiring, groups)
    size = sum(len(group.children) for group in groups)
    changed = sum(1 for item in wiring.items if item.status)
    unchanged = size > _WORTH_HIDING and 0 < changed < len(wiring.items) / 4
    return Outline(wiring, Folding(size > room, group_by == "scope", unchanged), size)
