"""After a step to another pass, what both drawings show stays as near to its place as a legible layout allows."""

from __future__ import annotations

import math
import statistics
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from passlens.ir import Operation
from passlens.layout.earlier_order import write_order
from passlens.layout.geometry import Point
from passlens.layout.layout import Layout
from passlens.output.drawing import Drawing, draw
from passlens.pipeline.history.addresses import Addresses
from passlens.scene.model import Group, Node, Scene
from passlens.scene.subject import Subject
from passlens.scene.view import View
from passlens.workbench.stepping import same_place

_STILL = 20
"""A mean move of this many pixels is not worth a longer link."""
_WORTH_KEEPING = 0.9
"""The old order must cut the mean move to this share."""
_MORE_CROSSINGS = 1.3
_FEW_CROSSINGS = 4
"""It may have that many times the crossings of a fresh layout, and this many more."""


def former_elements(old: View, new: View) -> dict[str, str]:
    """For the id of each element that both views have, its id in the old one."""
    keys = {key: _key_in(new.subject, old.subject, key) for one in old.scene.elements if (key := one.op)}
    earlier = _by_identity(old.scene, keys)
    return {id: earlier[identity] for identity, id in _by_identity(new.scene, {}).items() if identity in earlier}


def _key_in(new: Subject, old: Subject, key: str) -> str | None:
    """The op's key in the new pass. Neighbouring passes share a state of the IR, in which it has one address."""
    item = old.find(key)
    for version in filter(None, (item, item and old.earlier(item))):
        op = version if isinstance(version, Operation) else version.owner
        if op is None:
            continue
        address = old.module_of(op).derived(Addresses).of(op)
        for module in new.modules:
            if (twin := module.derived(Addresses).find(address)) and (same := same_place(version, twin)):
                return new.key(same)
    # A named node keeps its key across any number of passes.
    return key if new.module.named and not new.module.generated_labels else None


def _by_identity(scene: Scene, keys: Mapping[str, str | None]) -> dict[object, str]:
    """Pins may share their op, and are then numbered. A group with no op goes by its title."""
    found: dict[object, str] = {}
    numbers = Counter[object]()
    for one in scene.elements:
        if isinstance(one, Group) and one.is_fold and one.kind != "scope":
            continue
        identity = keys.get(one.op, one.op) if one.op else one.label.title, isinstance(one, Node) and one.pin
        numbers[identity] += 1
        found[identity, numbers[identity]] = one.id
    return found


def draw_steadily(old: Scene, new: Scene, former: Mapping[str, str]) -> Drawing:
    """In the old drawing's order from left to right, unless that gains little or tangles the edges.

    Failing that, the boxes and the nodes outside them may still keep theirs.
    """
    afresh = draw(new)
    if len(former) < 2 or afresh.layout.failure:
        return afresh
    earlier = draw(old).layout
    places = {id: centre(earlier, was) for id, was in former.items()}
    if (moved := mean_move(places, afresh.layout)) < _STILL:
        return afresh
    every = sorted(places, key=places.__getitem__)
    outer = [id for id in every if not new.by_id[id].parent or isinstance(new.by_id[id], Group)]
    for order in dict.fromkeys(map(write_order, (every, outer))):
        kept = draw(replace(new, query=(*new.query, ("order", order))))
        is_legible = kept.layout.crossings <= _MORE_CROSSINGS * afresh.layout.crossings + _FEW_CROSSINGS
        if is_legible and mean_move(places, kept.layout) < _WORTH_KEEPING * moved:
            return kept
    return afresh


def mean_move(places: Mapping[str, Point], layout: Layout) -> float:
    """Apart from the shift that they share, which the camera follows."""
    moves = [(now[0] - x, now[1] - y) for id, (x, y) in places.items() for now in [centre(layout, id)]]
    shared = [statistics.median(axis) for axis in zip(*moves, strict=True)]
    return statistics.fmean(math.dist(move, shared) for move in moves)


def centre(layout: Layout, id: str) -> Point:
    x, y, width, height = layout.rects[id]
    return x + width / 2, y + height / 2
