"""What came of one op, or what it came from, in the dump that is in view."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import replace

from passlens.analysis.calls import Calls
from passlens.errors import PasslensError
from passlens.ir import Operation
from passlens.pipeline import Document
from passlens.pipeline.history.selection import Relatives, relatives
from passlens.scene.state import ViewState
from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.view import View
from passlens.workbench.bookmarks import BookmarkedOp, bookmarked
from passlens.workbench.refs import Json, as_drawn, modules_on, ref

_MOST_LISTED = 2000


def describe_lineage(document: Document, view: View, seconds: float = 0.15) -> Json:
    """Unfinished if time ran out. What was worked out is kept, so asking again gets further."""
    subject, origin = view.subject, bookmarked(document, view.state.lineage or "")
    found = _relatives(document, origin, subject, view.state.side, seconds)
    ops = [*found.certain, *found.possible]
    elements = [view.elements_around(op) for op in ops]
    # The ops that the pass in view removed are lit too, but are not what there is after it.
    counted = set(filter(subject.module.holds, ops)) if subject.diff and view.state.side != "before" else set()
    counted = counted or set(ops)
    return {
        "op": ref(origin.subject, origin.item),
        "title": document.dumps[origin.subject.dump].title,
        "earlier": subject.dump < origin.subject.dump,
        "complete": found.complete,
        "certain": len(counted.intersection(found.certain)),
        "possible": len(counted.intersection(found.possible)),
        "keys": [subject.key(op) for op in ops[:_MOST_LISTED]],
        "elsewhere": sum(not ids for op, ids in zip(ops, elements, strict=True) if op in counted),
        "elements": list(dict.fromkeys(id for ids in elements for id in ids)),
    }


def with_lineage(document: Document, subject: Subject, state: ViewState) -> tuple[Subject, ViewState]:
    """For a view of those ops alone: the subject with them chosen, and a function that has some of them."""
    found = _relatives(document, bookmarked(document, state.lineage or ""), subject, "both", float("inf"))
    drawn = {op: _outermost_fusion(subject, op) for op in (*found.certain, *found.possible)}
    homes = Counter(map(subject.function_of, drawn.values()))
    selected = subject.find(state.sel or "")
    if isinstance(selected, Operation) and selected in drawn:
        state = replace(state, fn=subject.function_of(drawn[selected]))
    elif homes and state.fn not in homes:
        state = replace(state, fn=homes.most_common(1)[0][0])
    return replace(subject, chosen=frozenset(drawn.values())), state


def _outermost_fusion(subject: Subject, op: Operation) -> OpOrArg:
    """The outermost fusion that holds the op, or else the op. Its relatives are drawn in that one's function."""
    module = subject.module_of(op)
    for _ in module.functions:  # Malformed fusions may hold each other.
        function = module.function_of(op)
        callers = module.derived(Calls).callers.get(function, []) if function else []
        if not (callers and callers[0][0].traits.fused):
            break
        op = callers[0][0]
    return subject.latest(op)


def _relatives(document: Document, origin: BookmarkedOp, subject: Subject, side: str, seconds: float) -> Relatives:
    """The related ops on each side that is shown, each once."""
    op, deadline = origin.item, time.monotonic() + seconds
    if not isinstance(op, Operation):
        raise PasslensError("Only ops are followed through the passes.")
    certain: dict[Operation, bool] = {}
    for module in modules_on(subject, side):
        found = relatives(document, origin.module, op, module, deadline - time.monotonic())
        if not found.complete:
            return found
        for sure, ops in ((True, found.certain), (False, found.possible)):
            for other in (subject.latest(as_drawn(module, one)) for one in ops):
                if isinstance(other, Operation):
                    certain.setdefault(other, sure)
    return Relatives([one for one in certain if certain[one]], [one for one in certain if not certain[one]])
