"""Graphviz in worker processes: it holds the GIL, and can crash or run for minutes."""

from __future__ import annotations

from passlens.workers import Pool, WorkerLostError


class LayoutError(Exception):
    """Graphviz failed, lost part of the graph or passed its time limit."""


class Engine:
    def __init__(self) -> None:
        # Graphviz leaks a little with every graph.
        self.pool = Pool(4, "pygraphviz", calls_per_worker=2000)
        self.failures = 0

    def run(self, dot: str, seconds: float) -> bytes:
        """The laid-out graph in Graphviz's JSON."""
        try:
            return self.pool.call(seconds, _lay_out, dot)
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


def _lay_out(dot: str) -> bytes:
    import pygraphviz

    graph = pygraphviz.AGraph(string=dot)
    try:
        return bytes(graph.draw(format="json0", prog="dot"))
    finally:
        graph.close()
