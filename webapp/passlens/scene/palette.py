"""What each colour stands for: a device, a kind of op or an element type."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

from passlens.analysis import devices, types
from passlens.analysis.dataflow import data_only
from passlens.analysis.dialects import kind
from passlens.analysis.placement import Placement, Placements
from passlens.analysis.rendezvous import Rendezvous
from passlens.ir import Module, Value
from passlens.scene.parts import Item

COLOURS = 10
_NEUTRAL = {"unplaced", "other", "no type"}
_PENDING = ", not yet assigned"
_SEQUENCES = {"CPU": "0947523186", "GPU": "1234597860", "TPU": "3421597860"}
"""The colours of a type's devices 0, 1, 2 and so on. Neighbours differ clearly."""
_FIXED = {
    "kind": {
        "matrix or convolution": 1,
        "elementwise": 0,
        "reduction": 3,
        "shape or layout": 6,
        "control flow": 2,
        "variable or memory": 7,
        "input or constant": 5,
        "quantization": 4,
        "transfer": 8,
    },
    "type": {
        "f32": 0,
        "quant i8": 1,
        "quant u8": 4,
        "quant i32": 5,
        "i32": 3,
        "i1": 2,
        "bf16": 8,
        "f16": 6,
        "resource": 7,
    },
}


@dataclass(frozen=True)
class Entry:
    key: str
    label: str
    title: str
    css: str
    count: int


class Palette:
    def __init__(self, by: str, modules: list[Module]) -> None:
        self.by = by
        placed = {device for module in modules for device in module.derived(Placements).devices}
        ends = {end for module in modules for _, *pair in _channels(module) for end in pair if end}
        self.short = devices.short_names(placed | ends)
        self._virtual = {device for module in modules for device in module.derived(Placements).virtual}
        self._colours = dict(_FIXED.get(by, {}))
        for device in sorted(placed) if by == "device" else ():
            self._assign(device, _preferred(device))

    def values(self, item: Item) -> tuple[str, ...]:
        """What the item is coloured for. A replicated op is on several devices."""
        if self.by == "kind":
            return (kind(item.op.name) if item.op else "input or constant",)
        if self.by == "type":
            shown = main_type(item)
            return (types.element(shown) if shown else "no type",)
        placement = item.placement
        return placement.devices or (placement.pending + _PENDING if placement.pending else "unplaced",)

    def css(self, value: str) -> str:
        if value in _NEUTRAL:
            return "cu"
        if value not in self._colours:
            self._assign(value, _preferred(f"/device:{value.removesuffix(_PENDING)}" if self.by == "device" else value))
        return f"c{self._colours[value]}"

    def count(self, items: Iterable[Item]) -> Counter[str]:
        return Counter(value for item in items if item.op and not item.frame for value in self.values(item))

    def legend(self, counts: Counter[str]) -> list[Entry]:
        def order(value: str) -> tuple[object, ...]:
            return value in _NEUTRAL, 0 if self.by == "device" else -counts[value], self.label(value).zfill(8)

        values = sorted(counts, key=order)
        return [Entry(legend_key(value), self.label(value), value, self.css(value), counts[value]) for value in values]

    def label(self, value: str) -> str:
        return self.short.get(value, value) + (" (virtual)" if value in self._virtual else "")

    def device_text(self, placement: Placement) -> str:
        names = [self.short.get(device, device) for device in placement.devices]
        if len(names) > 2:
            return f"{names[0]} and {len(names) - 1} more"
        return ", ".join(names) or (f"{placement.pending}, unassigned" if placement.pending else "")

    def _assign(self, value: str, wanted: int) -> None:
        # A name that only says more, as after the placer, keeps the colour.
        taken = {colour for other, colour in self._colours.items() if not _may_be_one(other, value)}
        free = ((wanted + step) % COLOURS for step in range(COLOURS) if (wanted + step) % COLOURS not in taken)
        self._colours[value] = next(free, (wanted + len(self._colours)) % COLOURS)


def legend_key(value: str) -> str:
    """Without spaces, so that an element can list several."""
    return quote(value.replace(" ", "_"), safe="/:,<>", errors="replace")


def main_type(item: Item) -> str | None:
    """The type of an argument or of an op's first result; for an op with none, that of what it is given."""
    if isinstance(item.thing, Value):
        return item.thing.type
    values = data_only(item.thing.results) or data_only(item.thing.operands)[-1:]
    return values[0].type if values else None


def _channels(module: Module) -> list[tuple[str, str, str]]:
    rendezvous = module.derived(Rendezvous)
    return [*rendezvous.sends, *rendezvous.receives]


def _may_be_one(first: str, second: str) -> bool:
    one, other = devices.parse(first), devices.parse(second)
    return bool(one.unit) and one.unit == other.unit and not devices.conflict(first, second)


def _preferred(name: str) -> int:
    """From the name alone, so that a device keeps its colour from pass to pass."""
    device = devices.parse(name)
    device = device if device.parts else devices.Device(name, type=name)
    if device.type not in _SEQUENCES:
        return zlib.crc32(name.encode(errors="replace")) % COLOURS
    return int(_SEQUENCES[device.type][(int(device.number or 0) + 2 * int(device.parts.get("task", 0))) % COLOURS])
