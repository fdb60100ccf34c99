import re
from pathlib import Path

from playwright.sync_api import expect

from viewing import FIXTURES, Viewer

TESTS = Path(__file__).parents[1]


def test_partitions_join_at_their_sends_and_recvs(server, page):
    viewer = Viewer(page, server.upload(TESTS / "pipeline/graph_passes.tar.gz") + "?dump=40")
    transfers, nodes = page.locator(".pane .edge.transfer"), page.locator(".pane .node")
    alone = nodes.count()
    expect(transfers).to_have_count(0)
    viewer.click(re.compile(r"Join \d partitions"))
    expect(transfers.first).to_be_attached()
    assert nodes.count() > alone
    viewer.find("op:/^_Send/", "_Send")
    viewer.fact("Other end").get_by_role("button").click()
    viewer.expect_subject("_Recv")
    viewer.click(re.compile(r"Join \d partitions"))
    expect(nodes).to_have_count(alone)


def test_control_edges_hide_and_stay_counted(server, page):
    viewer = Viewer(page, server.upload(FIXTURES / "islands.mlir"))
    control, data = page.locator(".pane .edge.control"), page.locator(".pane .edge.data")
    expect(control).to_have_count(2)
    kept = data.count()
    viewer.click("2 control edges")
    expect(control).to_have_count(0)
    expect(data).to_have_count(kept)
    viewer.click("2 control edges hidden")
    expect(control).to_have_count(2)


def test_a_stub_with_many_ends_leads_to_each(server, page, tmp_path):
    steps = "".join(f'  %v{n + 1} = "t.step{n}"(%v{n}, %rate) : (f32, vector<2xf32>) -> f32\n' for n in range(40))
    head = 'func.func @main(%v0: f32) -> f32 {\n  %rate = "t.hub"(%v0) : (f32) -> vector<2xf32>\n'
    (tmp_path / "hub.mlir").write_text(f"{head}{steps}  return %v40 : f32\n}}\n")
    viewer = Viewer(page, server.upload(tmp_path / "hub.mlir"))
    stub = page.locator('.pane .stub[data-target*=" "]')
    ends = stub.get_attribute("data-target").split()
    stub.click()
    expect(page.locator("#toast")).to_contain_text(f"The first of {len(ends)} ends")
    visited = []
    for _ in ends:
        expect(viewer.selected).to_be_in_viewport()
        visited.append(viewer.selected.get_attribute("id"))
        viewer.press("ArrowRight")
    assert sorted(visited) == sorted(ends)


def test_a_device_with_only_arguments_counts_those(server, page, tmp_path):
    (tmp_path / "fed.mlir").write_text(
        'func.func @main(%x: f32 {tf.device = "/cpu:0"}) {\n'
        '  "tf.Print"(%x) {device = "/gpu:0"} : (f32) -> ()\n  return\n}\n'
    )
    Viewer(page, server.upload(tmp_path / "fed.mlir"))
    expect(page.locator("#legend button", has_text="CPU")).to_have_text("CPU:01 arg")
    expect(page.locator("#legend button", has_text="GPU").locator(".count")).to_have_text("1")
