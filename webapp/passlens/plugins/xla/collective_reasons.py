"""Why the partitioner made a collective: the shardings, just before it ran, of the op that the collective serves."""

from __future__ import annotations

from collections.abc import Iterator

from passlens.analysis.collectives import Collectives
from passlens.analysis.dataflow import data_only
from passlens.analysis.kinds import kind_of
from passlens.analysis.meshes import partitioning
from passlens.analysis.origins import Origins
from passlens.analysis.sharding import Shardings
from passlens.analysis.tuples import Tuples
from passlens.ir import Module, Operation
from passlens.ir.locations import Origin
from passlens.ir.types import Type, parse_type
from passlens.panels.model import Fact, Shown

_MOST_REASONS = 3


def reasons(shown: Shown, collective: Operation) -> Iterator[Fact]:
    """The partitioner gives what it makes the metadata of the op that it was splitting, which is how that is found."""
    before = _before_partitioning(shown)
    if before is None:
        return
    parts = shown.module.derived(Origins).parts(collective)
    served = [op for origin in parts for op in before.derived(_by_origin).get(origin, ())]
    if any(map(before.derived(Collectives).of, served)):
        yield Fact("Why", "The program asks for it", "It was there before partitioning.")
        return
    if "all-gather" in collective.name:  # The dots of a gradient share their metadata, but seldom their shapes.
        moved = {_sizes(parse_type(value.type)) for value in collective.operands}
        served = [op for op in served if not moved.isdisjoint(_pieces(before, op))] or served
    found = list(dict.fromkeys(filter(None, (_reason(before, op) for op in served))))
    for text, note in found[:_MOST_REASONS]:
        yield Fact("Why" if len(found) == 1 else "Why, perhaps", text, note)


def _pieces(module: Module, op: Operation) -> Iterator[tuple[int, ...]]:
    """The sizes of its inputs on each device."""
    shapes = filter(None, map(module.derived(Shardings).shapes, op.operands))
    return (_sizes(piece) for _, piece in shapes)


def _sizes(type: Type) -> tuple[int, ...]:
    """The dimensions, in an order that a transpose does not change."""
    return tuple(sorted(size or 0 for size in type.shape or ()))


def _before_partitioning(shown: Shown) -> Module | None:
    version = shown.document.version_of(shown.module)
    if version is None or not shown.module.derived(partitioning).done:
        return None
    earlier = shown.document.dumps[: version.dump.index + 1]
    lane = [dump for dump in earlier if dump.stream == version.dump.stream and dump.format == "hlo"]
    first = next((at for at, dump in enumerate(lane) if dump.pass_name == "spmd-partitioning"), 0)
    module = shown.document.module(lane[first - 1].index) if first else None
    return None if module is None or module.derived(partitioning).done else module


def _by_origin(module: Module) -> dict[Origin, list[Operation]]:
    ops: dict[Origin, list[Operation]] = {}
    for op in module.operations:
        for origin in module.derived(Origins).parts(op):
            ops.setdefault(origin, []).append(op)
    return ops


def _reason(module: Module, op: Operation) -> tuple[str, str] | None:
    shardings = module.derived(Shardings)
    operands = module.derived(Tuples).flat(data_only(op.operands))
    if change := next(filter(None, (shardings.change(value, op) for value in operands)), None):
        return f"{op.name} needs its input resharded", f"from {change[0].short} to {change[1].short}"
    given, made = [shardings.of(value) for value in operands], shardings.all_of(op)
    is_split = any(split.ways != 1 for sharding in given if sharding for split in sharding.splits)
    if not is_split or op.traits.flow or op.traits.packs or op.traits.picks or kind_of(op) == "elementwise":
        return None
    inputs = " and ".join(f"[{sharding.short if sharding else 'not stated'}]" for sharding in given)
    return f"{op.name} works on split inputs", f"takes {inputs}; gives [{made[0].short if made else 'not stated'}]"
