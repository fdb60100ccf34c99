"""`passlens passes` on a large log: its time beside sha256sum's (target: 3×), and its heap (target: 300 MB)."""

from __future__ import annotations

import argparse
import sys
import tempfile
import tracemalloc
from pathlib import Path

from benchmarks.generated import pass_log
from benchmarks.measuring import PASSLENS, median_seconds, tool, within
from passlens.pipeline import open_paths

TARGET_RATIO = 3.0
TARGET_HEAP_MB = 300


def peak_heap_mb(log: Path) -> float:
    tracemalloc.start()
    document = open_paths([str(log)])
    changed = sum(bool(document.changed(dump.index)) for dump in document.dumps)
    print(f"{log.stat().st_size / 1e6:.0f} MB, {len(document.dumps)} dumps, {changed} changed")
    return tracemalloc.get_traced_memory()[1] / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path, nargs="?", help="a log of pass dumps (default: a generated one)")
    parser.add_argument("--dumps", type=int, default=1460, help="in the generated log")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    checksum = tool("sha256sum", package="coreutils")
    with tempfile.TemporaryDirectory() as directory:
        log = args.log or Path(directory, "passes.log")
        if not args.log:
            with log.open("w", encoding="utf-8") as file:
                file.writelines(pass_log(args.dumps, 5000))
        ours, theirs = median_seconds(args.runs, [PASSLENS, "passes", log], [checksum, log])
        heap = peak_heap_mb(log)
    print(f"peak heap {heap:.0f} MB (target: at most {TARGET_HEAP_MB} MB)")
    sys.exit(not within(TARGET_RATIO, "passlens passes and sha256sum", ours, theirs) or heap > TARGET_HEAP_MB)


if __name__ == "__main__":
    main()
