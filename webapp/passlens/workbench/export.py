"""A view as one HTML file: the viewer itself, with every answer that it may need packed inside."""

from __future__ import annotations

import base64
import gzip
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import jinja2
import orjson

from passlens.activity import activity
from passlens.assets import TEMPLATES
from passlens.ir import Module
from passlens.ir.collector import collector_paused
from passlens.output.drawing import draw
from passlens.pipeline import Document
from passlens.scene.state import ViewState
from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.view import View, build_view
from passlens.wording import counted
from passlens.workbench.assets import inlined_assets
from passlens.workbench.changes import changes
from passlens.workbench.details import details
from passlens.workbench.lineage import describe_lineage
from passlens.workbench.page import EXPORT_LIMIT, EXPORTED_FUNCTIONS, boot
from passlens.workbench.passes import timeline
from passlens.workbench.refs import Json
from passlens.workbench.resolving import view_of
from passlens.workbench.search import describe_fields, searchable
from passlens.workbench.source_pane import listing
from passlens.workbench.stepping import counterparts
from passlens.workbench.tables import offered_tables, table
from passlens.workbench.two_runs import describe_ends
from passlens.workbench.views import describe_view

_UNCHANGED_FUNCTIONS = 6
"""How many are laid out for each further pass, so that a selection carries over in a small module."""
_MOST_STEPS = 6
"""How many more are exported of two runs, where each step after the parting is a diff of the whole programs."""
_WORTH_HOLDING = ("changed", "failed", "cut off")
_FRAME_BYTES = 1 << 20
"""Room for the viewer's own code and the timeline."""


def export_html(document: Document, state: ViewState, limit: int = EXPORT_LIMIT) -> str:
    """The view that was asked for is always whole; other passes follow for as long as the file stays in the limit."""
    first = view_of(document, state)
    packer, own = _Packer(document), _ExportedDump(first.subject.dump, first.state.base)
    views = _with_other_functions(first, EXPORTED_FUNCTIONS)
    bundles = {own: packer.pack(views)}
    passes = timeline(document, finish=True) if document.has_passes else {"runs": []}
    ends = describe_ends(document) if document.kind == "runs" else None
    for row in passes["runs"]:
        if own.base is None and row["base"] is None and own.dump in row["dumps"]:
            row["dump"] = own.dump
    points = [_ExportedDump(row["dump"], row["base"]) for row in passes["runs"]]
    marked = [points[place] for place in (ends["first"], ends["last"]) if place is not None] if ends else []
    changed = (point for point, row in zip(points, passes["runs"], strict=True) if row["status"] in _WORTH_HOLDING)
    # Outwards from the pass in view, so that its neighbours are the ones that fit.
    nearest = sorted(changed, key=lambda point: abs(point.dump - own.dump) + abs((point.base or 0) - (own.base or 0)))
    wanted = [point for point in dict.fromkeys([*marked, *nearest]) if point != own]
    size = _FRAME_BYTES + len(bundles[own])
    tried = wanted[:_MOST_STEPS] if ends else wanted
    for point in tried:
        with activity(f"Drawing pass {len(bundles):,} of at most {len(tried):,}"):
            view = view_of(document, replace(_styled_like(state), dump=point.dump, base=point.base))
            bundle = packer.pack(_with_other_functions(view, _UNCHANGED_FUNCTIONS))
        size += len(bundle)
        if size > limit:
            break
        bundles[point] = bundle
    for point, row in zip(points, passes["runs"], strict=True):
        row["absent"] = point not in bundles
    contents = {
        "state": replace(first.state, follow=None).to_query(),
        "fields": describe_fields(),
        "bundles": [
            (f"{point.dump}/{'' if point.base is None else point.base}", one) for point, one in bundles.items()
        ],
        "timeline": passes,
        "ends": ends,
    }
    statement = _describe_contents(document, views, len(bundles) - 1, len(wanted), limit)
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
    return environment.get_template("export.html").render(
        boot=boot(document, contents=statement), contents=orjson.loads(orjson.dumps(contents)), **inlined_assets()
    )


class _ExportedDump(NamedTuple):
    """A dump, with the one that it is compared with if that is not its pass's input."""

    dump: int
    base: int | None


def _styled_like(state: ViewState) -> ViewState:
    return ViewState(
        color=state.color, data=state.data, group=state.group, plumbing=state.plumbing, control=state.control
    )


