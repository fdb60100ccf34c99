"""A server's memory, workers included, through many uploads with large weights and three large graphs in turn."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from benchmarks.generated import executor_layers, frozen_graph
from benchmarks.live_server import BEARER, LiveServer, fetch, serving, watched

TARGET_MEGABYTES = 900


def view(server: LiveServer, upload_id: str, query: str = "") -> None:
    if (status := fetch(f"{server.url}/v/{upload_id}.svg{query}")[0]) != 200:
        raise SystemExit(f"a view gave {status}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uploads", type=int, default=24)
    parser.add_argument("--ops", type=int, default=200_000, help="in each large graph")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as server:
        ids = []
        with watched(server) as weights:
            for seed in range(args.uploads):
                ids.append(server.upload("frozen.pb", frozen_graph(40, seed)))
                view(server, ids[-1])
        for upload_id in ids:
            fetch(f"{server.url}/api/uploads/{upload_id}", BEARER, method="DELETE")
        print(f"{len(ids)} graphs of 40 MB: at most {max(weights):.0f} MB (target: {TARGET_MEGABYTES} MB)")
        print(f"after deleting them: {server.megabytes():.0f} MB")

        ids = [server.upload("large.mlir", executor_layers(args.ops + 100 * number).encode()) for number in range(3)]
        peaks = []
        for upload_id in ids:
            with watched(server) as samples:
                view(server, upload_id)
            peaks.append(max(samples))
        print(f"three graphs of {args.ops:,} ops in turn: at most {', '.join(f'{peak:.0f}' for peak in peaks)} MB")
    raise SystemExit(max(weights) > TARGET_MEGABYTES or max(peaks) > max(TARGET_MEGABYTES, 1.5 * peaks[0]))


if __name__ == "__main__":
    main()
