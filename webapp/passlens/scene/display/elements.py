"""The nodes and groups of a scene, and its legend."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

from passlens.analysis.calls import Calls
from passlens.ir import Function, Operation, Value
from passlens.scene.colouring import Colouring
from passlens.scene.display.badges import Named, keys_of, make_badge, variables_read
from passlens.scene.display.differences import (
    STATUS_OF_SIDE,
    arrow,
    combine,
    contrast,
    contrast_titles,
    only_side,
    strongest,
)
from passlens.scene.display.edges import op_of
from passlens.scene.display.labels import Labels, shared_scope
from passlens.scene.display.lazy import Lazy
from passlens.scene.display.memo import Memo
from passlens.scene.display.palette import Palette, Tally
from passlens.scene.display.shapes import Shape, Shapes
from passlens.scene.display.wiring import Wiring, shared_name_of
from passlens.scene.folding.open_groups import open_by_default
from passlens.scene.graph.boxes import FOLDS, Box, is_drawn_as_pin
from passlens.scene.graph.naming import name_of
from passlens.scene.graph.trace import Pin, Trace, Vertex
from passlens.scene.model import Group, Label, LegendEntry, Node, PinPlace, Status
from passlens.wording import counted

_PLACES: dict[str, PinPlace] = {"variable": "top", "condition": "header", "index": "header", "test": ""}
_STATUSES: tuple[Status, ...] = ("added", "removed", "changed", "moved")
_REGROUPED = ("host", "device", "category", "marked", "partition", *FOLDS)


@dataclass
class _Known:
    """What the views of a tree in one colouring pass on to the next."""

    tallies: dict[tuple[Box, str], Tally] = field(default_factory=dict)
    cards: Memo[Shape, tuple[Node | Group, dict[str, str]]] = field(default_factory=Memo)
    """Each with the colours that it was given."""


class _ByColouring(WeakKeyDictionary[Colouring, _Known]):
    pass


class Elements:
    def __init__(self, shapes: Shapes, wiring: Wiring, badges: dict[Shape, dict[str, Named]], palette: Palette) -> None:
        self._shapes, self._wiring, self._badges, self._palette = shapes, wiring, badges, palette
        self._subject = shapes.tree.root.graph.subject
        self._labels = Labels(palette, self._subject.modules)
        known = shapes.tree.derived(_ByColouring).setdefault(palette.colouring, _Known())
        self._tallies, self._cards = known.tallies, known.cards
        self._nothing = "none" if palette.colouring.scale else "unplaced"
        self._scopes: dict[Shape | None, tuple[str, ...]] = {}
        self._notes = {
            (shape.parent, trace.side): own.note
            for shape in shapes.all
            if isinstance(shape.vertex, Pin)
            for trace, own in shape.graph.sides_of(shape.vertex)
            if isinstance(own, Pin) and own.note
        }
        """The conditions that a loop's header spells out, though their ops have nodes."""
        self._shared = {
            (link.origin.shape, link.side): shared_name_of(link)
            for named in badges.values()
            for one in named.values()
            if one.kind == "shared"
            for link in one.links
        }
        """The names by which badges refer to nodes."""
        self._callees_in: dict[Shape, list[Trace]] = {}
        """The functions that are open in each box, at any depth."""
        for call in (shape for shape in shapes.all if shape.is_open and shape.box and shape.box.callees):
            assert call.box
            bodies = (body for body in shapes.tree.contents(call.box) if isinstance(body, Box))
            traces = [trace for body in bodies for trace in body.graph.traces]
            for box in call.ancestors():
                self._callees_in.setdefault(box, []).extend(traces)
        by_parent: dict[Shape | None, list[Shape]] = {}
        for shape in shapes.all:
            if isinstance(shape.vertex, Operation) and not is_drawn_as_pin(shape.graph, shape.vertex):
                by_parent.setdefault(shape.parent, []).append(shape)
        for parent, inside in by_parent.items():
            ops = [shape.vertex for shape in inside if isinstance(shape.vertex, Operation)]
            said = parent.box.scope if parent and parent.box else ()
            self._scopes[parent] = max(said, shared_scope(self._subject, ops) if len(ops) > 3 else (), key=len)

    def make(self, shape: Shape) -> Node | Group:
        if shape.is_open or shape.is_pin or shape in self._shapes.plumbing or shape in self._wiring.named:
            return self._make(shape)
        badges = self._badges[shape]
        variables = [list(variables_read(self._shapes, one)) for one in badges.values() if one.kind == "read"]
        names = self._shared.get((shape, "before")), self._shared.get((shape, "after"))
        scope = shape.vertex and self._scopes.get(shape.parent)
        element, colours = self._cards.get(shape, (badges, variables, names, scope), self._with_colours)
        if any(self._palette.colour(category) != colour for category, colour in colours.items()):
            return self._make(shape)
        self._labels.categories.update(colours)
        return element

    def _with_colours(self, shape: Shape) -> tuple[Node | Group, dict[str, str]]:
        self._palette.given = {}
        return self._make(shape), self._palette.given.copy()

    def _make(self, shape: Shape) -> Node | Group:
        graph, named, plumbing = shape.graph, self._badges[shape], self._shapes.plumbing.get(shape, ())
        in_text = named[shape.id].vertices if shape.id in named else []
        keys = [*keys_of(graph, [shape.vertex] if shape.vertex else [])]
        keys += (self._subject.key(part) for trace, own in plumbing for part in trace.parts(own))
        keys += keys_of(named[shape.id].graph, in_text) if in_text else ()
        sides = list(graph.sides_of(shape.vertex)) if shape.vertex else []
        shared: dict[str, Any] = {
            "id": shape.id,
            "parent": shape.parent and shape.parent.id,
            "op": self._subject.key(op_of(shape.vertex)) if shape.vertex else None,
            "ops": tuple(dict.fromkeys(keys)),
            "island": any(isinstance(own, Operation) and trace.island_of(own) for trace, own in sides[:1]),
            "badges": tuple(
                make_badge(self._shapes, self._labels, shape, id, one) for id, one in named.items() if id != shape.id
            ),
            "receives": self._receives(shape),
        }
        if shape.box:
            return self._group(
                shape, shape.box, shape.is_open and shape.box not in open_by_default(self._shapes.tree), shared
            )
        return self._node(shape, sides, shared)

    def legend(self, side: str) -> tuple[LegendEntry, ...]:
        """Both sides list the same entries, so that the legend holds still."""
        shapes, tallies = self._shapes, []
        loose: dict[Trace, list[Vertex]] = {}
        for shape in shapes.all:
            if shape.box and not shape.is_open:
                tallies.append(self._tally(shape.box, side))
            if shape.vertex and not shape.graph.names:
                self._add_versions(loose, shape, shape.vertex, side)
        for one in shapes.loose:
            self._add_versions(loose, one, one.vertex, side)
        tallies += (self._palette.tally(trace.module, _counted(trace, own)) for trace, own in loose.items())
        arguments = Counter(
            category
            for trace, own in loose.items()
            for value in own
            if isinstance(value, Value) and value not in trace.plumbing
            for category in self._palette.categories(trace.module, value)
        )
        counts = Counter(dict.fromkeys(self._labels.categories, 0))
        counts.update(self._palette.add_up(tallies).counts)
        self._labels.categories.update(counts)
        return tuple(replace(entry, arguments=arguments[entry.title]) for entry in self._palette.legend(counts))

    def _add_versions(self, found: dict[Trace, list[Vertex]], holder: Any, vertex: Vertex, side: str) -> None:
        for trace, own in [one for one in holder.graph.sides_of(vertex) if side in ("both", one[0].side)][:1]:
            found.setdefault(trace, []).append(own)

    def _node(self, shape: Shape, sides: list[tuple[Trace, Vertex]], shared: dict[str, Any]) -> Node:
        graph, vertex = shape.graph, shape.vertex
        assert vertex
        side = only_side(self._subject, (trace.side for trace, _ in sides))
        labels = {trace.side: self._label(shape, trace, own) for trace, own in sides}
        status = graph.statuses.get(vertex, "") or self._status_of_plumbing(shape)
        if isinstance(vertex, Pin) and side and len(graph.traces) > 1:
            status = STATUS_OF_SIDE[side]
        is_pin = is_drawn_as_pin(graph, vertex) and not graph.names
        if is_pin and _place(shape) == "header" and _says_a_change(shape, labels):
            status = status or "changed"
        op = vertex if isinstance(vertex, Operation) and not graph.names else None
        both = contrast_titles(labels) if is_pin else contrast(labels, self._subject, op, self._nothing)
        # What only moved says the same as before, though its values may have new numbers.
        label, by_side = combine(labels, both if status and not (is_pin and status == "moved") else None)
        item, function = op_of(vertex), graph.names.get(vertex)
        kind: Any = "function" if function else "pin" if is_pin else _kind(shape)
        name = function or name_of(self._subject.module_of(item), item)
        return Node(
            label=label,
            sides=by_side,
            status=status,
            side=side,
            kind=kind,
            pin=_place(shape) if is_pin else "",
            op_name=item.name if isinstance(item, Operation) else "argument",
            name=name or (None if isinstance(item, Operation) else item.name),
            function=function,
            **shared,
        )

    def _label(self, shape: Shape, trace: Trace, own: Vertex) -> Label:
        if shape.vertex in shape.graph.names:
            return self._labels.function(shape, trace, shape.graph.names[shape.vertex])
        if isinstance(own, Pin):
            label = self._labels.pin(shape, trace, own, self._shapes.plumbing.get(shape, ()))
        else:
            label = self._labels.node(shape, trace, own, self._scopes.get(shape.parent, ()))
        name = self._shared.get((shape, trace.side), "").rpartition(" ")[2].removeprefix("…")
        if name and not any(name in text for text in (label.prefix, label.title, *label.lines)):
            label = label._replace(lines=(name, *label.lines))
        return self._with_counters(label, shape, trace)

    def _with_counters(self, label: Label, shape: Shape, trace: Trace) -> Label:
        """A loop's counters are named on their users, in the order of the operands."""
        links = [link for link in self._wiring.named.get(shape, ()) if link.side == trace.side and link.origin.through]
        names = [op_of(link.origin.through[-1][1]).name for link in links]
        is_said = isinstance(shape.vertex, Pin) and shape.vertex.role in ("condition", "index")
        if not names or is_said:
            return label
        text = f"[{', '.join(dict.fromkeys(names) if shape.box else names[:6])}]"
        return label._replace(left=f"{text} {label.left}".strip())

    def _status_of_plumbing(self, shape: Shape) -> Status:
        """A terminator's change shows on the pins whose inputs differ, if any do."""
        shapes, found = self._shapes, list[Status]()
        for trace, own in shapes.plumbing.get(shape, ()):
            graph = shapes.graph_of[trace]
            status = graph.statuses.get(graph.latest(own), "")
            pins = shapes.stand_ins(trace, own) if status else []
            if len(pins) < 2 or self._has_new_inputs(shape) or not any(map(self._has_new_inputs, pins)):
                found.append(status)
        named = self._badges[shape].get(shape.id)
        found += (named.graph.statuses.get(vertex, "") for vertex in named.vertices) if named else ()
        return strongest(found)

    def _has_new_inputs(self, pin: Shape) -> bool:
        links = [link for (_, target, _), links in self._wiring.edges.items() if target is pin for link in links]
        links += (link for named in self._badges[pin].values() for link in named.links)
        before, after = ({(one.source, one.port) for one in links if one.side == side} for side in ("before", "after"))
        return before != after

    def _receives(self, shape: Shape) -> tuple[str, ...]:
        sources = [link.origin.shape for link in self._wiring.named.get(shape, ())]
        for trace, own in shape.graph.sides_of(shape.vertex) if shape.vertex else ():
            if isinstance(own, Pin) and own.role == "variable":
                sources += (self._shapes.holder(trace, pin) for pin in own.follows)
        return tuple(dict.fromkeys(source.id for source in sources if source))

    def _group(self, shape: Shape, box: Box, opened: bool, shared: dict[str, Any]) -> Group:
        graph, subject = shape.graph, self._subject
        owners = dict(graph.sides_of(box.owner)) if box.owner else {}
        # A box that is closed on one side only would hide what the other side has in it.
        traces = [one for one in graph.traces if one in owners or graph.own(one, box.members)] or graph.traces
        present = [one for one in traces if one in owners] if shape.is_open and owners else traces
        is_op = bool(box.owner and not shape.is_open and not box.owner.traits.wrapper)
        labels, counts = {}, {}
        for trace in present:
            owner = owners.get(trace)
            assert owner is None or isinstance(owner, Operation)
            count = self._count(box, trace, owner) + self._size_of_open_calls(shape, trace, owner)
            counts[trace.side] = count
            if is_op and owner:
                label = self._labels.closed_op(shape, trace, owner, count, self._scopes.get(shape.parent, ()))
                label = self._labels.with_total(label, trace, owner, self._tally(box, trace.side))
            else:
                label = self._labels.group(
                    shape, trace, owner, self._tally(box, trace.side), count, self._notes.get((shape, trace.side))
                )
            if owners and owner is None:  # This side has only what the op holds.
                title = f"{'later' if trace.side == 'before' else 'earlier'} in {box.title}"
                size = label.left if count else counted(len(graph.own(trace, box.members)), "value")
                label = label._replace(title=title, prefix="", lines=(), left=size)
            labels[trace.side] = self._with_counters(label, shape, trace)
        status = graph.statuses.get(box.owner, "") if box.owner else ""
        if not status and (box.owner or not shape.is_open):
            status = self._status_of_plumbing(shape)
        both = None
        if len(owners) == 1:
            both = labels.get(next(iter(owners)).side)
        elif len(labels) > 1 and is_op and box.owner:
            both = contrast(labels, subject, box.owner, self._nothing) if status else None
        elif len(labels) > 1:
            sizes = (labels["before"].left, labels["after"].left)
            left = f"{counts['before']:,} → {sizes[1]}" if sizes[0] != sizes[1] and all(counts.values()) else sizes[1]
            condition = arrow(labels["before"].condition, labels["after"].condition, "…")
            both = labels["after" if counts["after"] else "before"]._replace(left=left, condition=condition)
        label, by_side = combine(labels, both)
        changes = self._changes(box)
        functions = [callee.function for callee in box.callees] or ([graph.function] if box is graph.root else [])
        return Group(
            key=box.key,
            kind=box.kind,
            label=label,
            sides=by_side,
            status=status,
            side=only_side(subject, labels),
            is_open=shape.is_open,
            opened=opened,
            is_op=is_op,
            is_fold=box.kind in FOLDS,
            count=max(counts.values()) if box.callees else self._tally(box, "both").size,
            changes=tuple((one, changes[one]) for one in _STATUSES if changes[one] > 0),
            holds=Lazy(lambda: _held_keys(box)) if not shape.is_open else (),
            function=subject.name_of(functions[0]) if len(functions) == 1 and box.kind != "partition" else None,
            **shared,
        )

    def _count(self, box: Box, trace: Trace, owner: Operation | None) -> int:
        if box.callees and owner:
            return sum(function.size for function in _bodies(trace.module.derived(Calls), owner))
        return self._tally(box, trace.side).size

    def _size_of_open_calls(self, shape: Shape, trace: Trace, owner: Operation | None) -> int:
        """A box never says that it holds fewer ops than it is seen to."""
        shown = {one.function for one in self._callees_in.get(shape, ()) if one.side == trace.side}
        if shown and owner and shape.box and shape.box.callees:
            shown.difference_update(_bodies(trace.module.derived(Calls), owner))
        return sum(function.size for function in shown if function)

    def _changes(self, box: Box) -> Counter[Status]:
        """Without that of its own op."""
        subject = self._subject
        if box.callees:
            names = {subject.name_of(callee.function) for callee in box.callees}
            return sum(map(subject.changes_within, names), Counter[Status]())
        return box.changes - Counter([box.graph.statuses[box.owner]] if box.owner in box.graph.statuses else [])

    def _tally(self, box: Box, side: str) -> Tally:
        """Of the ops inside. For `both`, each op is counted as the latest side has it."""
        graph = box.graph
        side = side if len(graph.traces) > 1 or side not in ("both", graph.traces[0].side) else "both"
        if (box, side) not in self._tallies:
            members = box.members[1:] if box.owner else box.members
            tallies = []
            for trace in (trace for trace in graph.traces if side in ("both", trace.side)):
                tallies.append(self._palette.tally(trace.module, _counted(trace, graph.own(trace, members))))
                members = [one for one in members if one not in graph.versions[trace]] if graph.versions else []
            self._tallies[box, side] = self._palette.add_up(tallies)
        return self._tallies[box, side]


