"""Short names for ops, values and loop variables, and the text of a short condition."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from passlens.analysis.dataflow import data_only, definer
from passlens.analysis.kinds import title_of
from passlens.analysis.names import Names
from passlens.analysis.resources import variable_name
from passlens.ir import Module, Operation, Value
from passlens.ir.types import parse_type
from passlens.scene.graph.trace import Pin, Trace, Use
from passlens.scene.subject import OpOrArg
from passlens.wording import head, tail

_SMALL_CONSTANT = 32
_LONGEST_NAME = 24
_LONGEST_CONDITION = 48
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+e[-+][0-9]+")
_SAYS_NOTHING = re.compile(r"%?(placeholder|args?|param|parameter)[_.\d]*", re.IGNORECASE)
_COUNTERS = "ijklmn"


def name_of(module: Module, thing: OpOrArg) -> str | None:
    names = module.derived(Names)
    return names.of_argument(thing) if isinstance(thing, Value) else names.of(thing) or variable_name(thing)


def op_title(op: Operation) -> tuple[str, str]:
    """The dialect with its dot, and the rest. An op with a title of its own has its name ahead of that instead."""
    dialect, dot, rest = op.name.partition(".")
    if title := title_of(op):
        return "" if op.traits.gate else f"{rest or dialect} ", title
    return (head(dialect, 16) + dot, rest) if rest else ("", op.name)


def constant_text(op: Operation) -> str | None:
    """The value, if it is short. Only a small constant's text is ever fetched."""
    result = next(iter(data_only(op.results)), None)
    if result is None or result.type is None:
        return None
    type = parse_type(result.type)
    if (type.bytes if type.bits else type.count) is None or (type.bytes or 0) > _SMALL_CONSTANT:
        return None
    text = op.attributes.get("value", "")
    text = re.sub(r"^dense<(.*)>$", r"\1", text.rpartition(" : ")[0] or text)
    text = _DECIMAL.sub(lambda number: repr(float(f"{float(number[0]):.6g}")), text)
    if not text or len(text) > 22 or text[0] in '"#' or "<" in text:
        return None
    return f"{text} {type.short}" if type.shape and text[0] not in "[{" else text


def origin(trace: Trace, value: Value) -> tuple[Trace, Value | Pin]:
    """Past copies and plumbing: the pin that gives the value, or the value as it was first made."""
    seen = set()
    while (value := trace.dataflow.source(value)) not in seen:
        seen.add(value)
        onward = trace.onward.get(value, ())
        if len(onward) == 1 and isinstance(source := onward[0].source, Pin):
            return onward[0].trace, source
        if len(onward) == 1 and isinstance(source, Value):
            trace, value = onward[0].trace, source
        elif value.owner and not value.block and value.owner.traits.identity and len(value.owner.operands) == 1:
            value = value.owner.operands[0]
    return trace, value


def value_name(trace: Trace, value: Value) -> str:
    """A word by which the reader can find the value's source in the picture."""
    trace, source = origin(trace, value)
    if isinstance(source, Pin):
        return source.title if source.role == "variable" else tail(value.name.rpartition("/")[2], _LONGEST_NAME)
    producer = definer(source)
    if isinstance(producer, Operation) and producer.traits.constant and (text := constant_text(producer)):
        return text
    is_labelled = isinstance(producer, Value) or producer.label or not producer.operands
    name = name_of(trace.module, producer) if is_labelled else None
    return tail(name.rpartition("/")[2] if name else source.name, _LONGEST_NAME)


class VariableNames:
    """Names for the variables of one loop."""

    def __init__(self, scope: str, depth: int) -> None:
        self._scope, self._counters = scope, list(_COUNTERS[depth:])
        self._taken: set[str] = set()

    def choose(self, initial: Use | None, argument: Value | None, following: Use | None) -> str:
        """Its own name; else a letter, if it counts; else the name of what it starts from; else as it is written."""
        start = origin(initial.trace, initial.source) if initial and isinstance(initial.source, Value) else None
        choices = []
        if argument and following:
            module = following.trace.module
            own = module.derived(Names).of_argument(argument) if argument.block else None
            own = own or (argument.name if module.named and argument.block else "")
            choices.append(own.removeprefix(f"{self._scope.rstrip('_0123456789')}_"))
        if start and following and _counts(start[1], following):
            choices += self._counters
        if start and isinstance(start[1], Pin) and start[1].role in ("variable", "next"):
            choices += [name for name in [start[1].title.removeprefix("↻ ")] if not name.startswith(("%", "var "))]
        elif start and initial and isinstance(initial.source, Value) and _is_named_input(*start):
            choices.append(value_name(initial.trace, initial.source))
        usable = [name for name in choices if name and not _SAYS_NOTHING.fullmatch(name)]
        if argument and argument.name.startswith("%"):
            usable.append(argument.name)
        name = next((name for name in usable if name not in self._taken), f"var {len(self._taken)}")
        self._taken.add(name)
        return tail(name, _LONGEST_NAME + 8)


def _is_named_input(trace: Trace, source: Value | Pin) -> bool:
    if isinstance(source, Pin):
        return False
    producer = definer(source)
    is_input = isinstance(producer, Value) or not (producer.operands or producer.traits.constant)
    return is_input and name_of(trace.module, producer) is not None


def _counts(start: Value | Pin, following: Use) -> bool:
    """An integer that starts as a constant, and whose next value is made from one other value and a constant."""
    if not isinstance(start, Value) or not isinstance(following.source, Value):
        return False
    first, step = definer(start), definer(following.trace.dataflow.original(following.source))
    if not (isinstance(first, Operation) and first.traits.constant and isinstance(step, Operation)):
        return False
    type = parse_type(start.type)
    operands = [following.trace.producer(value) for value in data_only(step.operands)]
    constants = [op for op in operands if isinstance(op, Operation) and op.traits.constant]
    is_integer = type.shape == () and type.element.lstrip("u").startswith("i")
    return is_integer and len(operands) == 2 and (len(constants) == 1 or step.traits.fused)


@dataclass
class Condition:
    """A comparison, or a few that are joined, in words."""

    text: str = ""
    ops: list[Operation] = field(default_factory=list)
    """Those that the text stands for."""
    leaves: list[Use] = field(default_factory=list)
    """The values that it names."""


def describe_condition(trace: Trace, value: Value) -> Condition | None:
    """None unless it is short."""
    found = Condition()

    def write(value: Value, user: Operation | None, depth: int) -> str:
        op = trace.producer(value)
        if isinstance(op, Operation) and depth < 4 and op not in trace.plumbing:
            operands = data_only(op.operands)
            sign = op.traits.infix(op) if op.traits.infix and len(operands) == 2 else None
            if sign:
                found.ops.append(op)
                return f" {sign} ".join(write(operand, op, depth + 1) for operand in operands)
            if op.traits.identity and len(operands) == 1 and not depth:
                found.ops.append(op)
                return write(operands[0], op, depth) if len(found.ops) < 4 else ""
        found.leaves.append(trace.use(value, user))
        return value_name(trace, value)

    found.text = write(value, None, 0)
    joins = [op.traits.infix(op) for op in found.ops if op.traits.infix]
    is_plain = (
        not {"and", "or"} <= set(joins) and sum(sign not in ("and", "or") for sign in joins) * 2 <= len(joins) + 1
    )
    return found if is_plain and 0 < len(found.text) <= _LONGEST_CONDITION else None
