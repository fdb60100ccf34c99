"""Many clients ask for small views, while one more opens large graphs that the server has not seen."""

from __future__ import annotations

import argparse
import itertools
import json
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.generated import executor_layers, training_graph
from benchmarks.live_server import BEARER, LiveServer, fetch, serving
from passlens.examples import EXAMPLES

TARGET_SECONDS = 0.3
VIEWS = ("", ".svg", ".json", "?color=kind", "?group=device", ".svg?control=hide")


class Answer(NamedTuple):
    status: int
    seconds: float


def timed(url: str) -> Answer:
    began = time.monotonic()
    status, body = fetch(url)
    # A streamed page has sent its status before its drawing can fail.
    is_drawn = any(mark in body for mark in (b"data-op", b"data-group", b'"nodes"'))
    return Answer(500 if status == 200 and not is_drawn else status, time.monotonic() - began)


def small_views(server: LiveServer) -> list[str]:
    ids = [json.loads(fetch(f"{server.url}/api/examples/{name}", BEARER, b"")[1])["id"] for name in EXAMPLES]
    return [f"{server.url}/v/{id}{view}" for id, view in itertools.product(ids, VIEWS)]


def afresh(url: str) -> str:
    """With a viewport of its own, a file is drawn again and not found in the cache."""
    return f"{url}{'&' if '?' in url else '?'}at={random.randrange(10**6)},0,1"


def browse(choose: Callable[[], str], until: float, pause: float) -> list[Answer]:
    answers = []
    while time.monotonic() < until:
        time.sleep(random.uniform(0, 2 * pause))
        answers.append(timed(choose()))
    return answers


def open_large(server: LiveServer, path: Path, until: float, every: float) -> list[Answer]:
    """Each upload is new to the server, so it is parsed and drawn afresh."""
    answers = []
    while (began := time.monotonic()) < until:
        status, _ = timed(f"{server.url}/v/{server.upload(path.name, path.read_bytes())}.svg")
        answers.append(Answer(status, time.monotonic() - began))
        time.sleep(max(min(began + every, until) - time.monotonic(), 0))
    return answers


def report(label: str, answers: Sequence[Answer]) -> float:
    times = sorted(answer.seconds for answer in answers)
    median, tail = statistics.median(times), times[len(times) * 95 // 100]
    statuses = dict(Counter(answer.status for answer in answers))
    print(f"{label}: statuses {statuses}; median {median:.3f} s, 95th percentile {tail:.3f} s, max {times[-1]:.2f} s")
    return tail


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("large", nargs="?", type=Path, help="a large graph (default: a generated one)")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--pause", type=float, default=2, help="a client's mean seconds between requests")
    parser.add_argument("--every", type=float, default=0, help="seconds from one large graph to the next")
    parser.add_argument("--redraw", action="store_true", help="ask only for the examples, and have their files redrawn")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(Path(scratch)) as server,
        ThreadPoolExecutor(args.clients) as pool,
    ):
        urls = small_views(server)
        small = f"{server.url}/v/{server.upload('small.mlir', executor_layers(40).encode())}.svg"
        if args.large is None:
            args.large = Path(scratch, "large.pb")
            args.large.write_bytes(training_graph())

        def choose() -> str:
            """Half of the requests are for a graph of 40 ops that must be drawn, and half for links to the examples."""
            if args.redraw:
                return afresh(random.choice(urls))
            return afresh(small) if random.random() < 0.5 else random.choice(urls)

        def crowd(until: float) -> list[Answer]:
            clients = [pool.submit(browse, choose, until, args.pause) for _ in range(args.clients - 1)]
            return [answer for client in clients for answer in client.result()]

        first = [timed(url) for url in (*urls, small)]
        calm = crowd(time.monotonic() + args.seconds / 6)
        until = time.monotonic() + args.seconds
        opening = pool.submit(open_large, server, args.large, until, args.every)
        busy, large = crowd(until), opening.result()

    report("small views, first time, one client", first)
    baseline = report(f"small views, {args.clients - 1} clients", calm)
    beside = report("the same beside the large graph", busy)
    report("the large graph, from upload to drawing", large)
    print(f"it slows their 95th percentile {beside / baseline:.1f}×, to {beside:.2f} s (target: {TARGET_SECONDS} s)")
    raise SystemExit(beside > TARGET_SECONDS or any(answer.status != 200 for answer in (*first, *calm, *busy, *large)))


if __name__ == "__main__":
    main()
