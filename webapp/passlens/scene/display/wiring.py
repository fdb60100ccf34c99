"""How each input of what is in sight is shown: as an edge, as a badge, or by a name with no line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field, replace

from passlens.ir import Operation
from passlens.ir.types import Type, parse_type
from passlens.scene.display.links import UNUSED, Bundle, Link, find_links
from passlens.scene.display.shapes import Shape, Shapes
from passlens.scene.graph.boxes import FOLDS, Graph
from passlens.scene.graph.naming import shared_name
from passlens.scene.graph.trace import Pin, Trace, Vertex
from passlens.scene.model import EdgeKind

_SOME_USERS = 4
_MANY_USERS = 6
_LARGE_BOX = 24
_MOST_TAGS = 4
_MOST_INPUTS = 8


@dataclass
class Wiring:
    edges: dict[tuple[Shape, Shape, EdgeKind], list[Link]] = field(default_factory=dict)
    badges: dict[Shape, dict[tuple[Vertex, object], list[Link]]] = field(default_factory=dict)
    """By user, then by the value that each names."""
    named: dict[Shape, list[Link]] = field(default_factory=dict)
    """Inputs from pins that the user's own text names: a loop's counter, a variable in a condition."""
    given_away: dict[Shape, list[tuple[Graph, Vertex]]] = field(default_factory=dict)
    """The constants and reads that lie in a box and are used only outside it."""
    outside: dict[tuple[Shape, bool], list[tuple[Trace, Vertex]]] = field(default_factory=dict)
    """What a focus view leaves out, by the shape that it is joined to and whether it is a user."""


def wire(shapes: Shapes) -> Wiring:
    wiring = Wiring()
    links, bundles = find_links(shapes)
    lines: dict[tuple[Shape, Vertex, object], list[Link]] = {}
    for link in links:
        source, target, trace = link.origin.shape, link.target, link.origin.trace
        if link.is_badge:
            if not (target.is_closed and source is target):
                _add_badge(wiring, link)
        elif source is None:
            wiring.outside.setdefault((target, False), []).append((trace, link.origin.vertex))
        elif _is_named(source, target):
            wiring.named.setdefault(target, []).append(link)
        elif _needs_line(link, source):
            lines.setdefault((source, link.source, link.port), []).append(link)
    inputs = Counter(
        box
        for (source, *_), alike in lines.items()
        if _is_plain_input(source, alike[0])
        for box in {box for link in alike for box in link.target.ancestors()} - set(source.ancestors())
    )
    crowded = {box for box, count in inputs.items() if count > _MOST_INPUTS}
    for (source, *_), alike in lines.items():
        _add_lines(wiring, source, alike, crowded if crowded and _is_plain_input(source, alike[0]) else ())
    for (source, target), sides in bundles.items():
        for bundle in sides:
            _add_bundle(wiring, source, target, bundle)
    _thin_out_tags(wiring)
    _find_given_away(shapes, wiring)
    _find_users_outside(shapes, wiring)
    return wiring


def _is_named(source: Shape, target: Shape) -> bool:
    if not isinstance(source.vertex, Pin):
        return False
    is_condition = isinstance(target.vertex, Pin) and target.vertex.role == "condition"
    in_condition = is_condition and source.vertex.role == "variable" and source.parent is target.parent
    return (source.vertex.role == "index" or in_condition) and source is not target


def _needs_line(link: Link, source: Shape) -> bool:
    """Not within one shape, unless an op uses its own result, nor where a box already says it."""
    target = link.target
    if source is target:
        return not source.box and link.origin.vertex is link.user and not link.origin.through
    return link.kind == "back" or not (source.lies_in(target) or (link.kind == "control" and target.lies_in(source)))


def _add_badge(wiring: Wiring, link: Link) -> None:
    wiring.badges.setdefault(link.target, {}).setdefault((link.source, link.port), []).append(link)


def _add_bundle(wiring: Wiring, source: Shape, target: Shape, bundle: Bundle) -> None:
    for link in bundle.badges:
        _add_badge(wiring, link)
    for kind, links in bundle.lines.items():
        wiring.edges.setdefault((source, target, kind), []).extend(links)


def _add_lines(wiring: Wiring, source: Shape, links: list[Link], crowded: Container[Shape]) -> None:
    """The uses of one value. If a box uses it all over, one edge leads to the box, and badges name it inside.

    The `crowded` boxes take too many inputs like this one to wire them.
    """
    by_box: dict[Shape | None, list[Link]] = {}
    can_share = (len(links) >= _SOME_USERS or bool(crowded) or _is_storage(links[0])) and not _is_fold(source)
    # An edge cannot end on a box that its own side of a diff lacks.
    lacking = (box for link in links for box in link.target.ancestors() if not _is_on_side(box, link.side))
    around = {*source.ancestors(), *lacking} if can_share else set()
    for link in links:
        if can_share and link.kind == "data" and not (link.target.is_open or _is_fold(link.target)):
            entered = [box for box in link.target.ancestors() if box not in around and not _is_fold(box)]
            by_box.setdefault(entered[-1] if entered else None, []).append(link)
        else:
            wiring.edges.setdefault((source, link.target, link.kind), []).append(link)
    for box, inside in by_box.items():
        is_shared = box in crowded or _is_shared(source, box, inside)
        for link in inside:
            if is_shared:
                link = replace(link, tag=f"↳ {shared_name_of(link)}")
                _add_badge(wiring, link)
            if box or not is_shared:
                wiring.edges.setdefault((source, box if box and is_shared else link.target, link.kind), []).append(link)


def _is_shared(source: Shape, box: Shape | None, links: list[Link]) -> bool:
    """What an op computes is the flow that the reader follows, so it takes more users to give up its lines."""
    users, is_input = len({link.target for link in links}), _is_input(links[0])
    if box is None:
        is_scalar = _type_of(links[0]).shape == ()
        return (is_input or is_scalar) and not source.box and users >= _MANY_USERS
    is_in_loop = any(one.box and one.box.kind == "while" for one in links[0].target.ancestors() if one.lies_in(box))
    is_far = is_in_loop or (is_input and box.box is not None and len(box.box.members) > _LARGE_BOX)
    return users >= (_SOME_USERS if is_input else _MANY_USERS) or (is_far and _is_storage(links[0]))


def _is_input(link: Link) -> bool:
    """It is an argument, a variable's value, or made from nothing but constants."""
    trace, vertex = link.origin.trace, link.origin.vertex
    if not isinstance(vertex, Operation) or vertex.traits.loads:
        return True
    return all(trace.producer(value) in trace.badges for value in vertex.operands)


