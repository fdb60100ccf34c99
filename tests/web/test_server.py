"""The server starts its threads as requests come, and none waits for another."""

import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

from serving import serving

CLIENTS = 40


def test_requests_that_wait_for_each_other_all_get_a_thread():
    everyone = threading.Barrier(CLIENTS, timeout=20)

    def app(environ, start_response):
        everyone.wait()
        start_response("200 OK", [])
        return [b"here"]

    def ask(_):
        with urlopen(f"http://127.0.0.1:{server.effective_port}") as response:
            return response.read()

    with serving(app) as server, ThreadPoolExecutor(CLIENTS) as clients:
        assert not server.task_dispatcher.threads
        for _ in range(2):  # The second time, with threads that are idle.
            assert list(clients.map(ask, range(CLIENTS))) == [b"here"] * CLIENTS
