"""The questions about a sharded JAX program, each answered in at most three actions."""

import pytest
from playwright.sync_api import expect

from viewing import EXAMPLES, Viewer


@pytest.fixture
def viewer(server, page):
    return Viewer(page, server.upload(EXAMPLES / "jax_sharded_train.tar.xz"))


def test_which_fusion_holds_this_dot(viewer, page):
    viewer.find("op:dot train.py:18", "dot")
    expect(viewer.fact("In fusion")).to_contain_text("ynn_fusion.1")
    expect(page.locator(".pane .node.selected")).to_contain_text("dot.39")


def test_why_is_this_all_gather_here(viewer, page):
    viewer.click("5 collectives")
    page.get_by_role("region", name="Collectives").get_by_role("button", name="all-gather.4").click()
    expect(viewer.fact("Origin")).to_contain_text("train.py:18")
    expect(viewer.fact("Why")).to_contain_text("from data × – × model to data × – × –")
    viewer.click("Go to the pass that made it")
    expect(page.locator("#pass-list [aria-current=step]")).to_contain_text("spmd-partitioning", timeout=60_000)
    expect(page.locator(".pane .node.selected.added")).to_contain_text("all-gather", timeout=60_000)


def test_what_did_this_line_become(viewer, page):
    viewer.press("/")
    page.keyboard.type("train.py:18")
    results = page.get_by_role("option")
    expect(results.filter(has_text="dot.39")).to_have_count(1)
    results.filter(has_text="all-gather.4").click()
    expect(page.locator(".pane .node.selected")).to_contain_text("over model")
