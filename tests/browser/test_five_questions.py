"""The questions that people come with, each answered by clicks and keys."""

import re

import pytest
from playwright.sync_api import expect

from viewing import BRIDGE, EXAMPLES, FIXTURES, PLACED, Viewer, middle


def test_which_device_is_this_op_on_and_what_crosses(server, page):
    viewer = Viewer(page, server.upload(PLACED))
    viewer.pick("MatMul")
    expect(viewer.fact("Device")).to_have_text("/device:GPU:0from its launch")

    viewer.click("3 transfers")
    row = page.get_by_role("row", name="CPU:0 → GPU:0")
    expect(row.get_by_role("cell")).to_have_text(["CPU:0 → GPU:0 (2)", "", "384 B"])
    viewer.press("Escape")
    row.click()
    expect(page.locator(".pane .edge.lit.crossing")).to_have_count(1)
    expect(page.locator(".pane .badge.lit.crossing")).to_contain_text("read w")
    page.get_by_role("region", name="Transfers").get_by_role("button", name="tf.Square").click()
    page.get_by_role("region", name="Transfers").get_by_role("button", name="tf.MatMul").click()
    viewer.expect_subject("tf.MatMul")

    viewer.click("Close the transfers")
    page.get_by_role("group", name="Legend").get_by_role("button", name="GPU:0").click()
    expect(page.locator(".pane .node.lit > .title")).to_have_text(["tf.MatMul", "tf.Relu"])


def test_what_did_coarsening_merge_and_what_holds_the_island_back(server, page):
    viewer = Viewer(page, server.upload(FIXTURES / "islands.mlir", FIXTURES / "islands.coarsened.mlir"))
    expect(page.get_by_role("region", name="Changes")).to_contain_text("3 islands merged into 1")

    viewer.pick("Sin")
    viewer.fact("Inside").get_by_role("button", name="tf_executor.island").click()
    expect(viewer.fact("Holds").get_by_role("button")).to_contain_text(["tf.Exp", "tf.Sin", "tf.AddV2"])
    viewer.fact("Waits for").get_by_role("button").click()
    viewer.expect_subject("tf_executor.ControlTrigger")
    expect(viewer.fact("Waits for")).to_contain_text("tf.Assert")


def test_where_does_this_loop_begin_and_end(server, page):
    viewer = Viewer(page, server.upload(EXAMPLES / "v1_nested_loops.pb"))
    viewer.find("op:LoopCond name:inner", "LoopCond")
    expect(viewer.fact("Control flow")).to_have_text(re.compile(r"loop outer.* › loop .*inner"))

    viewer.press("[")
    expect(viewer.selected).to_have_class(re.compile("kind-while"))
    box = viewer.selected.bounding_box()

    def inside(query, name):
        viewer.find(query, name)
        loop, (x, y) = page.locator(f'.pane [data-group="{key}"] > .shape').bounding_box(), middle(viewer.selected)
        return 0 < x - loop["x"] < box["width"] and 0 < y - loop["y"] < box["height"]

    key = viewer.selected.get_attribute("data-group")
    assert inside("op:Enter name:inner", "Enter")
    assert inside("op:Exit name:inner", "Exit")
    assert not inside("op:LoopCond -name:inner", "LoopCond")


def test_which_pass_moved_my_op(server, page):
    viewer = Viewer(page, server.upload(BRIDGE))
    passes = page.get_by_role("complementary", name="Passes")
    current = passes.locator("[aria-current]")
    expect(current).to_have_text(re.compile("TPURewritePass.*failed"))
    expect(page.locator(".banner.error")).to_contain_text("TPURewritePass failed")

    viewer.find("op:Relu", "tf.Relu")
    viewer.details.get_by_role("button", name="TPUClusterFormationPass").click()
    expect(current).to_contain_text("TPUClusterFormationPass")
    expect(page.get_by_role("region", name="Changes")).to_contain_text(re.compile(r"\d+ ops moved into .*cluster"))
    expect(viewer.selected).to_contain_text("Relu")
    expect(viewer.fact("Inside")).to_contain_text("tf_device.cluster")

    place = middle(viewer.selected.locator(".shape").first)
    viewer.press(",")
    expect(current).not_to_contain_text("TPUClusterFormationPass")
    expect(viewer.selected).to_contain_text("Relu")
    expect(viewer.fact("Inside")).to_have_count(0)
    assert middle(viewer.selected.locator(".shape").first) == pytest.approx(place, abs=2)


def test_can_i_show_exactly_this_to_a_colleague(server, page, tmp_path):
    viewer = Viewer(page, server.upload(PLACED))
    page.get_by_label("Colour").select_option("kind")
    viewer.settle()
    page.locator(".pane .kind-cond > .handle").click()
    viewer.settle()
    viewer.find("relu", "tf.Relu")
    viewer.press("+", "+")
    place, drawn = middle(viewer.selected), page.locator(".pane .node").count()

    viewer.click("Share")
    expect(page.locator("#share")).to_contain_text("This link opens on this machine only")
    link = page.get_by_label("Link to this view").input_value()
    assert server.token not in link
    with page.expect_download() as download:
        page.get_by_role("button", name="Download HTML").click()
    download.value.save_as(tmp_path / "view.html")

    for url in (link, (tmp_path / "view.html").as_uri()):
        page.context.set_offline(url != link)
        theirs = Viewer(page.context.new_page(), url)
        theirs.expect_subject("tf.Relu")
        expect(theirs.page.get_by_label("Colour")).to_have_value("kind")
        expect(theirs.page.get_by_role("combobox", name="Search")).to_have_value("relu")
        expect(theirs.page.locator(".pane .node")).to_have_count(drawn)
        assert middle(theirs.selected) == pytest.approx(place, abs=3)
