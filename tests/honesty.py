"""Checks a drawing against the IR itself: no op or edge is lost, counted twice or invented."""

from collections import Counter
from xml.etree import ElementTree

from passlens.analysis.dataflow import Dataflow, definer, is_token
from passlens.analysis.dialects import WRAPPERS
from passlens.ir import Operation
from passlens.scene.opening import BUDGET


def check(drawing):
    scene = drawing.scene
    assert len(scene.elements) <= BUDGET
    assert drawing.layout.failure is None
    _each_item_is_held_once(scene)
    for instance, holders in scene.stage.holders.items():
        versions = scene.subject.versions.get(scene.subject.name_of(instance.function))
        for function in filter(None, (versions.after, versions.before) if versions else ()):
            if function.roots and not scene.state.focus:
                _each_op_and_use_shows(scene, instance, holders, function)
    _no_edge_is_invented(scene)
    _the_svg_has_it_all(drawing)


def _each_item_is_held_once(scene):
    held = Counter()
    for element in scene.elements:
        items = (
            element.branch.members
            if not element.is_open
            else [element.item]
            if element.item and element.item.frame
            else []
        )
        held.update((element.branch.instance, item) for item in items)
    assert held == Counter((one, item) for one in scene.stage.holders for item in one.outline.wiring.items)
    things = Counter((one, thing) for one, item in held for thing in (item.thing, *item.riders))
    assert [thing for thing, times in things.items() if times > 1] == []


def _each_op_and_use_shows(scene, instance, holders, function):
    subject, wiring = scene.subject, instance.outline.wiring
    dataflow = subject.module_of(function.roots[0]).derived(Dataflow)
    ends = dataflow.ends
    drawn = {}
    for edge in scene.edges:
        drawn.setdefault(edge.source, set()).add(edge.target)
    for op in function.walk():
        user = wiring.item_of.get(subject.latest(op))
        if user is None:
            assert subject.latest(op) in wiring.undrawn, op
            assert op.name in WRAPPERS or op in ends, op
        for operand in op.operands:
            if op in ends and not is_token(operand):
                continue  # Shown as an edge from its producer to each user of the wrapper's result.
            value = dataflow.source(operand)
            if value.control and scene.state.control == "hide":
                assert scene.routing.control_links
                continue
            producer = wiring.item_of[subject.latest(definer(value))]
            if op.regions or op.successors or any(one.item is user and one.is_open for one in scene.elements):
                # The operand may go to an argument of a region, a block or a callee instead.
                assert producer.outputs, (op, value)
                assert producer.host or holders[producer] in drawn or holders[producer].branch.is_group, (op, value)
            elif producer.host and not value.control:
                target = holders[user]
                assert user.host or target.item is not user or producer in [badge.item for badge in target.badges]
            else:
                assert holders[producer] is holders[user] or holders[user] in drawn.get(holders[producer], ()), (
                    op,
                    value,
                )


def _no_edge_is_invented(scene):
    """Between two plain ops there is an edge only where the one uses the other."""
    for edge in scene.edges:
        for link in edge.links:
            user, producer = link.target, link.source
            plain = (
                isinstance(user.thing, Operation) and not user.thing.regions and link.value and link.kind != "transfer"
            )
            if plain and link.status != "removed" and scene.state.show != "calls":
                dataflow = user.module.derived(Dataflow)
                used = {definer(dataflow.source(value)) for op in (user.thing, *user.riders) for value in op.operands}
                assert definer(link.value) in used or link.status == "", link
                assert producer in edge.source.branch.members or edge.source.item is producer, link


def _the_svg_has_it_all(drawing):
    scene = drawing.scene
    svg = list(ElementTree.fromstring(drawing.svg()).iter())
    ids = Counter(node.get("id") for node in svg if node.get("id"))
    stubs = Counter(edge for node in svg for edge in node.get("data-edge", "").split())
    assert all(ids[element.id] == 1 for element in scene.elements)
    assert all((ids[edge.id], stubs[edge.id]) in ((1, 0), (1, 1), (1, 2), (0, 2)) for edge in scene.edges)
    keys = [element.branch.key for element in scene.elements if element.branch.is_group]
    assert len(keys) == len(set(keys))
    rects = drawing.layout.rects
    for element in scene.elements:
        assert element.parent is None or _within(rects[element], rects[element.parent], 1.5), element.face
    for edge, curves in drawing.layout.routes.items():
        for end, (x, y) in ((edge.source, curves[0][0]), (edge.target, curves[-1][-1])):
            point = rects[end]._replace(x=x, y=y, width=0, height=0)
            stubbed = any(edge in stub.edges for _, stub in drawing.layout.cards[end].stubs)
            assert any(_within(point, rects[one], 4) for one in (end.ancestors() if stubbed else [end])), end.face


def _within(inner, outer, slack):
    return (
        outer.x - slack <= inner.x <= inner.x + inner.width <= outer.x + outer.width + slack
        and outer.y - slack <= inner.y <= inner.y + inner.height <= outer.y + outer.height + slack
    )
