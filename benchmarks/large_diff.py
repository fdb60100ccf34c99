"""`passlens diff` on a large module with 20 edits, beside `iree-opt` reading one side (target: 4×)."""

from __future__ import annotations

import argparse
import random
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.growth import cost
from benchmarks.history import layers
from benchmarks.inspect_mlir import seconds

TARGET = 4.0
EDITS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", type=int, default=300_000)
    parser.add_argument("--iree-opt", default=shutil.which("iree-opt"), help="from the package iree-base-compiler")
    args = parser.parse_args()
    if not args.iree_opt:
        parser.error("iree-opt is not on the PATH; give it with --iree-opt")
    count = args.ops // 6
    with tempfile.TemporaryDirectory() as directory:
        before, after = Path(directory, "before.mlir"), Path(directory, "after.mlir")
        before.write_text(layers(count, set()), encoding="utf-8")
        after.write_text(layers(count, set(random.Random(0).sample(range(count), EDITS))), encoding="utf-8")
        ours, _ = cost("diff", before, after)
        theirs = seconds([args.iree_opt, before, "-o", Path(directory, "printed.mlir")])
    ratio = ours / theirs
    print(f"passlens diff {ours:.1f} s, iree-opt {theirs:.1f} s: {ratio:.1f}× (target: {TARGET:g}×)")
    sys.exit(int(ratio > TARGET))


if __name__ == "__main__":
    main()
