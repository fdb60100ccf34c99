"""What spans a pipeline: the timeline, an op's history, and a search of every pass."""

from __future__ import annotations

from passlens.ir import Operation
from passlens.pipeline import Document
from passlens.pipeline.history.op_history import history
from passlens.pipeline.history.search import Searches
from passlens.pipeline.timeline import Progress, Row, Timeline
from passlens.scene.colouring import COLOURINGS
from passlens.scene.subject import OpOrArg, Subject
from passlens.search.index import find
from passlens.search.query import parse
from passlens.workbench.refs import Json

_HISTORY_SECONDS = 0.8


def timeline(document: Document) -> Json:
    found = document.derived(Timeline)
    return describe_timeline(document, found.rows, found.poll())


def describe_timeline(document: Document, rows: list[Row], progress: Progress) -> Json:
    """The files that were passed over are only counted: their names are no business of whoever has the link."""
    runs = [vars(row) | {"diagnostics": bool(row.diagnostics)} for row in rows]
    return {"runs": runs, "skipped": len(document.skipped), "progress": progress}


def op_history(document: Document, subject: Subject, thing: OpOrArg) -> Json:
    if not isinstance(thing, Operation):
        return {"events": [], "complete": True}
    return vars(history(document, subject.module_of(thing), thing, _HISTORY_SECONDS))


def measure(document: Document, name: str) -> Json | None:
    """A colouring's number for the whole program after each pass; None if it has no such number."""
    colouring = next(reversed(COLOURINGS.every(name)), None)
    if not (colouring and colouring.scale and (of_module := colouring.of_module)):
        return None
    found = document.derived(Searches).matches(f"\0{name}", lambda module: round(of_module(module)))
    progress, counts = found.poll(), list(found.counts)
    points = [
        None if count is None else {"value": float(count), "text": colouring.scale.format(count)} for count in counts
    ]
    return {"title": colouring.title, "points": points, "progress": progress}


def trend(document: Document, query: str) -> Json:
    parse(query)  # So that a mistake in it is an answer, and not the end of a background job.
    found = document.derived(Searches).matches(query, lambda module: len(find(module, query)))
    progress = found.poll()
    return {"counts": list(found.counts), "progress": progress}
