"""Turning the items' homes into a tree: by structure or by device, with clusters that are only attributes so far."""

from __future__ import annotations

from passlens.analysis import devices
from passlens.analysis.dialects import CLUSTER_ATTRIBUTES
from passlens.ir.attributes import string_attribute
from passlens.scene.parts import Child, Group, Item, Wiring

_PARTS_OF_AN_OP = ("root", "branch", "block")


def rehome_by_device(wiring: Wiring) -> None:
    """A box for each device, inside one for its job and task."""
    _drop_structure(wiring)
    boxes: dict[tuple[object, ...], Group] = {}

    def box(kind: str, title: str, parent: Group) -> Group:
        if (kind, title, parent) not in boxes:
            boxes[kind, title, parent] = Group(kind, title, parent=parent)
        return boxes[kind, title, parent]

    for item in wiring.items:
        placement = item.placement
        parsed = [one if one.parts else None for one in map(devices.parse, placement.devices)]
        hosts = {device.host if device else "" for device in parsed}
        device, home = parsed[0] if len(hosts) == 1 else None, wiring.root
        job, replica, task = (device.parts.get(key) if device else None for key in ("job", "replica", "task"))
        if job:
            home = box("host", f"job {job}", home)
        if task or replica:
            parts = (replica and f"replica {replica}", task and f"task {task}")
            home = box("host", ", ".join(filter(None, parts)), home)
        units = [one.unit if one and device else name for one, name in zip(parsed, placement.devices, strict=True)]
        title = ", ".join(filter(None, units)) or (placement.pending and placement.describe())
        item.home = box("device", title, home) if title else home


def rehome_flat(wiring: Wiring) -> None:
    """No boxes, so that name scopes can be the only ones."""
    _drop_structure(wiring)
    for item in wiring.items:
        item.home = wiring.root


def _drop_structure(wiring: Wiring) -> None:
    """A frame stays as a node if an edge or a change needs it."""
    bordering = {end for link in wiring.borders for end in (link.source, link.target)}
    for item in wiring.items:
        if item.frame and (item.inputs or item.outputs or item.status or item in bordering):
            item.frame = False
        elif item.frame and item.op:
            wiring.undrawn += (item.op, *item.riders)
    wiring.items = [item for item in wiring.items if not item.frame]
    wiring.item_of = {thing: item for thing, item in wiring.item_of.items() if not item.frame}


def assemble(wiring: Wiring) -> list[Group]:
    """Fill in each group's children, and return the groups that have any, outermost first."""
    groups = {wiring.root: None}

    def attach(child: Child, home: Group) -> None:
        chain: list[Child] = [child]
        while home not in groups and home.parent:
            chain.append(home)
            home = home.parent
        for link in reversed(chain):
            home.children.append(link)
            if isinstance(link, Group):
                groups[home := link] = None

    for item in wiring.items:
        if not item.host and not item.frame:
            attach(item, item.home)
    for item in reversed(wiring.items):
        if item.frame and item.home not in groups:  # Nothing is left inside, so it is drawn as a node.
            item.frame, item.home = False, item.home.parent or wiring.root
            attach(item, item.home)
    return list(groups)


def box_marked_clusters(wiring: Wiring, groups: list[Group]) -> None:
    """Wrap the children that bear the same cluster attribute, at the outermost level where they all do."""
    # Ops that are written alike share their attributes.
    distinct = {id(item.op.attributes): item.op.attributes for item in wiring.items if item.op and not item.frame}
    present = {name for attributes in distinct.values() for name in CLUSTER_ATTRIBUTES if name in attributes}
    for attribute in (name for name in CLUSTER_ATTRIBUTES if name in present):
        marks: dict[Child, str | None] = {}
        for group in reversed(groups):
            marks |= {child: _mark(child, attribute) for child in group.children if isinstance(child, Item)}
            inner = (child for child in group.children if isinstance(child, Group) or child.op)
            found = {None if _is_cluster(child) else marks[child] for child in inner}
            own = _mark(group.owner, attribute) if group.owner else None
            marks[group] = own or (found.pop() if len(found) == 1 and group.kind not in _PARTS_OF_AN_OP else None)
        covered: set[Group | None] = set()
        for group in list(groups):
            if marks[group] or group.parent in covered:
                covered.add(group)
            else:
                _wrap(group, marks, CLUSTER_ATTRIBUTES[attribute], groups)
            if marks[group] and group.owner and group.owner.frame and _mark(group.owner, attribute):
                group.note = marks[group] or ""


def _is_cluster(child: Child) -> bool:
    """A real cluster or launch is its own box already."""
    return isinstance(child, Group) and child.kind in ("cluster", "launch")


def _mark(item: Item, attribute: str) -> str | None:
    return string_attribute(item.op, attribute) if item.op else None


def _wrap(group: Group, marks: dict[Child, str | None], noun: str, groups: list[Group]) -> None:
    boxes: dict[str, Group] = {}
    children: list[Child] = []
    for child in group.children:
        mark = marks[child]
        if mark is None or _is_cluster(child):
            children.append(child)
            continue
        if mark not in boxes:
            boxes[mark] = Group("marked", f"{noun} {mark}", _marked_note(child), tag=noun.split()[0], parent=group)
            children.append(boxes[mark])
            groups.insert(groups.index(group) + 1, boxes[mark])
        boxes[mark].children.append(child)
        if isinstance(child, Group):
            child.parent = boxes[mark]
    group.children = children


def _marked_note(child: Child) -> str:
    kind = _mark(child, "_xla_compile_device_type") if isinstance(child, Item) else None
    return f"for {kind}, by attribute" if kind else "by attribute"
