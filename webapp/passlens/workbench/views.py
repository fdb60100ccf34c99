"""The drawing for a view state, with what the page shows around it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

import orjson

from passlens.ir.collector import collector_paused
from passlens.output.drawing import Drawing, draw
from passlens.panels.notation import notation_of
from passlens.pipeline import Document
from passlens.scene.state import ViewState
from passlens.scene.view import View, build_view, reveal, unfold
from passlens.workbench.caption import caption, side_names, step_in_view, title_of
from passlens.workbench.functions import list_functions
from passlens.workbench.notices import faulty_ops, notice, notices
from passlens.workbench.refs import Json
from passlens.workbench.resolving import resolved, view_of

PICTURE_FILES: dict[str, Callable[[Drawing], bytes]] = {
    ".svg": lambda drawing: drawing.svg().encode(),
    ".png": Drawing.png,
    ".dot": lambda drawing: drawing.dot().encode(),
    ".json": lambda drawing: orjson.dumps(drawing.json(), option=orjson.OPT_APPEND_NEWLINE),
}
"""By the file's extension."""


@collector_paused()
def navigate(document: Document, state: ViewState, move: Mapping[str, str]) -> Json:
    """The view that a move leads to.

    A move may name an op to `reveal`; a group to `unfold`; a dump to go `into`, with one to compare it `against`; and
    the `anchor`, an op to keep in its place. `have` is the token of the drawing that the page shows.
    """
    if "into" in move:
        return _step(document, state, move)
    remark = None
    if key := move.get("reveal"):
        subject, asked = resolved(document, replace(state, sel=key, follow=None))
        view = build_view(subject, reveal(subject, asked, key))
    elif "unfold" in move:
        view, whole = unfold(view_of(document, state), move["unfold"])
        remark = None if whole else "That is as deep as fits in one view. Open the rest one box at a time."
    else:
        view = view_of(document, state)
    described: Json = describe_view(document, view, draw(view.scene), move.get("have", ""))
    described |= {"anchor": _element_for(view, move.get("anchor")), "remark": remark}
    if "reveal" not in move and (unknown := _unknown_function(view, state)):
        described["notices"].append(notice("warning", unknown))
    return described


def picture(view: View, document: Document) -> Drawing:
    """The view as drawn for a file, which has no script to mark what the search finds."""
    matches = ()
    if view.state.q:
        from passlens.workbench.search import search

        matches = search(view, view.state.q)["elements"]
    return draw(view.scene, " · ".join(caption(document, view)), matches)


def describe_view(document: Document, view: View, drawing: Drawing, have: str = "") -> Json:
    subject = view.subject
    dump, notation = subject.dump, notation_of(subject.module)
    return {
        **drawing.for_page(have),
        "dump": dump,
        "title": title_of(document, view),
        "compared": subject.diff is not None,
        "partitions": len(document.partitions(dump)),
        "functions": list_functions(subject),
        "notices": list(notices(document, subject)),
        "notation": {"op": notation.op, "type": notation.type, "comment": notation.comment},
        "choices": view.choices(),
        "sides": side_names(document, view),
        "last_step": document.kind == "runs" and step_in_view(document, view) == document.alignment.last,
        "faulty": [id for op in faulty_ops(document, subject) for id in view.elements_of(op)],
        "followed": _followed(document, view),
        "selected": view.selected,
        "anchor": None,
        "former": {},
        "remark": None,
    }


def _unknown_function(view: View, asked: ViewState) -> str | None:
    if asked.fn is None or asked.fn in view.subject.versions:
        return None
    return f"There is no function {asked.fn} here" + (f", so this is {view.state.fn}." if view.state.fn else ".")


def _step(document: Document, state: ViewState, move: Mapping[str, str]) -> Json:
    from passlens.workbench.steadiness import draw_steadily, former_elements
    from passlens.workbench.stepping import carry_key, step

    old, anchor = view_of(document, state), move.get("anchor")
    target = ViewState.from_query([("dump", move["into"]), ("base", move.get("against", ""))])
    view, remark = step(document, old, target.dump or 0, target.base)
    follows_selection = anchor and anchor == state.sel and view.state.sel
    anchor = view.state.sel if follows_selection else carry_key(document, old.subject, anchor, view.subject)
    former = former_elements(old, view)
    described = describe_view(document, view, draw_steadily(old.scene, view.scene, former), move.get("have", ""))
    return described | {"anchor": _element_for(view, anchor), "former": former, "remark": remark}


def _element_for(view: View, key: str | None) -> str | None:
    item = view.subject.find(key) if key else None
    return view.element_of(item) if item else None


def _followed(document: Document, view: View) -> str | None:
    if not view.state.follow:
        return None
    from passlens.workbench.stepping import describe_followed

    return describe_followed(document, view)
