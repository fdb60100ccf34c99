"""Focus views: an op's neighbourhood, all that feeds it or that it feeds, and the paths between two ops."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from passlens.analysis.calls import Calls
from passlens.analysis.dataflow import terminator
from passlens.scene.parts import Item, Wiring
from passlens.scene.state import ViewState
from passlens.scene.subject import Subject

if TYPE_CHECKING:
    import networkx as nx

_NEAR = 2
_HUB = 24


def focus_function(subject: Subject, state: ViewState) -> str | None:
    """The function that holds the ops of the focus. They may have been chosen in a callee that was open in place."""
    things = [subject.find(key) for key in (state.of, state.to if state.focus == "path" else None) if key]
    homes = {subject.function_of(thing) for thing in things if thing}
    return homes.pop() if len(homes) == 1 else None


def narrow(wiring: Wiring, subject: Subject, state: ViewState) -> None:
    """Leave only the items in focus. Links that lead out of it become `borders`."""
    ends = [
        _items_for(wiring, subject, key) for key in ((state.of, state.to) if state.focus == "path" else (state.of,))
    ]
    if not all(ends):
        wiring.notes.append("An op of the focus is not in this function or in what it calls, so all of it is shown.")
        return
    # In a diff, a removed edge and an added one make no path.
    absent = ("added", "removed") if subject.diff else ("removed",)
    found = set().union(*(_in_focus(_graph(wiring, subject, one), state.focus, ends[0], ends[-1]) for one in absent))
    kept = found | ends[0] | ends[-1]
    if not found:
        wiring.notes.append("No path leads from either op to the other.")
    elif state.focus != "path" and _is_called(subject, state.fn):
        wiring.notes.append(f"This stops at the borders of @{state.fn}; its callers are not followed.")
    for item in list(kept):
        kept.update(group.owner for group in item.home.ancestors() if group.owner and group.owner.frame)
    wiring.items = [item for item in wiring.items if item in kept]
    wiring.item_of = {thing: item for thing, item in wiring.item_of.items() if item in kept}
    wiring.borders = [link for link in wiring.links if (link.source in kept) != (link.target in kept)]
    wiring.links = [link for link in wiring.links if link.source in kept and link.target in kept]
    for item in wiring.items:
        item.inputs = [link for link in item.inputs if link.source in kept]
        item.outputs = [link for link in item.outputs if link.target in kept]


def _items_for(wiring: Wiring, subject: Subject, key: str | None) -> set[Item]:
    """The op's item, or else the calls that lead to its function."""
    thing = subject.find(key) if key else None
    if thing is None or thing in wiring.item_of:
        return {wiring.item_of[thing]} if thing else set()
    home = subject.function_of(thing)
    calls = {
        item
        for item in wiring.items
        for callee in (item.module.derived(Calls).callees.get(item.op, ()) if item.op else ())
        if home and callee.function
        if home in map(subject.name_of, item.module.derived(Calls).reached_from(callee.function))
    }
    if calls:
        wiring.notes.append(f"An op of the focus lies in @{home}, so the calls that lead there stand for it.")
    return calls


def _is_called(subject: Subject, name: str | None) -> bool:
    calls = (callees for module in subject.modules for callees in module.derived(Calls).callees.values())
    return any(subject.name_of(callee.function) == name for callees in calls for callee in callees)


def _graph(wiring: Wiring, subject: Subject, absent: str) -> nx.DiGraph[Item]:
    """Without the links of that status."""
    import networkx as nx  # Slow to import, and no first view needs it.

    graph: nx.DiGraph[Item] = nx.DiGraph()
    graph.add_nodes_from(wiring.items)
    graph.add_edges_from((link.source, link.target) for link in wiring.links if link.status != absent)
    graph.add_edges_from(_through_regions(wiring, subject))
    # A control edge of an island orders every op in it.
    for frame in (item for item in wiring.items if item.frame and (item.inputs or item.outputs)):
        inside = [item for item in wiring.items if item is not frame and frame.home in item.home.ancestors()]
        graph.add_edges_from((link.source, item) for link in frame.inputs if link.status != absent for item in inside)
        graph.add_edges_from((item, link.target) for link in frame.outputs if link.status != absent for item in inside)
    return graph


def _in_focus(graph: nx.DiGraph[Item], focus: str | None, starts: set[Item], ends: set[Item]) -> set[Item]:
    import networkx as nx

    def reach(items: set[Item], upstream: bool) -> set[Item]:
        layers = nx.bfs_layers(graph.reverse(copy=False) if upstream else graph, list(items))
        return {item for layer in layers for item in layer}

    if focus in ("inputs", "users"):
        return reach(starts, upstream=focus == "inputs")
    if focus == "path":
        return (reach(starts, False) & reach(ends, True)) | (reach(ends, False) & reach(starts, True))
    kept = set(starts)
    for _ in range(_NEAR):
        kept |= {
            near
            for item in kept
            if item in starts or graph.degree(item) <= _HUB
            for near in nx.all_neighbors(graph, item)
        }
    return kept


def _through_regions(wiring: Wiring, subject: Subject) -> Iterator[tuple[Item, Item]]:
    """What has no edge of its own: a loop's body feeds its results, and operands feed arguments that are not wired."""
    for item in (item for item in wiring.items if item.op and item.op.regions and not item.frame):
        assert item.op
        for block in (block for region in item.op.regions for block in region.blocks):
            if (end := terminator(block)) and (last := wiring.item_of.get(subject.latest(end))):
                yield last, item
            arguments = filter(None, (wiring.item_of.get(subject.latest(argument)) for argument in block.arguments))
            yield from ((link.source, one) for one in arguments if not one.inputs for link in item.inputs)
