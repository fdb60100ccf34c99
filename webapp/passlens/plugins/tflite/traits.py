"""The traits of the `tfl` dialect."""

from __future__ import annotations

from passlens.ir.attributes import string, string_attribute
from passlens.ir.traits import AttributeTraits, Flow, Traits

TFL = {
    "pseudo_q?const|no_value": Traits(constant=True),
    "control_node": Traits(wrapper="island", own_token=True),
    "custom": Traits(title=lambda op: (string_attribute(op, "custom_code") or "").removeprefix("Flex") or None),
    "while": Traits(flow=Flow("while", ("cond", "body"), captures=True)),
    "if": Traits(flow=Flow("cond", ("true", "false"), leading=1)),
    "call_once": Traits(flow=Flow("call", callees={"session_init_function": ""})),
    "var_handle": Traits(
        variable=lambda op: (string_attribute(op, "container") or "", string_attribute(op, "shared_name") or "")
    ),
    "read_variable": Traits(reads=True, loads=True),
    "assign_variable": Traits(writes=1),
}

DEVICE = AttributeTraits(device=string)
