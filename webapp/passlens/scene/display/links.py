"""Each input of what is in sight, followed past plumbing to the shape that gives it."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from passlens.analysis.placement import crosses
from passlens.ir import Operation, Value
from passlens.scene.display.shapes import Producer, Shape, Shapes
from passlens.scene.graph.trace import Pin, Trace, Use, Vertex
from passlens.scene.model import EdgeKind

UNUSED = "unused"
_BYTES_PER_LINK = 400


@dataclass(eq=False, slots=True)
class Link:
    """One use of a value, on one side of a diff. Views of one tree share those that they show alike."""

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
    port: object
    """Which of its source's values it carries."""
    is_badge: bool
    tag: str = ""
    """What its edge says where that ends on a box."""

    @property
    def side(self) -> str:
        return self.trace.side

    @property
    def crossing(self) -> bool:
        return self.kind != "control" and any(map(crosses, self.devices, self.devices[1:]))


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


class _KnownBundles(dict[tuple[Shape, Trace], tuple[dict[Shape, Bundle], dict[int, list[Link]]]]):
    """For a closed group's side: its bundles by their source, and its other inputs by their places."""


class _KnownInputs(dict[Shape, list[Link]]):
    """Those of nodes and open boxes."""


def find_links(shapes: Shapes) -> tuple[list[Link], dict[tuple[Shape, Shape], list[Bundle]]]:
    """The single links, and the bundles by their ends. Neither order depends on what earlier views showed."""
    places = {shape: place for place, shape in enumerate(shapes.all)}
    links: list[Link] = []
    bundles: dict[tuple[Shape, Shape], list[Bundle]] = {}
    for shape in shapes.all:
        if not shape.is_closed:
            links += _inputs_of(shapes, shape)
            continue
        for trace in shape.graph.traces:
            single, by_source = _inputs_of_closed(shapes, shape, trace, places)
            links += single
            for source in sorted(by_source, key=places.__getitem__):
                bundles.setdefault((source, shape), []).append(by_source[source])
    bundled = (link for alike in bundles.values() for bundle in alike for link in bundle.links)
    return [*links, *_inputs_of_plumbing(shapes, links, bundled)], bundles


def _inputs_of_closed(
    shapes: Shapes, target: Shape, trace: Trace, in_sight: Container[Shape]
) -> tuple[list[Link], dict[Shape, Bundle]]:
    assert target.box
    known, inputs = shapes.tree.derived(_KnownBundles), shapes.tree.inputs(target.box, trace)
    if (target, trace) not in known:
        known[target, trace] = {}, {place: [] for place in range(len(inputs))}
        shapes.tree.weight += _BYTES_PER_LINK * len(inputs)
    earlier, others = known[target, trace]
    bundles = {source: bundle for source, bundle in earlier.items() if source in in_sight}
    pending = chain(others, *(bundle.places for source, bundle in earlier.items() if source not in bundles))
    single: dict[int, list[Link]] = {}
    for place in sorted(pending):
        if (links := others.get(place)) and _still_hold(shapes, links):
            single[place] = links
            continue
        links = _links(shapes, trace, *inputs[place], target)
        origin = links[0].origin
        if origin.shape and origin.shape.is_closed_fold and origin.shape is not target and not origin.through:
            bundle = bundles.get(origin.shape) or bundles.setdefault(origin.shape, Bundle())
            bundle.places.append(place)
            bundle.links += links
            (bundle.badges if links[0].is_badge else bundle.lines.setdefault(links[0].kind, [])).append(links[0])
        else:
            single[place] = links
    known[target, trace] = bundles, single
    return list(chain.from_iterable(single.values())), bundles


def _still_hold(shapes: Shapes, links: list[Link]) -> bool:
    """Whether these links of an earlier view pass no plumbing, and come from shapes that are as they were."""
    for link in links:
        trace, vertex, _, shape, through = link.origin
        if through or shapes.holder(trace, vertex) is not shape or vertex in trace.plumbing or type(vertex) is Pin:
            return False
    return bool(links)


def _inputs_of(shapes: Shapes, shape: Shape) -> list[Link]:
    known = shapes.tree.derived(_KnownInputs)
    if shape in shapes.promoted or shape.is_pin:  # Their inputs depend on more than where those lie.
        return list(_trace_inputs(shapes, shape))
    if not _still_hold(shapes, known.get(shape, [])):
        known[shape] = list(_trace_inputs(shapes, shape))
    return known[shape]


def _trace_inputs(shapes: Shapes, shape: Shape) -> Iterator[Link]:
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
            found.append(replace(link, target=box, tag="" if shapes.tree.root.graph.neighbours else UNUSED))
            reached.update(_entry(link, around) for around in (box, *box.ancestors()))
    return found


def _entry(link: Link, box: Shape) -> tuple[object, ...]:
    return link.origin.trace, link.origin.vertex, link.port, box


def _links(shapes: Shapes, trace: Trace, user: Vertex, use: Use, target: Shape) -> list[Link]:
    links = []
    for origin in shapes.origins(use):
        is_placed = trace.placements.devices or origin.trace.placements.devices
        # The edges of a call graph carry no values.
        devices = _devices_on_way(shapes, origin, trace, user, use) if is_placed and not target.graph.names else []
        graph = shapes.graph_of.get(origin.trace) or target.graph
        source, is_badge = graph.latest(origin.vertex), use.kind != "control" and _is_badge(origin, target)
        port = _port(origin.value)
        links.append(Link(origin, source, trace, user, target, use.kind, use.user, devices, port, is_badge))
    return links


def _devices_on_way(shapes: Shapes, origin: Producer, trace: Trace, user: Vertex, use: Use) -> list[tuple[str, ...]]:
    taker = use.user if isinstance(user, Pin) and user.owner is None and use.user else user
    steps = [(origin.trace, origin.vertex), (trace, taker)]
    if origin.through:  # An open loop or call is seen through, and its own device with it.
        steps[1:1] = [(one, vertex) for one, vertex in reversed(origin.through) if vertex in one.plumbing]
    devices = []
    for one, vertex in steps:
        if not isinstance(vertex, Pin) and (placed := one.placements.of(vertex).devices):
            devices.append(placed)
    if isinstance(origin.vertex, Pin) and len(devices) == 1 and not isinstance(user, Pin):
        devices[:0] = [one for one in _devices_behind(shapes, origin) if crosses(one, devices[0])][:1]
    return devices


def _is_badge(origin: Producer, target: Shape) -> bool:
    """A variable's value that goes from one closed group to another is rather a part of the flow between them."""
    if origin.vertex not in origin.trace.badges:
        return False
    is_read = isinstance(origin.vertex, Operation) and origin.vertex.traits.loads
    return not (is_read and origin.shape is not None and origin.shape.is_closed and target.is_closed)


def _port(value: Value | None) -> object:
    if value is None or value.block or value.control:
        return None
    return value.name.partition(":")[2] if value.index is None else value.index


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
