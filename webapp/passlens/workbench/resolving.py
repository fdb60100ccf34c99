"""From a link's state to its view."""

from __future__ import annotations

from dataclasses import replace

from passlens.errors import PasslensError
from passlens.pipeline import Document
from passlens.scene.state import ViewState
from passlens.scene.subject import Subject, choose_subject
from passlens.scene.view import View, build_view
from passlens.workbench.notices import faulty_ops


def view_of(document: Document, state: ViewState) -> View:
    return build_view(*resolved(document, state))


def resolved(document: Document, state: ViewState) -> tuple[Subject, ViewState]:
    """What the state is about, and the state with the choices made that it leaves to the input."""
    if state.dump is None and state.base is None:
        state = replace(state, base=document.default_base)
    subject = choose_subject(document, state)
    state = replace(state, dump=subject.dump)
    # The page names the function from its first view on, so a selection that was cleared stays cleared.
    if not (state.fn or state.sel or state.focus) and (faulty := faulty_ops(document, subject)):
        state = replace(state, sel=subject.key(faulty[0]))
    if state.focus == "lineage":
        if not state.lineage:
            raise PasslensError("focus=lineage needs an op in the link's lineage parameter")
        from passlens.workbench.lineage import with_lineage

        return with_lineage(document, subject, state)
    return subject, state
