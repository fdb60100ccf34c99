"""A view that takes long says what the server is doing, and can be cancelled."""

import threading

import pytest
from playwright.sync_api import expect

from passlens.activity import activity
from passlens.web import answers
from passlens.web.jobs import FIRST_VIEW
from processes import get
from viewing import PLACED, Viewer


@pytest.fixture
def slow_down(monkeypatch):
    """Gives a function after which views wait, until the function that it gives is called."""
    answer, released = answers._answer, threading.Event()

    def slowly(*args):
        with activity("Reading model.mlir, 40%"):
            released.wait(60)
        return answer(*args)

    yield lambda: monkeypatch.setattr(answers, "_answer", slowly) or released.set
    released.set()


def test_a_slow_first_view(server, page, slow_down):
    link, release = server.upload(PLACED), slow_down()
    page.goto(link, wait_until="commit")
    expect(page.locator("#placard")).to_contain_text("Reading model.mlir, 40%")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#placard")).to_contain_text("cancelled")
    release()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("svg [data-op]").first).to_be_visible()


def test_a_slow_later_view_leaves_the_present_one(server, page, slow_down):
    Viewer(page, server.upload(PLACED))
    slow_down()
    page.keyboard.press("g")
    expect(page.locator("#toast")).to_contain_text("Reading model.mlir, 40%")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#toast")).to_be_hidden()
    expect(page.get_by_label("Group")).to_have_value("structure")


def test_after_a_restart_the_address_bar_of_a_large_upload_opens_without_work(
    server, site, page, tmp_path, monkeypatch
):
    (tmp_path / "large.mlir").write_text(PLACED.read_text() + "// padding\n" * 100_000)
    Viewer(page, f"{server.upload(tmp_path / 'large.mlir')}?group=device")
    address = f"{page.url}&at=1,2,1"
    page.goto("about:blank")
    jobs, run = [], site.scheduler.run
    monkeypatch.setattr(site.scheduler, "run", lambda *args: jobs.append(args[2].key) or run(*args))
    assert ("&fn=main&group=device" in address, "data-op" in get(address)[1]) == (True, True)
    assert [key for key in jobs if FIRST_VIEW in key] == []


def test_so_does_the_address_that_moves_in_the_page_led_to(server, site, page, tmp_path, monkeypatch):
    (tmp_path / "large.mlir").write_text(PLACED.read_text() + "// padding\n" * 100_000)
    viewer = Viewer(page, server.upload(tmp_path / "large.mlir"))
    viewer.press("g")
    page.wait_for_url("**group=**")
    page.locator("svg [data-op]").first.dispatch_event("click")
    with page.expect_request_finished(lambda request: "sel=" in request.url and request.url.count("/") == 4):
        page.evaluate("dispatchEvent(new Event('blur'))")
    address = page.url
    page.goto("about:blank")
    jobs, run = [], site.scheduler.run
    monkeypatch.setattr(site.scheduler, "run", lambda *args: jobs.append(args[2].key) or run(*args))
    assert ("group=" in address, "sel=" in address, "data-op" in get(address)[1]) == (True, True, True)
    assert jobs == []
