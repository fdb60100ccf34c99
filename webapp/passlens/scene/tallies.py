"""What the legend and the table of transfers count, for a graph or for one side of a diff."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from passlens.analysis.placement import crosses
from passlens.analysis.rendezvous import Rendezvous
from passlens.analysis.types import byte_size
from passlens.ir import Value
from passlens.scene.elements import Edge
from passlens.scene.parts import Link
from passlens.scene.routing import Routing
from passlens.scene.staging import Stage

Crossing = tuple[Link, Edge | None]
"""A link, with its edge unless it lies inside a closed group."""


E = TypeVar("E")
Devices = tuple[str, ...]


@dataclass
class Transfer(Generic[E]):
    """All that goes from one placement to another."""

    source: Devices
    target: Devices
    edges: list[E] = field(default_factory=list)
    values: dict[Value, None] = field(default_factory=dict)
    """A tensor is sent once, however many ops on the far side use it."""

    @property
    def bytes(self) -> int | None:
        """The sum over the tensors whose shape is static; None if there is none."""
        sizes = [size for size in self._sizes() if size is not None]
        return sum(sizes) if sizes else None

    @property
    def unsized(self) -> int:
        """How many tensors `bytes` leaves out."""
        return self._sizes().count(None)

    def _sizes(self) -> list[int | None]:
        return [byte_size(value.type) if value.type else None for value in self.values]


def tabulate(crossings: Iterable[tuple[Devices, Devices, Value, E]]) -> list[Transfer[E]]:
    """One row for each pair of placements, the busiest first."""
    rows: dict[tuple[Devices, Devices], Transfer[E]] = {}
    for source, target, value, edge in crossings:
        row = rows.get((source, target)) or rows.setdefault((source, target), Transfer(source, target))
        row.edges.append(edge)
        if not value.control:
            row.values[value] = None
    return sorted(rows.values(), key=lambda row: (-len(row.edges), row.source, row.target))


def colours_on(side: str, stage: Stage) -> Counter[str]:
    """The other side's colours are kept with no count, so that the legend holds still."""
    counts = Counter(dict.fromkeys(stage.counts, 0))
    for instance in stage.holders:
        if instance.side in ("", side):
            wiring, key = instance.outline.wiring, (stage.colouring.by, side)
            if key not in wiring.colours:
                items = (item.on(side) for item in wiring.items if item.side in ("", side) and not item.frame)
                wiring.colours[key] = stage.colouring.count(items)
            counts.update(wiring.colours[key])
    return counts


def transfers_on(side: str, stage: Stage, routing: Routing) -> list[Transfer[Crossing]]:
    crossings = [
        (link.source.on(side).placement.devices, link.target.on(side).placement.devices, link.value, (link, edge))
        for link, edge in routing.crossings[side]
        if link.value
    ]
    return tabulate([*crossings, *_sent_elsewhere(side, stage, routing)])


def _sent_elsewhere(side: str, stage: Stage, routing: Routing) -> Iterator[tuple[Devices, Devices, Value, Crossing]]:
    """What a Send passes to a Recv that is not in the view, as in one partition of a graph."""
    subject = stage.subject
    modules = [subject.diff.before if side == "before" else subject.module] if subject.diff else subject.modules
    sends = [
        (receiver, subject.latest(send))
        for module in modules
        for (_, _, receiver), ops in module.derived(Rendezvous).sends.items()
        for send in ops
    ]
    edges = {link: edge for edge in routing.edges for link in edge.links} if sends else {}
    absent = "added" if side == "before" else "removed"
    for instance in (instance for instance in stage.holders if instance.side in ("", side)):
        for receiver, send in sends:
            item = instance.outline.wiring.item_of.get(send)
            if item is None or any(link.kind == "transfer" and link.status != absent for link in item.outputs):
                continue
            devices = item.on(side).placement.devices
            for link in item.inputs if crosses(devices, (receiver,)) else ():
                if link.value and link.kind != "control" and link.status != absent:
                    yield devices, (receiver,), link.value, (link, edges.get(link))
