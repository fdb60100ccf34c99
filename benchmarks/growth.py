"""How the time and memory of `passlens render` and `passlens diff` grow with ten times the ops."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from benchmarks.generated import executor_layers, some_layers, stablehlo_layers
from benchmarks.measuring import PASSLENS, Command, Cost, cost, within

TARGET = 11.0
EDITS = 20
# The smaller size, and the text for a size and a number of edits. An island makes three ops of each.
INPUTS: dict[str, tuple[int, Callable[[int, int], str]]] = {
    "StableHLO": (100_000, lambda ops, edits: stablehlo_layers(ops, some_layers(ops, edits))),
    "islands": (30_000, lambda ops, edits: executor_layers(ops, edited_every=edits and ops // 4 // edits)),
}


def grows_in_step(name: str, files: list[Path], picture: Path) -> bool:
    """The files are the small before and after, then the large ones."""
    commands: dict[str, list[Command]] = {
        "render": [[PASSLENS, "render", file, "-o", picture] for file in files[::2]],
        "diff": [[PASSLENS, "diff", *pair] for pair in (files[:2], files[2:])],
    }
    met = []
    for command, (on_small, on_large) in commands.items():
        # The machine's speed drifts, so the short run is repeated on both sides of the long one, and averaged.
        first, second, large, third = map(cost, (on_small, on_small, on_large, on_small))
        small = Cost(fmean(one.seconds for one in (first, second, third)), first.megabytes)
        met.append(within(TARGET, f"{name}, {command}", large.seconds, small.seconds))
        met.append(within(TARGET, f"{name}, {command}", large.megabytes, small.megabytes, "MB"))
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="small before and after, then large before and after")
    args = parser.parse_args()
    if len(args.files) not in (0, 4):
        parser.error("give four files, or none to have them generated")
    with tempfile.TemporaryDirectory() as directory:
        picture, files = Path(directory, "out.svg"), [Path(directory, f"{number}.mlir") for number in range(4)]
        if args.files:
            sys.exit(not grows_in_step("your files", args.files, picture))
        met = []
        for name, (ops, make) in INPUTS.items():
            for file, sizes in zip(files, [(ops, 0), (ops, EDITS), (10 * ops, 0), (10 * ops, EDITS)], strict=True):
                file.write_text(make(*sizes), encoding="utf-8")
            met.append(grows_in_step(f"{name} from {ops:,} ops", files, picture))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
