"""Ops that one side writes out and the other only implies. They are neither added nor removed."""

from __future__ import annotations

from collections.abc import Iterator

from passlens.analysis.dataflow import data_only, definer, terminator
from passlens.analysis.dialects import ISLAND
from passlens.diff import importer
from passlens.diff.comparing.custom_syntax import names_body
from passlens.diff.matching.pairs import Pairs
from passlens.diff.side import Side
from passlens.ir import Block, Operation, Value
from passlens.ir.model import INLINE, walk

_LINALG_WITH_OWN_BODY = frozenset({"linalg.generic", "linalg.map", "linalg.reduce"})


def implied_ops(pairs: Pairs) -> set[Operation]:
    found = [op for side in pairs.sides for op in _outer_module(side)]
    for old, new in pairs.blocks.items():
        found += _elided_terminator(old, new) or _elided_terminator(new, old)
    for old_op, new_op in pairs.ops.items():
        if bool(old_op.regions) != bool(new_op.regions):
            found += _elided_body(old_op, new_op) if old_op.regions else _elided_body(new_op, old_op)
        elif old_op.regions:
            for one, other in zip(old_op.regions, new_op.regions, strict=False):
                if not (one.blocks and other.blocks):  # written `{}`
                    found += (end for block in one.blocks + other.blocks for end in _bare_terminator(block))
    if pairs.sides[0].mixed:
        found += _made_by_import(pairs)
    return {op for op in found if not pairs.is_matched(op)}


def _outer_module(side: Side) -> list[Operation]:
    roots = side.module.body.operations
    plain = len(roots) == 1 and roots[0].name == "builtin.module"
    return roots if plain and (side.mixed or not (roots[0].attributes or roots[0].label)) else []


def _elided_terminator(block: Block, other: Block) -> list[Operation]:
    return [] if terminator(other) else _bare_terminator(block)


def _bare_terminator(block: Block) -> list[Operation]:
    """Custom syntax may leave out a yield of nothing."""
    end = terminator(block)
    return [end] if end and end.name.endswith(("yield", "fetch")) and not (end.operands or end.attributes) else []


def _elided_body(full: Operation, short: Operation) -> list[Operation]:
    """The body of `linalg.matmul` or of `stablehlo.reduce ... applies stablehlo.add`."""
    is_fixed = full.name.startswith("linalg.") and full.name not in _LINALG_WITH_OWN_BODY
    return list(walk(full.children())) if is_fixed or names_body(short.attributes.get(INLINE, ""), full) else []


def _made_by_import(pairs: Pairs) -> Iterator[Operation]:
    before, after = pairs.sides
    proto, mlir = (before, after) if before.module.format == "graphdef" else (after, before)
    # The importer gives each op an island of its own, so any other island is a pass's work.
    merged = {op for op in mlir.module.operations if op.name == ISLAND and not mlir.dataflow.sole_op(op)}
    yield from (op for op in mlir.module.operations if op.name in importer.SCAFFOLDING and not merged & {op, op.parent})
    for pair in pairs.arguments.items():
        if before.placements.of(pair[0]).devices == after.placements.of(pair[1]).devices:
            yield from (item for item in pair if isinstance(item, Operation))
    main = next((old or new for old, new in pairs.bodies.items() if not (old and new)), None)
    if main is None or not main.regions or not main.regions[0].blocks:
        return
    yield main
    end = terminator(main.regions[0].blocks[-1])
    returned = [definer(mlir.source(value)) for value in data_only(end.operands)] if end else []
    in_mlir: dict[Operation | Value, Operation | Value] = dict([*pairs.ops.items(), *pairs.arguments.items()])
    in_mlir = in_mlir if proto is before else {new: old for old, new in in_mlir.items()}
    results = [op for op in proto.module.body.operations if op.name in importer.RESULTS and op.operands]
    for op in results:
        index = op.attributes.get("index", "")
        if index.isdecimal() and [in_mlir.get(definer(op.operands[0]))] == returned[int(index) : int(index) + 1]:
            yield op
    if end and (not results or len(results) == len(returned) or not returned):
        yield end
