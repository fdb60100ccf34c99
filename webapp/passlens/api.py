"""passlens from Python: modules, their functions as networkx graphs, and drawings for notebooks."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from passlens import ir
from passlens.analysis.calls import Calls
from passlens.analysis.graph import function_graph
from passlens.data.model import DataSet
from passlens.errors import NotFoundError
from passlens.inputs import gather
from passlens.ir import Operation
from passlens.pipeline import Document, open_paths
from passlens.scene.state import ViewState

if TYPE_CHECKING:
    import networkx as nx

    from passlens.pipeline.history.op_history import History
    from passlens.reports.comparison import Comparison
    from passlens.search.matches import Match


Data = Mapping[Any, Any] | list[Any] | str | os.PathLike[str]


def load(path: str | os.PathLike[str]) -> list[Module]:
    """The modules of a file, directory or archive: one for each graph, `// -----` chunk or pass dump, in order.

    Each is parsed when it is first used. Raises `PasslensError` if there is no IR at the path.
    """
    document = _open(path)
    return [Module(document, dump.index) for dump in document.dumps]


def compare(
    before: Module | str | os.PathLike[str], after: Module | str | os.PathLike[str], ignore: str | Iterable[str] = ()
) -> Comparison:
    """What `passlens diff` finds, for two modules or for two paths. `ignore` takes what its `--ignore` does."""
    from passlens.diff import compare as compare_modules
    from passlens.diff.ignoring import Ignored
    from passlens.reports.comparison import Comparison, Part

    ignored = Ignored.parse([ignore] if isinstance(ignore, str) else ignore)
    if isinstance(before, Module) and isinstance(after, Module):
        # A diff tells its sides apart by their ops, so one module on both is read twice.
        second = after.ir if after.ir is not before.ir else after._document.dump(after.index).read()
        is_whole = all(side._document.dump(side.index).content.complete for side in (before, after))
        return Comparison([Part("", compare_modules(before.ir, second, ignored))], partial=not is_whole)
    if isinstance(before, Module) or isinstance(after, Module):
        raise TypeError("compare takes two modules or two paths")
    first, other = _open(before), _open(after)
    return Comparison.of(first, other, ignored, partial=any(one.warnings or one.unread for one in (first, other)))


def _open(path: str | os.PathLike[str]) -> Document:
    document = open_paths([os.path.expanduser(path)])  # noqa: PTH111 (Path would turn "./-" into stdin)
    for warning in document.warnings:
        warnings.warn(warning, stacklevel=3)
    return document


class Module:
    """One graph, chunk or dump. As the last expression of a notebook cell, it draws its entry function."""

    def __init__(self, document: Document, index: int) -> None:
        self._document = document
        self.index = index
        self.title = document.dumps[index].title
        """The name of its file, its functions or its pass."""

    @cached_property
    def ir(self) -> ir.Module:
        """Every op, region, block and value, as read."""
        return self._document.module(self.index)

    @property
    def error(self) -> str | None:
        """Why reading stopped early, with line, column and caret. The module then holds what came before."""
        return self.ir.error.describe(self.ir.file) if self.ir.error else None

    @property
    def warnings(self) -> list[str]:
        return [warning.describe(self.ir.file) for warning in self.ir.warnings]

    @cached_property
    def functions(self) -> dict[str, Function]:
        """The functions by name, in the order of the text. The ops that lie in no function make up `(graph)`."""
        return {name: Function(self, function) for name, function in self.ir.functions.items()}

    @property
    def entry(self) -> Function:
        """The function that the viewer opens first."""
        function = self.ir.derived(Calls).entry
        if function is None:
            raise NotFoundError(self.error or f"module {self.index} of {self._document.title} is empty")
        return self.functions[function.name]

    def find(self, query: str) -> list[Match]:
        """The ops and arguments that the page's search finds, in the order of the text: `find("op:dot fn:main")`."""
        from passlens.search.matches import find_matches

        return find_matches(self.ir, query)

    def history(self, op: Match | Operation | int | str) -> History:
        """An op's way through all the passes. Give a match of `find`, an op, its line in the file, or its name."""
        from passlens.pipeline.history.op_history import history
        from passlens.pipeline.history.op_lookup import op_named, op_on_line

        item: object
        if isinstance(op, int):
            item = op_on_line(self.ir, self.index, op)
        elif isinstance(op, str):
            item = op_named(self.ir, self.index, op)
        else:
            item = op if isinstance(op, Operation) else op.item
        if not isinstance(item, Operation) or not self.ir.holds(item):
            raise NotFoundError(f"{op!r} is no op of module {self.index} of {self._document.title}")
        return history(self._document, self.ir, item)

    def _repr_svg_(self) -> str | None:
        return self.entry.svg() if self.functions else None

    def __repr__(self) -> str:
        return f"<passlens.Module {self.index}: {self.title}>"

    def _draw(self, options: dict[str, str], data: DataSet | None) -> str:
        from passlens.output.drawing import draw
        from passlens.scene.subject import Subject
        from passlens.scene.view import build_view

        state = ViewState.from_query(options.items())
        return draw(build_view(Subject(self.ir, dump=self.index, data=data), state).scene).svg()


class Function:
    """A function, or a GraphDef's main graph. It draws itself in a notebook."""

    def __init__(self, module: Module, function: ir.Function) -> None:
        self.module = module
        self.name = function.name
        self._function = function

    def graph(self, *, as_written: bool = False) -> nx.MultiDiGraph[str]:
        """A new graph, with a node for each op and argument and an edge for each use.

        Edges run from real producer to real consumer through islands, launches and clusters, unless `as_written`.
        """
        return function_graph(self.module.ir, self._function, as_written)

    def svg(self, *, color: str = "", group: str = "", control: str = "", data: Data | None = None) -> str:
        """The drawing as a standalone SVG document. The options are those of `passlens render`.

        `data` gives values to colour the ops by: `{op: value}`, `{op: {column: value}}`, records, or a file's path.
        """
        return self.module._draw({"fn": self.name, "color": color, "group": group, "control": control}, _data_set(data))

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<passlens.Function {self.name}: {self._function.size} ops>"


def _data_set(data: Data | None) -> DataSet | None:
    from passlens.data.reading import from_objects, read_data

    if isinstance(data, str | os.PathLike):
        return read_data(os.fspath(data), gather(os.path.expanduser(data)))  # noqa: PTH111
    return None if data is None else from_objects("data", data)
