"""A server's memory, workers included, through many uploads with large weights and three large graphs in turn."""

from __future__ import annotations

import argparse
import random
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.diff import layers
from benchmarks.live_server import BEARER, LiveServer, fetch, serving

TARGET_MEGABYTES = 900


def field(number: int, content: bytes) -> bytes:
    """A protocol buffer's field of variable length."""
    length, size = bytearray(), len(content)
    while size > 0x7F:
        length.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + content


def frozen_graph(seed: int) -> bytes:
    """A GraphDef of 200 layers, with 40 MB of weights."""
    generator, nodes = random.Random(seed), [field(1, b"x0") + field(2, b"Placeholder")]
    for layer in range(200):
        floats = b"\x08\x01" + field(2, field(2, b"\x08\xd0\x86\x03")) + field(4, generator.randbytes(200_000))
        value = field(1, b"value") + field(2, field(8, floats))
        nodes.append(field(1, b"w%d" % layer) + field(2, b"Const") + field(5, value))
        inputs = field(3, b"x%d" % layer) + field(3, b"w%d" % layer)
        nodes.append(field(1, b"x%d" % (layer + 1)) + field(2, b"Mul") + inputs)
    return b"".join(field(1, node) for node in nodes)


@contextmanager
def watched(server: LiveServer) -> Iterator[list[float]]:
    samples, done = [server.megabytes()], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            samples.append(server.megabytes())

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()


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
                ids.append(server.upload("frozen.pb", frozen_graph(seed)))
                view(server, ids[-1])
        for upload_id in ids:
            fetch(f"{server.url}/api/uploads/{upload_id}", BEARER, method="DELETE")
        print(f"{len(ids)} graphs of 40 MB: at most {max(weights):.0f} MB (target: {TARGET_MEGABYTES} MB)")
        print(f"after deleting them: {server.megabytes():.0f} MB")

        ids = [server.upload("large.mlir", layers(args.ops + 100 * number).encode()) for number in range(3)]
        peaks = []
        for upload_id in ids:
            with watched(server) as samples:
                view(server, upload_id)
            peaks.append(max(samples))
        print(f"three graphs of {args.ops:,} ops in turn: at most {', '.join(f'{peak:.0f}' for peak in peaks)} MB")
    raise SystemExit(max(weights) > TARGET_MEGABYTES or max(peaks) > max(TARGET_MEGABYTES, 1.5 * peaks[0]))


if __name__ == "__main__":
    main()
