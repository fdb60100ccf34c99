"""The tables under the graph: which are on offer, and the rows of one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from passlens.analysis.dataflow import definer
from passlens.errors import NotFoundError
from passlens.ir import Value
from passlens.panels.data import DATA
from passlens.panels.model import TABLES, Column, Shown, Table, TableRow
from passlens.panels.transfers import TRANSFERS
from passlens.pipeline import Document
from passlens.scene.state import ViewState
from passlens.scene.subject import OpOrArg, Subject
from passlens.scene.view import View
from passlens.workbench.refs import Json, as_drawn, modules_on, producer_ref, ref, some_refs

_MOST_ROWS = 500


@dataclass(frozen=True)
class _Versions:
    """A row on each side of a comparison. Outside one, there is only `row`."""

    row: TableRow
    was: TableRow | None = None
    status: str | None = None


def offered_tables(document: Document, subject: Subject, state: ViewState) -> Json:
    """The tables that have something to list in the view. In a comparison, a button gives both sides if they differ."""
    shown = _shown(document, subject, state.fn, state.side)
    offered = []
    for name, one in _tables().items() if state.show != "calls" else ():
        if any(buttons := [one.button(side) for side in shown]):
            button = one.title if len(buttons) > 1 and subject.partitions else _both_sides(buttons[-1], buttons[0])
            offered.append({"name": name, "title": one.title, "description": one.description, "button": button})
    return {"tables": offered}


def _both_sides(before: str | None, after: str | None) -> str:
    """`12 → 14 collectives`. A side with no button has nothing to count."""
    (was, _, noun), (now, _, later_noun) = ((text or "0").partition(" ") for text in (before, after))
    if was == now or not (was[0].isdigit() and now[0].isdigit()):
        return after or before or ""
    return f"{was} → {now} {later_noun or noun}"


def table(document: Document, view: View, name: str, side: str, sort: int | None = None) -> Json:
    """The first rows by group, with totals over all of them. `sort` is a column; numbers go largest first."""
    chosen = _tables().get(name)
    if chosen is None:
        raise NotFoundError(f"There is no table called {name}.")
    subject = view.subject
    shown = _shown(document, subject, view.state.fn, side)
    columns = chosen.columns(shown[0])
    sides = [list(chosen.rows(one)) for one in shown]
    compared = subject.diff is not None and len(sides) == 2
    rows = _paired(subject, *sides) if compared else [_Versions(row) for rows in sides for row in rows]
    groups: dict[str, list[_Versions]] = {}
    for one in rows:
        groups.setdefault(one.row.group, []).append(one)
    if sort is not None and sort < len(columns):
        rows.sort(key=lambda one: _sort_key(one.row.cells[sort]))
    listed: dict[str, list[Json]] = {title: [] for title in groups}
    for one in rows[:_MOST_ROWS]:
        listed[one.row.group].append(_row(view, one))
    return {
        "columns": [{"title": column.title, "unit": column.unit} for column in columns],
        "total": _total(columns, rows, compared),
        "groups": [
            {"title": title, "total": _total(columns, members, compared), "rows": listed[title]}
            for title, members in groups.items()
        ],
        "more": max(0, len(rows) - _MOST_ROWS),
    }


def _tables() -> dict[str, Table]:
    return {"transfers": TRANSFERS, "data": DATA} | {name: TABLES[name] for name in TABLES}


def _shown(document: Document, subject: Subject, name: str | None, side: str) -> list[Shown]:
    """The modules in view. In a comparison, the later side comes first."""
    versions = subject.versions.get(name or subject.first_function or "")
    shown = []
    for module in modules_on(subject, side):
        earlier = subject.diff and module is subject.diff.before
        function = (versions.before if earlier else versions.after) if versions else None
        function = module.functions.get(name or "") if subject.partitions else function
        shown.append(Shown(document, module, function, subject.data))
    return shown


def _paired(subject: Subject, after: list[TableRow], before: list[TableRow]) -> list[_Versions]:
    def identified(rows: list[TableRow]) -> dict[tuple[object, ...], TableRow]:
        """An op may have several rows, one for each of its results."""
        seen: Counter[tuple[object, ...]] = Counter()
        found: dict[tuple[object, ...], TableRow] = {}
        for row in rows:
            identity = subject.latest(_op_or_argument(row)), row.group
            seen[identity] += 1
            found[*identity, seen[identity]] = row
        return found

    earlier, paired = identified(before), []
    for identity, row in identified(after).items():
        was = earlier.pop(identity, None)
        status = "added" if was is None else "changed" if tuple(was.cells) != tuple(row.cells) else None
        paired.append(_Versions(row, was, status))
    return paired + [_Versions(row, row, "removed") for row in earlier.values()]


def _op_or_argument(row: TableRow) -> OpOrArg:
    return definer(row.item) if isinstance(row.item, Value) else row.item


def _sort_key(cell: str | float | None) -> tuple[int, str | float]:
    return (2, 0) if cell is None else (1, cell) if isinstance(cell, str) else (0, -cell)


def _row(view: View, one: _Versions) -> Json:
    subject, row = view.subject, one.row
    item = as_drawn(subject.module_of(row.item), _op_or_argument(row))
    related, more = some_refs(subject, row.related)
    return {
        "ref": producer_ref(subject, row.item) if isinstance(row.item, Value) else ref(subject, item),
        "cells": _cells(row),
        "was": _cells(one.was) if one.was and one.status == "changed" else None,
        "status": one.status,
        "note": row.note,
        "related": related,
        "more": more,
        "elements": view.elements_of(item),
        "related_elements": list(dict.fromkeys(id for other in row.related for id in view.elements_of(other))),
    }


def _cells(row: TableRow) -> list[str | float | None]:
    """JSON has no integers beyond 64 bits, which the size of a made-up shape can need."""
    return [float(cell) if isinstance(cell, int) else cell for cell in row.cells]


def _total(columns: Sequence[Column], rows: list[_Versions], compared: bool) -> Json:
    now = _sums(columns, [one.row for one in rows if one.status != "removed"])
    return {"now": now, "was": _sums(columns, [one.was for one in rows if one.was]) if compared else None}


def _sums(columns: Sequence[Column], rows: list[TableRow]) -> Json:
    def sum_of(place: int) -> Json:
        known = [cell for row in rows if isinstance(cell := row.cells[place], int | float)]
        return {"value": float(sum(known)), "unknown": len(rows) - len(known)}

    return {"rows": len(rows), "sums": [sum_of(place) if one.summed else None for place, one in enumerate(columns)]}
