"""Two servers on one PostgreSQL, many clients, kills during uploads, and a crash and restart of the database.

No acknowledged upload may be lost, no request may get a 500, and what cannot be served must get a 503 that says so.
"""

from __future__ import annotations

import argparse
import json
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPException
from pathlib import Path

from tests.postgres_server import Postgres, free_port, running_postgres

from benchmarks.live_server import LiveServer, fetch, post, serving
from passlens.store import Store

LONGEST_SECONDS = 1200
OUTAGE_SECONDS = 8


def content(name: str) -> bytes:
    """One in fifty is large enough for a worker."""
    generator = random.Random(name)
    weights = generator.randbytes(600_000 if generator.random() < 0.02 else generator.randrange(150_000)).hex()
    return f'%0 = "test.constant"() {{value = "{weights}"}} : () -> i32\n'.encode()


class Crowd:
    def __init__(self, urls: list[str], pause: float) -> None:
        self.urls, self.pause, self.done = urls, pause, threading.Event()
        self.acknowledged: list[tuple[str, str]] = []
        self.outcomes: list[str] = []
        self.uploading: dict[str, set[str]] = {url: set() for url in urls}

    def act(self, client: int) -> None:
        while not self.done.wait(random.uniform(0, 2 * self.pause)):
            url = random.choice(self.urls)
            try:
                is_upload = not self.acknowledged or random.random() < 0.3
                status, body = self._upload(url, f"{client}-{time.monotonic_ns()}") if is_upload else self._view(url)
            except (OSError, HTTPException):
                self.outcomes.append("no answer")
            else:
                self.outcomes.append(f"503 {json.loads(body)['error']['message']}" if status == 503 else str(status))

    def _upload(self, url: str, name: str) -> tuple[int, bytes]:
        data = content(name)
        self.uploading[url].add(name)
        try:
            status, body = post(url, name, data)
        finally:
            self.uploading[url].discard(name)
        if status == 201:
            self.acknowledged.append((json.loads(body)["id"], name))
        return status, body

    def _view(self, url: str) -> tuple[int, bytes]:
        return fetch(f"{url}/v/{random.choice(self.acknowledged)[0]}.json")


def wreak_havoc(crowd: Crowd, ports: list[int], scratch: Path, postgres: Postgres, database: str, kills: int) -> int:
    """The number of kills, each made while its server had an upload in hand."""
    deadline, killed = time.monotonic() + LONGEST_SECONDS, 0
    with ExitStack() as first, ExitStack() as second:

        def start(number: int) -> LiveServer:
            (stack := (first, second)[number]).close()
            return stack.enter_context(serving(scratch / str(number), database=database, port=ports[number]))

        servers = [start(0), start(1)]
        while killed < kills and time.monotonic() < deadline:
            if killed == kills // 2:
                postgres.stop()
                time.sleep(OUTAGE_SECONDS)
                postgres.start()
                time.sleep(OUTAGE_SECONDS)
            server = servers[killed % 2]
            fetch(f"{server.url}/healthz")
            time.sleep(random.uniform(0, 0.3))
            while not crowd.uploading[server.url] and time.monotonic() < deadline:
                time.sleep(0.002)
            time.sleep(random.uniform(0, 0.01))
            server.process.kill()
            servers[killed % 2] = start(killed % 2)
            killed += 1
    return killed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=100)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--pause", type=float, default=3, help="a client's mean seconds between requests")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, running_postgres() as postgres:
        scratch, database, ports = Path(directory), postgres.new_database(), [free_port(), free_port()]
        crowd = Crowd([f"http://127.0.0.1:{port}" for port in ports], args.pause)
        with ThreadPoolExecutor(args.clients) as pool:
            clients = [pool.submit(crowd.act, number) for number in range(args.clients)]
            try:
                killed = wreak_havoc(crowd, ports, scratch, postgres, database, args.kills)
            finally:
                crowd.done.set()
        for client in clients:
            client.result()
        store = Store(scratch, database)
        stored = {upload.id: upload.title for upload in store.uploads()}
        lost = len(set(crowd.acknowledged) - stored.items())
        damaged = sum([f.data[:] for (f,) in store.sides(id)] != [content(name)] for id, name in stored.items())

    outcomes = Counter(crowd.outcomes)
    print(f"{killed} kills; {len(crowd.acknowledged)} uploads acknowledged, {lost} lost, {damaged} damaged")
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:7,}  {outcome}")
    unexpected = [outcome for outcome in outcomes if not outcome.startswith(("200", "201", "503", "no answer"))]
    said_so = any("database" in outcome for outcome in outcomes)
    raise SystemExit(bool(lost or damaged or unexpected or killed < args.kills or not said_so))


if __name__ == "__main__":
    main()
