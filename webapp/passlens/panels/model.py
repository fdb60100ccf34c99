"""The shapes of facts and tables, and the seams through which plugins give them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from passlens.data.model import DataSet
from passlens.ir import Function, Module, Operation, Value
from passlens.pipeline import Document
from passlens.registry import Seam


class Shown(NamedTuple):
    """What is in view. In a comparison, each side is asked about on its own."""

    document: Document
    module: Module
    function: Function | None
    data: DataSet | None = None


class Fact(NamedTuple):
    """One row of an op's details."""

    term: str
    text: str = ""
    note: str = ""
    """In fainter type, under the text."""
    links: Sequence[Operation | Value] = ()
    search: str | None = None
    """A query that a click on the text runs."""
    section: str | None = None
    """The title of a folding section to list it in. Otherwise it stands at the top."""
    lit: bool = False
    """Whether the linked ops light up in the drawing while this one is selected."""


FACTS = Seam[Callable[[Shown, Operation | Value], Iterable[Fact]]]("FACTS")
"""Each is asked about every op or argument whose details are shown or exported, and yields what it has to say."""


class Column(NamedTuple):
    title: str
    unit: Literal["text", "number", "bytes"] = "text"
    summed: bool = False
    """Whether the table and each of its groups show a total."""


class TableRow(NamedTuple):
    item: Operation | Value
    """The op, argument or result that the row is about. The first column names it, and a click selects it."""
    cells: Sequence[str | float | None]
    """One for each column. None is shown as unknown, and makes a total a lower bound."""
    related: Sequence[Operation | Value] = ()
    """Lit with the item, and listed under the row once it is chosen."""
    group: str = ""
    """Rows of one group are listed together under this heading."""
    note: str = ""
    """A second line under the row."""


class Table(NamedTuple):
    """A panel beside the graph, with a button in the bar above it."""

    title: str
    description: str
    button: Callable[[Shown], str | None]
    """The button's text, or None if there is nothing to list. It is asked for every view, so it must be quick."""
    columns: Callable[[Shown], Sequence[Column]]
    """Those after the first, which is always the op."""
    rows: Callable[[Shown], Iterable[TableRow]]
    """Of the function in view or of the whole module, in the order to show until the user sorts them."""


TABLES = Seam[Table]("TABLES")
"""By the name that links give the open panel: `table=NAME`."""
