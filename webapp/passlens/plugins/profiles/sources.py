"""Chrome's trace format, which JAX's and ONNX Runtime's profilers write, and Model Explorer's node data."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

from passlens.data.model import DataColumn, DataRow, DataSet
from passlens.data.reading import from_objects
from passlens.errors import InputError

_TRACE_COLUMNS = [DataColumn("time (µs)", numeric=True), DataColumn("runs", numeric=True)]


def read_trace(name: str, content: Any) -> DataSet | None:
    """The time of each op, summed over all its runs, threads and devices."""
    events = content.get("traceEvents") if isinstance(content, dict) else content
    if not isinstance(events, list) or (
        events is content and not any(isinstance(one, dict) and "ph" in one for one in events[:10])
    ):
        return None
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    for event in events:
        match event:
            case {"dur": float(time) | int(time), "args": {"hlo_op": str(op), **args}}:
                times[op, str(args.get("hlo_module", ""))].append(time)
            case {"dur": float(time) | int(time), "cat": "Node", "name": str(op)} if op.endswith("_kernel_time"):
                times[op.removesuffix("_kernel_time"), ""].append(time)
    if not times:
        raise InputError(f"{name}: no event in this trace names an op. Was a compiled function run while it was taken?")
    rows = [DataRow(op, [math.fsum(runs), len(runs)], module) for (op, module), runs in times.items()]
    return DataSet(name, _TRACE_COLUMNS, rows)


def read_node_data(name: str, content: Any) -> DataSet | None:
    """`{"results": {node: {"value": ...}}}`, or that for each graph. Its thresholds and colours are not used."""
    if not isinstance(content, dict):
        return None
    graphs = {"": content} if isinstance(content.get("results"), dict) else content.get("graphsData", content)
    if not (isinstance(graphs, dict) and graphs and all(map(_is_graph_data, graphs.values()))):
        return None
    records = [
        {"key": node, "function": graph if len(graphs) > 1 else "", "value": result.get("value")}
        for graph, data in graphs.items()
        for node, result in data["results"].items()
    ]
    return from_objects(name, records)


def _is_graph_data(data: Any) -> bool:
    results = data.get("results") if isinstance(data, dict) else None
    return isinstance(results, dict) and all(isinstance(result, dict) for result in results.values())
