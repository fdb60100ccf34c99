"""Two runs of a compiler side by side."""

import pytest
from playwright.sync_api import expect

from dumps import after, function
from passlens.pipeline import open_paths
from passlens.scene.state import ViewState
from passlens.workbench.export import export_html
from viewing import Viewer


def log(*steps):
    return "".join(after(name, function("main", *(f"t.{op}" for op in ops.split()))) for name, ops in steps)


@pytest.fixture
def logs(tmp_path):
    """Only B tiles. They are alike again after Clean, and part for good at Split, where B adds a gather."""
    (tmp_path / "a.log").write_text(
        log(
            ("Import", "dot"), ("Fuse", "dot relu"), ("Clean", "dot relu"), ("Split", "dot relu"), ("End", "dot relu x")
        )
    )
    (tmp_path / "b.log").write_text(
        log(
            *(("Import", "dot"), ("Fuse", "dot relu"), ("Tile", "tile dot relu"), ("Clean", "dot relu")),
            *(("Split", "dot gather relu"), ("End", "dot gather relu x")),
        )
    )
    return tmp_path / "a.log", tmp_path / "b.log"


def current(page):
    return page.locator("#pass-list [aria-current=step]")


def test_it_opens_at_the_parting_and_steps_both_lanes(server, page, logs):
    viewer = Viewer(page, server.upload(*logs))
    expect(current(page)).to_have_text("Tilethey partonly in B")
    expect(page.locator(".pane .node.added")).to_contain_text("tile")
    viewer.press(".")
    expect(current(page)).to_have_text("Cleanalike again")
    viewer.press(".")
    viewer.click("Side by side")
    viewer = Viewer(page, page.evaluate("location.href"))
    expect(current(page)).to_contain_text("Split")
    assert [pane.get_attribute("data-caption") for pane in page.locator(".pane").all()] == ["Run A", "Run B"]
    viewer.click("In run B, Clean changed the IR")
    expect(page.locator(".pane .node.removed").first).to_contain_text("tile")


def test_a_difference_between_the_ends_leads_to_where_it_arose(server, page, logs):
    viewer = Viewer(page, server.upload(*logs))
    row = page.locator("#ends").get_by_role("row", name="t.gather")
    expect(row.get_by_role("cell")).to_have_text(["t.gather", "0", "1"])
    row.click()
    expect(current(page)).to_contain_text("Split")

    viewer.click("Their ends differ")
    expect(current(page)).to_contain_text("End")
    viewer.pick("gather")
    viewer.click("Where it arose")
    expect(current(page)).to_contain_text("Split")
    viewer.expect_subject("t.gather")


def test_an_export_holds_both_lanes_and_the_ends(page, logs, tmp_path):
    (tmp_path / "view.html").write_text(export_html(open_paths(list(map(str, logs))), ViewState()), "utf-8")
    page.context.set_offline(True)
    viewer = Viewer(page, (tmp_path / "view.html").as_uri())
    expect(current(page)).to_contain_text("Tile")
    viewer.pick("relu")
    viewer.click("Their ends differ")
    expect(page.locator(".pane .node.added")).to_contain_text("gather")
    viewer.expect_subject("t.relu")
