"""`passlens history` over a log of 600 MB, beside `sha256sum` on the same file."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.generated import OPS_PER_LAYER, pass_log, some_layers
from benchmarks.measuring import PASSLENS, median_seconds, tool, within

TARGET = 15.0
LINE_OF_FIRST_TANH = 7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dumps", type=int, default=3000)
    parser.add_argument("--ops", type=int, default=3000, help="in each dump")
    args = parser.parse_args()
    checksum = tool("sha256sum", package="coreutils")
    with tempfile.TemporaryDirectory() as directory:
        log = Path(directory, "passes.log")
        with log.open("w", encoding="utf-8") as file:
            file.writelines(pass_log(args.dumps, args.ops))
        print(f"{log.stat().st_size / 1e6:.0f} MB, {args.dumps} dumps")
        # The hard case: an op that is replaced early, by one of a kind that many later passes add too.
        line = LINE_OF_FIRST_TANH + OPS_PER_LAYER * some_layers(args.ops, 10)[-1]
        ours, theirs = median_seconds(
            1, [PASSLENS, "history", log, "--dump", "0", "--line", str(line)], [checksum, log]
        )
    sys.exit(not within(TARGET, "passlens history and sha256sum", ours, theirs))


if __name__ == "__main__":
    main()
