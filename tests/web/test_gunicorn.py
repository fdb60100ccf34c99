"""The deployment's server tells of a client that hangs up in another way than the built-in one."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

from processes import get
from uploading import graph, post


def test_an_export_is_stopped_when_its_client_hangs_up(client):
    header = b"// -----// IR Dump After CSE (cse) ('builtin.module' operation) //----- //\n"
    upload = post(client, {"passes.log": b"".join(header + graph(f"x.op{number}") for number in range(3000))}).json
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = ["--bind", f"fd://{listener.fileno()}", "--threads=4", "--no-control-socket", "--log-level=error"]
        command = [Path(sys.executable).with_name("gunicorn"), *options, "passlens.web.app:create_app()"]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as server:
            try:
                get(f"http://127.0.0.1:{listener.getsockname()[1]}/healthz")
                (app,) = psutil.Process(server.pid).children()
                with socket.create_connection(listener.getsockname()) as connection:
                    connection.sendall(f"GET /v/{upload['id']}.html HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
                    while not (workers := app.children()):
                        assert time.time() - app.create_time() < 60
                        time.sleep(0.01)
                # Drawing all those passes would take several times as long.
                assert psutil.wait_procs(workers, 5)[1] == []
            finally:
                server.terminate()
