"""The arithmetic of HLO's and StableHLO's ops, counted as XLA's cost analysis counts it."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from passlens.analysis.flops import (
    UNKNOWN_WORK,
    Rule,
    Work,
    body_work,
    elements,
    elementwise,
    free,
    integers,
    products,
    shape,
)
from passlens.ir import Module, Operation

_MOST_POSITIONS = 1 << 20


class _Window(NamedTuple):
    """Along one spatial dimension."""

    stride: int
    padding: int
    """At the low end."""
    input_dilation: int
    dilation: int


def _dot(module: Module, op: Operation) -> Work:
    left = shape(op.operands[0])
    listed = re.search(r"lhs_contracting_dimensions = \[([^]]*)\]", op.attributes.get("dot_dimension_numbers", ""))
    stated = integers(op, "lhs_contracting_dims") or integers(op, "lhs_contracting_dimensions")
    contracted = map(int, re.findall(r"\d+", listed[1])) if listed else stated
    return products(op, left[-1] if op.name.endswith("hlo.dot") else math.prod(left[at] for at in contracted))


def _layouts(op: Operation) -> list[list[str]]:
    """The letter or digit of each dimension of the input, the kernel and the result."""
    if "dim_labels" in op.attributes:
        return [list(part) for part in re.split("_|->", op.attributes["dim_labels"].replace(" ", ""))]
    return [re.findall(r"\w+", part) for part in re.findall(r"\[([^]]*)\]", op.attributes["dimension_numbers"])]


def _window_field(op: Operation, name: str) -> list[int]:
    """One field of HLO's `window={size=3x3 pad=1_1x1_1}`. Of a pair, it gives the first."""
    field = re.search(rf"\b{name} ?= ?([-\dx_]+)", op.attributes.get("window", ""))
    return [int(part.partition("_")[0]) for part in field[1].split("x")] if field else []


def _windows(op: Operation, rank: int) -> list[_Window]:
    def field(hlo: str, stablehlo: str, default: int, step: int = 1) -> list[int]:
        numbers = _window_field(op, hlo) or integers(op, stablehlo)[::step] or [default]
        return numbers * rank if len(numbers) == 1 else numbers

    strides, padding = field("stride", "window_strides", 1), field("pad", "padding", 0, step=2)
    dilations = field("lhs_dilate", "lhs_dilation", 1), field("rhs_dilate", "rhs_dilation", 1)
    return list(map(_Window, strides, padding, *dilations))


def _real_products(window: _Window, size: int, kernel: int, output: int) -> int:
    """How many pairs of a kernel element and an output element meet the input, and not its padding or its holes."""
    if kernel > _MOST_POSITIONS or (window.input_dilation > 1 and kernel * output > _MOST_POSITIONS):
        raise ValueError("too large to count")
    last, count = (size - 1) * window.input_dilation, 0
    for start in (at * window.dilation - window.padding for at in range(kernel)):
        inside = range(max(0, -(start // window.stride)), min(output, (last - start) // window.stride + 1))
        if window.input_dilation == 1:
            count += len(inside)
        else:
            count += sum((start + at * window.stride) % window.input_dilation == 0 for at in inside)
    return count


def _convolution(module: Module, op: Operation) -> Work:
    values = op.operands[0], op.operands[1], op.results[0]
    image, kernel, result = (
        dict(zip(*pair, strict=True)) for pair in zip(_layouts(op), map(shape, values), strict=True)
    )
    spatial = [str(at) for at in range(len(image) - 2)]
    windows = zip(spatial, _windows(op, len(spatial)), strict=True)
    positions = math.prod(_real_products(window, image[at], kernel[at], result[at]) for at, window in windows)
    return Work(2.0 * kernel["i"] * result["f"] * result["b"] * positions)


def _window_size(op: Operation) -> int:
    return math.prod(_window_field(op, "size") or integers(op, "window_dimensions"))


def _reduce(module: Module, op: Operation) -> Work:
    return body_work(module, op) * max(0, elements(op.operands[0]) - elements(op.results[0]))


def _reduce_window(module: Module, op: Operation) -> Work:
    return body_work(module, op) * (elements(op.results[0]) * (_window_size(op) - 1))


def _select_and_scatter(module: Module, op: Operation) -> Work:
    return (body_work(module, op) * (_window_size(op) - 1) + body_work(module, op, 1)) * elements(op.operands[1])


def _sort(module: Module, op: Operation) -> Work:
    count = elements(op.operands[0])
    return Work(count * math.ceil(math.log2(max(count, 1))))


def _fft(module: Module, op: Operation) -> Work:
    steps = math.prod(int(math.log2(length)) for length in integers(op, "fft_length"))
    return Work(8 * steps * elements(op.operands[0]))


RULES: dict[str, Rule] = {
    "dot(_general)?": _dot,
    "convolution": _convolution,
    "reduce": _reduce,
    "reduce.window": _reduce_window,
    "select.and.scatter": _select_and_scatter,
    "scatter": lambda module, op: body_work(module, op) * elements(op.operands[-1]),
    "map": lambda module, op: body_work(module, op) * elements(op.results[0]),
    "sort": _sort,
    "fft": _fft,
    "all.reduce": lambda module, op: Work(sum(map(elements, op.operands))),
    "rng(.bit.generator)?": lambda module, op: Work(0, elements(op.results[-1])),
    "(bitcast.)?convert|reduce.precision|shift.*|is.finite|logistic|atan2|cbrt|popcnt|count.leading.zeros": elementwise,
    "real|imag|complex|exponential.*": elementwise,
    "bitcast|copy.*|after.all|opt(imization)?.barrier|add.dependency|(partition|replica).id|get.dimension.size": free,
    "custom.call": lambda module, op: UNKNOWN_WORK,
}
