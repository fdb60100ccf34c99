"""What stays put in a step to another pass."""

from dumps import after
from scenes import function, op

SIDES = ("Left", "Right")


def two_chains(first, second, last="tf.AddV2"):
    """Two chains from one argument that meet again. The text has them in the given order."""
    lines = [
        op(f"%{side}{n}", f"tf.{side}{n}", f"%{side}{n - 1}" if n else "%x")
        for side in (first, second)
        for n in range(3)
    ]
    return function(*lines, op("%sum", last, "%Left2", "%Right2"), result="%sum")


def log(*dumps):
    return "".join(after(f"Pass{number}", dump) for number, dump in enumerate(dumps))


def swapping():
    return log(two_chains(*SIDES, "tf.Sub"), two_chains(*SIDES), two_chains(*SIDES[::-1]))


def nodes(view):
    return {node["name"]: node for node in view["drawing"]["nodes"] if node["side"] != "before"}


def leftmost(view):
    return min(SIDES, key=lambda side: nodes(view)[f"tf.{side}1"]["x"])


def test_a_step_keeps_the_order_from_left_to_right_and_its_link_shows_the_same(asker):
    ask = asker(swapping())
    old, afresh = ask("/view", dump=1).json, ask("/view", dump=2).json
    assert leftmost(afresh) != leftmost(old)
    stepped = ask("/view", dump=1, into=2).json
    assert leftmost(stepped) == leftmost(old)
    assert ask("/view", **dict(stepped["drawing"]["state"])).json["svg"] == stepped["svg"]


def test_a_step_says_where_each_op_was(asker):
    ask = asker(swapping())
    old, new = nodes(ask("/view", dump=1).json), ask("/view", dump=1, into=2).json
    assert {name: new["former"][node["id"]] for name, node in nodes(new).items()} == {
        name: node["id"] for name, node in old.items()
    }
    assert nodes(new)["tf.Left1"]["id"] != old["tf.Left1"]["id"]


def test_a_step_that_moves_nothing_adds_nothing_to_the_link(asker):
    ask = asker(log(two_chains(*SIDES, "tf.Sub"), two_chains(*SIDES), two_chains(*SIDES, "tf.Mul")))
    assert "order" not in dict(ask("/view", dump=1, into=2, order="abcdef").json["drawing"]["state"])


def test_any_text_as_an_order_gives_a_whole_drawing(asker):
    ask = asker(swapping())
    assert nodes(ask("/view", dump=2, order="<é>\0 12").json).keys() == nodes(ask("/view", dump=2).json).keys()
