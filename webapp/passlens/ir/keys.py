"""Names for ops and arguments that depend on the input alone, so that links hold from release to release.

An op is `line.column` or, in a format that names its nodes, its label with `@function` inside a function. An op
that the text only implies is its parent's key, `+` and its name. An argument is its owner's key, `%` and its place.
"""

from __future__ import annotations

from functools import cached_property

from passlens.ir.model import Operation, Value
from passlens.ir.module import Module


class Keys:
    """Get one with `module.derived(Keys)`."""

    def __init__(self, module: Module) -> None:
        self._module = module
        # A whole program from one log has the keys that its ops have in their own dumps.
        self._by_input = len({line.file for line in module.input_lines}) == 1

    def of(self, item: Operation | Value) -> str:
        """The key of an op, a block argument or an undefined input."""
        if isinstance(item, Operation):
            return self._written(item) or self._of_others[item]
        block = item.block
        if block is None or block.region is None:
            return f"?{item.name}"
        place = f"{block.region.index}.{block.index}." if block.region.index or block.index else ""
        return f"{self.of(block.region.owner)}%{place}{item.index}"

    def find(self, key: str) -> Operation | Value | None:
        return self._items.get(key)

    def _written(self, op: Operation) -> str | None:
        module = self._module
        position = None if module.named else module.place(op) if self._by_input else module.position(op)
        return f"{position[-2]}.{position[-1]}" if position else None

    @cached_property
    def _of_others(self) -> dict[Operation, str]:
        """The keys of ops with no position. Duplicates among them are numbered."""
        module = self._module
        keys: dict[Operation, str] = {}
        seen: dict[str, int] = {}
        for op in module.operations:
            parent = op.parent
            if module.named and op.label is not None:
                key = f"@{op.label}" if op.traits.function else f"{op.label}@{parent.label}" if parent else op.label
            elif not (module.named or module.binary or op.implied):
                continue
            else:
                key = f"{keys.get(parent) or self._written(parent) if parent else ''}+{op.name}"
            count = seen[key] = seen.get(key, 0) + 1
            keys[op] = key if count == 1 else f"{key} #{count}"
        return keys

    @cached_property
    def _items(self) -> dict[str, Operation | Value]:
        module = self._module
        blocks = (block for op in module.operations for region in op.regions for block in region.blocks)
        arguments = [argument for block in blocks for argument in block.arguments]
        items: list[Operation | Value] = [*module.inputs, *arguments, *module.operations]
        return {self.of(item): item for item in items}
