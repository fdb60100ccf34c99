"""Each input of what is in sight, followed past plumbing to the shape that gives it."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise

from passlens.analysis.placement import crosses
from passlens.ir import Operation
from passlens.scene.display.shapes import Producer, Shape, Shapes
from passlens.scene.graph.trace import Pin, Trace, Use, Vertex
from passlens.scene.model import Edge, EdgeKind

UNUSED = "unused"
_BYTES_PER_LINK = 400


@dataclass(eq=False, slots=True)
class Link:
    """One use of a value, on one side of a diff."""

    origin: Producer
    source: Vertex
    """As the graph has it, so the same on both sides."""
    trace: Trace
    user: Vertex
    target: Shape
    kind: EdgeKind
    op: Operation | None
    """The op that has the value as an operand."""
    devices: list[tuple[str, ...]]
    """Those of the placed ops on the way, from the producer to the user."""
    tag: str = ""
    """What its edge says where that ends on a box."""

    @property
    def side(self) -> str:
        return self.trace.side

    @property
    def crossing(self) -> bool:
        return self.kind != "control" and any(crosses(*hop) for hop in pairwise(self.devices))

    @property
    def is_badge(self) -> bool:
        """A variable's value that goes from one closed group to another is rather a part of the flow between them."""
        source, op = self.origin.shape, self.origin.vertex
        if op not in self.origin.trace.badges or self.kind == "control":
            return False
        is_read = isinstance(op, Operation) and op.traits.loads
        return not (is_read and source is not None and source.is_closed and self.target.is_closed)

    @property
    def port(self) -> object:
        """Which of its source's values it carries."""
        value = self.origin.value
        if value is None or value.block or value.control:
            return None
        return value.name.partition(":")[2] if value.index is None else value.index


@dataclass(eq=False)
class Bundle:
    """The links straight from one closed fold to a closed group, on one side.

    They are most of a large graph's links, and are kept from view to view for as long as both ends stay closed.
    """

    places: list[int] = field(default_factory=list)
    """Among the target's inputs."""
    links: list[Link] = field(default_factory=list)
    lines: dict[EdgeKind, list[Link]] = field(default_factory=dict)
    badges: list[Link] = field(default_factory=list)
    edges: dict[EdgeKind, Edge] = field(default_factory=dict)
    """What its lines were made into."""


class _KnownBundles(dict[tuple[Shape, Trace], tuple[dict[Shape, Bundle], list[int]]]):
    """For a closed group's side: its bundles by their source, and the places of its other inputs."""


def find_links(shapes: Shapes) -> tuple[list[Link], dict[tuple[Shape, Shape], list[Bundle]]]:
    """The single links, and the bundles by their ends. Neither order depends on what earlier views showed."""
    places = {shape: place for place, shape in enumerate(shapes.all)}
    links: list[Link] = []
    bundles: dict[tuple[Shape, Shape], list[Bundle]] = {}
    for shape in shapes.all:
        for trace in shape.graph.traces if shape.is_closed else ():
            single, by_source = _inputs_of_closed(shapes, shape, trace, places)
            links += single
            for source in sorted(by_source, key=places.__getitem__):
                bundles.setdefault((source, shape), []).append(by_source[source])
        links += () if shape.is_closed else _inputs_of(shapes, shape)
    bundled = (link for alike in bundles.values() for bundle in alike for link in bundle.links)
    return [*links, *_inputs_of_plumbing(shapes, links, bundled)], bundles


def _inputs_of_closed(
    shapes: Shapes, target: Shape, trace: Trace, in_sight: Container[Shape]
) -> tuple[list[Link], dict[Shape, Bundle]]:
    assert target.box
    known, inputs = shapes.tree.derived(_KnownBundles), shapes.tree.inputs(target.box, trace)
    if (target, trace) not in known:
        known[target, trace] = {}, list(range(len(inputs)))
        shapes.tree.weight += _BYTES_PER_LINK * len(inputs)
    earlier, others = known[target, trace]
    bundles = {source: bundle for source, bundle in earlier.items() if source in in_sight}
    pending = chain(others, *(bundle.places for source, bundle in earlier.items() if source not in bundles))
    single, others = [], []
    for place in sorted(pending):
        links = list(_links(shapes, trace, *inputs[place], target))
        origin = links[0].origin
        if origin.shape and origin.shape.is_closed_fold and origin.shape is not target and not origin.through:
            bundle = bundles.get(origin.shape) or bundles.setdefault(origin.shape, Bundle())
            bundle.places.append(place)
            bundle.links += links
            (bundle.badges if links[0].is_badge else bundle.lines.setdefault(links[0].kind, [])).append(links[0])
        else:
            single += links
            others.append(place)
    known[target, trace] = bundles, others
    return single, bundles


