"""Heavy work is bounded, shared, dropped when nobody waits, and never holds up small views."""

import http.client
import json
import os
import re
import resource
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlsplit

import psutil
import pytest

from passlens.cache import CACHE
from passlens.errors import UnavailableError
from passlens.inputs import InputFile
from passlens.pipeline.timeline import Progress
from passlens.store import reading
from passlens.web import answers, intake, jobs, queues
from passlens.web.queues import AbandonedError, Job
from passlens.web.scheduler import Scheduler
from uploading import graph, post

LARGE = graph() + b"// padding\n" * 100_000


@pytest.fixture
def scheduler(monkeypatch):
    monkeypatch.setattr(CACHE, "budget", 1 << 40)  # What earlier tests left in the cache must not end a worker.
    yield (scheduler := Scheduler())
    scheduler.close()


def pid_of(scheduler, upload_id):
    return scheduler.run(upload_id, True, Job("pid", os.getpid))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_equal_requests_share_a_job_abandoned_ones_never_run_and_other_uploads_go_on(scheduler, monkeypatch):
    monkeypatch.setattr(queues, "WAITING_PER_QUEUE", 4)
    ran, waiting, release = [], set(), threading.Event()

    def ask(key, wanted=True, upload="one"):
        def is_wanted():
            waiting.add(threading.get_ident())
            return wanted

        return scheduler.run(upload, False, Job(key, lambda: ran.append(key) or (release.wait(60) and key)), is_wanted)

    with ThreadPoolExecutor(4) as pool:
        shared = [pool.submit(ask, "slow") for _ in range(3)]
        until(lambda: len(waiting) == 3)
        with pytest.raises(AbandonedError):
            ask("abandoned", wanted=False)
        waiting.clear()
        shared.append(pool.submit(ask, "slow"))
        until(lambda: len(waiting) == 4)
        with pytest.raises(UnavailableError):
            ask("one too many")
        assert scheduler.run("other", False, Job("quick", lambda: "done")) == "done"
        release.set()
    assert ([one.result() for one in shared], ask("next"), ran) == (["slow"] * 4, "next", ["slow", "next"])


def test_a_worker_is_stopped_when_nobody_waits_for_it(scheduler, monkeypatch):
    monkeypatch.setattr(queues, "_MOST_GRACE_SECONDS", 0.1)
    first = pid_of(scheduler, "a")
    with pytest.raises(AbandonedError):
        scheduler.run("a", True, Job("endless", partial(time.sleep, 600)), lambda: False)
    until(lambda: not psutil.pid_exists(first))
    assert pid_of(scheduler, "a") != first


def test_an_abandoned_export_makes_way_for_the_next(scheduler):
    with pytest.raises(AbandonedError):
        scheduler.export(True, Job("endless", partial(time.sleep, 600)), lambda: False)
    assert not psutil.pid_exists(scheduler.export(True, Job("pid", os.getpid), lambda: True))


def test_a_worker_that_dies_gives_a_503_and_is_replaced(scheduler):
    with pytest.raises(UnavailableError, match="stopped"):
        scheduler.run("a", True, Job("crash", partial(os._exit, 1)))
    assert psutil.pid_exists(pid_of(scheduler, "a"))


def test_workers_end_beyond_the_memory_budget_and_with_their_upload(scheduler, monkeypatch):
    first, second = pid_of(scheduler, "a"), pid_of(scheduler, "b")
    monkeypatch.setattr(CACHE, "budget", 1 << 20)
    assert (pid_of(scheduler, "a"), psutil.pid_exists(second)) == (first, False)
    scheduler.forget("a")
    assert not psutil.pid_exists(first)


@pytest.mark.parametrize(("idle_seconds", "survives"), [(0, True), (100, False)])
def test_large_uploads_push_out_each_other_before_a_smaller_one_in_use(scheduler, monkeypatch, idle_seconds, survives):
    monkeypatch.setattr(queues.WorkerQueue, "memory", property(lambda queue: (2 + 3 * ("big" in queue.uploads)) << 30))
    monkeypatch.setattr(CACHE, "budget", 12 << 30)
    small, big = pid_of(scheduler, "small"), pid_of(scheduler, "big")
    scheduler._holder("small").last_used -= idle_seconds
    pid_of(scheduler, "next")
    assert (psutil.pid_exists(small), psutil.pid_exists(big)) == (survives, not survives)


