"""An app under waitress, on a free port and in a thread of the test."""

import threading
from contextlib import contextmanager

from waitress.wasyncore import close_all

from passlens.web.address import listen
from passlens.web.server import make_server


@contextmanager
def serving(app):
    server = make_server(app, listen("127.0.0.1", 0))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        server.task_dispatcher.shutdown()
        _close(server)
        thread.join()


def _close(server):
    """Closes the sockets from the server's own thread, whose loop ends with the last of them."""
    pulled = threading.Event()

    def close_sockets():
        # The end of a request may wake the loop first, and the trigger's pipe must stay open until we have written.
        pulled.wait()
        close_all(server._map)

    server.trigger.pull_trigger(close_sockets)
    pulled.set()
