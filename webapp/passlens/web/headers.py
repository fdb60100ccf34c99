"""The headers that every response carries."""

from __future__ import annotations

from werkzeug import Response

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# A drawing carries its own style sheet, and can run nothing.
_SVG_POLICY = "default-src 'none'; style-src 'unsafe-inline'; font-src data:; sandbox"
_HEADERS = {
    # A link is all it takes to view an upload, so it must not reach other sites, indexes or shared caches.
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "private, no-cache",
    "X-Content-Type-Options": "nosniff",
    # The page shares neither a window handle nor a process with the one before it, whose teardown can stall it.
    "Cross-Origin-Opener-Policy": "same-origin",
}


def secure(response: Response) -> Response:
    policy = _SVG_POLICY if response.mimetype == "image/svg+xml" else _PAGE_POLICY
    for name, value in {"Content-Security-Policy": policy, **_HEADERS}.items():
        response.headers.setdefault(name, value)
    return response
