"""One holder of a link asks for many exports of a long log and hangs up. Other views must go on, and the work stop."""

from __future__ import annotations

import argparse
import socket
import statistics
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from benchmarks.generated import executor_layers
from benchmarks.live_server import LiveServer, serving
from benchmarks.load import timed

TARGET = 5.0
IDLE_SHARE = 0.2


def long_log(dumps: int) -> bytes:
    header = "// -----// IR Dump After Pass{} (pass) ('builtin.module' operation) //----- //\n"
    return "".join(header.format(number) + executor_layers(600 + 6 * number) + "\n" for number in range(dumps)).encode()


def small_view_seconds(link: str, round: int) -> float:
    """Each has a viewport of its own, so that none is answered from the cache."""
    answers = [timed(f"{link}.svg?at={round},{number},1") for number in range(20)]
    if {answer.status for answer in answers} != {200}:
        raise SystemExit("a small view failed")
    return statistics.median(answer.seconds for answer in answers)


def cpu_seconds(server: LiveServer) -> float:
    parent, total = psutil.Process(server.process.pid), 0.0
    for process in parent, *parent.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", nargs="?", type=Path, help="a long log (default: a generated one)")
    parser.add_argument("--requests", type=int, default=32)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as server:
        log = server.upload("passes.log", args.log.read_bytes() if args.log else long_log(200))
        link = f"{server.url}/v/{server.upload('small.mlir', executor_layers(60).encode())}"
        calm = small_view_seconds(link, 0)
        with ExitStack() as connections:
            for number in range(args.requests):
                connection = connections.enter_context(socket.create_connection(("127.0.0.1", urlsplit(link).port)))
                connection.sendall(f"GET /v/{log}.html?dump={number} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            time.sleep(1)
            waiting = small_view_seconds(link, 1)
        abandoned = small_view_seconds(link, 2)
        time.sleep(1)
        before = cpu_seconds(server)
        time.sleep(2)
        busy = (cpu_seconds(server) - before) / 2
    print(f"a small view: {calm * 1000:.0f} ms alone")
    print(f"beside {args.requests} exports: {waiting / calm:.1f}×; once those are abandoned: {abandoned / calm:.1f}×")
    print(f"a second later the server uses {busy:.0%} of a core (targets: {TARGET:g}× and {IDLE_SHARE:.0%})")
    raise SystemExit(max(waiting, abandoned) / calm > TARGET or busy > IDLE_SHARE)


if __name__ == "__main__":
    main()
