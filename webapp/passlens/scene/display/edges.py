"""The edges of a scene, and its ways out of a focus view."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from passlens.ir import Operation
from passlens.ir.types import parse_type
from passlens.scene.annotations import EDGE_MARKS
from passlens.scene.display.differences import STATUS_OF_SIDE, only_side, split_by_side
from passlens.scene.display.links import Link
from passlens.scene.display.memo import Memo
from passlens.scene.display.palette import Palette
from passlens.scene.display.shapes import Shape, element_id
from passlens.scene.display.wiring import Wiring
from passlens.scene.folding.tree import Tree
from passlens.scene.graph.trace import Pin, Vertex
from passlens.scene.model import Edge, EdgeKind, Outside, Side, Status
from passlens.scene.subject import OpOrArg, Subject
from passlens.wording import counted, head

_MOST_TYPES = 8
_SAMPLE = 64
_KINDS = {"data": "", "control": "control", "back": "back edge", "transfer": "send to receive"}

Ends = tuple[Shape, Shape, EdgeKind]


class _KnownEdges(Memo[Ends, list[tuple[Edge, list[Link]]]]):
    pass


def make_edges(tree: Tree, wiring: Wiring, palette: Palette) -> Iterator[tuple[Edge, list[Link]]]:
    def make(ends: Ends) -> list[tuple[Edge, list[Link]]]:
        return list(_edges_between(tree.root.graph.subject, palette, *ends, wiring.edges[ends]))

    known = tree.derived(_KnownEdges)
    return chain.from_iterable(known.get(ends, links, make) for ends, links in wiring.edges.items())


def _edges_between(
    subject: Subject, palette: Palette, source: Shape, target: Shape, kind: EdgeKind, links: list[Link]
) -> Iterator[tuple[Edge, list[Link]]]:
    """In a diff, one for each side that has uses of its own."""
    is_one_format = len({module.format for module in subject.modules}) == 1

    def identity(link: Link) -> tuple[object, ...]:
        return link.source, link.target.graph.latest(link.user), is_one_format and link.port

    by_side = split_by_side(subject, links, lambda link: link.side, identity)
    is_summary = source.is_closed_fold or target.is_closed_fold or target.is_open
    if is_summary and len(by_side) > 1:  # One line says that something changed; the groups' counts say the rest.
        yield _edge(subject, palette, source, target, kind, links, "changed", ""), links
        return
    # A callee that only one side runs did not itself change.
    is_within_callee = len(target.graph.traces) == 1 and source.graph is target.graph
    for side, alike in by_side.items():
        status = "" if is_within_callee else STATUS_OF_SIDE[side]
        yield _edge(subject, palette, source, target, kind, alike, status, side), alike


def _edge(
    subject: Subject,
    palette: Palette,
    source: Shape,
    target: Shape,
    kind: EdgeKind,
    links: list[Link],
    status: Status,
    side: Side,
) -> Edge:
    latest = [link for link in links if link.side == "after"] or links
    values = list(dict.fromkeys(link.origin.value for link in latest[:_SAMPLE]))
    data = [value for value in values if value and not value.control]
    types = tuple(dict.fromkeys(head(value.type, 200) for value in data if value.type))[:_MOST_TYPES]
    crossing = [link.side for link in links if link.crossing]
    name = head(data[0].name, 80) if len(values) == len(data) == 1 else ""
    across = f"{crossing.count('after'):,} " * (len(latest) > 1) + "across devices" if "after" in crossing else ""
    words = (counted(len(latest), "edge") * (len(latest) > 1), status, _KINDS[kind], across, name)
    passed = dict.fromkeys(one.name for _, one in latest[0].origin.through if isinstance(one, Operation))
    by_way_of = f"through {', '.join(reversed(passed))}" if passed and len(latest) == 1 else ""
    listed = types if len(types) == 1 else [parse_type(type).short for type in types]
    return Edge(
        id=element_id("e", source.id, target.id, kind, side),
        source=source.id,
        target=target.id,
        kind=kind,
        uses=len(latest),
        status=status,
        side=side or only_side(subject, (link.side for link in links)),
        crossing="after" in crossing,
        crossed="before" in crossing,
        types=types,
        value=name,
        tag=_tag(latest) if target.is_open else "",
        mark=_mark(palette, latest[:_SAMPLE]),
        tooltip="\n".join(filter(None, (", ".join(filter(None, words)), *listed, by_way_of))) or "data",
        source_op=subject.key(op_of(latest[0].source)),
        target_op=subject.key(op_of(latest[0].user)),
    )


def _tag(links: list[Link]) -> str:
    tags = list(dict.fromkeys(link.tag for link in links))
    return tags[0] if len(tags) == 1 else "" if "" in tags else f"{tags[0]}, …"


def _mark(palette: Palette, links: list[Link]) -> str:
    """What plugins say, and any device that the value only passes through."""
    marks: list[str | None] = []
    markers = [EDGE_MARKS[key] for key in EDGE_MARKS]
    for link in links:
        value, devices = link.origin.value, link.devices
        if len(devices) > 2 and link.crossing:
            between = (one[0] for one in devices[1:-1] if one not in (devices[0], devices[-1]))
            marks += (f"via {palette.short.get(device, device)}" for device in between)
        if value and link.op and not value.control:
            marks += [mark(link.trace.module, value, link.op) for mark in markers]
    return head(", ".join(dict.fromkeys(filter(None, marks))), 40)


def make_outside(subject: Subject, wiring: Wiring) -> Iterator[Outside]:
    for (shape, outgoing), far in wiring.outside.items():
        items = list(dict.fromkeys(subject.latest(op_of(vertex)) for _, vertex in far))
        names = tuple(item.name if isinstance(item, Operation) else "an argument" for item in items)
        yield Outside(shape.id, outgoing, names, subject.key(items[0]))


def op_of(vertex: Vertex) -> OpOrArg:
    return vertex.op if isinstance(vertex, Pin) else vertex
