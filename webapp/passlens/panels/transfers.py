"""The table of the tensors that cross between devices."""

from __future__ import annotations

from collections.abc import Iterator

from passlens.analysis import types
from passlens.analysis.dataflow import Dataflow, definer
from passlens.analysis.devices import short_names
from passlens.analysis.placement import Placements
from passlens.analysis.transfers import Devices, transfers
from passlens.ir import Module
from passlens.panels.model import Column, Row, Shown, Table
from passlens.wording import counted


def route(module: Module, source: Devices, target: Devices) -> str:
    """`CPU:0 → GPU:0`, in the legend's names."""
    short = module.derived(_short_names)
    return " → ".join(", ".join(short.get(device, device) for device in devices) for devices in (source, target))


def _short_names(module: Module) -> dict[str, str]:
    return short_names(module.derived(Placements).devices)


def _rows(shown: Shown) -> Iterator[Row]:
    module = shown.module
    if shown.function is None or not module.derived(Placements).devices:
        return
    source = module.derived(Dataflow).source
    for row in transfers(module, shown.function):
        for value in row.values:
            users = [op for op in dict.fromkeys(row.edges) if value in map(source, op.operands)]
            cells = (types.short(value.type), types.byte_size(value.type)) if value.type else (None, None)
            yield Row(definer(value), cells, users, route(module, row.source, row.target))


def _button(shown: Shown) -> str | None:
    count = sum(1 for _ in _rows(shown))
    return counted(count, "transfer") if count else None


TRANSFERS = Table(
    "Transfers",
    "The tensors that cross between devices. Each is sent once, however many ops use it there.",
    _button,
    lambda _: (Column("Type"), Column("Size", "bytes", summed=True)),
    _rows,
)
