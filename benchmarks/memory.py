"""A server's memory, workers included, through many uploads with large weights and large models in turn."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path

from benchmarks.generated import frozen_graph, stablehlo_layers
from benchmarks.live_server import BEARER, LiveServer, fetch, serving, watched

TARGET_MEGABYTES = 900


def view(server: LiveServer, upload_id: str) -> None:
    if (status := fetch(f"{server.url}/v/{upload_id}.svg")[0]) != 200:
        raise SystemExit(f"a view gave {status}")


def report(what: str, server: LiveServer, samples: list[float], ids: list[str]) -> bool:
    for upload_id in ids:
        fetch(f"{server.url}/api/uploads/{upload_id}", BEARER, method="DELETE")
    peak, left = max(samples), server.megabytes()
    print(f"{what}: {peak:,.0f} MB (target: at most {TARGET_MEGABYTES} MB); {left:.0f} MB once they are deleted")
    return peak <= TARGET_MEGABYTES


def many_uploads(data_dir: Path) -> bool:
    ids = []
    with serving(data_dir) as server, watched(server) as samples:
        for seed in range(24):
            ids.append(server.upload("frozen.pb", frozen_graph(40, seed)))
            view(server, ids[-1])
        return report("uploading and drawing 24 frozen GraphDefs of 40 MB", server, samples, ids)


def stored_in_turn(data_dir: Path, what: str, files: Iterable[bytes]) -> bool:
    with serving(data_dir) as server:
        ids = [server.upload("model", data) for data in files]
    with serving(data_dir) as server, watched(server) as samples:
        for upload_id in ids:
            view(server, upload_id)
        return report(f"drawing three stored {what}", server, samples, ids)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    models = (frozen_graph(300, seed) for seed in range(3))
    modules = (stablehlo_layers(300_000, [edited]).encode() for edited in range(3))
    with tempfile.TemporaryDirectory() as scratch:
        met = [
            many_uploads(Path(scratch)),
            stored_in_turn(Path(scratch), "frozen GraphDefs of 300 MB", models),
            stored_in_turn(Path(scratch), "modules of 300,000 ops", modules),
        ]
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
