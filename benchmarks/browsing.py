"""In Chromium: launch to first drawing, opening 100 random groups, and panning the largest of those views."""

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
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.generated import executor_layers, training_graph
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
    watch.observe(card.parentNode, { childList: true });
  }, { once: true, capture: true });
}); }"""
TRANSITION_OVER = "Promise.allSettled(document.getAnimations().map((one) => one.finished)).then(() => null)"
"""Nobody clicks on a box that is still moving."""
REQUEST_TIMES = """performance.getEntriesByType("resource").filter((one) => one.name.includes("/view?"))
  .map((one) => one.duration)"""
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
def chromium_page() -> Iterator[Page]:
    """In a browser of its own, which can reach nothing but loopback."""
    switches = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=switches)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.wait_for_timeout(SETTLING_MS)
        yield page


@contextmanager
def launched(page: Page, file: Path, data_dir: Path) -> Iterator[tuple[float, psutil.Process]]:
    """Gives the seconds from starting the command to a drawing in the page, and the server."""
    began = time.perf_counter()
    command = [PASSLENS, "serve", str(file), "--port", "0", "--no-browser", "--data-dir", str(data_dir)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            page.goto(server.stdout.readline().strip())
            page.locator("svg [data-op], svg [data-group]").first.wait_for(state="attached")
            yield time.perf_counter() - began, psutil.Process(server.pid)
        finally:
            server.terminate()


def open_groups(page: Page, server: psutil.Process, rest_ms: int) -> tuple[dict[str, list[float]], str]:
    """The milliseconds that each took by several clocks, and the link of the largest view on the way."""
    choose, largest = random.Random(0), (0, page.url)
    times: dict[str, list[float]] = defaultdict(list)
    browser = page.context.new_cdp_session(page)
    browser.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_seconds() -> tuple[float, float]:
        metrics = {one["name"]: one["value"] for one in browser.send("Performance.getMetrics")["metrics"]}
        return sum(sum(one.cpu_times()[:2]) for one in (server, *server.children(True))), metrics["TaskDuration"]

    page.evaluate("performance.setResourceTimingBufferSize(10000)")
    for _ in range(CLICKS):
        page.evaluate(TRANSITION_OVER)
        groups = page.locator(CLOSED)
        if not groups.count():
            break
        card = groups.nth(choose.randrange(groups.count()))
        handle = card.locator(".handle").element_handle()
        card.evaluate(TIME_NEXT_DRAWING)
        before = cpu_seconds()
        if rest_ms:
            handle.dispatch_event("pointerover")
            page.wait_for_timeout(rest_ms)
        handle.evaluate("(one) => one.dispatchEvent(new MouseEvent('click', { bubbles: true }))")
        times["click to frame"].append(page.evaluate("window.timed"))
        in_server, in_page = (1000 * (now - then) for then, now in zip(before, cpu_seconds(), strict=True))
        times["CPU time of the server"].append(in_server)
        times["CPU time of the page"].append(in_page)
        times["CPU time of both"].append(in_server + in_page)
        largest = max(largest, (page.locator("svg.graph [id]").count(), page.url))
    return times, largest[1]


def spread(milliseconds: list[float]) -> str:
    high = statistics.quantiles(milliseconds, n=20)[-1]
    return f"median {statistics.median(milliseconds):.0f} ms, 95th percentile {high:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?", type=Path, help="a large graph (default: a generated one)")
    parser.add_argument("--rest", type=int, default=0, metavar="MS", help="rest the pointer on each group first")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, chromium_page() as page:
        small, large = Path(directory, "small.mlir"), args.graph or Path(directory, "large.pb")
        small.write_text(executor_layers(100))
        if not args.graph:
            large.write_bytes(training_graph())
        with launched(page, small, Path(directory, "small")) as (baseline, _):
            page.goto("about:blank")
        with launched(page, large, Path(directory, "large")) as (seconds, server):
            print(f"first drawing: {seconds:.2f} s, {seconds / baseline:.1f}× that of a graph of 100 ops")
            page.wait_for_selector("body[data-ready]")
            times, link = open_groups(page, server, args.rest)
            times["the request"] = page.evaluate(REQUEST_TIMES)
            for clock, milliseconds in times.items():
                if len(milliseconds) > 1:
                    print(f"opening {len(milliseconds)} random groups, {clock}: {spread(milliseconds)}")
            page.goto(link)
            page.wait_for_selector("body[data-ready]")
            nodes = page.locator("svg.graph .node, svg.graph .group").count()
            print(f"a frame while panning {nodes} nodes and boxes: {spread(page.evaluate(TIME_PANNING))}")


if __name__ == "__main__":
    main()
