"""Back, Forward and a copied link give the very view that was left."""

import random

import pytest
from playwright.sync_api import expect

from viewing import BRIDGE, PLACED, Viewer, layers

SNAPSHOT = """() => {
  const pane = document.querySelector(".pane").getBoundingClientRect();
  const svg = document.querySelector(".pane svg");
  const [box, zoom] = [svg.getBoundingClientRect(), svg.getBoundingClientRect().width / svg.width.baseVal.value];
  const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
  const classes = (one) => [...one.classList].filter((name) => name !== "unlettered").sort();
  const inSight = ({ left, right, top, bottom }) =>
    left < pane.right - 4 && right > pane.left + 4 && top < pane.bottom - 4 && bottom > pane.top + 4;
  return {
    blank: [...svg.querySelectorAll(".unlettered")].filter((one) => inSight(one.getBoundingClientRect())).length,
    centre: [(pane.x + pane.width / 2 - box.x) / zoom, (pane.y + pane.height / 2 - box.y) / zoom],
    zoom,
    title: document.title,
    elements: all(".pane g[data-op], .pane g[data-group]", (one) => `${one.dataset.id} ${classes(one)}`).sort(),
    // Cards never overlap, so only the order of the boxes and of the layers shows.
    boxes: all(".pane .group.open", (one) => one.dataset.id),
    layers: all(".pane svg.graph > g", (one) => one.matches(".edge") ? "e" : one.matches(".open") ? "b" : "c")
      .join("").replace(/(.)\\1+/g, "$1"),
    panes: all(".pane svg", (one) => [...one.classList].sort().join()),
    fields: all("#query, #controls select", (one) => one.value),
    pressed: all("#controls [aria-pressed=true], #legend [aria-pressed=true]", (one) => one.textContent),
    subject: all("#details:not([hidden]) h2", (one) => one.textContent),
  };
}"""
KEYS = ["c", "g", "e", "b", "j", "n", "o", ".", ",", "+", "-", "f", "[", "]", "Enter", "Escape", "Shift+ArrowDown"]
KEYS += ["ArrowUp", "ArrowDown"]


def at_rest(viewer):
    """The address follows the camera once that has rested."""
    viewer.page.wait_for_load_state("networkidle")
    last = None
    while (now := (viewer.page.evaluate("location.href"), viewer.page.evaluate(SNAPSHOT))) != last:
        last = now
        viewer.page.wait_for_timeout(220)
        viewer.settle()
    assert now[1]["blank"] == 0, "nodes in sight have no text"
    return now[1]


def assert_same(one, other):
    assert one["centre"] == pytest.approx(other["centre"], abs=1 + 2 / one["zoom"])
    assert one["zoom"] == pytest.approx(other["zoom"], rel=0.006)
    assert one | {"centre": 0, "zoom": 0} == other | {"centre": 0, "zoom": 0}


@pytest.mark.parametrize(("source", "seed"), [("bridge", 1), ("layers", 5)])
def test_after_a_mix_of_actions(server, page, browser, tmp_path, source, seed):
    (tmp_path / "layers.mlir").write_text(layers(120))
    viewer = Viewer(page, server.upload(BRIDGE if source == "bridge" else tmp_path / "layers.mlir"))
    viewer.find("op:MatMul", "MatMul")
    page.locator("#legend button").first.click()
    page.locator("#canvas").focus()
    entries = {}
    for key in random.Random(seed).choices(KEYS, k=12):
        viewer.press(key)
        view = at_rest(viewer)
        entries[page.evaluate("navigation.currentEntry.index")] = view
    assert len(entries) > 2

    with browser.new_context(viewport=page.viewport_size) as colleague:
        assert_same(at_rest(Viewer(colleague.new_page(), page.evaluate("location.href"))), view)
    for index in [*sorted(entries, reverse=True)[1:], max(entries)]:
        page.evaluate("index => navigation.traverseTo(navigation.entries()[index].key).finished", index)
        assert_same(at_rest(viewer), entries[index])


def test_a_phone_shows_the_selection_of_a_link_from_a_wide_screen(server, page):
    viewer = Viewer(page, server.upload(PLACED))
    viewer.pick("MatMul")
    page.set_viewport_size({"width": 390, "height": 844})
    viewer = Viewer(page, f"{page.url.partition('?')[0]}?sel={viewer.parameter('sel')}&at=0,0,4")
    expect(viewer.selected).to_be_in_viewport()
