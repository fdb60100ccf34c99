"""The old and new values of whatever differs between two matched ops."""

from __future__ import annotations

from os.path import commonprefix
from typing import NamedTuple

from passlens.analysis.dataflow import data_only, port
from passlens.diff.comparing.as_written import as_written
from passlens.diff.comparing.differences import ChangedText
from passlens.diff.matching.graph import awaited
from passlens.diff.result import Change, Diff
from passlens.diff.side import Side
from passlens.ir import Block, Operation, Value
from passlens.ir.module import is_function

_WHOLE, _LEAD, _SHOWN = 600, 40, 160


class FieldChange(NamedTuple):
    change: Change
    name: str
    old: str | None
    """None where the op did not have it. Of very long values, only the part where they first differ."""
    new: str | None


def changed_fields(diff: Diff, op: Operation) -> list[FieldChange]:
    """The fields that differ, for an op of `after`; empty unless it changed."""
    kinds = diff.changes.get(op)
    if not kinds:
        return []
    old, differences = diff.before_of[op], diff.differences
    before, after = differences.before, differences.after
    fields = [FieldChange("op", "op", old.name, op.name)] if "op" in kinds else []
    for text in changed_attributes(diff, op):
        was, now = excerpts(text.old, text.new)
        amount = f" ({text.deviation.describe()})" if text.deviation else ""
        fields.append(FieldChange("attributes", text.name, was, now and now + amount))
    fields += [FieldChange("types", text.name, *excerpts(text.old, text.new)) for text in differences.types(old, op)]
    for name, one, other in differences.operands(old, op):
        fields.append(FieldChange("operands", name, _input(before, one), _input(after, other)))
    if "device" in kinds:
        devices = (", ".join(side.placements.of(item).devices) or None for side, item in ((before, old), (after, op)))
        fields.append(FieldChange("device", "device", *devices))
    if "parent" in kinds:
        places = _block(before, differences.place(old)), _block(after, differences.place(op))
        fields.append(FieldChange("parent", "inside", *places))
    if "order" in kinds:
        fields.append(FieldChange("order", "follows", _previous(before, old), _previous(after, op)))
    return [field for field in fields if field.change in kinds]


def changed_attributes(diff: Diff, op: Operation) -> list[ChangedText]:
    """The attributes that differ, for an op of `after`, in a plugin's words or else in the file's."""
    sides = (diff.before, diff.before_of[op]), (diff.after, op)
    wording = {name: word for rules in diff.differences.after.rules for name, word in rules.wording.items()}
    found = []
    for text in as_written(diff.differences.attributes(diff.before_of[op], op), *sides):
        word = wording.get(text.name)
        old, new = (
            value and ((word and word(*side)) or value) for value, side in zip((text.old, text.new), sides, strict=True)
        )
        found.append(text if old == new else ChangedText(text.name, old, new))
    return found


def excerpts(old: str | None, new: str | None) -> tuple[str | None, str | None]:
    """Two values, cut down if they are long to where they first differ."""
    if max(len(old or ""), len(new or "")) <= _WHOLE:
        return old, new
    start = max(0, _shared_length(old or "", new or "") - _LEAD)
    lead = f"… ({start:,} equal characters) " if start else ""

    def cut(text: str | None) -> str | None:
        return text and lead + text[start : start + _SHOWN] + (" …" if len(text) > start + _SHOWN else "")

    return cut(old), cut(new)


def _shared_length(first: str, second: str) -> int:
    step, at = 1 << 14, 0
    while at < len(first) and first[at : at + step] == second[at : at + step]:
        at += step
    return min(at, len(first)) + len(commonprefix([first[at : at + step], second[at : at + step]]))  # noqa: RUF071


def _op(side: Side, op: Operation) -> str:
    if op.label is not None:
        return f"@{op.label}" if is_function(op) else f"{op.name} {op.label}"
    position = side.module.position(op)
    return f"{op.name} (line {position[0]})" if position else op.name


def _input(side: Side, given: Value | Block | None) -> str | None:
    if given is None:
        return None
    if isinstance(given, Block):
        return given.label or f"block {given.index}"
    value = side.source(given)
    if value.owner is None or side.module.named:
        return value.name
    if value.block:
        return f"{value.name}, argument {value.index} of {_op(side, value.owner)}"
    producer = awaited(side, value) if value.control else value.owner
    several = not value.control and len(data_only(value.owner.results)) > 1
    origin = _op(side, producer) if isinstance(producer, Operation) else producer.name
    return f"{given.name}, {f'result {port(value)} of' if several else 'from'} {origin}"


def _block(side: Side, block: Block) -> str:
    if block.owner is None or block.region is None:
        return "the top level"
    parts = [block.label or f"block {block.index}"] if block.index else []
    parts += [f"region {block.region.index}"] if len(block.owner.regions) > 1 else []
    function = side.module.function_of(block.owner)
    within = f" in @{function.name}" if function and function.op and function.op is not block.owner else ""
    return " of ".join([*parts, _op(side, block.owner)]) + within


def _previous(side: Side, op: Operation) -> str:
    index = op.block.operations.index(op)
    return _op(side, op.block.operations[index - 1]) if index else "the start of its block"
