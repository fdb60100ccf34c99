"""What is in sight before anyone has moved the camera, and after a step to the next pass."""

import pytest
from playwright.sync_api import expect

from passlens.workbench.assets import viewer_script
from scenes import function, op
from viewing import EXAMPLES, Viewer, middle

SCREENS = pytest.mark.parametrize("size", [(1400, 900), (390, 800)], ids=["desk", "phone"])


def chain(count, **odd):
    """Ops named Op0, Op1 and so on in one line, which the layout sets in columns. `Op7=1` gives one an attribute."""
    lines = [
        op(f"%v{n}", f"tf.Op{n}", f"%v{n - 1}" if n else "%x", attributes=f"k = {odd.get(f'Op{n}', 0)}")
        for n in range(count)
    ]
    return function(*lines, result=f"%v{count - 1}")


@pytest.fixture
def view(server, page, tmp_path):
    def view(*texts, size=(1400, 900), query=""):
        paths = [tmp_path / f"{number}.mlir" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        page.set_viewport_size({"width": size[0], "height": size[1]})
        return Viewer(page, server.upload(*paths) + query)

    return view


def in_sight(page):
    """The titles of the nodes that are wholly on screen."""
    return page.locator(".pane").evaluate(
        """(pane) => {
          const room = pane.getBoundingClientRect();
          const inside = ({ left, right, top, bottom }) =>
            left >= room.left && right <= room.right && top >= room.top && bottom <= room.bottom;
          return Array.from(pane.querySelectorAll(".node"))
            .filter((node) => inside(node.querySelector(".shape").getBoundingClientRect()))
            .map((node) => (node.querySelector(".title") ?? node).textContent.replace("tf.", ""));
        }"""
    )


def zoom(page):
    return int(page.locator("#zoom-reset").text_content().rstrip("%"))


def test_a_drawing_that_can_be_read_whole_is_shown_whole(view, page):
    view(chain(40))
    assert len(in_sight(page)) == page.locator(".pane .node").count() == 42


@SCREENS
def test_a_larger_one_starts_at_its_beginning_with_25_nodes_that_can_be_read(view, page, size):
    view(chain(400), size=size)
    seen = in_sight(page)
    assert "Op0" in seen
    assert 25 <= len(seen) < 400
    assert zoom(page) >= 60


@pytest.mark.parametrize("name", ["v1_nested_loops.coarsened.mlir", "transformer_placed.launch.mlir"])
@pytest.mark.parametrize("size", [(1400, 900), (1024, 600)], ids=["desk", "laptop"])
def test_a_graph_of_boxes_shows_25_nodes_even_if_that_takes_smaller_type(server, page, name, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    Viewer(page, server.upload(EXAMPLES / name))
    assert len(in_sight(page)) >= 25
    assert zoom(page) >= 60


@SCREENS
def test_a_diff_starts_at_its_first_change_though_a_later_column_has_a_higher_one(view, page, size):
    changes = {f"Op{n}": 1 for n in (12, *range(200, 400, 2))}
    view(chain(400), chain(400, **changes), size=size)
    assert "Op12" in in_sight(page)


@SCREENS
def test_a_diff_starts_at_a_change_that_is_far_from_the_beginning(view, page, size):
    changes = {f"Op{n}": 1 for n in range(300, 400)}
    view(chain(400), chain(400, **changes), size=size)
    assert {name for name in in_sight(page) if name in changes}


def test_a_step_keeps_the_zoom_and_the_place_while_the_drawing_still_fits(view, page):
    viewer = view(chain(13), chain(13, Op1=1), chain(13, Op1=1, Op12=1), query="?dump=1")
    viewer.press("-")
    before, place = zoom(page), middle(viewer.node("Op0"))
    viewer.press(".")
    expect(viewer.node("Op12")).to_contain_class("changed")
    assert zoom(page) == before
    assert middle(viewer.node("Op0")) == pytest.approx(place, abs=2)


def test_a_drawing_that_was_in_sight_whole_stays_so_as_it_grows(view, page):
    viewer = view(chain(9), chain(10), chain(40), query="?dump=1")
    viewer.press(".")
    expect(viewer.node("Op39")).to_be_attached()
    assert len(in_sight(page)) == page.locator(".pane .node").count()


@pytest.mark.parametrize("name", ["adam", "WWWmmm", "注意力"])
def test_from_afar_a_title_is_cut_only_where_its_box_ends(view, page, name):
    lines = [op(f"%v{n}", "tf.Neg", "%x") + f' loc("{scope}/n{n}")' for n, scope in enumerate([name, "other"] * 4)]
    view(function(*lines), query="?group=scope&at=100,100,0.4")
    sign = page.locator(".pane .box-name", has_text=name)
    assert sign.evaluate("(one) => one.scrollWidth <= one.clientWidth", timeout=5000)


def test_the_map_paints_a_group_that_lost_and_gained_ops_as_changed(view, page):
    view(chain(2))
    status = f"(changes) => {viewer_script('viewer/canvas/canvas.js')}.statusOf({{ open: false, changes, badges: [] }})"
    assert page.evaluate(status, {"added": 2, "removed": 0}) == "added"
    assert page.evaluate(status, {"added": 2, "removed": 3}) == "changed"
