"""The badges of a scene: constants, variable reads and shared values, each on the element that uses it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from passlens.ir import Operation
from passlens.scene.display.differences import STATUS_OF_SIDE, combine, contrast_titles, only_side, strongest
from passlens.scene.display.edges import op_of
from passlens.scene.display.labels import WIDEST, Labels
from passlens.scene.display.palette import NEUTRAL
from passlens.scene.display.shapes import Shape, Shapes, element_id
from passlens.scene.display.wiring import Link, Wiring
from passlens.scene.graph.boxes import Graph
from passlens.scene.graph.naming import constant_text, name_of, origin, value_name
from passlens.scene.graph.trace import Pin, Trace, Vertex
from passlens.scene.model import Badge, Label, Status
from passlens.wording import counted, tail

_MOST_CONSTANTS = 5
_MOST_OWN = 16


@dataclass
class Named:
    """What one badge stands for."""

    graph: Graph
    vertices: list[Vertex]
    links: list[Link]


def name_badges(shapes: Shapes, wiring: Wiring, shape: Shape) -> dict[str, Named]:
    """By the id of each badge. The constants that a condition's text spells out go by the id of its pin."""
    constants, others = [], []
    for (vertex, port), links in wiring.badges.get(shape, {}).items():
        trace, own = links[0].origin.trace, links[0].origin.vertex
        graph = shapes.graph_of[trace]
        id = element_id("b", shape.id, graph.prefix, graph.key(vertex), port)
        if own not in trace.badges:
            others.append((id, Named(graph, [], links)))
        elif trace.badges[own]:
            variables = (
                graph.latest(one) for use in trace.uses(own) if (one := trace.producer(use.source)) in trace.badges
            )
            others.append((id, Named(graph, [vertex, *variables], links)))
        elif _is_in_text(shape, own):
            others.append((shape.id, Named(graph, [vertex], links)))
        else:
            constants.append((id, Named(graph, [vertex], links)))
    if len(constants) > (_MOST_CONSTANTS if not shape.is_closed or shape.vertex else 1):
        constants = _gathered(shape, "constants", constants)
    graph = shape.graph
    own_constants = [
        (element_id("b", shape.id, graph.key(vertex)), Named(_graph_of(shapes, vertex, graph), [vertex], []))
        for vertex in wiring.own_constants.get(shape, ())
    ]
    found: dict[str, Named] = {}
    for id, named in (
        *constants,
        *others,
        *(own_constants if len(own_constants) <= _MOST_OWN else _gathered(shape, "own", own_constants)),
    ):
        if id in found:
            found[id].vertices += named.vertices
            found[id].links += named.links
        else:
            found[id] = Named(named.graph, list(named.vertices), list(named.links))
    return found


def _graph_of(shapes: Shapes, vertex: Vertex, default: Graph) -> Graph:
    return next((loose.graph for loose in shapes.loose if loose.vertex is vertex), default)


def _gathered(shape: Shape, word: str, badges: list[tuple[str, Named]]) -> list[tuple[str, Named]]:
    """As one badge, but for a few that a diff changed."""
    changed = [(id, named) for id, named in badges if named.vertices[0] in named.graph.statuses]
    kept = changed if len(changed) <= _MOST_CONSTANTS and not shape.is_closed else []
    return [
        *kept,
        *(
            (element_id("b", shape.id, word, named.graph.prefix), named)
            for id, named in badges
            if (id, named) not in kept
        ),
    ]


def _is_in_text(shape: Shape, constant: Vertex) -> bool:
    pin = shape.vertex
    if not (isinstance(pin, Pin) and pin.role in ("condition", "index") and isinstance(constant, Operation)):
        return False
    text = constant_text(constant)
    return text is not None and (text in pin.title or (pin.role == "index" and text == "1"))


def make_badge(labels: Labels, shape: Shape, id: str, named: Named) -> Badge:
    graph, subject, links = named.graph, named.graph.subject, named.links
    first = links[0] if links else None
    sides = {link.side for link in links} or {trace.side for one in named.vertices for trace, _ in graph.sides_of(one)}
    side = only_side(subject, sides)
    texts = {trace.side: _label(labels, shape, trace, named) for trace in graph.traces if trace.side in sides}
    status: Status = strongest(graph.statuses.get(vertex, "") for vertex in named.vertices)
    if side and len(shape.graph.traces) > 1:
        status = STATUS_OF_SIDE[side]
    label, by_side = combine(texts, contrast_titles(texts) if status else None)
    is_read = bool(first and first.origin.trace.badges.get(first.origin.vertex))
    source = first.origin.shape if first and not named.vertices else None
    return Badge(
        id=id,
        label=label,
        sides=by_side,
        op=subject.key(op_of(named.vertices[0] if named.vertices else links[0].source)),
        ops=tuple(dict.fromkeys(keys_of(graph, named.vertices))),
        status=status,
        side=side,
        kind="shared" if source else "read" if is_read else "constant",
        source=source.id if source else None,
        crossing=any(link.crossing for link in links if link.side == "after" or side),
    )


def keys_of(graph: Graph, vertices: list[Vertex]) -> Iterator[str]:
    for trace in graph.traces:
        for own in graph.own(trace, vertices):
            yield from map(graph.subject.key, trace.parts(own))


def _label(labels: Labels, shape: Shape, trace: Trace, named: Named) -> Label:
    own = named.graph.own(trace, named.vertices)
    link = next((link for link in named.links if link.side == trace.side), None)
    if not own:
        assert link
        value, source = link.origin.value, link.origin.vertex
        name = source.title if isinstance(source, Pin) and source.role == "variable" else None
        name = name or (value_name(link.origin.trace, value) if value else op_of(source).name)
        return labels.badge(link.origin.trace, op_of(source), f"↳ {name}")
    op = own[0]
    assert isinstance(op, Operation)
    if trace.badges[op]:
        holder, source = origin(trace, op.operands[0])
        variable = op_of(holder.producer(source))
        name = name_of(holder.module, variable) or name_of(trace.module, op) or op.operands[0].name
        return labels.badge(trace, op, f"read {tail(name, WIDEST - 6)}")
    if len(named.vertices) > 1:
        noun = "constant" if not named.links or not shape.is_closed else "outer constant"
        title = "gives " * (not named.links) + counted(len(own), noun)
        texts = (constant_text(one) or one.name for one in own[:20] if isinstance(one, Operation))
        return Label(title, tooltip="\n".join((title, *texts)), colour=NEUTRAL)
    is_initial = isinstance(shape.vertex, Pin) and shape.vertex.role in ("variable", "next", "result")
    label = labels.constant(trace, op, "= {}" if is_initial else "const {}" if link else "gives const {}")
    if link and shape.is_open and link.user in link.trace.plumbing:
        name = (name_of(trace.module, op) or "").rpartition("/")[2]
        return replace(label, title=f"unused {label.title.replace('const', f'{name} =', 1) if name else label.title}")
    return label
