"""Wall time of `passlens inspect` on a text GraphDef beside the same graph in binary. The target is at most 3×."""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.inspect_mlir import seconds
from passlens.inputs import gather
from passlens.plugins.tensorflow.graphdef import read_binary
from passlens.plugins.tensorflow.graphdef.text import Translation

TARGET = 3.0


def synthetic_graph(nodes: int) -> bytes:
    """A chain in which, as in a real graph, half of the nodes have an attribute that few others have."""
    parts = ['node { name: "n0" op: "Placeholder" }']
    for n in range(1, nodes):
        colocation = f'attr {{ key: "_class" value {{ list {{ s: "loc:@layer_{n // 20}/w" }} }} }}' * (n % 2)
        parts.append(
            f'node {{ name: "n{n}" op: "Op{n % 31}" input: ["n{n - 1}", "n{n // 2}"] '
            f'device: "/device:GPU:{n * 4 // nodes}" '
            f'attr {{ key: "T" value {{ type: DT_FLOAT }} }} {colocation} }}'
        )
    return Translation("\n".join(parts), "GraphDef").data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?", help="a binary GraphDef, gzipped or not (default: a generated one)")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    data = bytes(gather(args.graph)[0].data) if args.graph else synthetic_graph(28_000)
    passlens = Path(sys.executable).with_name("passlens")
    with tempfile.TemporaryDirectory() as directory:
        paths = Path(directory, "graph.pbtxt"), Path(directory, "graph.pb")
        paths[0].write_text(read_binary(data, "graph.pb")[0].source.text, encoding="utf-8")
        paths[1].write_bytes(data)
        runs = [[seconds([passlens, "inspect", path]) for path in paths] for _ in range(args.runs)]
    text, binary = map(statistics.median, zip(*runs, strict=True))
    print(f"text {text:.2f} s, binary {binary:.2f} s: {text / binary:.1f}× (target: at most {TARGET:g}×)")
    sys.exit(int(text > TARGET * binary))


if __name__ == "__main__":
    main()
