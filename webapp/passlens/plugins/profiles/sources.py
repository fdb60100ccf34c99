"""Chrome's trace format, which JAX's and ONNX Runtime's profilers write, and Model Explorer's node data."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from passlens.data.model import DataColumn, DataRow, DataSet
from passlens.data.reading import from_objects
from passlens.errors import InputError

_TRACE_COLUMNS = [DataColumn("time (µs)", numeric=True), DataColumn("runs", numeric=True)]
_ROUNDING = 0.002
"""In microseconds."""


@dataclass
class _Execution:
    op: str
    module: str
    start: float
    end: float
    own_time: float


def read_trace(name: str, content: Any) -> DataSet | None:
    """The time of each op without that of the ops inside it, summed over all its runs, threads and devices."""
    events = content.get("traceEvents") if isinstance(content, dict) else content
    if not isinstance(events, list) or (
        events is content and not any(isinstance(one, dict) and "ph" in one for one in events[:10])
    ):
        return None
    threads: dict[str, list[_Execution]] = defaultdict(list)
    for event in events:
        if run := _run_of(event):
            threads[f"{event.get('pid')} {event.get('tid')}"].append(run)
    if not threads:
        raise InputError(f"{name}: no event in this trace names an op. Was a compiled function run while it was taken?")
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    for runs in threads.values():
        _take_out_nested(runs)
        for run in runs:
            times[run.op, run.module].append(run.own_time)
    rows = [DataRow(op, [math.fsum(runs), len(runs)], module) for (op, module), runs in times.items()]
    return DataSet(name, _TRACE_COLUMNS, rows)


def _run_of(event: Any) -> _Execution | None:
    match event:
        case {"dur": float(time) | int(time), "args": {"hlo_op": str(op), **args}}:
            module = str(args.get("hlo_module", ""))
        case {"dur": float(time) | int(time), "cat": "Node", "name": str(op)} if op.endswith("_kernel_time"):
            op, module = op.removesuffix("_kernel_time"), ""
        case _:
            return None
    start = stated if isinstance(stated := event.get("ts"), int | float) else math.nan
    return _Execution(op, module, start, start + time, time)


def _take_out_nested(runs: list[_Execution]) -> None:
    """A loop's event spans those of its body on the same thread, which would then count twice in every total."""
    around: list[_Execution] = []
    for run in sorted(runs, key=lambda run: (run.start, -run.end)):
        while around and not (run.start < around[-1].end and run.end <= around[-1].end + _ROUNDING):
            around.pop()
        if around:
            around[-1].own_time = max(0, around[-1].own_time - (run.end - run.start))
        around.append(run)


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
