"""Wall time of `passlens inspect` on a text GraphDef beside the same graph in binary. The target is at most 3×."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.generated import training_graph
from benchmarks.measuring import PASSLENS, median_seconds, within
from passlens.inputs import gather
from passlens.plugins.tensorflow.graphdef import read_binary

TARGET = 3.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?", help="a binary GraphDef, gzipped or not (default: a generated one)")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    data = bytes(gather(args.graph)[0].data) if args.graph else training_graph()
    with tempfile.TemporaryDirectory() as directory:
        paths = Path(directory, "graph.pbtxt"), Path(directory, "graph.pb")
        paths[0].write_text(read_binary(data, "graph.pb")[0].source.text, encoding="utf-8")
        paths[1].write_bytes(data)
        ours, theirs = median_seconds(args.runs, *([PASSLENS, "inspect", str(path)] for path in paths))
    sys.exit(not within(TARGET, "text and binary", ours, theirs))


if __name__ == "__main__":
    main()
