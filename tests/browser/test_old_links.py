"""Links that release 0.1 wrote, in the page."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from passlens.web.site import Site

LOOPS = "/v/4304f5902bfe267cefe50c16e18ecb16"


@pytest.fixture
def site(tmp_path):
    site = Site.open(shutil.copytree(Path(__file__).parents[1] / "compatibility" / "format-1", tmp_path / "store"))
    yield site
    site.scheduler.close()


def test_the_selection_is_in_sight_though_the_viewport_was_for_another_layout(server, page):
    page.goto(f"{server.url}{LOOPS}?dump=0&sel=outer/inner/sign/Tanh&at=40,40,2")
    page.wait_for_selector("body[data-ready]")
    expect(page.locator("svg.graph .selected")).to_be_in_viewport()

    page.goto(page.url.partition("&at=")[0] + "&at=40,40,2")  # The same from today's page, which names the dump.
    page.wait_for_selector("body[data-ready]")
    expect(page.locator("svg.graph .selected")).not_to_be_in_viewport()
