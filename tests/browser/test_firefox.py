"""The main path and an exported file, in Firefox."""

from firefox import ENTER
from processes import run
from viewing import BRIDGE, PLACED


def search_and_step(firefox):
    firefox.expect("body[data-ready] .pane .node")
    firefox.type(f"/op:Relu{ENTER}")
    firefox.expect("#details h2", "tf.Relu")
    before = firefox.evaluate("document.querySelector('#pass-list [aria-current]').textContent")
    firefox.type(",")
    firefox.expect("body:not(.busy) #summary button")
    assert firefox.evaluate("document.querySelector('#pass-list [aria-current]').textContent") != before
    firefox.expect(".pane .selected", "Relu")


def test_upload_select_search_and_source(firefox, server):
    firefox.goto(f"{server.url}/?token={server.token}")
    firefox.choose_file("#file-input", PLACED)
    firefox.expect("body[data-ready] .pane .edge path.line")
    firefox.click(".pane .node", "MatMul")
    firefox.expect("#details h2", "tf.MatMul")
    firefox.expect(".pane .selected", "MatMul")
    firefox.type("s")
    firefox.expect("#source .current", "%product =")
    firefox.type(f"/floor{ENTER}")
    firefox.expect(".pane .selected", "Floor")
    firefox.click("#open-share")
    firefox.expect("#share", "PNG")

    firefox.goto(firefox.evaluate("location.href"))
    firefox.expect(".pane .selected", "Floor")


def test_stepping_through_passes(firefox, server):
    firefox.goto(server.upload(BRIDGE))
    search_and_step(firefox)
    firefox.expect("#details", "History")


def test_an_exported_file(firefox, tmp_path):
    assert run("render", BRIDGE, "-o", tmp_path / "view.html").returncode == 0
    firefox.goto((tmp_path / "view.html").as_uri())
    search_and_step(firefox)
