"""A view as one HTML file: the viewer itself, with every answer that it may need packed inside."""

from __future__ import annotations

import base64
import gzip
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import jinja2
import orjson

from passlens.activity import activity
from passlens.assets import TEMPLATES
from passlens.ir import Module
from passlens.ir.collector import collector_paused
from passlens.pipeline import Document
from passlens.pipeline.timeline import Progress, Row, Timeline
from passlens.scene.state import ViewState
from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.view import View, build_view
from passlens.wording import counted
from passlens.workbench.assets import inlined_assets
from passlens.workbench.carrying import counterparts
from passlens.workbench.changes import changes
from passlens.workbench.details import details
from passlens.workbench.lines import listing
from passlens.workbench.page import EXPORT_LIMIT, EXPORTED_FUNCTIONS, boot
from passlens.workbench.passes import describe_timeline
from passlens.workbench.refs import Json
from passlens.workbench.search import describe_fields, searchable
from passlens.workbench.tables import offered_tables, table
from passlens.workbench.views import describe_view, scene_of

_UNCHANGED_FUNCTIONS = 6
"""For each further pass, so that a selection carries over in a small module."""
_FRAME_BYTES = 1 << 20
"""Room for the viewer's own code and the timeline."""


def export_html(document: Document, state: ViewState, limit: int = EXPORT_LIMIT) -> str:
    """The view that was asked for is always whole; other passes follow for as long as the file stays in the limit."""
    first = scene_of(document, state)
    packer, own_dump = _Packer(document), first.subject.dump
    scenes = _with_other_functions(first, EXPORTED_FUNCTIONS)
    bundles = {own_dump: packer.pack(scenes)}
    rows = _rows(document)
    wanted = [row for row in rows if row.status in ("changed", "failed") and own_dump not in row.dumps]
    size = _FRAME_BYTES + len(bundles[own_dump])
    # Outwards from the pass in view, so that its neighbours are the ones that fit.
    for row in sorted(wanted, key=lambda row: abs(row.dump - own_dump)):
        scene = scene_of(
            document, ViewState(dump=row.dump, color=state.color, group=state.group, control=state.control)
        )
        with activity(f"Drawing pass {len(bundles):,} of at most {len(wanted):,}"):
            bundle = packer.pack(_with_other_functions(scene, _UNCHANGED_FUNCTIONS))
        size += len(bundle)
        if size > limit:
            break
        bundles[row.dump] = bundle
    listed = [replace(row, dump=own_dump) if own_dump in row.dumps else row for row in rows]
    timeline = describe_timeline(document, listed, Progress(len(rows), len(rows), True, None))
    contents = {
        "state": first.state.to_query(),
        "fields": describe_fields(),
        "bundles": list(bundles.items()),
        "timeline": timeline | {"held": list(bundles)},
    }
    statement = _statement(document, scenes, len(bundles) - 1, len(wanted), limit)
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
    return environment.get_template("export.html").render(
        boot=boot(document, contents=statement), contents=orjson.loads(orjson.dumps(contents)), **inlined_assets()
    )


def _rows(document: Document) -> list[Row]:
    if not document.has_passes:
        return []
    timeline = document.derived(Timeline)
    timeline.finish()
    return timeline.rows


def _with_other_functions(scene: View, unchanged: int) -> list[View]:
    """The view, the call graph, the functions that the pass changed, and up to `unchanged` more."""
    subject, state = scene.subject, scene.state
    if subject.partitions:
        return [scene, *([build_view(subject, replace(state, focus=None, of=None, to=None))] if state.focus else [])]
    plain = ViewState(state.dump, state.base, color=state.color, group=state.group, control=state.control)
    others = [name for name in subject.versions if name != state.fn]
    changed = [name for name in others if subject.changes[name]]
    names = [*changed, *[name for name in others if not subject.changes[name]][:unchanged]][:EXPORTED_FUNCTIONS]
    states = [replace(plain, fn=name) for name in names]
    if state.focus or state.show == "calls":
        states.insert(0, replace(plain, fn=state.fn))
    if others and state.show != "calls":
        states.append(replace(plain, show="calls"))
    return [scene, *(build_view(subject, one) for one in states)]


