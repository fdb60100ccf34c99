"""Where an op or an argument stands in its module's text."""

from __future__ import annotations

import re

from passlens.ir.model import Operation, Value
from passlens.ir.module import Module


def line_of(module: Module, item: Operation | Value) -> int | None:
    """The item's line in the file; None in a binary one."""
    offset = None if module.binary else offset_of(module, item)
    return None if offset is None else module.source.position(offset)[0]


def offset_of(module: Module, item: Operation | Value) -> int | None:
    """Where the module's text names an op, or declares an argument: in its block's label or its op's header."""
    text = module.source.text  # A binary module's ops have no offsets until its text is made.
    op = item if isinstance(item, Operation) else item.owner
    if op is None or op.name_offset < 0:
        return None
    if isinstance(item, Value) and (block := item.block):
        blocks = op.blocks()
        earlier = (one.operations[-1].end for one in blocks[: blocks.index(block)] if one.operations)
        start = max([op.name_offset, *earlier])
        end = next((inner.start for inner in block.operations if inner.start >= 0), op.end)
        declaration = re.compile(rf"(?<![\w.]){re.escape(item.name)}(?![\w.$-])").search(text, start, end)
        return declaration.start() if declaration else op.name_offset
    return op.name_offset
