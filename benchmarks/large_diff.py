"""`passlens diff` on a large module with 20 edits, beside `iree-opt` reading one side."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.generated import some_layers, stablehlo_layers
from benchmarks.measuring import PASSLENS, median_seconds, tool, within

TARGET = 4.0
EDITS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=Path, help="before and after (default: generated ones)")
    parser.add_argument("--ops", type=int, default=300_000, help="size of the generated modules")
    parser.add_argument("--runs", type=int, default=1)
    args = parser.parse_args()
    if len(args.modules) not in (0, 2):
        parser.error("give two modules, or none")
    iree_opt = tool("iree-opt", package="iree-base-compiler")
    with tempfile.TemporaryDirectory() as directory:
        before, after = args.modules or (Path(directory, "before.mlir"), Path(directory, "after.mlir"))
        if not args.modules:
            before.write_text(stablehlo_layers(args.ops), encoding="utf-8")
            after.write_text(stablehlo_layers(args.ops, some_layers(args.ops, EDITS)), encoding="utf-8")
        ours, theirs = median_seconds(
            args.runs, [PASSLENS, "diff", before, after], [iree_opt, before, "-o", "/dev/null"]
        )
    sys.exit(not within(TARGET, "passlens diff and iree-opt", ours, theirs))


if __name__ == "__main__":
    main()
