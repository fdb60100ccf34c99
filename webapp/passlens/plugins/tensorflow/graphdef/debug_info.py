"""Gives nodes the Python stacks that a GraphDebugInfo holds for them."""

from __future__ import annotations

from passlens.inputs.schemas import Message
from passlens.ir import Module
from passlens.ir.attributes import quote
from passlens.ir.locations import SourceFrame, spell_stack


def add_stacks(module: Module, info: Message) -> None:
    """Call it before the module is handed out. A stack is filed under `node@function`, or `node` in the main graph."""
    files = list(info.files)

    def spell(frames: list[Message]) -> str:
        known = [frame for frame in frames if 0 <= frame.file_index < len(files)]
        stack = [SourceFrame(files[one.file_index], one.line, max(0, one.col), one.func or None) for one in known]
        return spell_stack(stack) if stack else ""

    frames = {entry.key: entry.value for entry in info.frames_by_id}
    # The tables list the outermost frame first, and the older `traces` the innermost.
    traces = {one.key: spell([frames[n] for n in one.value.frame_id[::-1] if n in frames]) for one in info.traces_by_id}
    stacks = {entry.key: spell(entry.value.file_line_cols[:]) for entry in info.traces}
    stacks |= {entry.key: traces.get(entry.value, "") for entry in info.name_to_trace_id}
    for op in module.operations if stacks else ():
        key = f"{op.label}@{op.parent.label if op.parent else ''}"
        if op.label and not op.regions and (stack := stacks.get(key) or stacks.get(key.removesuffix("@"))):
            own = f"{quote(op.label)}({stack})"
            op.location = f"fused[{own}, {op.location}]" if op.location else own
