"""Running the app under waitress."""

from __future__ import annotations

import logging
import socket
import threading
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication

import orjson
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ThreadedTaskDispatcher
from waitress.utilities import Error

from passlens.web.limits import MAX_HEADER_BYTES, MAX_UPLOAD_BYTES, NO_ROOM_FOR_UPLOAD, THREADS, TOO_LARGE


def make_server(app: WSGIApplication, listener: socket.socket) -> BaseWSGIServer:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app,
        sockets=[listener],
        threads=0,
        connection_limit=400,
        recv_bytes=1 << 18,
        # Beyond these waitress uses temporary files.
        inbuf_overflow=64 << 20,
        outbuf_overflow=64 << 20,
        max_request_header_size=MAX_HEADER_BYTES,
        max_request_body_size=MAX_UPLOAD_BYTES,
        # Without it, waitress does not notice that a client has gone.
        channel_request_lookahead=1,
        ident="passlens",
    )
    assert isinstance(server, BaseWSGIServer)
    server.channel_class, server.task_dispatcher = _Channel, _ThreadsOnDemand()
    return server


class _ThreadsOnDemand(ThreadedTaskDispatcher):
    """Waitress would start all its threads before it answers, and each start waits for the thread that is drawing."""

    _growing = threading.Lock()

    def add_task(self, task: Any) -> None:
        super().add_task(task)
        with self._growing:
            with self.lock:
                wanted = min(self.active_count + len(self.queue), THREADS)
            if wanted > len(self.threads):
                self.set_thread_count(wanted)


class _Refusal(Error):
    """A request that never reaches the app, refused in the app's own form."""

    def __init__(self, code: int, reason: str, message: str) -> None:
        self.code, self.reason, self.body = code, reason, message

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:  # type: ignore[override]
        body = orjson.dumps({"error": {"message": self.body, "status": self.code}})
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _RequestParser(HTTPRequestParser):
    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
        except OSError:  # Only the temporary file for a large body is written here.
            self.error, self.completed = _Refusal(507, "Insufficient Storage", NO_ROOM_FOR_UPLOAD), True
            with suppress(OSError):
                self.close()
            self.body_rcv = None
        if error := self.error:
            self.error = _Refusal(error.code, error.reason, TOO_LARGE if error.code == 413 else error.body)
            self.expect_continue = False
            return len(data)
        return consumed


class _Channel(HTTPChannel):
    """After a refusal, the rest of the body is read and dropped. Closing on it would reset the connection."""

    parser_class = _RequestParser
    _refused = _draining = False

    def received(self, data: bytes) -> bool:
        self._refused = self._refused or any(request.error for request in self.requests)
        return not self._refused and super().received(data)

    def service(self) -> None:
        self._refused = self._refused or any(request.error for request in self.requests)
        super().service()

    def handle_close(self) -> None:
        if self._refused and self.will_close and not self._draining and not self.total_outbufs_len:
            self._draining, self.will_close = True, False
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)  # type: ignore[union-attr]
        else:
            super().handle_close()
