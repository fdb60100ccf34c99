"""Device names: one spelling for each device, short names, and when two names are or cannot be one device."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from passlens.registry import Seam


class Device(NamedTuple):
    """The stated parts of a device's name; an absent one is empty."""

    canonical: str
    host: tuple[tuple[str, str], ...] = ()
    """Outermost first, such as `(("job", "worker"), ("task", "1"))`."""
    type: str = ""
    number: str = ""
    virtual: bool = False
    """The name stands for devices that are not chosen yet."""

    @property
    def unit(self) -> str:
        return f"{self.type or '*'}:{self.number}" if self.number else self.type

    @property
    def parts(self) -> dict[str, str]:
        return {key: value for key, value in (*self.host, ("type", self.type), ("number", self.number)) if value}


DEVICES = Seam[Callable[[str], Device | None]]("DEVICES")
"""By a regular expression for how a name starts."""


@lru_cache(maxsize=4096)
def parse(name: str) -> Device:
    """A name that no plugin knows has no parts."""
    parsed = (DEVICES[start](name) for start in DEVICES if re.match(start, name))
    return next(filter(None, parsed), Device(name))


def canonical(name: str) -> str:
    return parse(name).canonical


def conflict(first: str, second: str) -> bool:
    """Whether the names are known to be different devices: `/device:GPU:0` may well be `/job:w/device:GPU:0`."""
    one, other = parse(first).parts, parse(second).parts
    if not (one and other):
        return not (one or other) and first != second
    return any(one[key] != other[key] for key in one.keys() & other.keys())


def fullest_names(names: Iterable[str]) -> dict[str, str]:
    """For each canonical name, the fullest of them that is the same device.

    `CPU:1` is `localhost/CPU:1` if no other host has a `CPU:1`. Otherwise it is left as it is.
    """
    parsed = {name: parse(name) for name in names}
    by_unit: dict[str, list[str]] = {}
    for name, device in parsed.items():
        if device.type and device.number:
            by_unit.setdefault(device.unit, []).append(name)
    fullest = {name: name for name in parsed}
    for alike in by_unit.values():
        for name in alike:
            possible = [other for other in alike if not conflict(name, other)]
            longest = max(possible, key=lambda other: len(parsed[other].host))
            if all(set(parsed[other].host) <= set(parsed[longest].host) for other in possible):
                fullest[name] = longest
    return fullest


def short_names(names: Iterable[str]) -> dict[str, str]:
    """For each canonical name, the shortest one that tells these devices apart. Names of one device share it."""
    devices = {name: parse(fullest) for name, fullest in fullest_names(names).items()}
    units = {device for device in devices.values() if device.unit}
    keys = list(
        dict.fromkeys(key for device in sorted(units, key=lambda one: -len(one.host)) for key, _ in device.host)
    )
    # The outermost and the innermost part tell the most.
    keys = [*keys[:1], *keys[:0:-1]]

    def shorten(device: Device, shown: Iterable[str]) -> str:
        if not device.unit:
            return device.canonical.removeprefix("/") if device.host else device.canonical
        host = (f"{key}:{value}" if value.isdecimal() else value for key, value in device.host if key in shown)
        return "/".join([*host, device.unit])

    choices = (choice for count in range(len(keys) + 1) for choice in combinations(keys, count))
    shown = next((one for one in choices if len({shorten(device, one) for device in units}) == len(units)), keys)
    if shown and len({device.host[0] for device in units if device.host and device.host[0][0] == keys[0]}) > 1:
        shown = [keys[0], *shown]  # Task 0 of one job must not read as task 0 of another.
    return {name: shorten(device, shown) for name, device in devices.items()}
