"""The tree for a subject and a view state, kept for the next click."""

from __future__ import annotations

import threading
from collections import OrderedDict
from dataclasses import dataclass, field

from passlens.scene.call_graph import trace_calls
from passlens.scene.focus import narrow
from passlens.scene.opening import ROOM, first_view
from passlens.scene.outline import make_outline
from passlens.scene.state import ViewState
from passlens.scene.subject import Subject, Versions
from passlens.scene.tracing import trace_function, trace_partitions
from passlens.scene.tree import Branch, Tree

_MOST_TREES = 24
_MOST_OPS = 150_000
"""A tree keeps its modules alive, so the cache is bounded by their ops. The two newest always stay."""


@dataclass(eq=False)
class Planted:
    weight: int
    subject: Subject
    """Held so that the ids in the cache's key stay its own."""
    lock: threading.RLock = field(default_factory=threading.RLock)
    """A tree grows as it is looked at, so one request at a time may look."""
    grown: tuple[Tree, set[Branch]] | None = None

    def tree(self, state: ViewState) -> tuple[Tree, set[Branch]]:
        """The tree, and the groups that its first view opens."""
        if self.grown is None:
            tree = _grow(self.subject, state)
            self.grown = tree, first_view(tree)
        return self.grown


_planted: OrderedDict[tuple[object, ...], Planted] = OrderedDict()
_lock = threading.Lock()


def planted(subject: Subject, state: ViewState) -> Planted:
    focus = (state.focus, state.of, state.to) if state.focus else None
    key = (id(subject.diff or subject.module), *map(id, subject.modules), state.show, state.fn, state.group, focus)
    with _lock:
        if key not in _planted:
            _planted[key] = Planted(sum(len(module.operations) for module in subject.modules), subject)
        _planted.move_to_end(key)
        while len(_planted) > 2 and (
            len(_planted) > _MOST_TREES or sum(entry.weight for entry in _planted.values()) > _MOST_OPS
        ):
            _planted.popitem(last=False)
        return _planted[key]


def _grow(subject: Subject, state: ViewState) -> Tree:
    if state.show == "calls":
        wiring, functions = trace_calls(subject)
        outline = make_outline(wiring, "structure", ROOM, badges=False)
        outline.functions = functions
        return Tree(subject, outline, None, state.group)
    versions = subject.versions.get(state.fn or "", Versions(None))
    wiring = trace_partitions(subject) if subject.partitions else trace_function(subject, versions)
    if state.focus:
        narrow(wiring, subject, state)
    return Tree(subject, make_outline(wiring, state.group, ROOM), versions.after or versions.before, state.group)
