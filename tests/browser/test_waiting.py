"""A view that takes long says what the server is doing, and can be cancelled."""

import threading

import pytest
from playwright.sync_api import expect

from dumps import after, function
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


def hold(page, question):
    """Keeps the page's requests of one kind from the server. Gives the function that lets them go on."""
    wrap = """question => {
      const [send, gate] = [fetch, new Promise((resolve) => { window.release = resolve; })];
      window.fetch = async (url, options) => {
        if (url.includes(`/${question}?`)) await gate;
        return send(url, options);
      };
    }"""
    page.evaluate(wrap, question)
    return lambda: page.evaluate("release()")


@pytest.fixture
def two_passes(server, page, tmp_path):
    """The viewer at the first of two dumps, in which `b.y` has different keys."""
    text = after("A", function("f", "a.x", "b.y")) + after("B", function("f", "b.y"))
    (tmp_path / "two.log").write_text(text)
    viewer = Viewer(page, f"{server.upload(tmp_path / 'two.log')}?dump=0&q=b.y&source=after")
    expect(page.locator("#match-count")).to_have_text("1")
    return viewer


def test_the_next_match_is_that_of_the_pass_in_view(page, two_passes):
    release = hold(page, "search")
    two_passes.press(".", "n")
    release()
    expect(two_passes.selected).to_contain_text("y")


def test_lines_of_the_pass_before_cannot_be_clicked(page, two_passes):
    row = page.locator(".text-row [data-key]").first
    expect(row).to_have_css("pointer-events", "auto")
    release = hold(page, "lines")
    two_passes.press(".")
    expect(row).to_have_css("pointer-events", "none")
    release()
    expect(row).to_have_css("pointer-events", "auto")


def test_a_move_made_while_going_back_stays_in_the_dump_on_screen(page, two_passes):
    two_passes.press(".")
    two_passes.pick("y")
    shown = two_passes.parameter("dump")
    release = hold(page, "view")
    page.evaluate("history.back()")
    page.wait_for_selector("body.busy")
    page.keyboard.press("i")
    release()
    page.wait_for_url("**focus=inputs**")
    assert two_passes.parameter("dump") == shown


def test_the_address_is_of_what_is_shown_when_going_back_fails(page, two_passes):
    first = two_passes.parameter("dump")
    two_passes.press(".")
    shown = two_passes.parameter("dump")
    page.route("**/view?*", lambda route: route.fulfill(body="cut short"))
    page.wait_for_url("**at=**")
    page.evaluate("history.back()")
    expect(page.locator("#toast")).to_contain_text("does not answer")
    assert two_passes.parameter("dump") == shown
    page.unroute("**/view?*")
    two_passes.click("Try again")
    assert two_passes.parameter("dump") == first


def test_a_path_does_not_start_in_another_pass(two_passes):
    two_passes.pick("y")
    two_passes.press("w")
    expect(two_passes.details).to_contain_text("Cancel the path")
    two_passes.press(".")
    expect(two_passes.details).to_contain_text("Paths…")
