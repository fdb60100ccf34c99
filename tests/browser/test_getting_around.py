import re
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from viewing import EXAMPLES, PLACED, Viewer, layers, middle


@pytest.fixture
def large(server, page, tmp_path):
    (tmp_path / "layers.mlir").write_text(layers(120))
    return Viewer(page, server.upload(tmp_path / "layers.mlir"))


@pytest.fixture
def viewer(server, page):
    return Viewer(page, server.upload(PLACED))


def test_a_box_opens_and_closes_under_the_pointer(large, page):
    key = page.locator(".pane .group.closed").first.get_attribute("data-group")
    box = page.locator(f'.pane [data-group="{key}"]')
    corner = box.bounding_box()
    for state in ("open", "closed"):
        page.mouse.click(corner["x"] + 30, corner["y"] + 10)
        expect(box).to_have_class(re.compile(rf"\b{state}\b"))
        assert [box.bounding_box()[side] for side in "xy"] == pytest.approx([corner["x"], corner["y"]], abs=2)


def test_a_box_that_would_open_off_screen_comes_into_sight(large, page):
    key = page.locator(".pane .group.closed").first.get_attribute("data-group")
    box, pane = page.locator(f'.pane [data-group="{key}"]'), page.locator(".pane").bounding_box()
    corner, low = box.bounding_box(), pane["y"] + pane["height"] - 30
    page.mouse.move(corner["x"] + 30, corner["y"] + 10)
    page.mouse.down()
    page.mouse.move(corner["x"] + 30, low, steps=3)
    page.mouse.up()
    page.mouse.click(corner["x"] + 30, low)
    expect(box).to_have_class(re.compile(r"\bopen\b"))
    expect(box).to_be_in_viewport(ratio=0.5)


def test_no_tooltip_covers_a_box_that_has_just_opened(large, page):
    corner = page.locator(".pane .group.closed").first.bounding_box()
    page.mouse.click(corner["x"] + 30, corner["y"] + 10)
    expect(page.locator(".pane .group.open")).to_have_count(1)
    page.wait_for_timeout(900)
    expect(page.locator("#tooltip")).to_be_hidden()
    page.mouse.move(0, 0)
    page.mouse.move(corner["x"] + 32, corner["y"] + 10)
    expect(page.locator("#tooltip")).to_be_visible()


def test_a_click_uses_the_drawing_that_a_resting_pointer_asked_for(large, page):
    card = page.locator(".pane .group.closed").first
    key, asked = card.get_attribute("data-group"), []
    page.on("request", lambda request: "/view?" in request.url and asked.append(request.url))
    with page.expect_response("**/view?*"):
        card.hover()
    card.click()
    expect(page.locator(f'.pane [data-group="{key}"]')).to_have_class(re.compile(r"\bopen\b"))
    assert len(asked) == 1


def test_so_does_a_click_that_selects_the_boxs_op_too(server, page):
    page.goto(server.upload(PLACED))
    key = page.locator(".pane .group.kind-launch").get_attribute("data-group")
    Viewer(page, f"{page.url}&{urlencode({'closed': key})}")
    box, asked = page.locator(f'.pane [data-group="{key}"]'), []
    page.on("request", lambda request: "/view?" in request.url and asked.append(request.url))
    with page.expect_response("**/view?*"):
        box.locator(".handle").hover()
    box.locator(".handle").click()
    expect(box).to_have_class(re.compile(r"\bopen\b.*\bselected\b"))
    assert len(asked) == 1


def test_and_so_does_enter_on_a_group_that_the_cursor_rests_on(large, page):
    asked = []
    page.on("request", lambda request: "/view?" in request.url and asked.append(request.url))
    with page.expect_response("**/view?*"):
        large.press("ArrowDown")
    large.press("Enter")
    expect(large.selected).to_have_class(re.compile(r"\bopen\b"))
    assert len(asked) == 1


def test_a_finger_asks_for_it_as_it_comes_down(large, page):
    card = page.locator(".pane .group.closed").first
    with page.expect_request("**/view?*", timeout=5000) as asked:
        card.dispatch_event("pointerdown", {"pointerType": "touch", "buttons": 1})
    assert urlencode({"open": card.get_attribute("data-group")}) in asked.value.url


def test_what_is_out_of_sight_and_the_edges_are_in_place_once_a_box_has_opened(large, page):
    def drawn():
        expect(page.locator(".pane metadata, .pane .waiting")).to_have_count(0)
        return dict(
            page.locator(".pane svg > g").evaluate_all("(all) => all.map((g) => [g.id, g.attributes.transform.value])")
        )

    page.emulate_media(reduced_motion="no-preference")
    for number in (1, 2, 3):
        large.press("+", "+")
        page.locator(".pane .group.closed .handle").first.dispatch_event("click")
        expect(page.locator(".pane .group.open")).to_have_count(number)
    by_clicks = drawn()
    Viewer(page, page.url)
    assert by_clicks == drawn()


