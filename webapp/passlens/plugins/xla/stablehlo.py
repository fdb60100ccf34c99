"""The traits of StableHLO, MHLO and Shardy, and of the attributes that JAX writes."""

from __future__ import annotations

import re

from passlens.ir import Operation
from passlens.ir.attributes import string
from passlens.ir.model import INLINE
from passlens.ir.traits import AttributeTraits, Flow, Traits


def _applied(reduce: Operation) -> str | None:
    """A body of one op is written short, as `applies stablehlo.add`."""
    found = re.search(r"applies \w+\.(\w+)", reduce.attributes.get(INLINE, ""))
    return f"reduce {found[1]}" if found else None


# Old MHLO gave each branch an operand of its own; today's branches take no arguments.
OPS = {
    "while": Traits(flow=Flow("while", ("cond", "body"))),
    "if": Traits(flow=Flow("cond", ("true", "false"), leading=1, one_each=True)),
    "case": Traits(flow=Flow("case", leading=1, one_each=True)),
    "custom_call": Traits(reshards=lambda op: op.attributes.get("call_target_name") == '"Sharding"'),
    "reduce": Traits(title=_applied),
    "composite": Traits(flow=Flow("call", callees={"decomposition": ""})),
}
SHARDY = {
    "sharding_constraint|reshard|data_flow_edge|propagation_barrier": Traits(reshards=lambda op: True),
    "manual_computation|named_computation": Traits(flow=Flow("call")),
}

RESULT_NAME = AttributeTraits(name=string)
