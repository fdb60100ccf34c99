"""Names for ops and arguments that depend on the input alone, so that links hold from release to release.

An op is `line.column` or, in a format that names its nodes, its label with `@function` inside a function. An op
that the text only implies is its parent's key, `+` and its name. An argument is its owner's key, `%` and its place.
"""

from __future__ import annotations

from bisect import bisect_left
from functools import cached_property

from passlens.ir.model import Operation, Value
from passlens.ir.module import Module
from passlens.patterns import lazy_pattern

_PLACE = lazy_pattern(r"([0-9]{1,12})\.([0-9]{1,12})")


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
        if found := self._find_op(key) or self._inputs.get(key):
            return found
        owner = self._find_op(key.rpartition("%")[0])
        return next((argument for argument in owner.arguments() if self.of(argument) == key), None) if owner else None

    def _find_op(self, key: str) -> Operation | None:
        """Ops are nearly always in the order of their text, which saves listing the keys of a million."""
        place = _PLACE.fullmatch(key)
        if place is None or self._module.named:
            return self._others.get(key)
        ops = self._in_text
        at = bisect_left(ops, (int(place[1]), int(place[2])), key=lambda op: self._position(op) or (0, 0))
        return ops[at] if at < len(ops) and self._written(ops[at]) == key else self._by_place.get(key)

    def _position(self, op: Operation) -> tuple[int, int] | None:
        module = self._module
        position = None if module.named else module.place(op) if self._by_input else module.position(op)
        return (position[-2], position[-1]) if position else None

    def _written(self, op: Operation) -> str | None:
        position = self._position(op)
        return f"{position[0]}.{position[1]}" if position else None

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
    def _others(self) -> dict[str, Operation]:
        return {key: op for op, key in self._of_others.items()}

    @cached_property
    def _in_text(self) -> list[Operation]:
        return [op for op in self._module.operations if not op.implied]

    @cached_property
    def _by_place(self) -> dict[str | None, Operation]:
        return {self._written(op): op for op in self._in_text}

    @cached_property
    def _inputs(self) -> dict[str, Value]:
        return {self.of(value): value for value in self._module.inputs}
