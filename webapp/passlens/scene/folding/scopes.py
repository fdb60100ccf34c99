"""Folding by name: the scope `a/b` of a node `a/b/c`, or the first word of a flat name such as `stage2_relu`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from itertools import groupby, takewhile
from operator import itemgetter

from passlens.analysis.names import Names
from passlens.ir import Module, Operation
from passlens.patterns import lazy_pattern
from passlens.scene.folding import adopting
from passlens.scene.folding.scattering import scattered
from passlens.scene.graph.boxes import Box, Child, Graph

Path = tuple[str, ...]
_WORD = lazy_pattern(r"[^_]+(?:_[0-9]+(?![^_]))*_*")
"""With its number, if one follows, and its underscore."""


def split_by_scope(box: Box, children: list[Child], adopt: bool) -> list[Child]:
    """Wrap the children that share their next scope. With `adopt`, the flow has a say in what is wrapped."""
    graph = box.graph
    paths = _paths(graph, children)
    if box.scope and adopt:  # What it has adopted lies outside it by name.
        paths = [path if len(path) > 1 or path == box.scope else () for path in paths]
    counts = Counter(paths)
    unnamed = counts.pop((), 0)
    if not counts:
        return children
    shared = box.scope if unnamed else common(counts)
    depth = len(shared) if box.kind == "scope" or adopt else 0
    buckets: dict[str, list[Path]] = {}
    for path in counts:
        if len(path) > depth and path[:depth] == shared[:depth]:
            buckets.setdefault(path[depth], []).append(path)
    folds: dict[Path, Box] = {}
    for bucket in buckets.values():
        size = sum(map(counts.__getitem__, bucket))
        if size > 1 and (size < len(children) or not depth):
            scope = common(bucket)
            folds |= dict.fromkeys(bucket, Box(graph, "scope", "/".join(scope[depth:]), parent=box, scope=scope))
    homes = list(map(folds.get, paths))
    if adopt and folds:
        unscoped = [place for place, home in enumerate(homes) if home is None and len(paths[place]) < 2]
        adopting.adopt(graph, children, unscoped, homes)
        if dissolved := scattered(graph, children, homes):
            homes = [None if (home := folds.get(path)) in dissolved else home for path in paths]
            adopting.adopt(graph, children, unscoped, homes)
    split: list[Child] = []
    for child, home in zip(children, homes, strict=True):
        if home is None or not home.children:
            split.append(home or child)
        if home:
            home.children.append(child)
    return split


def scope_path(module: Module, op: Operation) -> Path:
    """A node's whole name counts, so that a variable `w` lies with its `w/Assign`."""
    if op.label and not module.generated_labels:
        return tuple(op.label.split("/"))
    name = module.derived(Names).scoped(op) if op.location else None
    if name and name == op.label:
        return _parts(name)
    # Ops share a location's name, and its last part only says what kind of op each is.
    return _parts(name.rpartition("/")[0]) if name and "/" in name else ()


@lru_cache(maxsize=1024)
def _parts(scope: str) -> Path:
    """The ops of one scope share one tuple."""
    return tuple(scope.split("/"))


def common(paths: Collection[Path]) -> Path:
    pairs = zip(min(paths), max(paths), strict=False) if paths else ()
    return tuple(part for part, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _paths(graph: Graph, children: list[Child]) -> list[Path]:
    """The scope path of each child. Outside a diff, an op with no label has that of its location."""
    module, *others = graph.subject.modules
    by_location = module.derived(_paths_by_location)
    paths = []
    for child in children:
        if type(child) is not Operation or others:
            path = _path(graph, child)
        elif child.label:
            path = scope_path(module, child)
        elif child.location in by_location:
            path = by_location[child.location]
        else:
            path = by_location[child.location] = scope_path(module, child)
        paths.append(path)
    return paths


def _paths_by_location(_: Module) -> dict[str | None, Path]:
    """Filled as they are read. Each level of scopes asks for the same ones again."""
    return {None: ()}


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
