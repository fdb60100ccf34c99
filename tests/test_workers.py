import os
import subprocess
import sys
import threading
import time

import psutil
import pytest

from passlens.activity import activity, activity_of
from passlens.errors import InputError
from passlens.inputs import gather
from passlens.workers import Pool, Worker, WorkerLostError


def test_errors_for_users_come_back_as_they_are_and_faults_with_their_traceback():
    worker = Worker()
    with pytest.raises(InputError, match="No such file"):
        worker.call(gather, "missing.mlir")
    with pytest.raises(RuntimeError, match=r"(?s)Traceback.*ValueError"):
        worker.call(int, "x")
    assert worker.call(print, "what a library prints") is None
    assert worker.call(os.getpid) == worker.process.pid


def test_a_pool_replaces_workers_that_crash_or_pass_their_time():
    pool = Pool(1, "os", calls_per_worker=2)
    with pytest.raises(WorkerLostError):
        pool.call(60, os._exit, 1)
    with pytest.raises(TimeoutError):
        pool.call(0.1, time.sleep, 60)
    first, second, third = (pool.call(60, os.getpid) for _ in range(3))
    assert first == second != third


def test_a_worker_imports_nothing_from_the_current_directory(tmp_path, monkeypatch):
    (tmp_path / "queue.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert Worker().call(abs, -1) == 1


def test_a_forked_worker_has_what_its_parent_imported_and_is_seen_to_crash():
    script = """import os, sys, colorsys
from passlens.workers import Worker, WorkerLostError
worker = Worker(fork=True)
print(worker.call(eval, "'colorsys' in __import__('sys').modules"), worker.alive)
try:
    worker.call(os._exit, 1)
except WorkerLostError:
    print(worker.alive)"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == [str(sys.platform == "linux"), "True", "False"]


@pytest.mark.parametrize("fork", [False, True])
def test_a_busy_worker_ends_when_its_parent_is_killed(fork):
    script = f"import time; from passlens.workers import Worker; w = Worker(fork={fork})"
    script += "; print(w.call(abs, 0), flush=True)"
    with subprocess.Popen([sys.executable, "-c", f"{script}; w.call(time.sleep, 600)"], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        (worker,) = psutil.Process(run.pid).children()
        run.kill()
    while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
        assert time.time() - worker.create_time() < 60
        time.sleep(0.02)


def test_the_caller_is_busy_with_what_the_worker_is():
    worker, seen = Worker(), set()
    code = "import time; from passlens.activity import activity\nwith activity(lambda: 'Reading, 40%'): time.sleep(1)"

    def call():
        with activity("Waiting"):
            worker.call(exec, code)

    thread = threading.Thread(target=call)
    thread.start()
    while thread.is_alive():
        seen.add(activity_of(thread.ident))
        time.sleep(0.01)
    assert seen - {None} == {"Waiting", "Reading, 40%"}
