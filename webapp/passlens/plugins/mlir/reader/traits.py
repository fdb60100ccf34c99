"""The traits that an op's name alone does not give."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from passlens.ir import Operation
from passlens.ir.traits import Traits, traits_of


@lru_cache(maxsize=4096)
def combined(traits: Traits, more: Traits) -> Traits:
    """Ops with the same traits share one object."""
    return traits | more


def infer_functions(operations: Sequence[Operation]) -> None:
    """In any dialect, an op with a symbol, arguments and a body is a function, and so are the others of its name.

    The exception is an op with the same symbol as a known function, which only annotates that function.
    """
    symbols = [op for op in operations if op.label is not None and op.regions and not op.traits.declaration]
    holders = {holder.name for op in symbols if op.traits.function for holder in op.ancestors()}
    taken = {op.label for op in symbols if op.traits.function}
    namesakes = {op.name for op in symbols if op.label in taken and not op.traits.function}
    with_arguments = {op.name for op in symbols if any(block.arguments for block in op.regions[0].blocks[:1])}
    names = with_arguments - holders - namesakes
    inferred = {name: traits_of(name) | Traits(function=True, inferred=True) for name in names}
    for op in symbols:
        if op.name in inferred and not op.traits.function and not op.results:
            op.traits = inferred[op.name]