def test_a_drawing_that_came_in_parts_is_the_one_that_its_link_gives(viewer, page):
    def drawn():
        elements = page.locator(".pane svg > g").evaluate_all(
            """(all) => all.map((one) => [
              one.matches(".open") ? 0 : one.matches(".edge") ? 1 : 2, one.id, one.getAttribute("transform"),
              one.textContent, one.dataset.tip,
              Array.from(one.querySelectorAll("path"), (path) => path.getAttribute("d")),
            ])"""
        )
        layers = [layer for layer, *_ in elements]
        assert layers == sorted(layers)
        return elements[: layers.count(0)], sorted(elements)

    page.emulate_media(reduced_motion="reduce")
    for state, place in (("open", 1), ("open", -1), ("closed", 0), ("open", 0)):
        box = page.locator(f".pane .group.{state}").nth(place)
        toggled = page.locator(f'.pane [data-group="{box.get_attribute("data-group")}"]:not(.{state})')
        box.locator(".handle").dispatch_event("click")
        toggled.wait_for(state="attached")
    in_parts = drawn()
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert drawn() == in_parts


def test_reset_gives_the_first_view_back(large, page):
    drawn = page.locator(".pane .node, .pane .group")
    first = drawn.count()
    expect(page.locator("#reset-boxes")).to_be_hidden()
    large.find("layer_77/step_7", "tf.Tanh")
    assert drawn.count() > first
    large.press("r")
    expect(drawn).to_have_count(first)


def test_search_lights_closed_boxes_and_opens_the_way(large, page):
    large.press("/")
    page.keyboard.type("name:layer_77/ op:tanh")
    expect(page.get_by_role("listbox", name="Results").get_by_role("option")).to_contain_text(["layer_77/step_7"])
    expect(page.locator(".pane .group.closed.match")).to_have_count(1)
    large.press("Enter")
    expect(large.selected).to_contain_text("Tanh")
    expect(large.selected).to_be_in_viewport()

    page.go_back()
    expect(large.selected).to_have_count(0)
    page.go_forward()
    expect(large.selected).to_contain_text("Tanh")


def test_source_and_graph_lead_to_each_other(large, page):
    large.press("s")
    large.find("layer_99/step_4", "tf.Exp")
    current = page.locator("#source .current")
    expect(current).to_contain_text('%v995 = "tf.Exp"(%v994)')
    assert page.locator("#source .text-row").count() < 50
    current.get_by_text("%v994").click()
    large.expect_subject("tf.Sub")
    page.locator("#source .text-row", has_text="%v997 =").locator(".gutter").click()
    large.expect_subject("tf.Div")
    page.locator("#source-scroll").press("ArrowDown")
    large.expect_subject("tf.Tanh")


def test_arrow_keys_walk_along_edges(viewer):
    viewer.pick("Relu")
    viewer.press("ArrowUp")
    viewer.expect_subject("tf.MatMul")
    viewer.press("ArrowUp")
    first = viewer.selected.locator(".title").text_content()
    viewer.press("ArrowRight")
    assert {first, viewer.selected.locator(".title").text_content()} == {"tf.Square", "tf.VarHandleOp"}
    viewer.press("ArrowDown")
    viewer.expect_subject("tf.MatMul")


def test_drag_scroll_and_pinch(viewer, page):
    node = viewer.node("MatMul")
    (x, y), width = middle(node), node.bounding_box()["width"]
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 90, y + 40, steps=3)
    page.mouse.up()
    assert middle(node) == pytest.approx((x + 90, y + 40), abs=1)
    expect(viewer.selected).to_have_count(0)

    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.wait_for_url(re.compile("[?&]at="))
    zoomed = node.bounding_box()["width"]
    assert zoomed > width * 1.1
    assert middle(node) == pytest.approx((x + 90, y + 40), abs=2)

    touch = page.context.new_cdp_session(page)
    for kind, spread in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)):
        fingers = [{"x": 300 + side * spread, "y": 400, "id": side + 1} for side in (-1, 1) if spread]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert node.bounding_box()["width"] == pytest.approx(2 * zoomed, rel=0.05)


def test_a_click_from_far_out_goes_closer(server, page, tmp_path):
    (tmp_path / "layers.mlir").write_text(layers(8))
    page.set_viewport_size({"width": 600, "height": 400})
    viewer = Viewer(page, server.upload(tmp_path / "layers.mlir"))
    viewer.press("f", "-", "-")
    expect(page.locator(".pane .very-far")).to_have_count(1)
    viewer.node("Tanh").click()
    viewer.expect_subject("tf.Tanh")
    expect(page.locator("#zoom-reset")).to_have_text("85%")


