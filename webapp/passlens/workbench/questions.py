"""The questions that the page asks about a view, by name."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from passlens.errors import NotFoundError, PasslensError
from passlens.ir import Operation
from passlens.pipeline import Document
from passlens.scene.state import ViewState
from passlens.scene.subject import OpOrArg, Subject, choose_subject
from passlens.workbench import passes
from passlens.workbench.caption import caption, file_stem
from passlens.workbench.changes import changes
from passlens.workbench.details import details
from passlens.workbench.excerpts import with_inputs
from passlens.workbench.functions import list_modules
from passlens.workbench.lineage import describe_lineage
from passlens.workbench.refs import Json, on_side
from passlens.workbench.resolving import view_of
from passlens.workbench.search import describe_fields, search
from passlens.workbench.source_pane import listing
from passlens.workbench.tables import offered_tables, table
from passlens.workbench.two_runs import describe_ends, where_it_arose
from passlens.workbench.views import navigate

Extra = Mapping[str, str]
"""The parameters of a question, beside the view state."""
_MOST_ROWS = 1000


def _details(document: Document, state: ViewState, extra: Extra) -> Json:
    view = view_of(document, state)
    return details(document, view, _item(view.subject, extra), state.side)


def _excerpt(document: Document, state: ViewState, extra: Extra) -> Json:
    subject = choose_subject(document, state)
    op = on_side(subject, _item(subject, extra), state.side)
    if not isinstance(op, Operation):
        raise PasslensError("Only an op can be copied with its inputs.")
    return {"text": with_inputs(subject.module_of(op), op)}


def _search(document: Document, state: ViewState, extra: Extra) -> Json:
    start = None if extra.get("start") == "selection" else _number(extra, "start") if "start" in extra else 0
    return search(view_of(document, state), state.q or "", extra.get("first"), start)


def _table(document: Document, state: ViewState, extra: Extra) -> Json:
    sort = _number(extra, "sort") if "sort" in extra else None
    return table(document, view_of(document, state), state.table or "", state.side, sort)


def _lines(document: Document, state: ViewState, extra: Extra) -> Json:
    rows = listing(choose_subject(document, state), extra.get("text"), state.fn)
    return rows.page(_number(extra, "start"), min(_number(extra, "count"), _MOST_ROWS))


def _locate(document: Document, state: ViewState, extra: Extra) -> Json:
    subject = choose_subject(document, state)
    item = _item(subject, extra)
    holders = (str(dump) for dump, partition in subject.partitions.items() if partition is subject.module_of(item))
    text = next(holders, extra.get("text"))
    return {"text": text, "row": listing(subject, text, state.fn).row_of(item)}


def _history(document: Document, state: ViewState, extra: Extra) -> Json:
    subject = choose_subject(document, state)
    return passes.op_history(document, subject, _item(subject, extra))


def _item(subject: Subject, extra: Extra) -> OpOrArg:
    key = extra.get("key", "")
    item = subject.find(key)
    if item is None:
        raise NotFoundError(f"There is no op {key} here. Search for it by its name.")
    return item


def _number(extra: Extra, name: str) -> int:
    text = extra.get(name, "")
    if not (text.isdecimal() and len(text) < 12):
        raise PasslensError(f"{name} must be a number, not {text!r}")
    return int(text)


QUESTIONS: dict[str, Callable[[Document, ViewState, Extra], Json | None]] = {
    "view": navigate,
    "details": _details,
    "lines": _lines,
    "locate": _locate,
    "history": _history,
    "search": _search,
    "file_name": lambda document, state, _: {"stem": file_stem(caption(document, view_of(document, state)))},
    "excerpt": _excerpt,
    "lineage": lambda document, state, _: describe_lineage(document, view_of(document, state)),
    "ends": lambda document, *_: describe_ends(document),
    "arose": where_it_arose,
    "fields": lambda *_: describe_fields(),
    "tables": lambda document, state, _: offered_tables(document, choose_subject(document, state), state),
    "table": _table,
    "changes": lambda document, state, _: changes(document, view_of(document, state)),
    "timeline": lambda document, *_: passes.timeline(document),
    "modules": lambda document, *_: list_modules(document),
    "measure": lambda document, state, _: passes.measure(document, state.color or ""),
    "trend": lambda document, state, _: passes.trend(document, state.q or ""),
}
