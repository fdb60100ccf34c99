"""The exported file, opened from disk with the network off."""

import base64
import gzip
import re

import pytest
from playwright.sync_api import expect

from dumps import after, function
from passlens.pipeline import open_paths
from passlens.scene.state import ViewState
from passlens.workbench.export import export_html
from passlens.workbench.resolving import view_of
from passlens.workbench.search import search
from viewing import BRIDGE, PLACED, Viewer, layers


@pytest.fixture
def exported(page, tmp_path):
    def exported(path, state=None, **options):
        (tmp_path / "view.html").write_text(
            export_html(open_paths([str(path)]), state or ViewState(), **options), "utf-8"
        )
        page.context.set_offline(True)
        return Viewer(page, (tmp_path / "view.html").as_uri())

    return exported


def test_details_source_and_other_functions(exported, page):
    viewer = exported(PLACED)
    viewer.pick("MatMul")
    viewer.press("s")
    expect(page.locator("#source .current")).to_contain_text("%product =")
    viewer.details.get_by_role("button", name="tf.Square").click()
    expect(viewer.selected).to_contain_text("Square")
    viewer.find("floor", "tf.Floor")
    expect(viewer.selected).to_contain_text("Floor")
    viewer.click("Share")
    expect(page.locator("#share")).to_contain_text("4 of 4 functions")


def test_search_agrees_with_the_servers(exported, page):
    exported(PLACED)
    scene = view_of(open_paths([str(PLACED)]), ViewState())
    for query in (
        "device:GPU -op:launch",
        "op:/^tf.S/",
        "type:8x8 fn:main",
        '"shared_name = " tanh|var',
        "images",
        "unplaced",
        "/gpu:0",
    ):
        page.get_by_role("combobox", name="Search").fill(query)
        total = search(scene, query)["total"]
        assert total
        expect(page.locator("#match-count")).to_have_text(str(total))


def test_an_op_in_a_closed_box_is_found(exported, page, tmp_path):
    (tmp_path / "layers.mlir").write_text(layers(120))
    viewer = exported(tmp_path / "layers.mlir")
    viewer.find("layer_70/step_7", "tf.Tanh")
    expect(page.locator(".pane .group.closed.selected")).to_have_count(1)


def test_the_call_graph_leads_to_every_function_and_back(exported, page):
    viewer = exported(PLACED, ViewState(show="calls"))
    viewer.node("main").click()
    expect(viewer.node("MatMul")).to_be_visible()
    viewer.press("a")
    expect(page.locator("#pick-function")).to_have_text("Call graph")


def test_a_focus_view_can_be_left(exported, page):
    viewer = exported(PLACED, ViewState(focus="inputs", of="4.13"))
    expect(viewer.node("Tanh")).to_have_count(0)
    viewer.click("Show the whole graph")
    expect(viewer.node("Tanh")).to_have_count(1)


def test_a_selected_box_stays_selected_and_does_not_look_as_if_it_opened(exported, page, tmp_path):
    (tmp_path / "layers.mlir").write_text(layers(120))
    scene = view_of(open_paths([str(tmp_path / "layers.mlir")]), ViewState()).scene
    box = next(group for group in scene.groups if not group.is_open)
    viewer = exported(tmp_path / "layers.mlir", ViewState(sel=box.key))
    expect(viewer.selected).to_have_id(box.id)
    expect(page.locator("#toast")).to_be_empty()
    expect(viewer.selected.locator(".toggle")).to_be_attached()
    expect(viewer.selected.locator(".toggle")).to_be_hidden()


def test_an_open_table_is_in_the_file(exported, page):
    viewer = exported(PLACED, ViewState(table="transfers"))
    page.get_by_role("region", name="Transfers").get_by_role("button", name="tf.Square").click()
    viewer.expect_subject("tf.Square")


def test_a_pipeline_holds_the_passes_that_fit(exported, page):
    viewer = exported(BRIDGE, limit=(1 << 20) + 300_000)
    expect(page.locator("#pass-list .name").first).to_be_visible()
    held = page.locator("#pass-list .pass:enabled .name").count()
    assert 2 < held < 30
    rows = open_paths([str(BRIDGE)]).runs.all
    expect(page.locator("#pass-count")).to_contain_text(f"/{len(rows)} changed")
    viewer.find("op:Relu", "tf.Relu")
    viewer.press(",")
    expect(page.locator("#summary button").first).to_be_visible()
    viewer.expect_subject("tf.Relu")
    viewer.click("Share")
    expect(page.locator("#share")).to_contain_text(f"holds {held - 1} of the")
    expect(page.locator("#share")).to_contain_text("the rest would not fit")


def unpacked(html):
    bundles = re.findall(r'"(H4sI[\w+/=]+)"', html)
    assert bundles
    return html + "".join(gzip.decompress(base64.b64decode(bundle)).decode() for bundle in bundles)


@pytest.mark.parametrize("given", [["one.mlir"], ["one.mlir", "two.mlir"], ["a.log"], ["a.log", "b.log", "one.mlir"]])
def test_it_does_not_tell_where_the_input_lay(site, client, upload, tmp_path, given):
    folder = tmp_path / "private_folder"
    folder.mkdir()
    for name in given:
        ir = function("f", "t.a", f"t.{name}")
        (folder / name).write_text(after("A", function("f")) + after("B", ir) if name.endswith("log") else ir + "}")
    paths = [folder / name for name in given]
    url = upload(*paths)
    for html in (client.get(f"{url}.html").text, export_html(open_paths(list(map(str, paths))), ViewState())):
        text = unpacked(html)
        assert "t.a" in text
        assert not [secret for secret in ("private_folder", site.token, url.removeprefix("/v/")) if secret in text]


def test_it_holds_no_other_chunk_and_names_no_other_file(tmp_path):
    (tmp_path / "test.mlir").write_text(function("f", "t.shown") + "// -----\n" + function("secret_f", "t.secret_op"))
    (tmp_path / "secret_plans.txt").write_text("no IR")
    document = open_paths([str(tmp_path)])
    text = unpacked(export_html(document, ViewState()))
    assert document.skipped
    assert "t.shown" in text
    assert "secret_" not in text


def test_a_search_marks_an_op_wherever_it_shows(exported, page, tmp_path):
    (tmp_path / "twice.mlir").write_text(
        """func.func @main(%x: f32) -> f32 {
          %c = arith.constant 2.0 : f32
          %a = arith.addf %x, %c : f32
          %b = arith.mulf %a, %c : f32
          return %b : f32
        }"""
    )
    exported(tmp_path / "twice.mlir")
    page.get_by_role("combobox", name="Search").fill("op:constant")
    expect(page.locator(".pane .badge.match")).to_have_count(2)
