"""VHLO, the versioned spelling of StableHLO. An `*-opt` tool prints a portable artifact in it."""

from __future__ import annotations

import re
from dataclasses import replace

from passlens.ir.traits import Traits, traits_of
from passlens.ir.types import Type, parse_type
from passlens.patterns import lazy_pattern

_VERSIONED_TYPE = lazy_pattern(r"!vhlo\.(\w+?)_v\d+")
_BUILTIN_NAMES = {"bool": "i1", "unranked_tensor": "tensor", "token": "!stablehlo.token"}


def op_traits(name: str) -> Traits:
    """The StableHLO op's traits, but not its name: the rules for that name could not read VHLO's attributes."""
    return replace(traits_of(f"stablehlo.{re.sub(r'_v[0-9]+$', '', name)}"), canonical=f"vhlo.{name}")


def read_type(text: str) -> Type | None:
    """`!vhlo.tensor_v1<4x!vhlo.f32_v1>` is `tensor<4xf32>`."""
    starred = re.sub(r"(unranked_tensor_v\d+<)", r"\1*x", text)
    builtin = _VERSIONED_TYPE.sub(lambda found: _BUILTIN_NAMES.get(found[1], found[1]), starred)
    return parse_type(builtin) if builtin != text else None
