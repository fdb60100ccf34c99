"""The traits of ONNX's operators."""

from __future__ import annotations

from collections.abc import Sequence

from passlens.analysis.flops import integers
from passlens.ir import Operation
from passlens.ir.attributes import string
from passlens.ir.traits import AttributeTraits, Flow, Traits
from passlens.ir.types import parse_type


def numbers(op: Operation, attribute: str) -> list[int]:
    """The torch dialect puts a prefix before the names of ONNX's attributes."""
    return integers(op, attribute) or integers(op, f"torch.onnx.{attribute}")


def _scan_inputs(scan: Operation) -> int:
    return sum(numbers(scan, "num_scan_inputs"))


def _loop_range(loop: Operation, counters: Sequence[str], bounds: Sequence[str]) -> str | None:
    """The first operands of a Loop are a count of trips and whether to start at all. Either may be left out."""
    if len(counters) != 2 or len(bounds) != 2:
        return None
    phrases = zip((f"up to {bounds[0]} times", f"starts if {bounds[1]}"), loop.operands, strict=False)
    return ", ".join(phrase for phrase, given in phrases if parse_type(given.type).element != "none") or "no limit"


ONNX = {
    "Constant|Initializer|NoValue": Traits(constant=True),
    "Identity": Traits(identity=True),
    "Return|Yield": Traits(terminator=True),
    "If": Traits(flow=Flow("cond", ("true", "false"), leading=1)),
    "Loop": Traits(flow=Flow("while", ("body",), leading=2, counters=2, bounds=_loop_range, condition=0)),
    "Scan": Traits(flow=Flow("while", ("body",), sliced=_scan_inputs)),
    "SequenceMap": Traits(flow=Flow("call")),
}
NAME = AttributeTraits(name=string)