def test_the_first_view_has_readable_ops_and_a_map_that_names_the_loops(server, page):
    page.set_viewport_size({"width": 1400, "height": 900})
    viewer = Viewer(page, server.upload(EXAMPLES / "v1_nested_loops.pb"))
    expect(viewer.node("MatMul").locator("text.title")).to_be_in_viewport()
    name = page.locator(".box-name", has_text="while inner")
    expect(name).to_have_count(0)

    viewer.click("Large map")
    page.mouse.click(*middle(page.locator("#minimap-holder").locator(name)))
    loop = page.locator(".pane .group.open", has_text="while inner").locator("> .shape")
    expect(loop).to_be_in_viewport(ratio=1)
    assert loop.bounding_box()["height"] > 500

    viewer.click("Large map")
    expect(name).to_have_count(0)
    viewer.press("-", "-", "-", "-")
    expect(page.locator(".pane").locator(name)).to_be_in_viewport()


def test_a_title_that_stays_in_sight_keeps_clear_of_the_loops_condition(server, page):
    Viewer(page, server.upload(EXAMPLES / "v1_nested_loops.pb"))
    condition = page.locator(".pane .pin-header", has_text="i < n")
    page.mouse.move(400, 400)
    page.mouse.wheel(condition.bounding_box()["x"] - 10, 0)
    name = page.locator(".pane .box-name", has_text="while outer")
    expect(name).to_be_in_viewport()
    assert name.bounding_box()["x"] > middle(condition)[0]


def test_a_box_opens_with_all_that_fits_inside(large, page):
    nodes = page.locator(".pane .node")
    large.press("*")
    expect(page.locator("#toast")).to_contain_text("as deep as fits")
    expect(page.locator(".pane .group.closed.kind-scope")).to_have_count(120)

    large.press("r")
    page.locator(".pane .group.closed.kind-repeat").first.dispatch_event("click")
    box = page.locator(".pane .group.open ~ .group.closed.kind-repeat").last
    ops = int(re.search(r"(\d+) ops", box.text_content())[1])
    before = nodes.count()
    box.dispatch_event("click", {"shiftKey": True})
    expect(nodes).to_have_count(before + ops)


def test_a_callee_opens_on_its_own_with_a_way_back(viewer, page):
    viewer.find("op:tf.If", "tf.If")
    viewer.click("Open true @negate")
    expect(page.locator(".pane .node")).to_have_count(3)
    page.get_by_role("navigation", name="Breadcrumbs").get_by_role("button", name="@main").click()
    viewer.expect_subject("tf.If")


def test_picker_and_call_graph_lead_to_functions(viewer, page):
    viewer.press("p")
    page.keyboard.type("unu")
    expect(page.get_by_role("listbox", name="functions").get_by_role("option")).to_have_text(["unused2 ops · line 24"])
    viewer.press("Enter")
    expect(viewer.node("Floor")).to_be_visible()
    viewer.click("Call graph")
    viewer.node("keep").click()
    expect(viewer.node("Identity")).to_be_visible()


def test_focus_views(viewer, page):
    titles = page.locator(".pane .node > .title")
    viewer.pick("Square")
    viewer.click("Paths…")
    viewer.pick("Relu")
    viewer.click("Paths from tf.Square")
    expect(titles).to_have_text(["tf.Square", "tf.MatMul", "tf.Relu"])
    page.locator(".pane .stub", has_text="to tf.If").click()
    viewer.expect_subject("tf.If")
    viewer.pick("Square")
    viewer.press("i")
    expect(titles).to_have_text(["images", "tf.Square"])
    viewer.click("Show the whole graph")
    expect(viewer.node("Tanh")).to_be_attached()


def test_a_variable_lights_its_reads_and_writes(viewer, page):
    viewer.find("op:VarHandleOp", "tf.VarHandleOp")
    expect(viewer.fact("Written by")).to_contain_text("tf.AssignVariableOp")
    expect(page.locator(".pane .node.lit > .title")).to_have_text(["tf.AssignVariableOp"])
    expect(page.locator(".pane .badge.lit .pill")).to_have_text(["read w", "read w"])


def test_hovering_an_edge_shows_its_type(viewer, page):
    edge = page.locator(f'.pane .edge[data-to="{viewer.node("Relu").get_attribute("id")}"]')
    page.mouse.move(*middle(edge))
    expect(page.locator("#tooltip")).to_have_text("%product tensor<4x8xf32>")


def test_the_tour_lists_the_keys_that_the_page_does(viewer, page):
    table = (Path(__file__).parents[2] / "docs/tour.md").read_text("utf-8").partition("## Keys")[2]
    viewer.press("?")
    assert set(page.locator("#help kbd").all_text_contents()) == set(re.findall(r"`(.+?)`", table))


def test_a_signature_leads_past_its_wrapper_to_the_model(server, page):
    viewer = Viewer(page, server.upload(Path(__file__).parents[1] / "graphdef/scale_model.pb") + "?fn=(graph)")
    viewer.click("scale", exact=True)
    assert viewer.parameter("fn") == "__inference_f_10"
    expect(viewer.node("Mul")).to_be_visible()
    viewer.press("p")
    expect(page.get_by_role("listbox", name="functions").get_by_role("option").first).to_contain_text("_f_10scale")