def _is_plain_input(source: Shape, link: Link) -> bool:
    return not (source.box or source.is_pin) and link.kind == "data" and _is_input(link)


def _thin_out_tags(wiring: Wiring) -> None:
    """Where a box shares many inputs, the badges inside say all that their edges to its border would.

    A buffer's edge goes too. It would say nothing of the order in which loops write and read it, and disturb that.
    """
    by_box: dict[Shape, list[tuple[Shape, Shape, EdgeKind]]] = {}
    for (source, box, kind), links in wiring.edges.items():
        if box.is_open and all(link.tag not in ("", UNUSED) and _is_plain_input(source, link) for link in links):
            by_box.setdefault(box, []).append((source, box, kind))
    for keys in by_box.values():
        for key in keys:
            if len(keys) > _MOST_TAGS or _type_of(wiring.edges[key][0]).container:
                del wiring.edges[key]


def shared_name_of(link: Link) -> str:
    source = link.origin.vertex
    if isinstance(source, Pin):
        return source.title.removeprefix("↻ ")
    return shared_name(link.origin.trace, link.origin.value) if link.origin.value else source.name


def _is_storage(link: Link) -> bool:
    """A buffer or a handle, which ops only point at."""
    return _type_of(link).handle or bool(_type_of(link).container)


def _type_of(link: Link) -> Type:
    return parse_type(link.origin.value.type if link.origin.value else None)


def _is_on_side(shape: Shape, side: str) -> bool:
    graph, members = shape.graph, [shape.vertex] if shape.vertex else shape.box.members if shape.box else []
    return not graph.versions or any(
        one in graph.versions[trace] for trace in graph.traces if trace.side == side for one in members
    )


def _is_fold(shape: Shape) -> bool:
    return shape.box is not None and shape.box.kind in FOLDS


def _find_given_away(shapes: Shapes, wiring: Wiring) -> None:
    seen_in = {
        (link.origin.trace, part, box)
        for shape, badges in wiring.badges.items()
        for links in badges.values()
        for link in {link.side: link for link in links}.values()
        for part in link.origin.trace.badge_parts(link.origin.vertex)
        for box in (shape, *shape.ancestors())
    }
    for graph, vertex, box in shapes.loose:
        sides = list(graph.sides_of(vertex))
        if box and all(own in trace.badges and (trace, own, box) not in seen_in for trace, own in sides):
            trace, own = sides[0]
            if not all(user in trace.badges for user in trace.users[own]):
                wiring.given_away.setdefault(box, []).append((graph, vertex))


def _find_users_outside(shapes: Shapes, wiring: Wiring) -> None:
    for graph in shapes.drawn:
        for trace, own in (side for vertex in dict.fromkeys(graph.neighbours) for side in graph.sides_of(vertex)):
            origins = (origin for use in trace.uses(own) if own not in trace.plumbing for origin in shapes.origins(use))
            for origin in origins:
                if origin.shape and origin.vertex not in origin.trace.badges:
                    wiring.outside.setdefault((origin.shape, True), []).append((trace, own))
