"""CPU time of a comparison beside that of reading both sides (target: at most 3×), and its growth with size."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from benchmarks.generated import executor_layers
from benchmarks.measuring import within
from passlens.diff import compare
from passlens.diff.result import Diff
from passlens.diff.summary import summarize
from passlens.ir import Module
from passlens.ir.collector import collector_paused
from passlens.pipeline import open_paths
from passlens.plugins.mlir.reader import read_mlir

T = TypeVar("T")
TARGET, GROWTH_TARGET = 3.0, 13.0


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
        diff, reading, comparing = measure(
            read_texts(executor_layers(args.ops), executor_layers(args.ops, one_island=True))
        )
    is_quick = within(TARGET, "comparing and reading", comparing, reading)
    lone = sum(op.name.startswith("tf.") for op in diff.added + diff.removed)
    print(f"{lone} tf ops added or removed; {'; '.join(line.text for line in summarize(diff)[:3])}")
    del diff
    # The machine's speed drifts, so the short run is repeated on both sides of the long one, and averaged.
    first, second, large, third = (
        measure(read_texts(executor_layers(n), executor_layers(n, edited_every=100)))[2]
        for n in (args.ops, args.ops, args.ops * 10, args.ops)
    )
    small = (first + second + third) / 3
    sys.exit(not (within(GROWTH_TARGET, "comparing ten times the ops", large, small) and is_quick))


if __name__ == "__main__":
    main()
