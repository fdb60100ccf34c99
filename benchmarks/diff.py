"""CPU time of a comparison beside that of reading both sides (target: at most 3×), and its growth with size."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from passlens.diff import compare
from passlens.diff.result import Diff
from passlens.diff.summary.lines import summarize
from passlens.ir import Module
from passlens.ir.collector import collector_paused
from passlens.pipeline import open_paths
from passlens.plugins.mlir.reader import read_mlir

T = TypeVar("T")
TARGET, GROWTH_TARGET = 3.0, 13.0
TENSOR = "tensor<8x8xf32>"


def layers(ops: int, one_island: bool = False, edited_every: int = 0) -> str:
    """Identical residual layers, so that only its place identifies an op."""
    lines, x = [], "%x"
    for n in range(ops // 4):
        activation = "Sigmoid" if edited_every and n % edited_every == 0 else "Tanh"
        steps = {"c": ("Const", []), "m": ("MatMul", [x, f"%c{n}"]), "a": (activation, [f"%m{n}"])}
        for name, (op, operands) in (steps | {"y": ("AddV2", [x, f"%a{n}"])}).items():
            island = "" if one_island else f", %t{name}{n} = tf_executor.island wraps"
            types = f"({', '.join([TENSOR] * len(operands))}) -> {TENSOR}"
            lines.append(f'%{name}{n}{island or " ="} "tf.{op}"({", ".join(operands)}) {{device = "/gpu:0"}} : {types}')
        x = f"%y{n}"
    if one_island:
        lines, x = ["%all, %t = tf_executor.island {", *lines, f"tf_executor.yield {x} : {TENSOR}", "}"], "%all"
    head = f"func.func @main(%x: {TENSOR}) -> {TENSOR} {{\n%r = tf_executor.graph {{"
    return "\n".join([head, *lines, f"tf_executor.fetch {x} : {TENSOR}", "}", f"return %r : {TENSOR}", "}"])


def timed(work: Callable[[], T]) -> tuple[T, float]:
    with collector_paused():
        began = time.process_time()
        return work(), time.process_time() - began


def measure(read: Callable[[], list[Module]]) -> tuple[Diff, float, float]:
    modules, reading = timed(read)
    diff, comparing = timed(lambda: compare(modules[0], modules[1]))
    return diff, reading, comparing


def read_texts(*texts: str) -> Callable[[], list[Module]]:
    return lambda: [read_mlir(text, "generated") for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", help="before and after (default: a generated graph, then coarsened)")
    parser.add_argument("--ops", type=int, default=30_000, help="size of the generated graphs")
    args = parser.parse_args()
    if len(args.modules) not in (0, 2):
        parser.error("give two modules, or none")
    if args.modules:
        diff, reading, comparing = measure(lambda: [open_paths([path]).module(0) for path in args.modules])
    else:
        diff, reading, comparing = measure(read_texts(layers(args.ops), layers(args.ops, one_island=True)))
    ratio = comparing / reading
    print(f"reading {reading:.2f} s, comparing {comparing:.2f} s: {ratio:.1f}× (target: at most {TARGET:g}×)")
    lone = sum(op.name.startswith("tf.") for op in diff.added + diff.removed)
    print(f"{lone} tf ops added or removed; {'; '.join(line.text for line in summarize(diff)[:3])}")
    del diff
    small, large = (measure(read_texts(layers(n), layers(n, edited_every=100)))[2] for n in (args.ops, args.ops * 10))
    growth = large / small
    print(f"10× the ops: {small:.2f} s to {large:.2f} s, {growth:.1f}× (target: at most {GROWTH_TARGET:g}×)")
    sys.exit(int(ratio > TARGET or growth > GROWTH_TARGET))


if __name__ == "__main__":
    main()
