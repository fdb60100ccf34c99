"""The drawing for a view state, with what the page shows around it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import parse_qsl

from passlens.output.drawing import Drawing, draw
from passlens.panels.notation import notation_of
from passlens.pipeline import Document
from passlens.scene.state import ViewState
from passlens.scene.subject import choose_subject
from passlens.scene.view import View, build_view, reveal, unfold
from passlens.workbench.caption import caption
from passlens.workbench.functions import list_functions
from passlens.workbench.notices import notice, notices
from passlens.workbench.refs import Json, name_and_label


def scene_of(document: Document, state: ViewState) -> View:
    subject = choose_subject(document, state)
    return build_view(subject, replace(state, dump=subject.dump))


def navigate(document: Document, state: ViewState, move: Mapping[str, str]) -> Json:
    """The view that a move leads to.

    A move may name an op to `reveal`; a group to `unfold`; a dump to go `into`, with one to compare it `against` and
    the `memory` of a view whose selection was lost on the way; and the `anchor`, an op to keep in its place.
    `have` is the token of the drawing that the page shows.
    """
    anchor, remark = move.get("anchor"), None
    if "into" in move:
        scene, anchor, remark = _travel(document, state, move)
    elif key := move.get("reveal"):
        subject = choose_subject(document, state)
        scene = build_view(subject, reveal(subject, replace(state, dump=subject.dump), key))
    elif "unfold" in move:
        scene, whole = unfold(scene_of(document, state), move["unfold"])
        remark = None if whole else "That is as deep as fits in one view. Open the rest one box at a time."
    else:
        scene = scene_of(document, state)
    described: Json = describe_view(document, scene, move.get("have", ""))
    described |= {"anchor": _element(scene, anchor), "remark": remark}
    if not move.keys() & {"into", "reveal"} and (unknown := _unknown_function(scene, state)):
        described["notices"].append(notice("warning", unknown))
    return described


def picture(scene: View, document: Document) -> Drawing:
    """For a file, which has no script to mark what the search finds."""
    matches = ()
    if scene.state.q:
        from passlens.workbench.search import search

        matches = search(scene, scene.state.q)["elements"]
    return draw(scene.scene, " · ".join(caption(document, scene)), matches)


def describe_view(document: Document, scene: View, have: str = "") -> Json:
    subject, drawing = scene.subject, draw(scene.scene)
    dump, notation = subject.dump, notation_of(subject.module)
    svg, token = drawing.svg_after(have)
    return {
        "svg": svg,
        "token": token,
        "drawing": drawing.json(standalone=False),
        "dump": dump,
        "title": document.dumps[dump].title,
        "compared": subject.diff is not None,
        "partitions": len(document.partitions(dump)),
        "functions": list_functions(subject),
        "notices": list(notices(document, subject)),
        "notation": {"op": notation.op, "type": notation.type, "comment": notation.comment},
        "selected": scene.selected,
        "anchor": None,
        "remark": None,
    }


def _unknown_function(scene: View, asked: ViewState) -> str | None:
    if asked.fn is None or asked.fn in scene.subject.versions:
        return None
    return f"There is no function {asked.fn} here" + (f", so this is {scene.state.fn}." if scene.state.fn else ".")


def _element(scene: View, key: str | None) -> str | None:
    thing = scene.subject.find(key) if key else None
    return scene.element_of(thing) if thing else None


def _travel(document: Document, state: ViewState, move: Mapping[str, str]) -> tuple[View, str | None, str | None]:
    """The scene in the other pass, the anchor's key there, and what to say if the selection is not."""
    from passlens.workbench.carrying import carry, carry_key

    scene = scene_of(document, state)
    target = ViewState.from_query(
        [("dump", move["into"]), ("base", move.get("against", "")), ("data", state.data or "")]
    )
    new = choose_subject(document, target)
    origin = state if state.sel else ViewState.from_query(parse_qsl(move.get("memory", "")))
    selected = origin.sel and carry_key(document, choose_subject(document, origin), origin.sel, new)
    show = "graph" if state.show == "partitions" else state.show
    moved = carry(document, scene, new, replace(scene.state, dump=new.dump, base=target.base, show=show, sel=selected))
    remark = None
    if not selected and (lost := state.sel and scene.subject.find(state.sel)):
        name = name_and_label(scene.subject.module_of(lost), lost)[0]
        remark = f"{name} is not in this dump. It will be selected again in a pass that has it."
    return build_view(new, moved), carry_key(document, scene.subject, move.get("anchor"), new), remark