def number_twins(elements: list[Node | Group]) -> Iterator[Node | Group]:
    """Sibling groups that would share a title are numbered, in the order of the program."""
    names = {one.id: (one.parent, one.label.title) for one in elements if isinstance(one, Group) and not _is_op(one)}
    counts, numbers = Counter(names.values()), Counter[tuple[str | None, str]]()
    for element in elements:
        name = names.get(element.id)
        if name is None or counts[name] == 1:
            yield element
            continue
        numbers[name] += 1
        both, *sides = (
            one._replace(title=f"{one.title} #{numbers[name]}") for one in (element.label, *(element.sides or ()))
        )
        yield replace(element, label=both, sides=(sides[0], sides[1]) if sides else None)


def _is_op(group: Group) -> bool:
    """Such a group is told from another as any op is, by its edges."""
    return group.kind in ("call", "region")


def _counted(trace: Trace, vertices: list[Vertex]) -> list[Operation]:
    """Arguments, pins and the ops that only wrap others do not count as ops."""
    wrappers = trace.dataflow.forwarders
    return [vertex for vertex in vertices if type(vertex) is Operation and vertex not in wrappers]


def _bodies(calls: Calls, call: Operation) -> list[Function]:
    """Its callees, with the functions of their loops and branches, whose ops count as they would in regions."""
    functions = [callee.function for callee in calls.callees[call] if callee.function]
    for function in functions:
        inner = (op for op in function.walk() if op.symbols and op.traits.flow and op.traits.flow.kind != "call")
        found = {callee.function: None for op in inner for callee in calls.callees.get(op, ()) if callee.function}
        functions += [one for one in found if one not in functions]
    return functions


def _held_keys(box: Box) -> Iterator[str]:
    return iter(dict.fromkeys(keys_of(box.graph, box.members[1:] if box.owner else box.members)))


def _kind(shape: Shape) -> str:
    vertex = shape.vertex
    if isinstance(vertex, Value):
        return "argument" if vertex.owner else "undefined"
    return "plumbing" if isinstance(vertex, Operation) and vertex.traits.gate else "op"


def _says_a_change(pin: Shape, labels: dict[str, Label]) -> bool:
    """Whether a header's bounds or condition read differently because its loop or branch changed."""
    owner = pin.parent.vertex if pin.parent else None
    is_changed = owner is not None and pin.graph.statuses.get(owner) == "changed"
    return is_changed and len({label.title for label in labels.values()}) > 1


def _place(shape: Shape) -> PinPlace:
    """A pin that no loop, branch or region holds lies among the nodes."""
    vertex, box = shape.vertex, shape.parent and shape.parent.box
    if not box or box.kind in _REGROUPED:
        return ""
    if isinstance(vertex, Pin):
        return _PLACES.get(vertex.role, "bottom")
    return "bottom" if isinstance(vertex, Operation) and vertex.traits.terminator else "top"
