"""The server starts its threads as requests come, and none waits for another."""

import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

from waitress.wasyncore import close_all

from passlens.web.address import listen
from passlens.web.server import make_server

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

    server = make_server(app, listen("127.0.0.1", 0))
    assert not server.task_dispatcher.threads
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        with ThreadPoolExecutor(CLIENTS) as clients:
            for _ in range(2):  # The second time, with threads that are idle.
                assert list(clients.map(ask, range(CLIENTS))) == [b"here"] * CLIENTS
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: close_all(server._map))
        thread.join()
