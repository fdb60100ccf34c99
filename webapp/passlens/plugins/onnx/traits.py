"""The traits of ONNX's operators."""

from __future__ import annotations

import re

from passlens.ir import Operation
from passlens.ir.attributes import string
from passlens.ir.traits import AttributeTraits, Flow, Traits


def _scan_inputs(scan: Operation) -> int:
    count = re.match(r"\d{1,9}", scan.attributes.get("num_scan_inputs", ""))
    return int(count[0]) if count else 0


ONNX = {
    "Constant|Initializer|NoValue": Traits(constant=True),
    "Identity": Traits(identity=True),
    "Return|Yield": Traits(terminator=True),
    "If": Traits(flow=Flow("cond", ("true", "false"), leading=1)),
    "Loop": Traits(flow=Flow("while", ("body",), leading=2, counters=2, condition=0)),
    "Scan": Traits(flow=Flow("while", ("body",), sliced=_scan_inputs)),
    "SequenceMap": Traits(flow=Flow("call")),
}
NAME = AttributeTraits(name=string)
