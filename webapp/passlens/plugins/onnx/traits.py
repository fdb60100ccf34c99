"""The traits of ONNX's operators."""

from __future__ import annotations

from passlens.analysis.flops import integers
from passlens.ir import Operation
from passlens.ir.attributes import string
from passlens.ir.traits import AttributeTraits, Flow, Traits


def numbers(op: Operation, attribute: str) -> list[int]:
    """The torch dialect puts a prefix before the names of ONNX's attributes."""
    return integers(op, attribute) or integers(op, f"torch.onnx.{attribute}")


def _scan_inputs(scan: Operation) -> int:
    return sum(numbers(scan, "num_scan_inputs"))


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
