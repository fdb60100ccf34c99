"""Shardings on the page: on nodes and edges, as a colouring, in details and in search."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from passlens.analysis.dataflow import data_only
from passlens.analysis.meshes import partitioning
from passlens.analysis.sharding import Sharding, Shardings
from passlens.analysis.tuples import Tuples
from passlens.ir import Module, Operation, Value
from passlens.panels.model import Fact, Shown
from passlens.scene.colouring import Colouring, ValueOf
from passlens.search.fields import SearchField
from passlens.wording import byte_count, first_few

_MOST_ON_NODE = 2
_MOST_COLOURS = 8


def _values(module: Module, item: Operation | Value) -> list[Value]:
    """The value, or the results that the op itself makes."""
    if isinstance(item, Value):
        return [item]
    return [value for value in module.derived(Tuples).flat(data_only(item.results)) if value.owner is item]


def _shorts(module: Module, item: Operation | Value) -> list[str]:
    return list(dict.fromkeys(sharding.short for sharding in module.derived(Shardings).all_of(item)))


def node_line(module: Module, item: Operation | Value) -> str | None:
    shorts = _shorts(module, item)
    if len(shorts) != 1:
        return first_few(shorts, _MOST_ON_NODE, "; ") or None
    values = _values(module, item)
    shapes = module.derived(Shardings).shapes(values[0]) if len(values) == 1 else None
    if shapes is None or shapes[0] == shapes[1]:
        return shorts[0]
    # The node's own type is the other of the two.
    whole, piece = ("[" + type.short.partition("[")[2] for type in shapes)
    return f"{shorts[0]} · piece of {whole}" if module.derived(partitioning).done else f"{shorts[0]} · {piece} each"


def edge_mark(module: Module, value: Value, user: Operation) -> str | None:
    return "resharded" if module.derived(Shardings).change(value, user) else None


def _by_axes(sharding: Sharding) -> str:
    words = sorted(word for word in map(str, sharding.splits) if word != "–")
    return f"split by {', '.join(words)}" if words and sharding.kind == "split" else sharding.short


def _categories(module: Module) -> ValueOf:
    """Where there are more shardings than colours to tell apart, those over the same axes share one."""
    seen: set[str] = set()
    items: Iterator[Operation | Value] = chain(module.arguments, module.operations)
    for item in items:
        seen.update(_shorts(module, item))
        if len(seen) > _MOST_COLOURS:
            break

    def category(item: Operation | Value) -> tuple[str, ...] | None:
        if len(seen) <= _MOST_COLOURS:
            return tuple(_shorts(module, item)) or None
        return tuple(dict.fromkeys(map(_by_axes, module.derived(Shardings).all_of(item)))) or None

    return category


COLOURING = Colouring(
    "sharding",
    _categories,
    neutral="not stated",
    applies=lambda module: module.derived(Shardings).any,
    is_placement=True,
)


def changes(module: Module, item: Operation | Value) -> Iterator[tuple[Value, str]]:
    shardings = module.derived(Shardings)
    if isinstance(item, Operation) and shardings.attributes:
        for value in dict.fromkeys(module.derived(Tuples).flat(item.operands)):
            if change := shardings.change(value, item):
                yield value, f"{change[0].short} → {change[1].short}"


def facts(shown: Shown, item: Operation | Value) -> Iterator[Fact]:
    module = shown.module
    shardings = module.derived(Shardings)
    values = _values(module, item) if shardings.all_of(item) else []
    meshes = (
        "; ".join(dict.fromkeys(f"mesh {mesh}" for mesh in module.derived(partitioning).meshes.values() if mesh.axes))
        if values
        else ""
    )
    for value in values:
        if sharding := shardings.of(value):
            notes = []
            if (shapes := shardings.shapes(value)) and shapes[0] != shapes[1]:
                size = f" ({byte_count(shapes[1].bytes)})" if shapes[1].bytes else ""
                notes.append(f"{shapes[1].short}{size} on each device, of {shapes[0].short}")
            if len(values) == 1 and any(split.axes for split in sharding.splits):
                notes.append(meshes)
            term, section = ("Sharding", None) if len(values) == 1 else (value.name, "Shardings")
            query = f'sharding:"{sharding.short}"'
            yield Fact(term, sharding.short, "; ".join(filter(None, notes)), search=query, section=section)
    for value, change in changes(module, item):
        yield Fact("Reshards", change, links=[value])


SEARCH = SearchField(_shorts, "sharding:model", "mesh axis, or sharding:replicated")
