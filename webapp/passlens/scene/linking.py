"""The links among a function's items: from real producer to real consumer, and through regions and blocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from passlens.analysis.bindings import Bindings
from passlens.analysis.dataflow import data_only, definer, is_token, terminator
from passlens.analysis.dialects import ITERATION_SINK, Form, region_form, role
from passlens.ir import Block, Function, Operation, Value
from passlens.scene.parts import Link
from passlens.scene.structure import Structure


def links(structure: Structure, function: Function) -> Iterator[Link]:
    items, dataflow = structure.items, structure.dataflow
    for op in function.walk():
        if not op.operands and not op.successors and (not op.regions or op in dataflow.forwarders):
            continue
        if op in dataflow.ends:
            for value in op.operands:
                if value.control and is_token(value):
                    yield _use(structure, value, op)
        elif op.successors or op.regions:
            yield from _through_blocks(structure, op)
        elif op.name == ITERATION_SINK and op.operands and items.get(definer(op.operands[0])) is items[op]:
            yield from _uses(structure, op, op.operands[1:])
        else:
            yield from _uses(structure, op, op.operands)


def _use(structure: Structure, operand: Value, user: Operation | Value, slot: int = 0) -> Link:
    value = structure.dataflow.source(operand)
    producer = definer(value)
    kind = "control" if value.control else "data"
    if structure.frames.contexts and isinstance(producer, Operation) and role(producer) == "NextIteration":
        kind = "back" if kind == "data" else kind
    items = structure.items
    return Link(items.get(producer) or structure.item(producer), items[user], kind, value, slot)


def _uses(structure: Structure, op: Operation, operands: Sequence[Value]) -> Iterator[Link]:
    slot = -len(operands)
    for operand in operands:
        slot += operand.control
    for operand in operands:
        yield _use(structure, operand, op, 0 if operand.control else slot)
        slot += not operand.control


def _through_blocks(structure: Structure, op: Operation) -> Iterator[Link]:
    """An operand that becomes a block's argument is linked to that argument, and any other to the op."""
    rest = list(op.operands)
    passing = structure.module.derived(Bindings).of(op)
    for operand, argument, step, by in passing.bindings if passing else ():
        if by is not op or step == "exit" or not isinstance(operand, Value):
            continue
        backwards = step == "back"
        rest.remove(operand)
        link = _use(structure, operand, argument)
        link.kind = "back" if backwards else link.kind
        yield link
    yield from _uses(structure, op, rest)
    for block, _ in op.successors:
        if block.operations:
            kind = "back" if block.index <= op.block.index else "control"
            first = next((item for item in map(structure.items.get, block.operations) if item), structure.item(op))
            yield Link(structure.item(op), first, kind, box=structure.homes.get(block))
    if op not in structure.dataflow.forwarders:
        yield from _out_of_regions(structure, op)


def _out_of_regions(structure: Structure, op: Operation) -> Iterator[Link]:
    """The op's node is where its results leave, so what its regions hand out leads to it."""
    form = region_form(op.name)
    regions = [region for region in op.regions if region.blocks]
    if form and form.kind == "while" and regions and all(len(region.blocks) == 1 for region in regions):
        yield from _around_loop(structure, form, regions[0].blocks[0], regions[-1].blocks[0])
        regions = regions[:1]
    for block in (block for region in regions for block in region.blocks):
        if end := terminator(block):
            yield Link(structure.item(end), structure.item(op), "data")


def _around_loop(structure: Structure, form: Form, first: Block, body: Block) -> Iterator[Link]:
    item = structure.item
    carried, test = data_only(first.arguments)[form.counters :], terminator(first)
    if body is not first:
        inner = data_only(body.arguments)
        if test and inner and len(data_only(test.operands)) == len(inner) + 1:
            yield from (Link(item(test), item(argument), "data", argument) for argument in inner)
        elif len(inner) == len(carried):
            yield from (Link(item(a), item(b), "data", a) for a, b in zip(carried, inner, strict=True))
    if end := terminator(body):
        box = structure.homes[first] if body is not first else None
        yield from (Link(item(end), item(argument), "back", argument, box=box) for argument in carried)
