"""TensorFlow's importer nests a node's call stack the wrong way round: it ends where the op is created."""

from __future__ import annotations

from itertools import pairwise

from passlens.ir.locations import Stack


def innermost_first(stack: Stack) -> Stack:
    """An inliner puts the caller's stack after the callee's, so each is turned on its own."""
    starts = [at for at, frame in enumerate(stack) if at and frame == stack[0] and stack[at - 1] == stack[-1]]
    return tuple(frame for start, end in pairwise([0, *starts, len(stack)]) for frame in stack[start:end][::-1])
