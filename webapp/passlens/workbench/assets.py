"""The viewer's scripts and styles, for the served page and for the exported file.

Scripts import each other as "viewer/folder/name.js". An import map says where that is: on the server, or at a
data: URL inside the file. So both run the same source, unchanged and with no build step.
"""

from __future__ import annotations

import base64
import hashlib
import json
from functools import cache

from passlens.assets import GRAPH_STYLES, STATIC

_VIEWER = STATIC / "viewer"

SERVED_IMPORT_MAP = json.dumps({"imports": {"viewer/": "../static/viewer/"}})
"""Relative to /v/<id>, so that it also holds under a proxy's path prefix."""
FIRST_MODULES = tuple(
    f"viewer/{name}.js"
    for name in (
        *("main", "session", "state", "panels/status", "widgets/dom"),
        *("canvas/canvas", "canvas/camera", "canvas/pane", "canvas/signs"),
        *("canvas/boxes", "canvas/first-screen", "canvas/transition"),
    )
)
"""What the first drawing waits for. Named in the page, they load together and not one import after another."""


def viewer_styles() -> str:
    """All the styles as one sheet, since the first drawing waits for each request."""
    sheets = (*GRAPH_STYLES, _VIEWER / "frame.css", *sorted(_VIEWER.glob("*/*.css")), _VIEWER / "phone.css")
    return "".join(sheet.read_text("utf-8") for sheet in sheets)


@cache
def inlined_assets() -> dict[str, str]:
    """The variables of export.html."""
    modules = {
        path.relative_to(STATIC).as_posix(): _data_url("text/javascript", path.read_bytes())
        for path in sorted(_VIEWER.rglob("*.js"))
    }
    entry = modules.pop("viewer/export/exported.js")
    import_map = json.dumps({"imports": modules})
    logo = logo_url()
    styles = f':root {{ --logo: url("{logo}") }}\n' + (STATIC / "base.css").read_text("utf-8") + viewer_styles()
    policy = (
        f"default-src 'none'; script-src data: {csp_hash(import_map)}; style-src {csp_hash(styles)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    return {"entry": entry, "import_map": import_map, "logo": logo, "styles": styles, "policy": policy}


def logo_url() -> str:
    """Inline, as a browser fetches a page's icon again whenever its address changes."""
    return _data_url("image/svg+xml", (STATIC / "logo.svg").read_bytes())


def csp_hash(text: str) -> str:
    """How a Content-Security-Policy allows one inline script or style sheet."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
