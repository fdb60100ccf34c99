"""Grouping by name scope: the `a/b` of a node called `a/b/c`."""

from __future__ import annotations

from itertools import takewhile

from passlens.analysis.names import Names
from passlens.scene.parts import Child, Group, Item

Path = tuple[str, ...]


def split_by_scope(group: Group, adopt: bool) -> bool:
    """Wrap the children that share their next scope. With `adopt`, a nameless input goes where all its users are."""
    paths = {child: path for child in group.children if (path := _path(child))}
    shared = _common(list(paths.values())) if len(paths) == len(group.children) else group.scope
    depth = len(shared) if group.kind == "scope" or adopt else 0
    buckets: dict[str, list[Child]] = {}
    for child, path in paths.items():
        if len(path) > depth and path[:depth] == shared[:depth]:
            buckets.setdefault(path[depth], []).append(child)
    boxes: dict[Child, Group] = {}
    for children in buckets.values():
        if len(children) > 1 and (len(children) < len(group.children) or not depth):
            scope = _common([paths[child] for child in children])
            box = Group("scope", "/".join(scope[depth:]), parent=group, scope=scope)
            boxes |= dict.fromkeys(children, box)
    for child in group.children if adopt else ():
        if isinstance(child, Item) and child not in paths and not child.inputs:
            homes = {boxes.get(link.target.host or link.target) for link in child.outputs}
            if len(homes) == 1 and (home := homes.pop()):
                boxes[child] = home
    for child in group.children:
        if child in boxes:
            boxes[child].children.append(child)
    group.children = list(dict.fromkeys(boxes.get(child, child) for child in group.children))
    return bool(boxes)


def _path(child: Child) -> Path:
    """A node's whole name counts, so that a variable `w` lies with its `w/Assign`."""
    if isinstance(child, Group):
        return child.scope or _common([path for path in map(_path, child.members) if path])
    op = child.op
    name = child.module.derived(Names).of(op) if op and (op.label or op.location) else None
    if not name:
        return ()
    path = tuple(name.split("/"))
    # Ops share a location's name, and its last part only says what kind of op each is.
    return path if op and op.label else path[:-1]


def _common(paths: list[Path]) -> Path:
    pairs = zip(min(paths), max(paths), strict=False) if paths else ()
    return tuple(part for part, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
