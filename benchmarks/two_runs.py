"""`passlens diff` finding where two logs part, beside `passlens passes` on both."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.generated import pass_log
from benchmarks.measuring import PASSLENS, median_seconds, within

TARGET = 3.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path, help="two logs that differ (default: generated ones)")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    if len(args.logs) not in (0, 2):
        parser.error("give two logs, or none")
    with tempfile.TemporaryDirectory() as directory:
        logs = args.logs or [Path(directory, "a.log"), Path(directory, "b.log")]
        if not args.logs:
            logs[0].write_text("".join(pass_log(920, 150)), encoding="utf-8")
            logs[1].write_text("".join(pass_log(1292, 150, skipped_edit=100)), encoding="utf-8")
        listing = ([PASSLENS, "passes", log] for log in logs)
        ours, *theirs = median_seconds(args.runs, [PASSLENS, "diff", *logs], *listing)
    sys.exit(not within(TARGET, "passlens diff and passlens passes on both", ours, sum(theirs)))


if __name__ == "__main__":
    main()