def _inputs_of(shapes: Shapes, shape: Shape) -> Iterator[Link]:
    graph = shape.graph
    for trace, own in graph.sides_of(shape.vertex) if shape.vertex else ():
        holder = shapes.pins_of(shape, trace.side) or trace
        for use in holder.uses_as_node(own) if shape in shapes.promoted else holder.uses(own):
            yield from _links(shapes, trace, own, use, shape)
    for trace, op in shapes.spelled.get(shape, ()):
        for use in trace.uses(op):
            yield from _links(shapes, trace, op, use, shape)


def _inputs_of_plumbing(shapes: Shapes, links: list[Link], bundled: Iterable[Link]) -> list[Link]:
    """Its control inputs lead to what stands for it. So does a value that it takes in and nothing uses."""
    loose = [(trace, own, box) for graph, vertex, box in shapes.loose for trace, own in graph.sides_of(vertex)]
    reads = ((trace, own, box) for trace, own, box in loose if box and own in trace.badges)
    links = links + [
        one for trace, own, box in reads for use in trace.uses(own) for one in _links(shapes, trace, own, use, box)
    ]
    passed = {step for link in links for step in link.origin.through}
    found: list[Link] = []
    unused: list[Link] = []
    for trace, own, _ in loose:
        for shape in shapes.stand_ins(trace, own)[:1] if own in trace.plumbing else ():
            for use in trace.uses(own):
                if use.kind != "data":
                    found += _links(shapes, trace, own, use, shape)
                elif shape.is_open and (trace, own) not in passed:
                    unused += _links(shapes, trace, own, use, shape)
    # From the innermost box outwards, so that one edge serves for all the boxes that it enters.
    unused.sort(key=lambda link: -sum(1 for _ in link.target.ancestors()))
    arriving = chain(links, bundled) if unused else ()
    reached = {_entry(link, box) for link in arriving for box in (link.target, *link.target.ancestors())}
    for link in unused:
        box = link.target
        box = box.parent if box.parent and box.box and box.box.kind == "branch" else box
        if _entry(link, box) not in reached and not (link.origin.shape and link.origin.shape.lies_in(box)):
            link.target, link.tag = box, "" if shapes.tree.root.graph.neighbours else UNUSED
            found.append(link)
            reached.update(_entry(link, around) for around in (box, *box.ancestors()))
    return found


def _entry(link: Link, box: Shape) -> tuple[object, ...]:
    return link.origin.trace, link.origin.vertex, link.port, box


def _links(shapes: Shapes, trace: Trace, user: Vertex, use: Use, target: Shape) -> Iterator[Link]:
    for origin in shapes.origins(use):
        devices: list[tuple[str, ...]] = []
        is_call_graph = bool(target.graph.names)  # Its edges carry no values.
        if (trace.placements.devices or origin.trace.placements.devices) and not is_call_graph:
            # An open loop or call is seen through, and its own device with it.
            between = [(one, vertex) for one, vertex in reversed(origin.through) if vertex in one.plumbing]
            taker = use.user if isinstance(user, Pin) and user.owner is None and use.user else user
            steps = [(origin.trace, origin.vertex), *between, (trace, taker)]
            placed = (one.placements.of(vertex) for one, vertex in steps if not isinstance(vertex, Pin))
            devices = [placement.devices for placement in placed if placement.devices]
            if isinstance(origin.vertex, Pin) and len(devices) == 1 and not isinstance(user, Pin):
                devices[:0] = [one for one in _devices_behind(shapes, origin) if crosses(one, devices[0])][:1]
        graph = shapes.graph_of.get(origin.trace) or target.graph
        yield Link(origin, graph.latest(origin.vertex), trace, user, target, use.kind, use.user, devices)


def _devices_behind(shapes: Shapes, start: Producer) -> Iterator[tuple[str, ...]]:
    """A pin with no device of its own has those of the ops that give it its values."""
    pins = [(start.trace, start.vertex)]
    for trace, pin in pins:
        assert isinstance(pin, Pin)
        following = [Use(trace, one) for one in pin.follows if pin.role == "variable"]
        for origin in (origin for use in (*trace.uses(pin), *following) for origin in shapes.origins(use)):
            if not isinstance(origin.vertex, Pin):
                yield origin.trace.placements.of(origin.vertex).devices
            elif (origin.trace, origin.vertex) not in pins:
                pins.append((origin.trace, origin.vertex))
