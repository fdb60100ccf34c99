"""How the time and memory of `passlens render` and `passlens diff` grow with ten times the ops."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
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


def side_by_side(short: Command, long: Command) -> tuple[Cost, Cost]:
    """The machine's speed drifts, so the short command is repeated for as long as the long one runs, and averaged."""
    with ThreadPoolExecutor(1) as pool:
        running, costs = pool.submit(cost, long), [cost(short)]
        while not running.done():
            costs.append(cost(short))
    return Cost(fmean(one.seconds for one in costs), costs[0].megabytes), running.result()


def grows_in_step(name: str, files: list[Path], pictures: Path) -> bool:
    """The files are the small before and after, then the large ones."""
    commands: dict[str, list[Command]] = {
        "render": [[PASSLENS, "render", files[at], "-o", pictures / f"{at}.svg"] for at in (0, 2)],
        "diff": [[PASSLENS, "diff", *pair] for pair in (files[:2], files[2:])],
    }
    met = []
    for command, (on_small, on_large) in commands.items():
        small, large = side_by_side(on_small, on_large)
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
        pictures, files = Path(directory), [Path(directory, f"{number}.mlir") for number in range(4)]
        if args.files:
            sys.exit(not grows_in_step("your files", args.files, pictures))
        met = []
        for name, (ops, make) in INPUTS.items():
            for file, sizes in zip(files, [(ops, 0), (ops, EDITS), (10 * ops, 0), (10 * ops, EDITS)], strict=True):
                file.write_text(make(*sizes), encoding="utf-8")
            met.append(grows_in_step(f"{name} from {ops:,} ops", files, pictures))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
