"""Who may do what. Viewing takes the link; everything else takes the token."""

from __future__ import annotations

import hashlib
import hmac
from datetime import timedelta
from urllib.parse import quote, unquote_plus, urlsplit

from flask import Blueprint, abort, redirect, request
from itsdangerous import TimestampSigner
from werkzeug import Response

from passlens.web.address import host_name
from passlens.web.current import current_site

blueprint = Blueprint("access", __name__)

QUERY_CHARACTERS = "%&=+:/@,;!$'()*?"
_READS = ("GET", "HEAD", "OPTIONS")
_OPEN_PATHS = ("/v/", "/static/", "/launch/", "/healthz")
_SIGNED_IN_FOR = timedelta(days=30)


def has_token() -> bool:
    if request.authorization and request.authorization.type == "bearer":
        return _is_token(request.authorization.token or "")
    return _signer().validate(request.cookies.get(_cookie_name(), ""), int(_SIGNED_IN_FOR.total_seconds()))


@blueprint.before_app_request
def guard() -> Response | None:
    if not current_site().address.allows(host_name(request.headers.get("Host", ""))):
        abort(400, "This server does not answer to that host name. Start it with --public-url to give it one.")
    if request.method not in _READS and _is_cross_site():
        abort(403, "Another site sent this request, so it was refused.")
    if request.method in _READS and "token" in request.args:
        return _trade_token()
    is_open = request.method in _READS and request.path.startswith(_OPEN_PATHS)
    if not (is_open or request.routing_exception or has_token()):
        abort(401, "This takes the server's token. Send it as Authorization: Bearer <token>.")
    return None


@blueprint.post("/api/session")
def sign_in() -> Response:
    """The sign-in form sends the token in a header, which keeps it out of a proxy's logs."""
    return _signed_in(Response(status=204))


@blueprint.delete("/api/session")
def sign_out() -> Response:
    response = Response(status=204)
    response.delete_cookie(_cookie_name(), path=request.script_root or "/")
    return response


@blueprint.get("/launch/<ticket>")
def launch(ticket: str) -> Response:
    ports = (int(request.environ.get(name) or 0) for name in ("REMOTE_PORT", "SERVER_PORT"))
    target = current_site().tickets.redeem(ticket, *ports)
    if target is None:
        abort(403, "This address works only once. Open the one that passlens printed in the terminal.")
    return _signed_in(redirect(request.script_root + target, 303))


def _trade_token() -> Response:
    """Redirect to the same address without the token, right or wrong, so that the address bar is safe to copy."""
    parameters = quote(request.query_string, safe=QUERY_CHARACTERS).split("&")
    query = "&".join(part for part in parameters if unquote_plus(part.partition("=")[0]) != "token")
    response = redirect(request.script_root + quote(request.path) + (f"?{query}" if query else ""), 303)
    return _signed_in(response) if _is_token(request.args["token"]) else response


def _signed_in(response: Response) -> Response:
    """Browsers send a cookie to every port of a host, so it holds a signature that expires, never the token."""
    address = current_site().address
    over_tls = urlsplit(address.public_url or "").scheme == "https" and host_name(request.host) == address.public_name
    response.set_cookie(
        _cookie_name(),
        _signer().sign("in").decode(),
        max_age=_SIGNED_IN_FOR,
        path=request.script_root or "/",
        secure=over_tls,
        httponly=True,
        samesite="Lax",
    )
    return response


def _cookie_name() -> str:
    """Differs between stores, so that servers on two ports of one host do not sign each other's users out."""
    return "passlens-" + hashlib.sha256(current_site().signing_key.encode()).hexdigest()[:8]


def _signer() -> TimestampSigner:
    return TimestampSigner(current_site().signing_key, digest_method=hashlib.sha256)


def _is_token(text: str) -> bool:
    return hmac.compare_digest(text.encode(errors="replace"), current_site().token.encode())


def _is_cross_site() -> bool:
    """Another port of the same host counts as another site. Scripts send neither header."""
    if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        return True
    if request.origin is None:
        return False
    public = urlsplit(current_site().address.public_url or "")
    own = (f"http://{request.host}", f"https://{request.host}", f"{public.scheme}://{public.netloc}")
    return request.origin.lower() not in [origin.lower() for origin in own]
