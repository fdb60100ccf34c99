"""The names that people gave: node names, and the signature names of arguments and results."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import zip_longest

from passlens.analysis.attributes import Readers, read_first, readers, result_attributes
from passlens.ir import Function, Module, Operation, Value
from passlens.ir.attributes import STRING, unquote
from passlens.patterns import lazy_pattern
from passlens.registry import Seam

# A name location is a string that no `:line` follows. One that ends in a colon only marks the op's type.
_NAME_LOCATION = lazy_pattern(rf"({STRING})(\s*:)?|(#[\w$.-]+)")
_MAX_ALIAS_DEPTH = 32
_REMEMBERED_LOCATIONS = 1 << 16

STOCK_NAMES = Seam[bool]("STOCK_NAMES")
"""Keyed by a pattern for the names that a framework makes up, and that so tell nothing apart."""
EMPTY_SCOPES = Seam[bool]("EMPTY_SCOPES")
"""Keyed by a pattern for the name scopes that a framework puts around ops, and that stand for no part of a model."""


def is_empty_scope(scope: str) -> bool:
    return any(re.fullmatch(pattern, scope) for pattern in EMPTY_SCOPES)


def is_stock_name(name: str) -> bool:
    return any(re.fullmatch(pattern, name, re.IGNORECASE) for pattern in STOCK_NAMES)


class Names:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._in_location = lru_cache(_REMEMBERED_LOCATIONS)(self._read_location)
        self._signatures: dict[Operation, tuple[Sequence[str], Sequence[str]]] = {}

    def of(self, op: Operation) -> str | None:
        """A node's or symbol's name, else the one in the op's location."""
        if op.label is not None or op.location is None:
            return op.label
        name = self._in_location(op.location, 0)
        # Importers append the function: `dense/MatMul@forward`.
        return name.rpartition("@")[0] or name if name else None

    def scoped(self, op: Operation) -> str | None:
        """The name whose parts are the op's name scopes."""
        if self._module.generated_labels:
            name = self._in_location(op.location, 0) if op.location else None
        else:
            name = self.of(op)
        return name and name.lstrip("/")

    def of_argument(self, argument: Value) -> str | None:
        """The argument's name, from its attributes, its function's signature or its location."""
        if name := read_first(self._in_attributes, argument.attributes):
            return name
        owner, index = argument.owner, argument.index or 0
        if owner and owner.traits.parameter:  # Only the entry's are named after the program's own arguments.
            return self.scoped(owner) if owner.parent and owner.parent.traits.entry else None
        listed = self._signature(owner)[0] if owner and argument.block and not argument.block.index else []
        if index < len(listed):
            return listed[index]
        # A region's arguments are mostly given the location of their op.
        name = self._in_location(argument.location, 0) if argument.location else None
        return name if owner is None or owner.traits.function or name != self.of(owner) else None

    def of_results(self, function: Function) -> list[str | None]:
        """The name of each result, as far as any is named."""
        if function.op is None:
            return []
        stated = (read_first(self._in_attributes, one) for one in result_attributes(function.op.attributes))
        return [name or listed for name, listed in zip_longest(stated, self._signature(function.op)[1])]

    def _signature(self, function: Operation) -> tuple[Sequence[str], Sequence[str]]:
        if function not in self._signatures:
            said = read_first(readers(self._module, lambda traits: traits.signature), function.attributes)
            self._signatures[function] = said or ((), ())
        return self._signatures[function]

    @cached_property
    def _in_attributes(self) -> Readers[str | None]:
        return readers(self._module, lambda traits: traits.name)

    def in_signatures(self, op: Operation) -> list[str]:
        """What exported signatures call the node's outputs, such as `input x of serving_default`."""
        return self._signature_names.get(op.label or "", []) if op.parent is None else []

    def _read_location(self, location: str, depth: int) -> str | None:
        aliases = self._module.aliases
        text = aliases.get(location, location)
        match = _NAME_LOCATION.search(text)
        while match:
            string, line, alias = match.groups()
            if alias:
                found = self._in_location(alias, depth + 1) if alias in aliases and depth < _MAX_ALIAS_DEPTH else None
            else:
                found = None if line or string.endswith(':"') else unquote(string)
            if found:
                return found
            match = _NAME_LOCATION.search(text, match.end())
        return None

    @cached_property
    def _signature_names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for signature in self._module.signatures:
            for word, tensors in (("input", signature.inputs), ("output", signature.outputs)):
                for name, tensor in tensors.items():
                    names.setdefault(re.sub(r":\d+$", "", tensor), []).append(f"{word} {name} of {signature.name}")
        return names
