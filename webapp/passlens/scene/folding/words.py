"""Folding flat names by their first word, as Keras writes them: `stage2_block1_conv`, `stage2_block1_relu`."""

from __future__ import annotations

import re
from itertools import groupby
from operator import itemgetter

from passlens.ir import Operation
from passlens.scene.folding.scopes import Path, common, scope_path
from passlens.scene.graph.boxes import Box, Child

_WORD = re.compile(r"[^_]+(?:_[0-9]+(?![^_]))*_*")
"""With its number, if one follows, and its underscore."""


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
    """Of its name in this box."""
    path = child.scope if isinstance(child, Box) else ()
    if isinstance(child, Operation):
        path = scope_path(box.graph.subject.module_of(child), child)
    return tuple(_WORD.findall(path[len(box.scope)])) if len(path) > len(box.scope) else ()
