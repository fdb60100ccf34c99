"""TensorFlow's device names, in all their spellings."""

from __future__ import annotations

from passlens.analysis.devices import Device
from passlens.patterns import lazy_pattern

_PART = lazy_pattern(
    r"job:(?P<job>[\w.-]+|\*)|replica:(?P<replica>[0-9]{1,9}|\*)|task:(?P<task>[0-9]{1,9}|\*)"
    r"|(?:device:(?P<type>\w+|\*)|(?P<legacy>(?i:[cgt]pu)))(?::(?P<index>[0-9]{1,9}|\*))?"
)


def read_device(name: str) -> Device | None:
    """`/gpu:0`, `/GPU:0` and `/device:GPU:0` are one device."""
    found: dict[str, str] = {}
    for part in filter(None, name.split("/")):
        match = _PART.fullmatch(part)
        if match is None:
            return None
        found |= {key: value for key, value in match.groupdict().items() if value and value != "*"}
    kind = found.get("type") or found.get("legacy", "").upper()
    kind = kind.upper() if kind in ("cpu", "gpu") else kind
    replica, task, number = (str(int(found[key])) if key in found else "" for key in ("replica", "task", "index"))
    host = {key: value for key, value in (("job", found.get("job")), ("replica", replica), ("task", task)) if value}
    unit = f"{kind or '*'}:{number}" if number else kind
    canonical = "".join(f"/{key}:{value}" for key, value in host.items()) + (f"/device:{unit}" if unit else "")
    return Device(canonical, tuple(host.items()), kind, number) if canonical else None


def read_replicated_alias(name: str) -> Device:
    """`TPU_REPLICATED_CORE_0` and such names stand for devices that a later pass will choose."""
    return Device(name, virtual=True)