def _with_other_functions(view: View, unchanged: int) -> list[View]:
    """The view, the call graph, the functions that the pass changed, and up to `unchanged` more."""
    subject, state = view.subject, view.state
    if subject.partitions:
        return [view, *([build_view(subject, replace(state, focus=None, of=None, to=None))] if state.focus else [])]
    plain = replace(_styled_like(state), dump=state.dump, base=state.base)
    others = [name for name in subject.versions if name != state.fn]
    changed = [name for name in others if subject.changes[name]]
    names = [*changed, *[name for name in others if not subject.changes[name]][:unchanged]][:EXPORTED_FUNCTIONS]
    states = [replace(plain, fn=name) for name in names]
    if state.focus or state.show == "calls":
        states.insert(0, replace(plain, fn=state.fn))
    if others and state.show != "calls":
        states.append(replace(plain, show="calls"))
    return [view, *(build_view(subject, one) for one in states)]


def _describe_contents(document: Document, views: list[View], passes: int, wanted: int, limit: int) -> str:
    """What the file holds, for whoever is about to pass it on."""
    subject = views[0].subject
    drawn = len({view.state.fn for view in views if view.state.show != "calls"})
    text = (
        f"This file holds {drawn:,} of {counted(len(subject.versions), 'function')} of {document.title} as drawn, "
        f"the details of their ops, and the whole text of {'both sides' if subject.diff else 'the module'}."
    )
    if document.has_passes:
        text += f" It also holds {passes:,} of the {wanted:,} other passes that changed something or failed"
        why = "passlens shows the rest" if document.kind == "runs" else f"the rest would not fit in {limit >> 20} MB"
        text += f"; {why}." if passes < wanted else ", each with its text."
        text += " What the compiler printed during these passes is included."
    return f"{text} It needs no server and sends nothing."


class _Packer:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._numbers = count()
        self._packed: list[tuple[Subject, dict[OpOrArg, list[int]]]] = []
        """The earliest and the latest pass so far, with the numbers of their ops."""

    @collector_paused()
    def pack(self, views: list[View]) -> str:
        subject = views[0].subject
        items = list(
            dict.fromkeys(subject.latest(item) for module in subject.modules for item in _ops_and_arguments(module))
        )
        pages = [self._page(view, items) for view in views]
        homes = {view.state.fn: view for view in views if view.state.show != "calls"}
        held = {item: homes.get(subject.function_of(item) or views[0].state.fn) for item in items}
        held |= {item: views[0] for item in items if views[0].element_of(item)}
        known = {item: view for item, view in held.items() if view}
        texts = ("diff", "before", "after") if subject.diff else ("after",)
        bundle = {
            "pages": pages,
            "details": {subject.key(item): details(self._document, view, item) for item, view in known.items()},
            "details_before": {
                subject.key(item): details(self._document, view, item, "before")
                for item, view in known.items()
                if subject.diff and item in subject.diff.changes
            },
            "searchable": list(searchable(subject)),
            "texts": {text: listing(subject, text, views[0].state.fn).page(0, sys.maxsize) for text in texts},
            "identities": {subject.key(item): own for item, own in self._identities(subject, items).items()},
        }
        return base64.b64encode(gzip.compress(orjson.dumps(bundle), 6, mtime=0)).decode()

    def _page(self, view: View, items: list[OpOrArg]) -> Json:
        elements = {view.subject.key(item): ids for item in items if (ids := view.elements_of(item))}
        described = describe_view(self._document, view, draw(view.scene))
        described["notices"] = [notice for notice in described["notices"] if notice["level"] != "info"]
        offered = offered_tables(self._document, view.subject, view.state)["tables"]
        sides = ("both", "before", "after") if view.subject.diff else ("both",)
        tables = [
            one | {"sides": {side: table(self._document, view, one["name"], side) for side in sides}} for one in offered
        ]
        lineage = describe_lineage(self._document, view, float("inf")) if view.state.lineage else None
        summary = changes(self._document, view)
        return {"view": described, "elements": elements, "changes": summary, "tables": tables, "lineage": lineage}

    def _identities(self, subject: Subject, items: list[OpOrArg]) -> dict[OpOrArg, list[int]]:
        """Numbers by which the file finds an op again in another pass. What an op becomes inherits its numbers."""
        if not self._document.has_passes:
            return {}
        numbers: dict[OpOrArg, list[int]] = {item: [] for item in items}
        if self._packed:
            neighbour, theirs = min(self._packed, key=lambda packed: abs(packed[0].dump - subject.dump))
            for item, other in zip(theirs, counterparts(self._document, neighbour, list(theirs), subject), strict=True):
                if other is not None and other in numbers:
                    numbers[other] += theirs[item]
        numbers = {item: own or [next(self._numbers)] for item, own in numbers.items()}
        ordered = sorted([*self._packed, (subject, numbers)], key=lambda packed: packed[0].dump)
        self._packed = [ordered[0], ordered[-1]]
        return numbers


def _ops_and_arguments(module: Module) -> Iterator[OpOrArg]:
    yield from module.inputs
    for op in module.operations:
        yield op
        yield from op.arguments()
