"""The op that a user means by a line or a name."""

from __future__ import annotations

from difflib import get_close_matches

from passlens.errors import NotFoundError
from passlens.ir import Module, Operation
from passlens.ir.keys import Keys


def op_on_line(module: Module, index: int, line: int) -> Operation:
    """The last op that starts on the line, which for a wrapper on one line is the op in it."""
    lines = {position[0]: op for op in module.operations if (position := module.position(op))}
    if line in lines:
        return lines[line]
    if not lines:
        raise NotFoundError(f"dump {index} has no op with a line; use --node")
    if module.named:  # A node takes many lines.
        at = module.source.position
        if around := [op for op in lines.values() if at(op.start)[0] <= line <= at(op.end - 1)[0]]:
            return around[-1]
    raise NotFoundError(
        f"no op starts on line {line} of {module.file}; dump {index} has them on lines {min(lines)} to {max(lines)}"
    )


def op_named(module: Module, index: int, name: str) -> Operation:
    keys = module.derived(Keys)
    found = keys.find(name) if module.named else None
    if isinstance(found, Operation):
        return found
    ops = [op for op in module.operations if op.label == name.removeprefix("@")]
    if len(ops) == 1:
        return ops[0]
    if ops:
        choices = ", ".join(map(keys.of, ops[:5])) if module.named else "use --line"
        raise NotFoundError(f"dump {index} has {len(ops)} ops named {name}: {choices}")
    close = get_close_matches(name, [op.label for op in module.operations if op.label])
    raise NotFoundError(f"dump {index} has no op named {name}" + (f"; it has {', '.join(close)}" if close else ""))
