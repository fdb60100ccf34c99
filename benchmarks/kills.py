"""Kill the server at random moments during uploads, and check that nothing acknowledged is lost or half there."""

from __future__ import annotations

import argparse
import random
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPException
from pathlib import Path

from benchmarks.live_server import LiveServer, fetch, serving
from passlens.store import Store

UPLOADERS = 3


def content(name: str) -> bytes:
    """Up to 2 MB that compresses badly, so that much of the server's time goes into writing."""
    generator = random.Random(name)
    weights = generator.randbytes(generator.randrange(150_000, 1_000_000)).hex()
    return f'%0 = "test.constant"() {{value = "{weights}"}} : () -> i32\n'.encode()


def upload_until_killed(server: LiveServer, prefix: str) -> dict[str, str]:
    acknowledged: dict[str, str] = {}
    try:
        while True:
            name = f"{prefix}-{len(acknowledged)}.mlir"
            acknowledged[server.upload(name, content(name))] = name
    except (OSError, HTTPException):
        return acknowledged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    kills = parser.parse_args().kills
    acknowledged: dict[str, str] = {}
    during_writes = 0
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        for kill in range(kills):
            with serving(directory) as server, ThreadPoolExecutor(UPLOADERS) as pool:
                uploaders = [pool.submit(upload_until_killed, server, f"{kill}-{n}") for n in range(UPLOADERS)]
                # Few random moments fall inside a write, so every other kill waits for one.
                deadline = time.monotonic() + 30
                time.sleep(random.uniform(0.2, 1.5))
                while kill % 2 and not any(directory.glob("*-journal")) and time.monotonic() < deadline:
                    time.sleep(0.001)
                server.process.kill()
            during_writes += any(directory.glob("*-journal"))
            for uploader in uploaders:
                acknowledged |= uploader.result()

        store = Store(directory, url="")
        stored = {upload.id: upload.title for upload in store.uploads()}
        lost = len(acknowledged.items() - stored.items())
        damaged = sum([f.data for (f,) in store.sides(id)] != [content(name)] for id, name in stored.items())
        with closing(sqlite3.connect(store.database.location)) as db:
            integrity = db.execute("PRAGMA integrity_check").fetchone()[0]
            strays = db.execute("SELECT count(*) FROM blobs WHERE id NOT IN (SELECT blob FROM pieces)").fetchone()[0]
        with serving(directory) as server:
            unopened = sum(fetch(f"{server.url}/v/{id}.json")[0] != 200 for id in acknowledged)

    print(f"{kills} kills, {during_writes} of them inside a write; {len(acknowledged)} uploads acknowledged")
    print(f"{lost} lost, {damaged} damaged, {unopened} do not open, {strays} stray blobs; integrity: {integrity}")
    was_tried = acknowledged and during_writes
    raise SystemExit(bool(lost or damaged or unopened or strays or integrity != "ok" or not was_tried))


if __name__ == "__main__":
    main()
