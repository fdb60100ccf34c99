"""A link of release 0.1, opened in the page and passed on from there."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from passlens.web.site import Site
from viewing import Viewer

STORE = Path(__file__).parents[1] / "compatibility" / "numbers-0.1"


@pytest.fixture
def site(tmp_path):
    site = Site.open(shutil.copytree(STORE, tmp_path / "store"))
    yield site
    site.scheduler.close()


def test_a_number_of_0_1_opens_its_dump_and_becomes_a_name_that_survives_steps_and_reloads(page, server):
    two_logs = list(json.loads((STORE / "expected.json").read_bytes()))[-1]
    viewer = Viewer(page, f"{server.url}/v/{two_logs}?dump=1")
    expect(page).to_have_title(re.compile("CSE"))
    expect(page).to_have_url(re.compile(r"dump=d[0-9a-f]{10}-16\b"))
    page.reload()
    expect(page).to_have_title(re.compile("CSE"))
    page.goto(f"{server.url}/v/{two_logs}?dump=5")
    viewer.settle()
    expect(page).to_have_title(re.compile("OneShotBufferizePass"))
    page.go_back()
    expect(page).to_have_title(re.compile("CSE"))
