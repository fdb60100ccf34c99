"""Everything under /v/<id>: the viewer, the questions that it asks, and the view as a file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from secrets import token_hex

import orjson
from flask import Blueprint, Response, abort, current_app, render_template, request, stream_with_context, url_for

from passlens.errors import PasslensError
from passlens.output.drawing import Drawing
from passlens.pipeline import Document
from passlens.scene.state import ViewState
from passlens.web import access, documents, links
from passlens.workbench.assets import FIRST_MODULES, SERVED_IMPORT_MAP, inlined_assets, viewer_styles
from passlens.workbench.page import boot
from passlens.workbench.refs import Json
from passlens.workbench.views import navigate, picture, scene_of

blueprint = Blueprint("viewer", __name__, url_prefix="/v")

_FILES: dict[str, tuple[str, Callable[[Drawing], bytes]]] = {
    "svg": ("image/svg+xml", lambda drawing: drawing.svg().encode()),
    "png": ("image/png", Drawing.png),
    "dot": ("text/vnd.graphviz", lambda drawing: drawing.dot().encode()),
    "json": ("application/json", lambda drawing: orjson.dumps(drawing.json(), option=orjson.OPT_APPEND_NEWLINE)),
}


@blueprint.get("/<upload_id>")
def page(upload_id: str) -> Response:
    """The frame goes out at once, and the first drawing follows in the same response."""
    document, state, pause = documents.document(upload_id), _state(), token_hex()
    frame, _, ending = render_template(
        "viewer.html",
        boot=boot(document, links.public_url(upload_id)),
        home=url_for("start.page") if access.has_token() else None,
        import_map=SERVED_IMPORT_MAP,
        preloaded=FIRST_MODULES,
        pause=pause,
    ).partition(pause)

    def parts() -> Iterator[bytes]:
        yield frame.encode()
        yield _first_view(document, state) + ending.encode()

    return Response(stream_with_context(parts()), mimetype="text/html", headers={"X-Accel-Buffering": "no"})


@blueprint.get("/styles.css")
def styles() -> Response:
    response = Response(viewer_styles(), mimetype="text/css")
    response.add_etag()
    response.make_conditional(request)
    return response


@blueprint.get("/<upload_id>/<question>")
def answer(upload_id: str, question: str) -> Response:
    from passlens.search.query import QueryError
    from passlens.workbench.questions import QUESTIONS

    if question not in QUESTIONS:
        abort(404)
    try:
        found = QUESTIONS[question](documents.document(upload_id), _state(), request.args)
    except QueryError as error:  # A pattern that is still being typed is no failed request.
        found = {"error": {"message": str(error)}}
    return Response(orjson.dumps(found), mimetype="application/json")


@blueprint.get(f"/<upload_id>.<any({', '.join(_FILES)}):extension>")
def file(upload_id: str, extension: str) -> Response:
    mimetype, write = _FILES[extension]
    document = documents.document(upload_id)
    return Response(documents.remembered(lambda: write(picture(scene_of(document, _state())))), mimetype=mimetype)


@blueprint.get("/<upload_id>.html")
def export(upload_id: str) -> Response:
    from passlens.workbench.export import export_html

    policy = f"{inlined_assets()['policy']}; sandbox allow-scripts; frame-ancestors 'none'"
    return Response(export_html(documents.document(upload_id), _state()), headers={"Content-Security-Policy": policy})


def _state() -> ViewState:
    return ViewState.from_query(request.args.items(multi=True))


def _first_view(document: Document, state: ViewState) -> bytes:
    """The status line has long been sent, so a failure goes to the page as data."""
    try:
        return documents.remembered(lambda: _embedded(navigate(document, state, {})))
    except PasslensError as error:
        message = str(error)
    except Exception:
        current_app.logger.exception("the first view of %s failed", document.title)
        message = "passlens met a fault of its own. The server's log has the details."
    return _embedded({"error": {"message": message}})


def _embedded(view: Json) -> bytes:
    svg = view.pop("svg", "").encode()
    data = orjson.dumps(view).replace(b"<", b"\\u003c")
    return b'<div id="first-drawing" hidden>%b</div><script id="first-data" type="application/json">%b</script>' % (
        svg,
        data,
    )