def _statement(document: Document, scenes: list[View], passes: int, wanted: int, limit: int) -> str:
    subject = scenes[0].subject
    drawn = len({scene.state.fn for scene in scenes if scene.state.show != "calls"})
    text = (
        f"This file holds {drawn:,} of {counted(len(subject.versions), 'function')} of {document.title} as drawn, "
        f"the details of their ops, and the whole text of {'both sides' if subject.diff else 'the module'}."
    )
    if document.has_passes:
        text += f" It also holds {passes:,} of the {wanted:,} other passes that changed something or failed"
        text += f"; the rest would not fit in {limit >> 20} MB." if passes < wanted else ", each with its text."
        text += " What the compiler printed during these passes is included."
    return f"{text} It needs no server and sends nothing."


class _Packer:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._numbers = count()
        self._packed: list[tuple[Subject, dict[OpOrArg, int]]] = []
        """The earliest and the latest pass so far, with the numbers of their ops."""

    @collector_paused()
    def pack(self, scenes: list[View]) -> str:
        subject = scenes[0].subject
        things = list(dict.fromkeys(subject.latest(thing) for module in subject.modules for thing in _things(module)))
        pages = [self._page(scene, things) for scene in scenes]
        homes = {scene.state.fn: scene for scene in scenes if scene.state.show != "calls"}
        held = {thing: homes.get(subject.function_of(thing) or scenes[0].state.fn) for thing in things}
        held |= {thing: scenes[0] for thing in things if scenes[0].element_of(thing)}
        known = {thing: scene for thing, scene in held.items() if scene}
        texts = ("diff", "before", "after") if subject.diff else ("after",)
        bundle = {
            "pages": pages,
            "details": {subject.key(thing): details(self._document, scene, thing) for thing, scene in known.items()},
            "details_before": {
                subject.key(thing): details(self._document, scene, thing, "before")
                for thing, scene in known.items()
                if subject.diff and thing in subject.diff.changes
            },
            "searchable": list(searchable(subject)),
            "texts": {text: listing(subject, text, scenes[0].state.fn).page(0, sys.maxsize) for text in texts},
            "lineage": {subject.key(thing): number for thing, number in self._lineage(subject, things).items()},
        }
        return base64.b64encode(gzip.compress(orjson.dumps(bundle), 6, mtime=0)).decode()

    def _page(self, scene: View, things: list[OpOrArg]) -> Json:
        elements = {scene.subject.key(thing): element for thing in things if (element := scene.element_of(thing))}
        view = describe_view(self._document, scene)
        view["notices"] = [notice for notice in view["notices"] if notice["level"] != "info"]
        offered = offered_tables(self._document, scene.subject, scene.state)["tables"]
        sides = ("both", "before", "after") if scene.subject.diff else ("both",)
        tables = [
            one | {"sides": {side: table(self._document, scene, one["name"], side) for side in sides}}
            for one in offered
        ]
        return {"view": view, "elements": elements, "changes": changes(scene), "tables": tables}

    def _lineage(self, subject: Subject, things: list[OpOrArg]) -> dict[OpOrArg, int]:
        """Numbers by which the file finds an op again in the next pass."""
        if not self._document.has_passes:
            return {}
        numbers = {thing: next(self._numbers) for thing in things}
        if self._packed:
            neighbour, theirs = self._packed[0 if subject.dump < self._packed[0][0].dump else -1]
            others = counterparts(self._document, subject, things, neighbour)
            numbers |= {thing: theirs[other] for thing, other in zip(things, others, strict=True) if other in theirs}
        ordered = sorted([*self._packed, (subject, numbers)], key=lambda packed: packed[0].dump)
        self._packed = [ordered[0], ordered[-1]]
        return numbers


def _things(module: Module) -> Iterator[OpOrArg]:
    yield from module.inputs
    for op in module.operations:
        yield op
        yield from (argument for region in op.regions for block in region.blocks for argument in block.arguments)
