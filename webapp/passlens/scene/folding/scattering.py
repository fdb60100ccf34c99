"""Scopes that are no part of a model, as the flow runs through them again and again.

JAX names ops after a transformation or an einsum's formula, and a user may give each layer's scope the same name.
Folding by such scopes would hide the layers, and turn a chain into a tangle.
"""

from __future__ import annotations

from passlens.analysis.names import is_empty_scope
from passlens.scene.folding.row import inputs_among, is_in_order
from passlens.scene.graph.boxes import Box, Child, Graph

_VISITS = 4
"""So many visits on one path make a scope scattered. Two are enough if it names nothing."""
_WINDOW = 10_000
_WINDOWS = 4


def scattered(graph: Graph, children: list[Child], homes: list[Box | None]) -> set[Box]:
    """`homes` has the fold of each child. A long row is judged by a few stretches of it."""
    found: set[Box] = set()
    for start in range(0, len(children), max(_WINDOW, len(children) // _WINDOWS)):
        window = slice(start, start + _WINDOW)
        if len(set(homes[window])) > 1 and is_in_order(graph, children[window]):
            visits = _most_visits(inputs_among(graph, children[window], ("data",)), homes[window])
            found |= {fold for fold in visits if visits[fold] >= (2 if is_empty_scope(fold.title) else _VISITS)}
    return found


def _most_visits(inputs: list[list[int]], homes: list[Box | None]) -> dict[Box, int]:
    """How often one path can enter each fold, up to `_VISITS`.

    A child's counts for all folds are fields of one integer, with a bit for each visit, so that `|` takes their maxima.
    """
    shifts = {fold: number * _VISITS for number, fold in enumerate(filter(None, dict.fromkeys(homes)))}
    field, counts, most = (1 << _VISITS) - 1, [0] * len(homes), 0
    for place, (sources, home) in enumerate(zip(inputs, homes, strict=True)):
        outside = 0
        for source in sources:
            counts[place] |= counts[source]
            if homes[source] is not home:
                outside |= counts[source]
        if home:
            counts[place] |= ((outside >> shifts[home] << 1 | 1) & field) << shifts[home]
            most |= counts[place]
    return {fold: (most >> shift & field).bit_length() for fold, shift in shifts.items()}
