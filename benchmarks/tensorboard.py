"""From starting the command to the first drawing of a large GraphDef in Chromium, beside TensorBoard."""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import Page
from tests.postgres_server import free_port

from benchmarks.browsing import chromium_page, launched
from benchmarks.generated import training_graph
from benchmarks.live_server import fetch
from benchmarks.measuring import tool, within

TARGET = 0.3
WRITE_EVENT = """import sys
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.event_file_writer import EventFileWriter
writer = EventFileWriter(sys.argv[1])
writer.add_event(Event(graph_def=sys.stdin.buffer.read()))
writer.close()"""


def has_graph(url: str) -> bool:
    with suppress(OSError):
        return bool(json.loads(fetch(f"{url}/data/plugin/graphs/info")[1]))
    return False


def tensorboard_seconds(tensorboard: str, logs: Path, page: Page) -> float:
    port, began = free_port(), time.perf_counter()
    command = [tensorboard, "--logdir", str(logs), "--load_fast", "false", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            while not has_graph(url := f"http://127.0.0.1:{port}"):
                if server.poll() is not None:
                    raise SystemExit(f"TensorBoard exited with {server.returncode}")
                time.sleep(0.02)
            page.goto(f"{url}/#graphs")
            page.locator("g.node").first.wait_for(state="attached", timeout=120_000)
            return time.perf_counter() - began
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?", type=Path, help="a binary GraphDef (default: a generated one)")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--unsettled", action="store_true", help="begin while the browser is itself still starting")
    args = parser.parse_args()
    tensorboard = tool("tensorboard", package="tensorboard")
    with tempfile.TemporaryDirectory() as directory:
        graph, logs = args.graph or Path(directory, "graph.pb"), Path(directory, "logs")
        if not args.graph:
            graph.write_bytes(training_graph())
        python = Path(tensorboard).with_name("python")
        subprocess.run([python, "-c", WRITE_EVENT, logs], input=graph.read_bytes(), check=True)
        ours, theirs, settled = [], [], not args.unsettled
        for run in range(args.runs):
            with chromium_page(settled) as page, launched(page, graph, Path(directory, str(run))) as (seconds, _):
                ours.append(seconds)
            with chromium_page(settled) as page:
                theirs.append(tensorboard_seconds(tensorboard, logs, page))
    print("each pair:", *(f"{one:.2f}/{other:.2f}" for one, other in zip(ours, theirs, strict=True)))
    sys.exit(not within(TARGET, "passlens and TensorBoard", statistics.median(ours), statistics.median(theirs)))


if __name__ == "__main__":
    main()
