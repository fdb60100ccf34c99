"""From links between items to edges between elements. No link is lost: it is an edge, a badge, or inside a group."""

from __future__ import annotations

from collections.abc import Iterator
from operator import attrgetter

from passlens.analysis.dataflow import data_only, same_arity, terminator
from passlens.ir import Value
from passlens.ir.traits import Flow
from passlens.scene import faces
from passlens.scene.elements import Badge, Edge, Element, Exit
from passlens.scene.palette import legend_key, main_type
from passlens.scene.parts import Group, Item, Link
from passlens.scene.plain import element_id
from passlens.scene.staging import Stage
from passlens.scene.tree import Instance

End = tuple[Item, Element]


class Routing:
    def __init__(self, stage: Stage, hide_control: bool) -> None:
        self._stage, self._hide_control = stage, hide_control
        self._edges: dict[tuple[Element, Element, str, str], Edge] = {}
        self._parameters: dict[tuple[Instance, Item], list[list[End]]] = {}
        """For each open call, the arguments of the callees that its operands go to."""
        self.control_links = 0
        self.badges: dict[tuple[Instance, Item], Badge] = {}
        self.exits: list[Exit] = []
        self.crossings: dict[str, list[tuple[Link, Edge | None]]] = {"before": [], "after": []}
        for element in stage.elements:
            if element.is_open and element.branch.callees:
                self._wire_call(element)
        links = _links_in_sight(stage)
        for instance, holders in stage.holders.items():
            self.control_links += instance.outline.wiring.control_links
            self._route(instance, holders, links[instance])
            self._find_exits(instance, holders)
        self.edges = list(self._edges.values())

    def _route(self, instance: Instance, holders: dict[Item, Element], links: list[Link]) -> None:
        wired = {item for called, item in self._parameters if called is instance}
        for link in sorted(links, key=attrgetter("number")):
            source, target = holders[link.source], holders[link.target]
            ends = [(link.target, target)]
            # A removed operand fits the callee as it is drawn only if the call still has as many.
            call = link.target
            if call in wired and link.slot and (link.status != "removed" or same_arity(call.on("before").op, call.op)):
                callees = self._parameters[instance, link.target]
                ends = [arguments[link.slot] for arguments in callees if -link.slot <= len(arguments)] or ends
            edge = None
            for item, element in ends:
                if link.is_worn:
                    if element.item is item and not link.target.host:
                        self._wear(link, element)
                elif source is not element or (link.source is item is element.item):
                    box = self._stage.boxes.get((instance, link.box)) if link.box else None
                    edge = self._add(link, source, box if box and not _holds(box, source) else element)
            if link.crossing and instance.side != "before":
                self.crossings["after"].append((link, edge))
            if link.crossed and instance.side != "after":
                self.crossings["before"].append((link, edge))

    def _add(self, link: Link, source: Element, target: Element) -> Edge | None:
        if link.kind == "control" and self._hide_control:
            return None
        # Between groups, one line says that something changed; the groups' counts say the rest.
        is_summary = any(
            end.branch.is_group and "op" not in end.classes and not end.is_open for end in (source, target)
        )
        key = (source, target, link.kind, "" if is_summary else link.status)
        edge = self._edges.get(key) or self._edges.setdefault(
            key, Edge(element_id("e", source.id, target.id, *key[2:]), *key)
        )
        edge.status = link.status if not edge.links or edge.status == link.status else "changed"
        edge.links.append(link)
        edge.crossing = edge.crossing or link.crossing
        edge.crossed = edge.crossed or link.crossed
        return edge

    def _wear(self, link: Link, element: Element) -> None:
        item, stage = link.source, self._stage
        for worn in (badge for badge in element.badges if badge.item is item):
            if not item.status and link.status not in worn.classes:  # So it is there on both sides.
                worn.classes = [mark for mark in worn.classes if mark not in ("added", "removed")]
            return
        values = stage.colouring.values(item)
        marks = (stage.colouring.css(values[0]), item.status or link.status, link.crossing and "crossing")
        facts = (item.op and item.op.name, faces.name_of(item), main_type(item), ", ".join(item.placement.devices))
        badge = Badge(
            element_id("b", element.id, stage.subject.key(item.thing)),
            item,
            stage.subject.key(item.thing),
            faces.badge_text(item, link.target),
            "\n".join(fact[:300] for fact in (*facts, item.status) if fact),
            [mark for mark in marks if mark],
            [legend_key(value) for value in values],
        )
        if (earlier := stage.colouring.values(item.on("before"))[0]) != values[0]:
            badge.earlier_colour = stage.colouring.css(earlier)
        element.badges.append(badge)
        for shown in (item, *(read.source for read in item.inputs if read.source.host)):
            self.badges.setdefault((element.branch.instance, shown), badge)

    def _wire_call(self, box: Element) -> None:
        """Operands go to the callees' arguments and what they return goes to the op, as with regions."""
        branch, call, holders = box.branch, box.item, self._stage.holders
        assert call and call.op
        form, instances = branch.form, branch.instances
        fed, returning = instances, instances
        if form and form.kind == "while":
            fed = returning = instances[:1]
            self._close_loop(form, instances[0], instances[-1])
        for instance in returning:
            for item, element in self._returns(instance):
                self._add(Link(item, call, "data" if form else "control"), element, holders[branch.instance][call])
        if form:
            given = len(data_only(call.op.operands))
            lists = (self._arguments(instance)[form.counters == 1 :] for instance in fed)
            fitting = [ends for ends in lists if len(ends) == given or (len(ends) < given and form.kind != "call")]
            self._parameters[branch.instance, call] = fitting

    def _close_loop(self, form: Flow, first: Instance, body: Instance) -> None:
        carried = self._arguments(first)[form.counters == 1 :]
        if body is not first:
            for (source, start), (target, end) in zip(carried, self._arguments(body), strict=False):
                self._add(Link(source, target, "data", _value(source)), start, end)
        box = self._stage.boxes.get((first, first.outline.wiring.root)) if body is not first else None
        for source, start in self._returns(body):
            for target, end in carried:
                self._add(Link(source, target, "back", _value(target)), start, box or end)

    def _arguments(self, instance: Instance) -> list[End]:
        arguments = data_only(instance.function.arguments) if instance.function else []
        items = (instance.outline.wiring.item_of[self._stage.subject.latest(argument)] for argument in arguments)
        return [(item, self._stage.holders[instance][item]) for item in items]

    def _returns(self, instance: Instance) -> Iterator[End]:
        function = instance.function
        for region in function.op.regions if function and function.op else ():
            for end in filter(None, map(terminator, region.blocks)):
                item = instance.outline.wiring.item_of[self._stage.subject.latest(end)]
                yield item, self._stage.holders[instance][item]

    def _find_exits(self, instance: Instance, holders: dict[Item, Element]) -> None:
        exits: dict[tuple[Element, bool], Exit] = {}
        for link in instance.outline.wiring.borders:
            outgoing = link.source in holders
            near, far = (link.source, link.target) if outgoing else (link.target, link.source)
            exits.setdefault((holders[near], outgoing), Exit(holders[near], outgoing)).far.append(far)
        self.exits += exits.values()


def _links_in_sight(stage: Stage) -> dict[Instance, list[Link]]:
    """Without those inside a closed group, as most links of a large graph are."""
    links: dict[Instance, list[Link]] = {instance: [] for instance in stage.holders}
    for element in stage.elements:
        branch, item = element.branch, element.item
        if element.is_open:
            links[branch.instance] += item.outputs if item and item.frame else ()
        elif isinstance(branch.content, Group) and item is None:
            links[branch.instance] += branch.content.showing
        else:
            links[branch.instance] += (link for member in branch.members for link in member.outputs)
    return links


def _holds(box: Element, element: Element) -> bool:
    return box is element or box in element.ancestors()


def _value(item: Item) -> Value | None:
    return item.thing if isinstance(item.thing, Value) else None
