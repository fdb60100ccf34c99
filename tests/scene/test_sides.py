"""One drawing serves both sides of a diff, and must be true of each."""

import honesty
from passlens.output.drawing import draw
from passlens.scene.view import unfold
from scenes import F32, changed, function, named, op, scene_of

CALLEES = f"""
func.func @f(%p: {F32}, %q: {F32}) -> {F32} {{
  {op("%s", "tf.Div", "%p", "%q")}
  return %s : {F32}
}}
func.func @g(%p: {F32}, %q: {F32}) -> {F32} {{
  return %p : {F32}
}}"""


def calling(*calls):
    lines = [f"%r{n} = func.call {call} : ({F32}, {F32}) -> {F32}" for n, call in enumerate(calls)]
    return function(op("%y", "tf.Neg", "%x"), *lines, result="%r0" if calls else "%y") + CALLEES


def opened(*texts):
    scene, _ = unfold(scene_of(*texts, fn="main"), "all")
    honesty.check(scene)
    return scene


def edges_on(side, scene):
    return {(edge.source.face.title, edge.target.face.title) for edge in scene.edges if edge.side in ("", side)}


def chain(*devices):
    names = zip("xabc", "abc", devices, strict=False)
    lines = [op(f"%{new}", f"tf.{new.upper()}", f"%{old}", attributes=f'device = "/{at}"') for old, new, at in names]
    return function(*lines, result="%c")


def test_the_callee_of_a_removed_call_is_on_the_earlier_side_alone():
    scene = opened(calling("@f(%x, %y)"), calling())
    assert "only-before" in named(scene, "Div").classes
    assert edges_on("after", scene) == {("%x", "Neg"), ("Neg", "return")}
    assert {("%x", "%p"), ("Neg", "%q")} <= edges_on("before", scene)


def test_swapped_operands_lead_to_each_sides_own_arguments():
    scene = opened(calling("@f(%x, %y)"), calling("@f(%y, %x)"))
    wired = {side: {edge for edge in edges_on(side, scene) if edge[1] in ("%p", "%q")} for side in ("before", "after")}
    assert wired == {"before": {("%x", "%p"), ("Neg", "%q")}, "after": {("Neg", "%p"), ("%x", "%q")}}


def test_a_call_that_changed_its_callee_names_both_and_opens_neither():
    call = named(opened(calling("@f(%x, %y)"), calling("@g(%x, %y)")), "call")
    assert "@f → @g" in call.face.lines
    assert not call.branch.is_group


def test_each_side_has_its_own_crossings_legend_and_transfers():
    scene = scene_of(chain("cpu:0", "cpu:0", "gpu:0"), chain("cpu:0", "gpu:0", "gpu:0"))
    classes = {edge.source.face.title: edge.classes for edge in scene.edges}
    assert (classes["A"], classes["B"]) == (["data", "crossing", "newly"], ["data", "was-crossing"])
    for side, counts, user in (("before", [2, 1, 1], "tf.C"), ("after", [1, 2, 1], "tf.B")):
        assert [entry.count for entry in scene.legend(side)] == counts
        assert [link.target.op.name for row in scene.transfers(side) for link, _ in row.edges] == [user]


def test_a_changed_constant_shows_both_values():
    text = function(
        '%k = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>',
        f'%y = "tf.Sum"(%x, %k) : ({F32}, tensor<i32>) -> {F32}',
        result="%y",
    )
    (badge,) = named(scene_of(text, text.replace("dense<1>", "dense<2>")), "Sum").badges
    assert badge.text == "const 1 → 2"


def test_a_removed_edge_and_an_added_one_make_no_path():
    def graph(into_b, into_c):
        return f'node {{name: "a" op: "A"}} node {{name: "b" op: "B" {into_b}}} node {{name: "c" op: "C" {into_c}}}'

    scene = scene_of(graph('input: "a"', ""), graph("", 'input: "b"'), focus="path", of="a", to="c")
    assert [element.key for element in scene.elements] == ["a", "c"]
    assert any("No path" in note for note in scene.notes)


def test_a_dot_file_hides_what_only_the_other_side_has():
    scene = scene_of(calling("@f(%x, %y)"), calling())
    lines = {side: draw(changed(scene, side=side).scene).dot().split("\n") for side in ("before", "after")}
    hidden = {side: any("@f" in line and "invis" in line for line in found) for side, found in lines.items()}
    assert hidden == {"before": False, "after": True}


def test_a_selection_tells_two_calls_of_one_function_apart():
    scene = opened(calling("@f(%x, %y)", "@f(%y, %x)"))
    copies = [element for element in scene.elements if element.face.title == "Div"]
    assert len(copies) == 2
    for copy in copies:
        assert changed(scene, sel=copy.key, call=copy.parent.branch.key).selected == copy.id


def test_a_badge_that_changed_device_keeps_its_earlier_colour():
    text = function(op("%k", "tf.Const", attributes='device = "/cpu:0"'), op("%y", "tf.Mul", "%x", "%k"), result="%y")
    scene = scene_of(text, text.replace("cpu", "gpu"))
    (badge,) = named(scene, "Mul").badges
    assert badge.earlier_colour == scene.colouring.css("/device:CPU:0") != badge.classes[0]
