"""The first drawing of a million StableHLO ops beside `iree-opt`, and the same link again after a restart."""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.generated import stablehlo_layers
from benchmarks.live_server import fetch, serving, watched
from benchmarks.measuring import Cost, cost, tool, within

TIME_TARGET, MEMORY_TARGET, RESTART_TARGET = 1.8, 2.0, 0.2


def first_page(data_dir: Path, link: str | None, *paths: Path) -> tuple[Cost, str]:
    """From starting the server to the page with its drawing, with the memory of all its processes; and the link."""
    began = time.perf_counter()
    with serving(data_dir, *paths) as server, watched(server) as megabytes:
        link = link or server.path
        if b"data-group" not in fetch(server.url + link)[1]:
            raise SystemExit("the page has no drawing")
        return Cost(time.perf_counter() - began, max(megabytes)), link


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", nargs="?", type=Path, help="a large StableHLO module (default: a generated one)")
    args = parser.parse_args()
    iree_opt = tool("iree-opt", package="iree-base-compiler")
    with tempfile.TemporaryDirectory() as scratch:
        module, data_dir = args.module or Path(scratch, "large.mlir"), Path(scratch, "data")
        if not args.module:
            module.write_text(stablehlo_layers(1_000_000), encoding="utf-8")
        theirs = cost([iree_opt, module, "-o", "/dev/null"])
        ours, link = first_page(data_dir, None, module)
        again, _ = first_page(data_dir, link)
    met = [
        within(TIME_TARGET, "the first drawing and iree-opt", ours.seconds, theirs.seconds),
        within(MEMORY_TARGET, "their memory", ours.megabytes, theirs.megabytes, "MB"),
        within(RESTART_TARGET, "the link after a restart and the first time", again.seconds, ours.seconds),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
