"""What a link asks for, as bytes. This runs in the server for a small upload, and in a worker for a large one."""

from __future__ import annotations

from collections.abc import Callable

import orjson

from passlens.activity import activity
from passlens.data.model import DataSet
from passlens.errors import NotFoundError
from passlens.layout.engine import ENGINE
from passlens.output.drawing import Drawing
from passlens.pipeline import Document
from passlens.pipeline.background import foreground
from passlens.scene.data import data_sets
from passlens.scene.state import ViewState
from passlens.store import Store, Upload
from passlens.web.data import default_data
from passlens.web.documents import document_of
from passlens.web.dump_numbers import names_for_the_page, numbering, with_numbers
from passlens.web.jobs import BOOT, FIRST_VIEW, Question
from passlens.workbench.page import boot
from passlens.workbench.resolving import view_of
from passlens.workbench.views import navigate, picture

_FILES: dict[str, Callable[[Drawing], bytes]] = {
    ".svg": lambda drawing: drawing.svg().encode(),
    ".png": Drawing.png,
    ".dot": lambda drawing: drawing.dot().encode(),
    ".json": lambda drawing: orjson.dumps(drawing.json(), option=orjson.OPT_APPEND_NEWLINE),
}
_DRAWN = {FIRST_VIEW, "view", ".html", *_FILES}


def answer(store: Store, upload: Upload, question: Question) -> bytes:
    """Kept on disk, unless it is unfinished or Graphviz gave up meanwhile, as it may in a moment of overload."""
    failures = ENGINE.failures
    with foreground(), activity("Drawing" if question.name in _DRAWN else "Looking it up"):
        document = document_of(store, upload)
        found, is_final = _answer(
            document, _with_data(store, upload, document, question), numbering(store, upload, document)
        )
    if is_final and ENGINE.failures == failures:
        store.cache.put(upload.id, question.key(upload), found)
    return found


def _with_data(store: Store, upload: Upload, document: Document, question: Question) -> Question:
    """Gives the document the values that the link names, or else those that came with the upload."""
    named = dict(question.query).get("data")
    data_id = named or (default_data(store, upload.id) if upload.attachments else None)
    if data_id and data_id not in (loaded := document.derived(data_sets)):
        loaded.clear()
        loaded[data_id] = DataSet.decoded(store.attachment(upload.id, data_id))
    return question._replace(query=(*question.query, ("data", data_id))) if data_id and not named else question


def _answer(document: Document, question: Question, number: Callable[[str], str]) -> tuple[bytes, bool]:
    if question.name == BOOT:
        return orjson.dumps(boot(document) | names_for_the_page(document, question.query, number)), True
    is_link = question.name in (FIRST_VIEW, ".html", *_FILES)
    state = ViewState.from_query(with_numbers(question.query, number) if is_link else question.query)
    if question.name == FIRST_VIEW:
        view = navigate(document, state, {})
        svg = view.pop("svg")
        # JSON has no line breaks, so the first one parts the two.
        return orjson.dumps(view) + b"\n" + svg.encode(), True
    if question.name in _FILES:
        return _FILES[question.name](picture(view_of(document, state), document)), True
    if question.name == ".html":
        from passlens.workbench.export import export_html

        return export_html(document, state).encode(), True
    return _for_the_page(document, state, question)


def _for_the_page(document: Document, state: ViewState, question: Question) -> tuple[bytes, bool]:
    from passlens.search.query import QueryError
    from passlens.workbench.questions import QUESTIONS

    if question.name not in QUESTIONS:
        raise NotFoundError("There is nothing at this address. Check that the link is complete.")
    try:
        found = QUESTIONS[question.name](document, state, dict(reversed(question.query)))
    except QueryError as error:  # A pattern that is still being typed is no failed request.
        return orjson.dumps({"error": {"message": str(error)}}), False
    data = orjson.dumps(found)
    return data, _is_final(orjson.loads(data))


def _is_final(found: object) -> bool:
    match found:
        case {"complete": False} | {"progress": {"finished": False}} | {"progress": {"error": str()}}:
            return False
    return True


def read_error(store: Store, upload: Upload, index: int | None) -> str | None:
    """Why a module was read only in part; by default the one that a link opens first."""
    document = document_of(store, upload)
    module = document.module(document.default_index if index is None else index)
    return module.error.describe(module.file) if module.error else None
