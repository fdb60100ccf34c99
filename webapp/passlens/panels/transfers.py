"""The table of the tensors that cross between devices."""

from __future__ import annotations

from collections.abc import Iterator

from passlens.analysis.devices import short_names
from passlens.analysis.placement import Placements
from passlens.analysis.transfers import Devices, transfers
from passlens.errors import LimitError
from passlens.ir import Module
from passlens.ir.types import parse_type
from passlens.panels.model import Column, Shown, Table, TableRow
from passlens.wording import counted


def route(module: Module, source: Devices, target: Devices) -> str:
    """`CPU:0 → GPU:0`, in the legend's names."""
    short = module.derived(_short_names)
    if not short.keys() >= {*source, *target}:  # A partition sends to devices that none of its ops is on.
        short = short_names([*short, *source, *target])
    return " → ".join(", ".join(short.get(device, device) for device in devices) for devices in (source, target))


def _short_names(module: Module) -> dict[str, str]:
    return short_names(module.derived(Placements).devices)


def _rows(shown: Shown) -> Iterator[TableRow]:
    for transfer in transfers(shown.module, shown.function) if shown.function else ():
        group = route(shown.module, transfer.source, transfer.target)
        for tensor in transfer.tensors:
            cells = (parse_type(tensor.value.type).short if tensor.value.type else None, tensor.bytes)
            notes = ["as the result of a loop"] if tensor.after_loop else []
            note = ", ".join(notes + ([f"by way of {tensor.via.name}, which is unplaced"] if tensor.via else []))
            yield TableRow(tensor.value, cells, [*filter(None, [tensor.via]), *tensor.users], group, note)


def _button(shown: Shown) -> str | None:
    try:
        found = transfers(shown.module, shown.function) if shown.function else []
    except LimitError:  # Opening the table gives the reason.
        return "Transfers"
    return counted(sum(len(transfer.tensors) for transfer in found), "transfer") if found else None


TRANSFERS = Table(
    "Transfers",
    "The tensors that cross between devices. Each is sent once, however many ops use it there. "
    "What passes through a buffer is not listed.",
    _button,
    lambda _: (Column("Type"), Column("Size", "bytes", summed=True)),
    _rows,
)
