"""The start page, its examples, and the health check."""

from __future__ import annotations

from flask import Blueprint, abort, render_template, request, url_for

from passlens.examples import EXAMPLES
from passlens.inputs.log_marks import LOG_MARKERS
from passlens.inputs.signatures import MOST_QUOTED_DUMPS, NAMED_AS_OUTPUT, SIGNATURES, SOURCE_OR_DOCUMENT
from passlens.web.current import current_site
from passlens.web.jobs import Submission, submit
from passlens.web.limits import MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES

blueprint = Blueprint("start", __name__)

_RECENT = 12


@blueprint.get("/")
def page() -> tuple[str, dict[str, str]]:
    store = current_site().store
    store.remove_expired()
    html = render_template(
        "start.html",
        examples=EXAMPLES,
        uploads=store.uploads() if "all" in request.args else store.uploads(_RECENT),
        total=store.count(),
        max_bytes=MAX_UPLOAD_BYTES,
        max_files=MAX_UPLOAD_FILES,
        signatures=_signatures(),
    )
    # Back would otherwise show the list as it was before the upload.
    return html, {"Cache-Control": "no-store"}


@blueprint.post("/api/examples/<name>")
def open_example(name: str) -> dict[str, str]:
    example = EXAMPLES.get(name) or abort(404)
    upload = submit(current_site(), Submission(example.sides(), f"Example: {example.title}", reuse=True)).upload
    return {"id": upload.id, "url": f"{url_for('.page')}v/{upload.id}?{example.view}".rstrip("?")}


@blueprint.get("/healthz")
def health() -> dict[str, str]:
    current_site().store.check()
    return {"status": "ok"}


def _signatures() -> dict[str, object]:
    patterns = [pattern for patterns in SIGNATURES.values() for pattern in patterns]
    return {
        "binary": [pattern.decode() for pattern in patterns if isinstance(pattern, bytes)],
        "text": [pattern for pattern in patterns if isinstance(pattern, str)],
        "withheld": SOURCE_OR_DOCUMENT,
        "output": NAMED_AS_OUTPUT,
        "most_quoted": MOST_QUOTED_DUMPS,
        "markers": [marker.needle for marker in LOG_MARKERS.values()],
    }
