"""Ops that one side writes out and the other only implies. They are neither added nor removed."""

from __future__ import annotations

from passlens.analysis.dataflow import terminator
from passlens.diff.matching.pairs import Pairs
from passlens.diff.side import Side
from passlens.ir import Block, Operation
from passlens.ir.model import walk


def implied_ops(pairs: Pairs) -> set[Operation]:
    found = [op for side in pairs.sides for op in _outer_module(side)]
    for old, new in pairs.blocks.items():
        found += _elided_terminator(old, new) or _elided_terminator(new, old)
    for old_op, new_op in pairs.ops.items():
        if bool(old_op.regions) != bool(new_op.regions):
            full, short = (old_op, new_op) if old_op.regions else (new_op, old_op)
            if any(rules.implies_body and rules.implies_body(full, short) for rules in pairs.sides[0].rules):
                found += walk(full.children())
        elif old_op.regions:
            for one, other in zip(old_op.regions, new_op.regions, strict=False):
                if not (one.blocks and other.blocks):  # written `{}`
                    found += (end for block in one.blocks + other.blocks for end in _bare_terminator(block))
    if conversion := pairs.sides[0].conversion:
        found += conversion.implied(pairs)
    return {op for op in found if not pairs.is_matched(op)}


def _outer_module(side: Side) -> list[Operation]:
    roots = side.module.body.operations
    plain = len(roots) == 1 and roots[0].traits.module
    return roots if plain and (side.conversion or not (roots[0].attributes or roots[0].label)) else []


def _elided_terminator(block: Block, other: Block) -> list[Operation]:
    return [] if terminator(other) else _bare_terminator(block)


def _bare_terminator(block: Block) -> list[Operation]:
    """Custom syntax may leave out the terminator of a region, if it gives nothing."""
    end = terminator(block)
    in_function = block.owner is not None and block.owner.traits.function
    return [end] if end and not (in_function or end.operands or end.attributes or end.successors) else []
