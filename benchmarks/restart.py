"""From starting the server to a link's page with its drawing: the first time, and again after a restart."""

from __future__ import annotations

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.diff import layers
from benchmarks.live_server import fetch, serving

TARGET = 0.2


def seconds_to_page(data_dir: Path, link: str | None, *paths: Path) -> tuple[float, str]:
    began = time.perf_counter()
    with serving(data_dir, *paths) as server:
        link = link or server.path
        if b"data-group" not in fetch(server.url + link)[1]:
            raise SystemExit("the page has no drawing")
        return time.perf_counter() - began, link


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?", type=Path, help="a large input (default: a generated one)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        graph, data_dir = args.graph or Path(scratch, "large.mlir"), Path(scratch, "data")
        if not args.graph:
            graph.write_text(layers(300_000))
        first, link = seconds_to_page(data_dir, None, graph)
        again, _ = seconds_to_page(data_dir, link)
        by_file, _ = seconds_to_page(data_dir, None, graph)
    print(f"first: {first:.2f} s; the link after a restart: {again / first:.2f}× (target: at most {TARGET}×)")
    print(f"the same file opened again: {by_file / first:.2f}×")
    raise SystemExit(again / first > TARGET)


if __name__ == "__main__":
    main()
