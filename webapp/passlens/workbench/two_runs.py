"""Two runs of a compiler side by side: the steps of the timeline, and how the ends differ."""

from __future__ import annotations

from collections.abc import Mapping

from passlens.errors import NotFoundError
from passlens.ir import Operation
from passlens.pipeline import Document
from passlens.pipeline.alignment import Step
from passlens.pipeline.alignment.ends import arose, ends
from passlens.scene.state import ViewState
from passlens.scene.subject import choose_subject
from passlens.workbench.refs import Json
from passlens.workbench.stepping import counterparts


def list_steps(document: Document) -> list[Json]:
    """The steps of two runs, in the shape of a pipeline's rows, with a lane for each run."""
    rows: list[Json] = []
    previous: Step | None = None
    was_alike = True
    for step in document.alignment.steps:
        opens = previous is None or previous.stream != step.stream
        was_alike = was_alike or opens
        turn = None if step.alike in (None, was_alike) else "joins" if step.alike else "parts"
        was_alike = was_alike if step.alike is None else step.alike
        lanes = [_lane(document, step.a, step.changed_a), _lane(document, step.b, step.changed_b)]
        statuses = {lane["status"] for lane in lanes if lane}
        status = next((one for one in ("failed", "cut off", "changed", "unknown") if one in statuses), "unchanged")
        rows.append(
            {
                "dump": step.dump,
                "base": step.base,
                "dumps": [dump for dump in (step.a, step.b) if dump is not None],
                "title": step.title,
                "argument": step.pass_name,
                "function": step.function,
                "stream": step.stream,
                "depth": 0,
                "status": "changed" if status == "unchanged" and (turn or opens) else status,
                "diagnostics": False,
                "counts": None,
                "ops": None,
                "step": {"lanes": lanes, "alike": step.alike, "turn": turn},
            }
        )
        previous = step
    return rows


def _lane(document: Document, index: int | None, changed: bool | None) -> Json | None:
    if index is None:
        return None
    dump = document.dumps[index]
    changed = document.changed(index) if changed is None and dump.whole else changed  # As after a change of format.
    status = "unknown" if changed is None else "changed" if changed else "unchanged"
    return {"dump": index, "status": "failed" if dump.failed else status if dump.content.complete else "cut off"}


def describe_ends(document: Document) -> Json:
    alignment = document.alignment
    known = ends(document) if alignment.ends_alike is False else []
    totals = [total._asdict() | {"a": float(total.a), "b": float(total.b)} for total in known]
    return {"first": alignment.first, "last": alignment.last, "alike": alignment.ends_alike, "totals": totals}


def where_it_arose(document: Document, state: ViewState, asked: Mapping[str, str]) -> Json:
    """The step at which a difference between the ends arose: a `total` by its place, or an op by its `key`."""
    if "key" not in asked:
        totals = {str(place): total for place, total in enumerate(ends(document))}
        if asked.get("total") not in totals:
            raise NotFoundError("The ends of the two runs have no such difference.")
        step = arose(document, totals[asked["total"]])
        return {"dump": step.dump, "base": step.base, "title": step.title, "key": None}
    last = choose_subject(document, state)
    op = last.find(asked["key"])
    if not isinstance(op, Operation):
        raise NotFoundError("Only an op of the last step can be traced back.")
    step = arose(document, op)
    there = choose_subject(document, ViewState(step.dump, step.base))
    (earlier,) = counterparts(document, last, [op], there)
    return {"dump": step.dump, "base": step.base, "title": step.title, "key": earlier and there.key(earlier)}
