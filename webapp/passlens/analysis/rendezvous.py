"""The two ends of each send and receive."""

from __future__ import annotations

from passlens.ir import Module, Operation
from passlens.ir.traits import Channel


def other_device(op: Operation) -> str | None:
    """The device at the far end of a send or receive, which it names even when that end is in another partition."""
    traits = op.traits
    return (
        traits.sends(op).receiver if traits.sends else traits.receives(op).sender if traits.receives else ""
    ) or None


class Rendezvous:
    def __init__(self, module: Module) -> None:
        self.sends: dict[Channel, list[Operation]] = {}
        self.receives: dict[Channel, list[Operation]] = {}
        for op in module.operations:
            if (read := op.traits.sends or op.traits.receives) and (channel := read(op)).name:
                (self.sends if op.traits.sends else self.receives).setdefault(channel, []).append(op)

    def of(self, op: Operation) -> list[Operation]:
        """The other end of a send or receive, where this module holds it."""
        read = op.traits.sends or op.traits.receives
        return (self.receives if op.traits.sends else self.sends).get(read(op), []) if read else []