def test_a_large_upload_is_never_read_in_the_servers_process(client, monkeypatch):
    monkeypatch.setattr(intake, "take_in", None)
    monkeypatch.setattr(answers, "answer", None)
    url = post(client, {"large.mlir": LARGE}).json["url"]
    assert "arith.addi" in client.get(url).text
    assert "no op 9.9" in client.get(f"{url}/details?key=9.9").json["error"]["message"]


@pytest.mark.parametrize("data", [graph(), LARGE], ids=["small", "large"])
def test_a_cancelled_upload_is_not_stored(site, data):
    with pytest.raises(AbandonedError):
        jobs.submit(site, jobs.Submission([[InputFile("a", data)]], "a"), data is LARGE, lambda: False)
    assert site.store.uploads() == []


def test_the_server_notices_a_sender_that_hangs_up(server, site, monkeypatch):
    take_in, stored = intake.take_in, []
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)

    def slowly(*args):
        from passlens.web.current import client_is_there

        connection.close()
        until(lambda: not client_is_there()())
        stored.append(take_in(*args))
        return stored[0]

    monkeypatch.setattr(intake, "take_in", slowly)
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n%b\r\n--b--\r\n' % graph()
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "multipart/form-data; boundary=b"}
    connection.request("POST", "/api/uploads", body, headers)
    until(lambda: stored and not site.store.uploads())


def test_after_a_restart_a_link_needs_no_work_and_another_dump_only_its_own_pieces(client, site, monkeypatch):
    header = b"// -----// IR Dump After CSE (cse) ('builtin.module' operation) //----- //\n"
    upload = post(client, {"passes.log": b"".join(header + graph(f"x.op{number}") for number in range(40))}).json
    drawing = client.get(f"{upload['url']}.svg?dump=5").data
    site.forget(upload["id"])
    unpacked, unpack = set(), reading.unpacked
    monkeypatch.setattr(reading, "unpacked", lambda database, blob: unpacked.add(blob) or unpack(database, blob))
    assert (client.get(f"{upload['url']}.svg?dump=5").data, unpacked) == (drawing, set())
    assert "x.op30" in client.get(f"{upload['url']}.svg?dump=30").text
    assert 0 < len(unpacked) < 8


def test_a_reload_of_a_large_upload_gets_the_whole_drawing_after_a_partial_one(client):
    url = post(client, {"large.mlir": LARGE}).json["url"]
    token = client.get(f"{url}/view").json["token"]
    update = client.get(f"{url}/view?sel=2.8&have={token}").json
    assert 'data-op="2.8"' not in update["svg"]
    name = json.loads(re.search(r'<script id="boot"[^>]*>(.*?)</script>', client.get(url).text)[1])["dump_names"][0]
    page = client.get(url, query_string={**dict(update["drawing"]["state"]), "dump": name}).text
    assert 'data-op="2.8"' in page


def test_an_unfinished_answer_is_not_kept(client, monkeypatch):
    from passlens.workbench.questions import QUESTIONS

    states = iter([False, True])
    monkeypatch.setitem(QUESTIONS, "timeline", lambda *_: {"progress": Progress(0, 1, next(states), None)})
    url = post(client).json["url"]
    assert [client.get(f"{url}/timeline?sel={n}").json["progress"]["finished"] for n in range(3)] == [False, True, True]


def refusal(server, declared, sent, extra=""):
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=60) as connection:
        connection.sendall(f"POST /api/uploads HTTP/1.1\r\nContent-Length: {declared}\r\n{extra}\r\n".encode())
        connection.sendall(bytes(sent))
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            return response.status, json.loads(response.read())["error"]["message"]


@pytest.mark.parametrize(("sent", "extra"), [(0, ""), (20 << 20, ""), (0, "Expect: 100-continue\r\n")])
def test_too_large_a_body_gets_the_documented_json(server, sent, extra):
    status, message = refusal(server, 3 << 30, sent, extra)
    assert (status, "may hold up to" in message) == (413, True)


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # waitress leaves the file that it could not fill to Python.
def test_a_body_that_finds_no_room_gets_a_507(server):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4 << 20, limits[1]))
    try:
        status, message = refusal(server, 80 << 20, 80 << 20)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, "no room" in message) == (507, True)


def test_a_worker_for_uploads_gives_way_to_the_server(scheduler):
    assert os.getpriority(os.PRIO_PROCESS, pid_of(scheduler, "one")) >= min(os.nice(0) + 1, 19)
