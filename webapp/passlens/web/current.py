"""The site and the client of the request in hand. The rest of the work does without Flask, which is slow to load."""

from __future__ import annotations

import select
import socket
from functools import partial

from flask import current_app, request

from passlens.web.scheduler import IsWanted, always
from passlens.web.site import Site


def current_site() -> Site:
    site: Site = current_app.extensions["passlens"]
    return site


def client_is_there() -> IsWanted:
    """WSGI has no word for a client that hangs up, so each server tells in its own way."""
    if is_gone := request.environ.get("waitress.client_disconnected"):
        return lambda: not is_gone()
    if connection := request.environ.get("gunicorn.socket"):
        return partial(_is_open, connection)
    return always


def _is_open(connection: socket.socket) -> bool:
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    try:
        # Past any TLS layer, which cannot peek.
        return not poll.poll(0) or socket.socket.recv(connection, 1, socket.MSG_PEEK) != b""
    except OSError:
        return False
