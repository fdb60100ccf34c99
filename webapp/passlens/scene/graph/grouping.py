"""Boxes that are not the IR's own structure: by device, by a plugin's grouping, and marked clusters."""

from __future__ import annotations

from passlens.analysis import devices
from passlens.analysis.attributes import known_attributes, read_trait
from passlens.ir import Operation
from passlens.ir.attributes import string_attribute
from passlens.scene.annotations import GROUPINGS
from passlens.scene.graph.boxes import Box, Child, Graph
from passlens.scene.graph.trace import Pin, Trace, Vertex

_PARTS_OF_AN_OP = ("body", "branch", "block", "partition")
Path = tuple[tuple[str, str], ...]
"""The kind and title of each box, outermost first."""


class Regrouping:
    """Takes the place of `Structure`. With `scope` there are no boxes yet, as folding makes those."""

    def __init__(self, graph: Graph, trace: Trace, group_by: str, boxes: dict[tuple[object, ...], Box]) -> None:
        self._graph, self._trace, self._group_by, self._boxes = graph, trace, group_by, boxes
        self._fullest = devices.fullest_names(trace.placements.devices)
        self._device_paths: dict[object, Path] = {}

    def home(self, vertex: Vertex) -> Box:
        path = self._path(vertex.op if isinstance(vertex, Pin) else vertex) if self._trace.function else ()
        box = self._graph.root
        for depth, (kind, title) in enumerate(path, 1):
            if path[:depth] not in self._boxes:
                box.children.append(inner := Box(self._graph, kind, title, parent=box))
                self._boxes[path[:depth]] = inner
            box = self._boxes[path[:depth]]
        return box

    def _path(self, vertex: Vertex) -> Path:
        assert not isinstance(vertex, Pin)
        if self._group_by == "device":
            placement = self._trace.placements.of(vertex)
            if placement not in self._device_paths:
                pending = (("device", placement.describe()),) if placement.pending else ()
                self._device_paths[placement] = self._device_path(placement.devices) or pending
            return self._device_paths[placement]
        if self._group_by == "scope" or not isinstance(vertex, Operation):
            return ()
        return tuple(("category", title) for title in GROUPINGS[self._group_by](self._trace.module, vertex))

    def _device_path(self, names: tuple[str, ...]) -> Path:
        """A box for the device, inside one for the outermost part of its host and one for the other parts."""
        parsed = [devices.parse(self._fullest.get(name, name)) for name in names]
        if len({device.host for device in parsed}) != 1:
            return (("device", ", ".join(names)),) if names else ()
        parts = [f"{key} {value}" for key, value in parsed[0].host]
        units = ", ".join(device.unit or ("" if device.host else device.canonical) for device in parsed)
        hosts = (("host", title) for title in (*parts[:1], ", ".join(parts[1:])) if title)
        return (*hosts, *([("device", units)] if units.strip(", ") else []))


def box_marked_clusters(graph: Graph, boxes: list[Box]) -> None:
    """Wrap the children that bear the same cluster attribute, at the outermost level where they all do.

    `boxes` has each box ahead of those inside it, and gets the new ones.
    """
    known = {name: traits for trace in graph.traces for name, traits in trace.module.derived(known_attributes).items()}
    for attribute, noun in ((name, traits.cluster) for name, traits in known.items() if traits.cluster):
        marks: dict[Child, str | None] = {}
        for box in reversed(boxes):
            marks |= {child: _mark(child, attribute) for child in box.children if not isinstance(child, Box)}
            inner = (child for child in box.children if isinstance(child, Box | Operation))
            found = {None if _is_cluster(child) else marks[child] for child in inner}
            own = _mark(box.owner, attribute)
            marks[box] = own or (found.pop() if len(found) == 1 and box.kind not in _PARTS_OF_AN_OP else None)
        covered: set[Box | None] = set()
        for box in list(boxes):
            if marks[box] or box.parent in covered:
                covered.add(box)
            else:
                at = boxes.index(box) + 1
                boxes[at:at] = _wrap(box, marks, noun)
            if box.owner and box.owner.traits.wrapper and (own := _mark(box.owner, attribute)):
                box.note = own


def _is_cluster(child: Child) -> bool:
    """A real cluster or launch is its own box already."""
    return isinstance(child, Box) and child.kind in ("cluster", "launch")


def _mark(child: Child | None, attribute: str) -> str | None:
    return string_attribute(child, attribute) if isinstance(child, Operation) else None


def _wrap(parent: Box, marks: dict[Child, str | None], noun: str) -> list[Box]:
    boxes: dict[str, Box] = {}
    children: list[Child] = []
    for child in parent.children:
        mark = marks[child]
        if mark is None or _is_cluster(child):
            children.append(child)
            continue
        if mark not in boxes:
            meant_for = (
                read_trait(child, lambda traits: traits.pending_device) if isinstance(child, Operation) else None
            )
            note = f"for {meant_for}, by attribute" if meant_for else "by attribute"
            boxes[mark] = Box(parent.graph, "marked", f"{noun} {mark}", note, tag=noun.split()[0], parent=parent)
            children.append(boxes[mark])
        boxes[mark].children.append(child)
        if isinstance(child, Box):
            child.parent = boxes[mark]
    parent.children = children
    return list(boxes.values())
