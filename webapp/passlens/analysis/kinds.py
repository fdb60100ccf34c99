"""What an op does, in a word, and what to call it."""

from __future__ import annotations

from passlens.ir import Operation
from passlens.ir.traits import Kind


def kind_of(op: Operation) -> Kind:
    traits = op.traits
    if traits.flow and not traits.fused:
        return "control flow"
    if traits.constant:
        return "input or constant"
    return traits.kind(op) if callable(traits.kind) else traits.kind


def title_of(op: Operation) -> str | None:
    """A better title than the op's name, if its dialect has one."""
    return op.traits.title(op) if op.traits.title else None
