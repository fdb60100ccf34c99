"""Failures as a page for people and as JSON for programs."""

from __future__ import annotations

from flask import Blueprint, current_app, jsonify, make_response, render_template, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from passlens.errors import (
    NO_ROOM,
    NO_SUCH_ADDRESS,
    InputError,
    LimitError,
    NotFoundError,
    PasslensError,
    StoreError,
    UnavailableError,
)
from passlens.web.access import has_token
from passlens.web.limits import NO_ROOM_FOR_UPLOAD, TOO_LARGE

blueprint = Blueprint("errors", __name__)

OWN_FAULT = "passlens met a fault of its own. The server's log has the details; please report them."
_STATUSES = ((NotFoundError, 404), (LimitError, 413), (InputError, 422), (PasslensError, 400))
_MESSAGES = {
    404: NO_SUCH_ADDRESS,
    413: TOO_LARGE,
    500: OWN_FAULT,
}


@blueprint.app_errorhandler(PasslensError)
def on_passlens_error(error: PasslensError) -> Response:
    return _respond(next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error))


@blueprint.app_errorhandler(UnavailableError)
def on_unavailable(error: UnavailableError) -> Response:
    response = _respond(503, str(error))
    response.headers["Retry-After"] = "10"
    return response


@blueprint.app_errorhandler(StoreError)
def on_store_error(error: StoreError) -> Response:
    return _respond(507, about_the_store(error))


def about_the_store(error: StoreError) -> str:
    """The message holds a path on the server, which is not for everyone who has a link."""
    current_app.logger.error("%s", error)
    return str(error) if has_token() else "The server cannot use its store. Tell whoever runs it."


@blueprint.app_errorhandler(OSError)
def on_system_error(error: OSError) -> Response:
    """A large input passes through temporary files, which can fill a disk as well as the store can."""
    if error.errno not in NO_ROOM:
        raise error
    return _respond(507, NO_ROOM_FOR_UPLOAD)


@blueprint.app_errorhandler(HTTPException)
def on_http_error(error: HTTPException) -> Response:
    status = error.code or 500
    is_stock = error.description == type(error).description
    response = _respond(status, (is_stock and _MESSAGES.get(status)) or error.description or error.name)
    response.headers.extend([header for header in error.get_headers() if header[0] != "Content-Type"])
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _respond(status: int, message: str) -> Response:
    message = message.encode(errors="backslashreplace").decode()
    is_api = request.path.startswith("/api/") or request.path.endswith(".json")
    if is_api or "text/html" not in request.headers.get("Accept", ""):
        return make_response(jsonify(error={"message": message, "status": status}), status)
    return make_response(render_template("error.html", status=status, message=message), status)
