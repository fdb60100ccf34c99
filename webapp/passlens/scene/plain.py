"""A view's elements and edges as a plain scene."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from passlens.scene import faces, model
from passlens.scene.elements import Element
from passlens.scene.parts import FOLDS, Item

if TYPE_CHECKING:
    from passlens.scene.view import View


def element_id(letter: str, *parts: object) -> str:
    return letter + blake2b("\0".join(map(str, parts)).encode(errors="replace"), digest_size=6).hexdigest()


@dataclass
class _Keys:
    view: View
    items: Iterable[Item]

    def __iter__(self) -> Iterator[str]:
        return (self.view.subject.key(one) for item in self.items for one in (item.thing, *item.riders))


def plain(view: View) -> model.Scene:
    key = view.subject.key
    edges = []
    for edge in view.edges:
        first, values = edge.links[0], [link.value for link in edge.links if link.value and not link.value.control]
        marks: Any = {"kind": edge.kind, "status": edge.status, "side": edge.side}
        types = tuple(dict.fromkeys(value.type for value in values if value.type))[:8]
        edges.append(
            model.Edge(
                id=edge.id,
                source=edge.source.id,
                target=edge.target.id,
                count=len(edge.links),
                crossing=edge.crossing,
                crossed=edge.crossed,
                types=types,
                value=values[0].name if len(set(values)) == 1 else "",
                tooltip="\n".join(types) or edge.kind,
                source_op=key(first.source.thing),
                target_op=key(first.target.thing),
                **marks,
            )
        )
    outside = (
        model.Outside(
            one.element.id,
            one.outgoing,
            tuple(item.op.name if item.op else "an argument" for item in dict.fromkeys(one.far)),
            key(one.far[0].thing),
        )
        for one in view.exits
    )
    return model.Scene(
        elements=tuple(_element(view, element) for element in view.elements),
        edges=tuple(edges),
        outside=tuple(outside),
        summary=_summary(view, "both"),
        sides={side: _summary(view, side) for side in ("before", "after") if view.subject.diff},
        notes=tuple(view.notes),
        undrawn=[key(one) for instance in view.stage.holders for one in instance.outline.wiring.undrawn],
        control_edges=view.routing.control_links,
        folded=view.tree.root.instance.outline.folding.crowded,
        selected=view.selected,
        colouring=view.colouring.by,
        query=tuple(view.state.to_query()),
    )


def _summary(view: View, side: str) -> model.Summary:
    short = view.colouring.short
    legend = (model.LegendEntry(one.key, one.label, one.title, one.css, one.count) for one in view.legend(side))
    transfers = (
        model.Transfer(
            ", ".join(short.get(device, device) for device in row.source),
            ", ".join(short.get(device, device) for device in row.target),
            len(row.edges),
            row.bytes,
            row.unsized,
            tuple(dict.fromkeys(edge.id for _, edge in row.edges if edge)),
            tuple(dict.fromkeys(view.subject.key(link.target.thing) for link, _ in row.edges[:200])),
        )
        for row in view.transfers(side)
    )
    return model.Summary(tuple(legend), tuple(transfers))


def _element(view: View, element: Element) -> model.Node | model.Group:
    face, item, branch = element.face, element.item, element.branch
    colour = next((css for css in element.classes if len(css) == 2), "")
    texts = (face.title, face.dialect, tuple(face.lines), face.left, face.right, face.tooltip)
    badges = []
    for one in element.badges:
        marks: Any = {"status": next((css for css in one.classes[1:] if css != "crossing"), "")}
        label = model.Label(one.text, tooltip=one.tooltip, colour=one.classes[0], legend=tuple(one.legend))
        ops = (one.item.thing, *one.item.riders, *(link.source.thing for link in one.item.inputs if link.source.host))
        keys = tuple(map(view.subject.key, ops))
        badges.append(
            model.Badge(id=one.id, label=label, op=one.key, ops=keys, crossing="crossing" in one.classes, **marks)
        )
    shared: Any = {
        "id": element.id,
        "label": model.Label(*texts, colour, tuple(element.legend), tuple(element.mix)),
        "op": element.key,
        "ops": tuple(map(view.subject.key, (item.thing, *item.riders))) if item else (),
        "status": element.status,
        "side": element.side,
        "parent": element.parent and element.parent.id,
        "function": element.function,
        "island": face.island,
        "badges": tuple(badges),
    }
    if branch.is_group:
        changes: Any = tuple((+element.changes).items())
        return model.Group(
            key=branch.key,
            kind=element.kind,
            is_open=element.is_open,
            opened=element.is_open and branch.key in view.state.open,
            holds=() if element.is_open else _Keys(view, branch.members),
            is_op="op" in element.classes,
            is_fold=element.kind in FOLDS,
            count=element.count,
            changes=changes,
            **shared,
        )
    assert item
    kinds = {"argument": "argument", "undefined": "undefined", "flow": "plumbing"}
    shared["kind"] = next((kinds[css] for css in element.classes if css in kinds), "op")
    shared["kind"] = "function" if element.function else shared["kind"]
    name = element.function or faces.name_of(item) or (None if item.op else face.title)
    return model.Node(op_name=item.op.name if item.op else "argument", name=name, **shared)
