"""Everything under /v/<id>: the viewer, the questions that it asks, and the view as a file."""

from __future__ import annotations

from collections.abc import Iterator
from secrets import token_hex
from typing import Any

import orjson
from flask import Blueprint, Response, abort, current_app, render_template, request, stream_with_context, url_for

from passlens.errors import PasslensError, StoreError
from passlens.scene.state import ViewState
from passlens.store import Upload
from passlens.web import access, errors
from passlens.web.current import client_is_there, current_site, public_url
from passlens.web.jobs import BOOT, DUMP_PARAMETERS, FIRST_VIEW, Question, ask
from passlens.workbench.assets import inlined_assets, viewer_script, viewer_styles

blueprint = Blueprint("viewer", __name__, url_prefix="/v")

_FILES = {"svg": "image/svg+xml", "png": "image/png", "dot": "text/vnd.graphviz", "json": "application/json"}
_FIRST_VIEW = b'<div id="first-drawing" hidden>%b</div><script id="first-data" type="application/json">%b</script>'


@blueprint.get("/<upload_id>")
def page(upload_id: str) -> Response:
    """The frame goes out at once, and the first drawing follows in the same response."""
    upload, pause = current_site().upload(upload_id), token_hex()
    query = list(request.args.items(multi=True))
    dumps = tuple(pair for pair in query if pair[0] in DUMP_PARAMETERS)
    ViewState.from_query(pair for pair in query if pair not in dumps)  # A malformed link gets an error page.
    boot = orjson.loads(ask(current_site(), upload, Question(BOOT, dumps), client_is_there()))
    frame, _, ending = render_template(
        "viewer.html",
        boot=boot | {"public_url": public_url(upload_id)},
        home=url_for("start.page") if access.has_token() else None,
        pause=pause,
    ).partition(pause)

    def parts() -> Iterator[bytes]:
        yield frame.encode()
        view = _first_view(upload)
        svg = view.pop("svg", "").encode()
        yield _FIRST_VIEW % (svg, orjson.dumps(view).replace(b"<", b"\\u003c")) + ending.encode()

    return Response(stream_with_context(parts()), mimetype="text/html", headers={"X-Accel-Buffering": "no"})


@blueprint.get("/styles.css")
def styles() -> Response:
    return _unless_cached(Response(viewer_styles(), mimetype="text/css"))


@blueprint.get("/script.js")
def script() -> Response:
    return _unless_cached(Response(viewer_script("viewer/served.js"), mimetype="text/javascript"))


@blueprint.get("/<upload_id>/activity")
def activity(upload_id: str) -> dict[str, str | None]:
    """Answered at once, while other questions wait."""
    return {"activity": current_site().scheduler.activity(upload_id)}


@blueprint.get("/<upload_id>/<question>")
def answer(upload_id: str, question: str) -> Response:
    if not question.isidentifier():
        abort(404)
    return Response(_ask(current_site().upload(upload_id), question), mimetype="application/json")


@blueprint.get(f"/<upload_id>.<any({', '.join(_FILES)}):extension>")
def file(upload_id: str, extension: str) -> Response:
    return Response(_ask(current_site().upload(upload_id), f".{extension}"), mimetype=_FILES[extension])


@blueprint.get("/<upload_id>.html")
def export(upload_id: str) -> Response:
    policy = f"{inlined_assets()['policy']}; sandbox allow-scripts; frame-ancestors 'none'"
    return Response(_ask(current_site().upload(upload_id), ".html"), headers={"Content-Security-Policy": policy})


def _unless_cached(response: Response) -> Response:
    response.add_etag()
    response.make_conditional(request)
    return response


def _ask(upload: Upload, name: str) -> bytes:
    return ask(current_site(), upload, Question(name, tuple(request.args.items(multi=True))), client_is_there())


def _first_view(upload: Upload) -> dict[str, Any]:
    """The status line has long been sent, so a failure goes to the page as data."""
    try:
        return dict(orjson.loads(_ask(upload, FIRST_VIEW)))
    except StoreError as error:
        message = errors.about_the_store(error)
    except PasslensError as error:
        message = str(error)
    except Exception:
        current_app.logger.exception("the first view of %s failed", upload.title)
        message = errors.OWN_FAULT
    return {"error": {"message": message}}
