"""Cost and a user's values in the page."""

from playwright.sync_api import expect

from viewing import Viewer

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def function(*ops):
    body = "".join(f'  %{at} = arith.{op} %x, %x : tensor<1000xf32> loc("{op}")\n' for at, op in enumerate(ops))
    return f"module {{\n func.func @f(%x: tensor<1000xf32>) {{\n{body}  return\n }}\n}}\n"


def test_a_dropped_file_colours_the_ops_and_stays_in_the_link(page, server, tmp_path):
    (tmp_path / "m.mlir").write_text(function("addf", "mulf"))
    viewer = Viewer(page, f"{server.upload(tmp_path / 'm.mlir')}?token={server.token}")
    page.evaluate(DROP, ["t.csv", "name,time\naddf,41.5\nlost,1\n"])
    expect(viewer.node("addf")).to_contain_text("41.5")
    expect(page.get_by_text("t.csv: 1 of 2 rows matched; not lost").first).to_be_visible()
    expect(page.get_by_role("button", name="Data", exact=True)).to_be_visible()
    viewer = Viewer(page, page.evaluate("location.href"))
    viewer.pick("addf")
    expect(viewer.fact("time")).to_have_text("41.5")


def test_a_tables_row_selects_its_op_and_leaves_the_rest_readable(page, server, tmp_path):
    (tmp_path / "m.mlir").write_text(function("addf", "mulf"))
    viewer = Viewer(page, server.upload(tmp_path / "m.mlir") + "?table=cost")
    page.get_by_role("region", name="Cost").get_by_role("button", name="arith.mulf").click()
    viewer.expect_subject("arith.mulf")
    expect(viewer.node("addf")).to_have_css("opacity", "1")


def test_the_timeline_plots_the_cost_that_colours_the_ops(page, server, tmp_path):
    states = [("A", ["addf", "mulf", "subf"]), ("B", ["addf", "mulf"]), ("C", ["addf"])]
    log = "".join(f"// -----// IR Dump After {name} //----- //\n{function(*ops)}\n" for name, ops in states)
    (tmp_path / "passes.log").write_text(log)
    Viewer(page, server.upload(tmp_path / "passes.log") + "?color=flops")
    expect(page.locator("#plot")).to_contain_text("FLOPs: 3 kFLOP → 1 kFLOP")
