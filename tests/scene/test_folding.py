import random

from passlens.scene import sequence
from passlens.scene.opening import BUDGET
from scenes import F32, changed, function, layers, named, op, scene_of, toggled


def closed_groups(scene):
    return [element for element in scene.elements if element.branch.is_group and not element.is_open]


def test_a_graph_that_fits_opens_fully():
    assert closed_groups(scene_of(layers(60))) == []


def test_repeated_layers_are_found_without_names_in_any_order_of_the_text():
    first, *lines, last, end, _ = layers(200).split("\n")
    random.Random(1).shuffle(lines)
    scene = scene_of("\n".join([first, *lines, last, end]))
    repeat = named(scene, "200 × MatMul")
    assert (repeat.count, repeat.face.right) == (1200, "4 devices")
    assert len(scene.elements) == 3


def test_name_scopes_come_first_where_there_are_any():
    scene = scene_of(layers(100, locations=True))
    assert [element.face.title for element in named(scene, "model").children] == ["32 × layer_*"] * 3 + ["4 × layer_*"]
    small = scene_of(layers(3, locations=True), group="scope")
    assert [element.face.title for element in small.elements if element.is_open] == [
        "model",
        "layer_0",
        "layer_1",
        "layer_2",
    ]


def test_a_graph_with_no_repeats_is_cut_into_labelled_parts():
    choose = random.Random(2)
    lines = [op(f"%v{n}", f"tf.Op{choose.randrange(50)}", f"%v{n - 1}" if n else "%x") for n in range(2000)]
    scene = scene_of(function(*lines, result="%v1999"))
    assert 2 <= len(scene.elements) <= 48
    assert sum(group.count for group in closed_groups(scene)) == 2001
    assert all(group.face.title.startswith("Op") for group in closed_groups(scene))


def test_a_selected_op_is_in_sight_even_if_the_links_groups_mean_nothing():
    scene = scene_of(layers(3000))
    target = scene.subject.module.operations[9002]
    shown = changed(scene, sel=scene.subject.key(target), open=("a-group-of-another-release",))
    assert [element.item.op for element in shown.elements if element.id == shown.element_of(target)] == [target]
    assert len(shown.elements) < 120


def test_no_view_exceeds_the_budget_and_the_newest_group_stays_open():
    scene, evicted = scene_of(layers(400)), False
    for _ in range(160):
        group = closed_groups(scene)[-1]
        scene = toggled(scene, group)
        assert len(scene.elements) <= BUDGET
        assert group.branch.key in [element.branch.key for element in scene.elements if element.is_open]
        evicted = evicted or any("Closed" in note for note in scene.notes)
    assert evicted


def test_regions_hundreds_deep_need_no_recursion():
    text = function('"a.nest"() ({\n' * 300 + op("%a", "tf.Abs", "%x") + "\n}) : () -> ()" * 300)
    scene = scene_of(text)
    deepest = changed(scene, sel=scene.subject.key(scene.subject.module.operations[301]))
    assert len(list(named(deepest, "Abs").ancestors())) == 300


def test_cuts_fall_where_least_crosses():
    live = [5] * 101
    live[46] = 1
    assert sequence.cuts(0, 100, 2, live) == [0, 46, 100]


def test_a_diff_folds_what_is_unchanged_and_opens_the_changes():
    scene = scene_of(layers(300), layers(300, odd=[150]))
    assert (named(scene, "Sigmoid").status, named(scene, "Tanh").status) == ("added", "removed")
    assert [group.kind for group in closed_groups(scene)] == ["unchanged", "unchanged"]
    assert len(scene.elements) < 16


def test_closed_groups_of_a_diff_carry_their_counts():
    scene = scene_of(layers(200), layers(200, odd=range(200)))
    assert sum(group.changes["added"] for group in closed_groups(scene)) == 200


def test_a_changed_node_says_what_it_was():
    before, after = (
        function(op("%a", "tf.Abs", "%x", attributes=f'device = "/{one}:0"'), result="%a") for one in ("cpu", "gpu")
    )
    node = named(scene_of(before, after), "Abs")
    assert (node.status, node.face.right) == ("changed", "CPU:0 → GPU:0")
    assert node.earlier_colour not in ("", *node.classes)


def test_a_changed_function_attribute_is_drawn():
    before = function(op("%a", "tf.Abs", "%x"))
    scene = scene_of(before, before.replace(f"-> {F32} {{\n", f"-> {F32} attributes {{fast}} {{\n", 1))
    assert [element.face.title for element in scene.elements if element.status] == ["func"]


def test_in_a_large_graph_a_read_is_a_badge_and_keeps_its_control_edge():
    nodes = ""
    for n in range(80):
        nodes += f'node {{ name: "v{n}" op: "VarHandleOp" }} node {{ name: "r{n}" op: "ReadVariableOp" input: "v{n}" }}'
        nodes += f'node {{ name: "y{n}" op: "Neg" input: "r{n}" }}\n'
    waits = " ".join(f'input: "^r{n}"' for n in range(80))
    scene = scene_of(f'{nodes} node {{ name: "end" op: "NoOp" {waits} }}')
    assert [badge.text for element in scene.elements for badge in element.badges] == [f"read v{n}" for n in range(80)]
    assert [(edge.kind, edge.target.face.title) for edge in scene.edges] == [("control", "NoOp")] * 80
