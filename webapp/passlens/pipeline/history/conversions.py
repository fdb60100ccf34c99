"""TensorFlow's bridge turns a GraphDef into MLIR and back. These are the two places where the format changes."""

from __future__ import annotations

from itertools import pairwise

from passlens.pipeline.document import Document
from passlens.pipeline.dump import Dump


class Conversions:
    """Get one with `document.derived(Conversions)`."""

    def __init__(self, document: Document) -> None:
        self.after: dict[Dump, Dump] = {}
        """For a dump, the one that it was converted to."""
        lanes = [lane for lane in document.runs.lanes.values() if lane[0].stream and lane[0].origin != "file"]
        graphs = {lane[0].stream: lane for lane in lanes if lane[0].format == "graphdef"}
        for lane in lanes:
            if lane[0].format == "mlir" and lane[0].stream in graphs:
                dumps = sorted([*graphs[lane[0].stream], *lane], key=lambda dump: dump.index)
                self.after |= {one: other for one, other in pairwise(dumps) if _converts(one, other)}
        self.before = {later: earlier for earlier, later in self.after.items()}


def _converts(one: Dump, other: Dump) -> bool:
    return one.format != other.format and one.content.complete and other.content.complete
