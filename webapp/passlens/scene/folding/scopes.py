"""Folding by name: the scope `a/b` of a node `a/b/c`, or the first word of a flat name such as `stage2_relu`."""

from __future__ import annotations

from itertools import groupby, takewhile
from operator import itemgetter

from passlens.analysis.names import Names
from passlens.ir import Module, Operation, Value
from passlens.patterns import lazy_pattern
from passlens.scene.graph.boxes import Box, Child, Graph, members_of

Path = tuple[str, ...]
_WORD = lazy_pattern(r"[^_]+(?:_[0-9]+(?![^_]))*_*")
"""With its number, if one follows, and its underscore."""


def split_by_scope(box: Box, children: list[Child], adopt: bool) -> list[Child]:
    """Wrap the children that share their next scope. With `adopt`, an argument goes with its first user."""
    graph = box.graph
    paths = _paths(graph, children)
    if not paths:
        return children
    shared = common(list(paths.values())) if len(paths) == len(children) else box.scope
    depth = len(shared) if box.kind == "scope" or adopt else 0
    buckets: dict[str, list[Child]] = {}
    for child, path in paths.items():
        if len(path) > depth and path[:depth] == shared[:depth]:
            buckets.setdefault(path[depth], []).append(child)
    folds: dict[Child, Box] = {}
    for bucket in buckets.values():
        if len(bucket) > 1 and (len(bucket) < len(children) or not depth):
            scope = common([paths[child] for child in bucket])
            folds |= dict.fromkeys(bucket, Box(graph, "scope", "/".join(scope[depth:]), parent=box, scope=scope))
    if adopt:
        _adopt_inputs(graph, [child for child in children if isinstance(child, Value)], folds)
    for child in children:
        if child in folds:
            folds[child].children.append(child)
    return list(dict.fromkeys(folds.get(child, child) for child in children))


def scope_path(module: Module, op: Operation) -> Path:
    """A node's whole name counts, so that a variable `w` lies with its `w/Assign`."""
    if op.label and not module.generated_labels:
        return tuple(op.label.split("/"))
    name = module.derived(Names).scoped(op) if op.location else None
    path = tuple(name.split("/")) if name else ()
    # Ops share a location's name, and its last part only says what kind of op each is.
    return path if name == op.label else path[:-1]


def common(paths: list[Path]) -> Path:
    pairs = zip(min(paths), max(paths), strict=False) if paths else ()
    return tuple(part for part, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _adopt_inputs(graph: Graph, inputs: list[Value], folds: dict[Child, Box]) -> None:
    fold_of = {vertex: fold for child, fold in folds.items() for vertex in members_of(graph, child)} if inputs else {}
    for argument in inputs:
        users = (graph.latest(user) for trace, own in graph.sides_of(argument) for user in trace.users.get(own, ()))
        homes = [fold_of.get(user) for user in users]
        if homes and all(homes) and homes[0]:
            folds[argument] = homes[0]


def _paths(graph: Graph, children: list[Child]) -> dict[Child, Path]:
    """The scope path of each child that has one. Outside a diff, plain ops need not each be asked for their module."""
    module, *others = graph.subject.modules
    named = (child for child in children if type(child) is not Operation or child.label or child.location)
    return {
        child: path
        for child in named
        if (path := scope_path(module, child) if type(child) is Operation and not others else _path(graph, child))
    }


def _path(graph: Graph, child: Child) -> Path:
    if isinstance(child, Box):
        if child.kind == "scope" or (child.scope and not child.owner):
            return child.scope
        own = _path(graph, child.owner) if child.owner and not child.owner.traits.wrapper else ()
        return own or common([path for vertex in child.members if (path := _path(graph, vertex))])
    return scope_path(graph.subject.module_of(child), child) if isinstance(child, Operation) else ()


def split_by_word(box: Box, children: list[Child]) -> list[Child] | None:
    """The children are in the order of the flow. None unless each word is one stretch of it, and most lie in those."""
    names = [_words(box, child) for child in children]
    depth = len(common(list(filter(None, names))))
    stems = ["".join(name[: depth + 1]) if len(name) > depth + 1 else "" for name in names]
    split: list[Child] = []
    folds: list[Box] = []
    for stem, pairs in groupby(zip(stems, children, strict=True), itemgetter(0)):
        run = [child for _, child in pairs]
        if stem and len(run) > 1:
            folds.append(Box(box.graph, "scope", f"{stem}*", parent=box, children=run, scope=box.scope))
            run = [folds[-1]]
        split += run
    is_tidy = len({fold.title for fold in folds}) == len(folds) > 1
    return split if is_tidy and sum(len(fold.children) for fold in folds) > 0.8 * len(children) else None


def _words(box: Box, child: Child) -> Path:
    """The words of the child's name within this box."""
    path = child.scope if isinstance(child, Box) else ()
    if isinstance(child, Operation):
        path = scope_path(box.graph.subject.module_of(child), child)
    return tuple(_WORD.findall(path[len(box.scope)])) if len(path) > len(box.scope) else ()
