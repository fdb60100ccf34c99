"""The traits of StableHLO and MHLO, and of the attributes that JAX writes."""

from __future__ import annotations

from passlens.ir.attributes import string
from passlens.ir.traits import AttributeTraits, Flow, Traits

# Old MHLO gave each branch an operand of its own; today's branches take no arguments.
OPS = {
    "while": Traits(flow=Flow("while", ("cond", "body"))),
    "if": Traits(flow=Flow("cond", ("true", "false"), leading=1, one_each=True)),
    "case": Traits(flow=Flow("case", leading=1, one_each=True)),
    "composite": Traits(flow=Flow("call", callees={"decomposition": ""})),
}

RESULT_NAME = AttributeTraits(name=string)
