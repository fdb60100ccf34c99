"""The questions about a sharded JAX program, each answered in at most three actions."""

import pytest
from playwright.sync_api import expect

from viewing import EXAMPLES, Viewer


@pytest.fixture
def viewer(server, page):
    return Viewer(page, server.upload(EXAMPLES / "jax_sharded_train.tar.xz"))


def test_which_fusion_holds_this_dot(viewer, page):
    viewer.find("op:dot train.py:18", "dot.39")
    expect(viewer.fact("In fusion")).to_contain_text("ynn_fusion.1")
    expect(page.locator(".pane .node.selected")).to_contain_text("dot.39")


def test_why_is_this_all_gather_here(viewer, page):
    viewer.click("5 collectives")
    page.get_by_role("region", name="Collectives").get_by_role("button", name="all-gather.4").click()
    expect(viewer.fact("Origin")).to_contain_text("train.py:18")
    expect(viewer.fact("Why")).to_contain_text("from data × – × model to data × – × –")
    viewer.click("Go to the pass that made it")
    expect(page.get_by_role("navigation").get_by_text("spmd-partitioning").first).to_be_visible(timeout=60_000)
    expect(page.locator(".pane .node.selected.added")).to_contain_text("all-gather", timeout=60_000)


def test_what_did_this_line_become(viewer, page):
    viewer.find("train.py:18", "all-gather.4")
    expect(page.locator(".pane .node.selected")).to_contain_text("over model")
