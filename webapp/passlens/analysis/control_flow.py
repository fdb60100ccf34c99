"""The loops and branches around each op, whether they are regions or gates in a graph."""

from __future__ import annotations

from passlens.analysis.frames import Construct, Frames, Nesting
from passlens.ir import Module, Operation


class ControlFlow:
    def __init__(self, module: Module) -> None:
        self._ids: dict[Construct, str] = {}
        self._taken: set[str] = set()
        contexts = module.derived(Frames).contexts
        self._paths: list[tuple[str, ...]] = []
        for op in module.operations:
            path = self._paths[op.parent.id] if op.parent else ()
            if op.parent and op.block.region and (flow := op.parent.traits.flow) and flow.kind != "call":
                side = "" if flow.kind == "while" else f":{flow.role(op.parent, op.block.region.index)}"
                path = (*path, f"{flow.kind}:{op.parent.id}{side}")
            if context := contexts.get(op):
                path = (*path, *map(self._entry, context))
            self._paths.append(path)

    def of(self, op: Operation) -> tuple[str, ...]:
        """`while:<id>`, `cond:<id>:<true|false>` and `case:<id>:<k>` entries, outermost first."""
        return self._paths[op.id]

    def _entry(self, step: Nesting) -> str:
        construct = step.construct
        if construct not in self._ids:
            name = construct.frame
            if not name or name in self._taken or name.isdecimal():
                name = f"{name}#{construct.first.id}" if name else str(construct.first.id)
            self._ids[construct] = name
            self._taken.add(name)
        return f"{construct.kind}:{self._ids[construct]}" + (f":{step.side}" if step.side else "")
