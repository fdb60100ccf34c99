"""A run may have taken an hour, so its dumps are never lost."""

import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from passlens.store import Store
from passlens.store.database import FORMAT
from processes import PASSLENS, get, run, serving
from storing import execute

FAILED = Path(__file__).parents[1] / "pipeline" / "failed.log"
DUMP = f"import sys; sys.stderr.write(open({str(FAILED)!r}).read()); sys.stderr.flush()"
OPTIONS = ("capture", "--mlir", "--no-browser", "--port")


@pytest.fixture(autouse=True)
def _own_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def kept(messages):
    return (Path(re.search(r"Open it with: passlens (.*)", messages)[1]) / "stderr.log").read_text()


def test_the_dumps_of_a_command_that_fails_are_opened_and_then_removed(tmp_path):
    script = f"{DUMP}; print('result'); sys.exit('--mlir-print-ir-after-all' in sys.argv)"
    with serving(*OPTIONS, 0, "--", sys.executable, "-c", script, flags=()) as running:
        assert "error: Yield operand" in running.read_until("exited with status 1, leaving 4 dumps")
        assert "OneShotBufferizePass failed" in get(running.url)[1]
        assert list(tmp_path.iterdir()) == []


def test_a_busy_port_stops_it_before_the_command_starts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run(
            *OPTIONS, taken.getsockname()[1], "--", sys.executable, "-c", f"open({str(tmp_path / 'ran')!r}, 'w')"
        )
    assert (done.returncode, "in use" in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_store_that_takes_no_writes_stops_it_before_the_command_starts():
    execute(Store(), "CREATE TRIGGER refuse BEFORE UPDATE ON secrets BEGIN SELECT RAISE(FAIL, 'read-only'); END")
    done = run(*OPTIONS, 0, "--", sys.executable, "-c", DUMP)
    assert (done.returncode, "read-only" in done.stderr, "Running" in done.stderr) == (2, True, False)


def test_the_dumps_are_kept_if_the_store_fails_meanwhile():
    spoil = (
        f"import sqlite3; sqlite3.connect({Store().database.location!r}).execute('PRAGMA user_version={FORMAT + 1}')"
    )
    done = run(*OPTIONS, 0, "--", sys.executable, "-c", f"{DUMP}; {spoil}")
    assert (done.returncode, kept(done.stderr)) == (2, FAILED.read_text())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_or_a_second_ctrl_c_stops_the_command_and_its_children_and_keeps_the_dumps(number):
    script = f"{DUMP}; import os, time; print('pid', os.getpid(), flush=True); time.sleep(600)"
    command = [PASSLENS, *OPTIONS, "0", "--", "sh", "-c", '"$0" -c "$1"; true', sys.executable, script]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        child = psutil.Process(int(next(line for line in process.stderr if line.startswith("pid"))[4:]))
        process.send_signal(number)
        if number == signal.SIGINT:
            assert "Ctrl+C again" in process.stderr.readline()
            os.kill(process.pid, number)
        messages = process.stderr.read()
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
    assert (process.returncode != 0, kept(messages), "Traceback" in messages) == (True, FAILED.read_text(), False)
