"""`passlens diff` on two equal frozen GraphDefs, beside `passlens inspect` on each."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.generated import frozen_graph
from benchmarks.measuring import PASSLENS, median_seconds, within

TARGET = 2.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=400)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        models, data = [Path(directory, "a.pb"), Path(directory, "b.pb")], frozen_graph(args.megabytes, seed=0)
        for model in models:
            model.write_bytes(data)
        reading = ([PASSLENS, "inspect", str(model)] for model in models)
        ours, *theirs = median_seconds(args.runs, [PASSLENS, "diff", *models], *reading)
    sys.exit(not within(TARGET, "passlens diff and passlens inspect on both", ours, sum(theirs)))


if __name__ == "__main__":
    main()
