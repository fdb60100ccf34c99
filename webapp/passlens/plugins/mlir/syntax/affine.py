"""affine. The subscripts of an access stand for a map, whose operands are the distinct values in them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from passlens.patterns import lazy_pattern
from passlens.plugins.mlir.reader.syntax import (
    CustomForm,
    Dialect,
    ResultRule,
    Syntax,
    attribute,
    each,
    element,
    fixed,
    ignored,
    trailing,
)
from passlens.plugins.mlir.syntax.loops import BRANCH, PARALLEL, loop

_IDENTIFIER = lazy_pattern(r"(symbol\(%\))|%")
_Use = tuple[int, str]
"""An operand's place in the text, and its name."""


def _map_of(subscripts: str, uses: Iterator[_Use]) -> tuple[str, list[int]]:
    """The map, and the places of its dimensions followed by those of its symbols."""
    places: dict[str, list[int]] = {"d": [], "s": []}
    identifiers: dict[str, str] = {}

    def identify(match: re.Match[str]) -> str:
        (place, name), letter = next(uses), "s" if match[1] else "d"
        if name not in identifiers:
            identifiers[name] = f"{letter}{len(places[letter])}"
            places[letter].append(place)
        return identifiers[name]

    results = _IDENTIFIER.sub(identify, subscripts)
    dimensions, symbols = (", ".join(f"{letter}{n}" for n in range(len(places[letter]))) for letter in "ds")
    return f"affine_map<({dimensions}){f'[{symbols}]' if symbols else ''} -> ({results})>", places["d"] + places["s"]


def _maps_and_operands(written: CustomForm) -> tuple[list[str], Sequence[int]]:
    operands = written.op.operands
    if written.text.count("%") != len(operands):
        return [], range(len(operands))
    uses = enumerate(value.name for value in operands)
    maps, order = [], []
    for index, part in enumerate(re.split(r"\[([^]]*)\]", written.text)):
        if index % 2:
            spelled, places = _map_of(part, uses)
            maps.append(spelled)
            order += places
        else:
            order += [next(uses)[0] for _ in range(part.count("%"))]
    return maps, order


def _access(results: ResultRule, maps: str = "map") -> Syntax:
    names = maps.split()
    return Syntax(
        results,
        [ignored(r"\[[^]]*\]")] * len(names),
        implied=lambda written: dict(zip(names, _maps_and_operands(written)[0], strict=False)),
        operand_order=lambda written: _maps_and_operands(written)[1],
    )


AFFINE = Dialect(
    {
        "for": loop("to iter_args"),
        "parallel": PARALLEL,
        "if": BRANCH,
        **each("apply min max", Syntax(fixed("index"), [attribute("map", r"^(affine_map<.*>)")])),
        "load": _access(element),
        "vector_load": _access(trailing),
        **each("store vector_store prefetch", _access(fixed())),
        "dma_start": _access(fixed(), "src_map dst_map tag_map"),
        "dma_wait": _access(fixed(), "tag_map"),
        **each("delinearize_index linearize_index", Syntax(trailing)),
    }
)
