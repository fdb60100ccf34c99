"""Graphviz in worker processes: it holds the GIL, and can crash or run for minutes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from passlens.workers import Pool, WorkerLostError


class LayoutError(Exception):
    """Graphviz failed or passed its time limit."""


class Problem(NamedTuple):
    """A graph for dot, in numbers only: users' text never reaches it."""

    settings: dict[str, float]
    """The graph's attributes."""
    size: int
    """How many nodes it has."""
    arcs: Sequence[tuple[int, ...]]
    """Each is a tail and a head, and then its `minlen` and `weight` if it has them."""
    wanted: str
    """The attribute of the nodes to read back."""


class Engine:
    def __init__(self) -> None:
        # Graphviz leaks a little with every graph.
        self.pool = Pool(4, "pygraphviz", calls_per_worker=2000)
        self.failures = 0

    def run(self, problem: Problem, seconds: float) -> list[int]:
        """The wanted value of each node."""
        try:
            return self.pool.call(seconds, _lay_out, problem)
        except TimeoutError:
            self.failures += 1
            raise LayoutError("Graphviz passed its time limit") from None
        except (WorkerLostError, RuntimeError, OSError) as error:
            self.failures += 1
            raise LayoutError("Graphviz failed") from error


ENGINE = Engine()


def warm_up() -> None:
    """Start a worker now, so that it loads Graphviz while the input is being read."""
    ENGINE.pool.warm_up()


def _lay_out(problem: Problem) -> list[int]:
    """By Graphviz's C interface, as reading DOT and writing an answer take four times as long as the layout."""
    from pygraphviz import graphviz as gv

    graph, context = gv.agopen(b"", gv.cvar.Agdirected, None), gv.gvContextWithBuiltins()
    for name, value in problem.settings.items():
        gv.agattr(graph, gv.AGRAPH, name.encode(), b"%g" % value)
    gv.agattr(graph, gv.AGNODE, b"shape", b"point")
    gv.agattr(graph, gv.AGNODE, b"label", b"")
    attributes = [gv.agattr(graph, gv.AGEDGE, name, b"1") for name in (b"minlen", b"weight")]
    nodes = [gv.agnode(graph, b"%d" % number, True) for number in range(problem.size)]
    for tail, head, *values in problem.arcs:
        edge = gv.agedge(graph, nodes[tail], nodes[head], None, True)
        for attribute, value in zip(attributes, values, strict=False):
            gv.agxset(edge, attribute, b"%d" % value)
    gv.gvLayout(context, graph, b"dot")
    answer = [int(gv.agget(node, problem.wanted.encode())) for node in nodes]
    gv.gvFreeLayout(context, graph)
    gv.gvFreeContext(context)
    gv.agclose(graph)
    return answer
