"""In Chromium: opening 100 random groups of a large graph, and panning the largest of those views."""

from __future__ import annotations

import argparse
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.generated import training_graph
from benchmarks.measuring import PASSLENS

CLICKS = 100
SETTLING_MS = 2500
"""A browser that has just started keeps a core busy for about this long, which is no viewer's doing."""
CLOSED = "svg.graph .group.closed"
# Timed in the page, from the click to the frame after the new drawing is in place.
TIME_NEXT_DRAWING = """(card) => { window.timed = new Promise((done) => {
  addEventListener("click", () => {
    const began = performance.now();
    const watch = new MutationObserver(() => {
      if (card.isConnected) return;
      watch.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
    });
    watch.observe(document.getElementById("panes"), { childList: true, subtree: true });
  }, { once: true, capture: true });
}); }"""
PAUSE_MS = 600
"""Between clicks. Nobody aims faster, and by then the transition no longer takes a core."""
TO_FRAME = "click to frame"
COUNT = "(all) => document.querySelectorAll(all).length"
SEND = "(card, type) => void card.querySelector('.handle').dispatchEvent(new MouseEvent(type, { bubbles: true }))"
TIME_PANNING = """async () => {
  const frames = [];
  let last = await new Promise(requestAnimationFrame);
  for (let step = 0; step < 120; step++) {
    const wheel = { deltaX: step < 60 ? 6 : -6, deltaY: step < 60 ? 6.5 : -6.5, bubbles: true, cancelable: true };
    document.querySelector("svg.graph").dispatchEvent(new WheelEvent("wheel", wheel));
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}"""


@contextmanager
def chromium_page(settled: bool = True) -> Iterator[Page]:
    """In a browser of its own, which can reach nothing but loopback."""
    switches = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=switches)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.wait_for_timeout(SETTLING_MS * settled)
        yield page


@contextmanager
def launched(
    page: Page, file: Path, data_dir: Path, passlens: str = PASSLENS
) -> Iterator[tuple[float, psutil.Process]]:
    """Gives the seconds from starting the command to a drawing in the page, and the server."""
    began = time.perf_counter()
    command = [passlens, "serve", str(file), "--port", "0", "--no-browser", "--data-dir", str(data_dir)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            page.goto(server.stdout.readline().strip())
            page.locator("svg [data-op], svg [data-group]").first.wait_for(state="attached")
            yield time.perf_counter() - began, psutil.Process(server.pid)
        finally:
            server.terminate()


class Walk:
    """Opens random groups in one page, and notes the milliseconds that each took by several clocks."""

    def __init__(self, page: Page, server: psutil.Process) -> None:
        self.page, self._server, self._choose = page, server, random.Random(0)
        self.times: dict[str, list[float]] = defaultdict(list)
        self.largest = 0, page.url
        """The number of elements in the largest view on the way, and its link."""
        self._browser = page.context.new_cdp_session(page)
        self._browser.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.wait_for_selector("body[data-ready]")

    def open_one(self, rest_ms: int) -> None:
        page = self.page
        page.wait_for_timeout(PAUSE_MS)
        self.largest = max(self.largest, (page.evaluate(COUNT, "svg.graph [id]"), page.url))
        number = self._choose.randrange(page.evaluate(COUNT, CLOSED))
        card = page.evaluate_handle("([all, number]) => document.querySelectorAll(all)[number]", [CLOSED, number])
        card.evaluate(TIME_NEXT_DRAWING)
        before = self._cpu_seconds()
        if rest_ms:
            card.evaluate(SEND, "pointerover")
            page.wait_for_timeout(rest_ms)
        card.evaluate(SEND, "click")
        self.times[TO_FRAME].append(page.evaluate("window.timed"))
        for whose, then, now in zip(("server", "page"), before, self._cpu_seconds(), strict=True):
            self.times[f"CPU time of the {whose}"].append(1000 * (now - then))

    def _cpu_seconds(self) -> tuple[float, float]:
        metrics = {one["name"]: one["value"] for one in self._browser.send("Performance.getMetrics")["metrics"]}
        processes = self._server, *self._server.children(True)
        return sum(sum(one.cpu_times()[:2]) for one in processes), metrics["TaskDuration"]


def percentiles(milliseconds: list[float]) -> tuple[float, float]:
    return statistics.median(milliseconds), statistics.quantiles(milliseconds, n=20)[-1]


def spread(milliseconds: list[float]) -> str:
    return "median {:.0f} ms, 95th percentile {:.0f} ms".format(*percentiles(milliseconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?", type=Path, help="a large graph (default: a generated one)")
    parser.add_argument("--rest", type=int, default=0, metavar="MS", help="rest the pointer on each group first")
    parser.add_argument("--beside", metavar="COMMAND", help="another release's passlens, to take turns with")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, chromium_page() as page, ExitStack() as servers:
        graph = args.graph or Path(directory, "graph.pb")
        if not args.graph:
            graph.write_bytes(training_graph())
        browser, walks = page.context.browser, []
        assert browser
        for number, command in enumerate(filter(None, (PASSLENS, args.beside))):
            tab = browser.new_page(viewport=page.viewport_size) if number else page
            _, server = servers.enter_context(launched(tab, graph, Path(directory, str(number)), command))
            walks.append(Walk(tab, server))
        for _ in range(CLICKS):
            for walk in walks:
                walk.open_one(args.rest)
        ours, *others = walks
        for clock, milliseconds in ours.times.items():
            print(f"opening {CLICKS} random groups, {clock}: {spread(milliseconds)}")
        for theirs in (other.times[TO_FRAME] for other in others):
            ratios = (f"{a / b:.2f}×" for a, b in zip(*map(percentiles, (ours.times[TO_FRAME], theirs)), strict=True))
            print(f"the other release, {TO_FRAME}: {spread(theirs)}; ours take {' and '.join(ratios)} of that")
        page.goto(ours.largest[1])
        page.wait_for_selector("body[data-ready]")
        nodes = page.evaluate(COUNT, "svg.graph .node, svg.graph .group")
        print(f"a frame while panning {nodes} nodes and boxes: {spread(page.evaluate(TIME_PANNING))}")


if __name__ == "__main__":
    main()
