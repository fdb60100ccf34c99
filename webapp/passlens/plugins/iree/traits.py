"""The traits, devices and types of IREE's dialects."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from passlens.diff.rules import DiffRules
from passlens.ir import Block, Operation, Value
from passlens.ir.attributes import string
from passlens.ir.model import walk
from passlens.ir.traits import AttributeTraits, Flow, Traits, Wire
from passlens.ir.types import Type, parse_type
from passlens.patterns import lazy_pattern

_DEVICE = lazy_pattern(r"#hal\.device\.(?:affinity|promise)<(@[^,>]+)(?:, \[([\d, ]+)\])?>")
_BINDING = "!stream.binding"
_VIEWS = ("dispatch.tie_shape", "binding.subspan")


def _segment(op: Operation, index: int) -> Sequence[Value]:
    """One of the op's groups of operands."""
    sizes = map(int, re.findall(r"\b\d{1,9}\b", op.attributes.get("operandSegmentSizes", "")))
    bounds = [0, *accumulate(sizes)]
    return op.operands[bounds[index] : bounds[index + 1]] if index + 1 < len(bounds) else ()


def _stores(body: Block, argument: Value) -> Sequence[Operation | Value]:
    """The ops that write into the argument, or into a view of it. If there are none, the argument itself."""
    views = {argument}
    stores: list[Operation | Value] = []
    for op in walk(body.operations):
        if op.name.endswith(_VIEWS) and views.intersection(op.operands[:1]):
            views.update(op.results)
        elif "store" in op.name and views.intersection(op.operands[1:2]):
            stores.append(op)
    return stores or [argument]


def _dispatch(op: Operation, body: Block) -> Iterator[Wire]:
    """The body gets the operands, and then a place for each result that does not reuse one. It stores its results."""
    if body.owner is op and body.region and body.region.index:
        yield from _workload(op, body, 0)
        return
    operands, arguments = _segment(op, 1), body.arguments
    tied = [int(place) for place in re.findall(r"-?\d{1,9}", op.attributes.get("tied_operands", ""))]
    tied += [-1] * (len(op.results) - len(tied))
    if len(arguments) != len(operands) + tied.count(-1) or max(tied, default=-1) >= len(operands):
        return
    yield from zip(operands, arguments, strict=False)
    places = iter(arguments[len(operands) :])
    for result, place in zip(op.results, tied, strict=False):
        argument = next(places) if place == -1 else arguments[place] if place >= 0 else None
        if argument:
            yield from ((source, result) for source in _stores(body, argument))


def _workload(op: Operation, count: Block, segment: int) -> Iterator[Wire]:
    """A second region works out the number of workgroups."""
    if len(workload := _segment(op, segment)) == len(count.arguments):
        yield from zip(workload, count.arguments, strict=True)


def _recorded_dispatch(op: Operation, body: Block) -> Iterator[Wire]:
    """Resources become the bindings among the arguments, and the other operands the rest."""
    for segment, is_binding in ((1, False), (2, True)):
        arguments = [value for value in body.arguments if (value.type == _BINDING) == is_binding]
        if len(operands := _segment(op, segment)) == len(arguments):
            yield from zip(operands, arguments, strict=True)


def _returned(op: Operation, body: Block) -> Iterator[Wire]:
    """A terminator lists the results and then, if they are resources, the size of each."""
    if body.operations and body.operations[-1].traits.terminator:
        results = [value for value in op.results if not value.control]
        yield from zip(body.operations[-1].operands, results, strict=False)


def _dispatch_region(op: Operation, body: Block) -> Iterator[Wire]:
    return _workload(op, body, 1) if body.region and body.region.index else _returned(op, body)


def _execution(op: Operation, body: Block) -> Iterator[Wire]:
    if len(operands := _segment(op, 0)) == len(body.arguments):
        yield from zip(operands, body.arguments, strict=True)
    yield from _returned(op, body)


def _entry_point(op: Operation) -> str | None:
    """IREE names a dispatch after what it computes: `main_dispatch_0_matmul_8x8x8_f32`."""
    return next((re.sub(r".*?(?=dispatch_\d)", "", name.rpartition("::")[2], count=1) for _, name in op.symbols), None)


_ENTRIES = {"entry_points": "", "entry_point": ""}
_DISPATCH = Traits(flow=Flow("call", callees=_ENTRIES, wiring=_dispatch), title=_entry_point)
_EXECUTABLES = {
    "executable": Traits(module=True),
    r"executable\.export": Traits(declaration=True),
    r"executable(\.\w+)?[_.]end": Traits(terminator=True),
}
_MOVES, _MEMORY = Traits(kind="shape or layout"), Traits(kind="variable or memory")

TENSOR_EXTENSIONS = {r"dispatch\.tensor\.(load|store)": _MEMORY, r"dispatch\.workload\.ordinal": _MOVES}
"""Older releases have these ops in `flow`."""
FLOW = {
    **_EXECUTABLES,
    "dispatch": _DISPATCH,
    r"dispatch\.workgroups": Traits(flow=Flow("call", ("body", "count"), wiring=_dispatch), places=True),
    r"dispatch\.region": Traits(flow=Flow("call", ("body", "count"), wiring=_dispatch_region), places=True),
    r"tensor\.transfer": Traits(kind="transfer", moves=True),
    r"tensor\.(update|clone|splat|bitcast)": _MOVES,
    **TENSOR_EXTENSIONS,
}
STREAM = {
    **_EXECUTABLES,
    r"(tensor|async)\.dispatch": _DISPATCH,
    r"cmd\.dispatch": _DISPATCH | Traits(flow=Flow("call", callees=_ENTRIES, wiring=_recorded_dispatch)),
    r"async\.(execute|concurrent)|cmd\.execute": Traits(flow=Flow("call", wiring=_execution), places=True),
    r"async\.transfer|cmd\.(copy|flush)": Traits(kind="transfer"),
    r"(tensor|async)\.(import|export|update|clone|splat|sizeof)|binding\.subspan|resource\..*": _MEMORY,
    r"timepoint\..*": Traits(kind="control flow"),
}
HAL = {**_EXECUTABLES, r"tensor\..*|buffer_view\..*|\w+_type": _MEMORY}
UTIL = {"initializer": Traits(function=True, anonymous=True)}
VM = {**UTIL, "module": Traits(module=True), r"const\..*": Traits(constant=True)}


def _device(affinity: str) -> str | None:
    """None where the compiler has yet to choose among several, as in `#hal.device.optimal`."""
    found = _DEVICE.fullmatch(affinity)
    return found and (f"{found[1]} queue {found[2]}" if found[2] else found[1])


AFFINITY = AttributeTraits(device=_device)
ABI_AFFINITY = AttributeTraits(signature_device=_device)
ABI_NAME = AttributeTraits(name=string)


def read_type(text: str) -> Type | None:
    """`!stream.resource<transient>`, or a tensor as a dispatch sees it: `<readonly:tensor<8xf32>>`."""
    inside = text[text.index("<") + 1 : -1]
    if text.startswith("!stream"):
        return Type(f"{inside} resource".removeprefix("* "))
    access, _, tensor = inside.partition(":")
    return replace(parse_type(tensor.strip()), container=access) if "dispatch" not in tensor else None


# The pass that repeats others until nothing changes marks the module with these while it runs.
COMPARING = DiffRules(
    attributes=dict.fromkeys(("iree.fixedpoint.iteration", "iree.fixedpoint.modified"), lambda _: None)
)
