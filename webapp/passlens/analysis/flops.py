"""How much arithmetic an op does, from static shapes. Plugins give the rules for their ops.

The conventions are XLA's: a multiply-add is two FLOPs, any other elementwise op is one for each element, and
transcendental functions such as `exp` are counted apart.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from passlens.analysis.calls import Calls
from passlens.analysis.kinds import kind_of
from passlens.ir import Module, Operation, Value
from passlens.ir.types import parse_type
from passlens.patterns import lazy_pattern
from passlens.registry import Seam

_TRANSCENDENTAL = lazy_pattern(
    r"(a?(sin|cos|tan)h?|sine|cosine|atan2|exp(onential|2|m1)?(minusone)?|log(2|10|1p|plusone)?|logistic|sigmoid"
    r"|r?sqrt|cbrt|pow(er|f)?|erfc?)"
)
_FREE_KINDS = ("input or constant", "control flow", "transfer", "variable or memory", "shape or layout")


@dataclass(frozen=True)
class Work:
    flops: float = 0
    transcendentals: float = 0

    def __add__(self, other: Work) -> Work:
        return Work(self.flops + other.flops, self.transcendentals + other.transcendentals)

    def __mul__(self, times: float) -> Work:
        return Work(self.flops * times, self.transcendentals * times)


UNKNOWN_WORK = Work(math.nan, math.nan)

Rule = Callable[[Module, Operation], Work | None]
"""None for an op that does no arithmetic. It may raise LookupError or ValueError where the IR does not say enough."""

FLOPS = Seam[Mapping[str, Rule]]("FLOPS")
"""By dialect, or by format where ops have no dialect: from a pattern for ops' names to their rule. The first wins."""


def work_of(module: Module, op: Operation) -> Work | None:
    """The op's own arithmetic. A call or a loop has none, as the ops in its body are counted."""
    name = op.traits.canonical or op.name
    dialect, dot, short = (name if "." in name else op.name).partition(".")
    rule = _rule(dialect, short if "." in name else name) if dot else _rule(module.format, name)
    try:
        return rule(module, op)
    except (LookupError, ValueError, ArithmeticError, RecursionError):
        return UNKNOWN_WORK


@lru_cache(maxsize=8192)
def _rule(dialect: str, name: str) -> Rule:
    rules = (entry for table in reversed(FLOPS.every(dialect)) for entry in table.items())
    default = _by_kind if dialect in FLOPS else _unless_free
    return next((rule for pattern, rule in rules if re.fullmatch(pattern, name)), default)


def is_structural(op: Operation) -> bool:
    """Whether the op computes nothing itself: a container, control flow, a copy, a constant or a parameter."""
    traits = op.traits
    holds = traits.module or traits.function or traits.declaration or traits.wrapper or traits.flow
    passes = traits.terminator or traits.gate or traits.identity or traits.no_op or traits.packs or traits.picks
    return bool(holds or passes or traits.constant or traits.parameter)


def _unless_free(module: Module, op: Operation) -> Work | None:
    """Unknown work, unless the op does none. In a dialect with no rules, a name such as `add` does not tell."""
    return None if is_structural(op) or kind_of(op) in _FREE_KINDS or not op.results else UNKNOWN_WORK


def _by_kind(module: Module, op: Operation) -> Work | None:
    work = _unless_free(module, op)
    return elementwise(module, op) if work and kind_of(op) in ("elementwise", "quantization") else work


def free(module: Module, op: Operation) -> None:
    return None


def elementwise(module: Module, op: Operation) -> Work:
    name = re.sub("[-_]", "", (op.traits.canonical or op.name).rpartition(".")[2]).lower()
    return (Work(0, 1) if _TRANSCENDENTAL.fullmatch(name) else Work(1)) * elements(op.results[0])


def per_element(flops: float, transcendentals: float = 0) -> Rule:
    return lambda module, op: Work(flops, transcendentals) * elements(op.results[0])


def reduction(module: Module, op: Operation) -> Work:
    """One step for each element that is folded into another."""
    return Work(max(0, elements(op.operands[0]) - elements(op.results[0])))


def mean(module: Module, op: Operation) -> Work:
    return Work(elements(op.operands[0]))


softmax = per_element(4, 1)
"""A maximum, a subtraction, an exponential, a sum and a division."""


def products(op: Operation, length: float) -> Work:
    """Each element of its result is a sum of this many products."""
    return Work(2 * elements(op.results[0]) * length)


def convolution(op: Operation, weights: Value, output_channels: int) -> Work:
    """`output_channels` is that dimension of the weights. Products with padding are counted too."""
    return products(op, elements(weights) / shape(weights)[output_channels])


def shape(value: Value) -> tuple[int, ...]:
    """The value's shape, or a tuple's first member's. Raises ValueError unless it is static."""
    type = parse_type(value.type)
    sizes = (type.members[0] if type.members else type).shape
    if sizes is None or None in sizes:
        raise ValueError("the shape is not static")
    return tuple(size or 0 for size in sizes)


def elements(value: Value) -> float:
    return float(math.prod(shape(value)))


def integers(op: Operation, attribute: str) -> list[int]:
    """The numbers in an attribute, however it lists them. Empty if the op lacks it."""
    written = re.sub(r"array<\w+|: *(?:tensor<.*|[su]?i\d+)", "", op.attributes.get(attribute, ""))
    return [int(number) for number in re.findall(r"-?\d+", written)]


def body_work(module: Module, op: Operation, index: int = 0) -> Work:
    """The work of one run of the op's region or callee. One FLOP if its syntax leaves the body out."""
    named = module.derived(Calls).callees.get(op, ())
    ops: Iterable[Operation]
    if op.regions:
        ops = (inner for block in op.regions[index].blocks for inner in block.operations)
    elif named:
        function = named[index].function
        if function is None or any(inner.symbols for inner in function.walk()):
            return UNKNOWN_WORK
        ops = function.walk()
    else:
        return Work(1)
    return sum((work_of(module, inner) or Work() for inner in ops), Work())


def pooling(op: Operation, window: Sequence[int]) -> Work:
    if not window:
        raise ValueError("the window is not stated")
    return Work(elements(op.results[0]) * (math.prod(window) - 1))


def einsum(op: Operation, equation: str) -> Work:
    """The work of an einsum with two operands, whose equation names its result's dimensions."""
    inputs, _, output = equation.replace(" ", "").partition("->")
    first, second = inputs.split(",")
    sizes: dict[str, int] = {}
    for letters, operand in zip((first, second), op.operands, strict=True):
        before, _, after = letters.partition("...")
        sizes |= dict(zip(before, shape(operand), strict=False)) | dict(
            zip(after[::-1], shape(operand)[::-1], strict=False)
        )
    if "->" not in equation:
        raise ValueError("the result is implied")
    return products(op, math.prod(size for letter, size in sizes.items() if letter not in output))
