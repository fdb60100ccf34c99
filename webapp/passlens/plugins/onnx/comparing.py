"""What is no difference between two ONNX models."""

from __future__ import annotations

from passlens.diff.rules import DiffRules
from passlens.ir import Operation
from passlens.ir.attributes import deferred
from passlens.plugins.mlir.literals import ELIDED


def _is_external(op: Operation, name: str) -> bool:
    return not deferred(op.attributes, name) and op.attributes.get(name, "").startswith(ELIDED)


def _unexplained(names: list[str], old: Operation, new: Operation) -> list[str]:
    """Weights in another file are not read, so nothing says that they differ."""
    return [name for name in names if not (_is_external(old, name) or _is_external(new, name))]


RULES = DiffRules(unexplained=_unexplained)
