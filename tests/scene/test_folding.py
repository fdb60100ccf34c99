import random
from itertools import product

import pytest

from passlens.scene.folding import sequence
from passlens.scene.folding.open_groups import BUDGET
from passlens.scene.view import build_view
from scenes import F32, badges, changed, closed_groups, edges, function, layers, named, op, subject_of, toggled, view_of


def inside(view, group):
    return [element.label.title for element in view.scene.elements if element.parent == group.id]


def random_chain(count, kinds=50):
    choose = random.Random(2)
    return [op(f"%v{n}", f"tf.Op{choose.randrange(kinds)}", f"%v{n - 1}" if n else "%x") for n in range(count)]


def test_a_graph_that_fits_opens_fully():
    assert closed_groups(view_of(layers(60))) == []


def test_repeated_layers_are_found_without_names_in_any_order_of_the_text():
    first, *lines, last, end, _ = layers(200).split("\n")
    random.Random(1).shuffle(lines)
    view = view_of("\n".join([first, *lines, last, end]))
    repeat = named(view, "200 × MatMul")
    assert (repeat.count, repeat.label.right) == (1200, "4 devices")
    assert len(view.scene.elements) == 3


def test_ops_that_only_an_attribute_tells_apart_do_not_count_as_repeats():
    kinds = ["MatMul", "Add", "Relu"] * 200
    lines = [f'%v{n + 1} = torch.operator "onnx.{kind}"(%v{n}) : (f32) -> f32' for n, kind in enumerate(kinds)]
    assert named(view_of(function(op("%v0", "tf.First", "%x"), *lines, result="%v600")), "200 × MatMul")


def test_parts_follow_tokens_where_the_text_gives_an_order():
    lines, token = ['%t0 = "t.start"() : () -> !stream.timepoint'], "!stream.timepoint"
    lines += [f'%t{n + 1} = "t.op{n * n % 97}"(%t{n}) : ({token}) -> {token}' for n in range(600)]
    scene = view_of(function(*lines)).scene
    assert sum(edge.kind == "control" for edge in scene.edges) == sum(
        edge.uses for edge in scene.edges if edge.kind == "control"
    )


def test_a_fold_is_named_after_the_kernels_that_it_launches():
    kernel = "module @stage { func.func @stage_matmul(%a: f32) -> f32 { return %a : f32 } }"
    lines = [f"%v{n + 1} = flow.dispatch @stage::@stage_matmul(%v{n}) : (f32) -> f32" for n in range(600)]
    assert named(view_of(kernel + function(op("%v0", "tf.First", "%x"), *lines, result="%v600")), "600 × stage_matmul")


def test_name_scopes_come_first_where_there_are_any():
    view = view_of(layers(100, locations=True))
    assert inside(view, named(view, "model"))[::3] == ["#1 to #32: layer_*", "#97 to #100: layer_*"]
    small = view_of(layers(3, locations=True), group="scope")
    assert [group.label.title for group in small.scene.groups] == ["model", "layer_0", "layer_1", "layer_2"]


def test_name_scopes_start_closed_where_that_gives_an_overview():
    assert 0 < len(closed_groups(view_of(layers(30, locations=True)))) <= 30


@pytest.mark.parametrize(("count", "is_folded"), [(25, False), (40, True)])
def test_a_graph_with_a_loop_must_be_larger_for_that(count, is_folded):
    loop = f'%l = "tf.While"(%x) {{cond = @f, body = @f}} : ({F32}) -> {F32}\nreturn'
    view = view_of(layers(count, locations=True).replace("return", loop) + function(name="f"))
    assert view.scene.folded == is_folded


def test_a_graph_with_no_repeats_is_cut_into_parts_that_no_two_titles_confuse():
    view = view_of(function(*random_chain(2000, kinds=6), result="%v1999"))
    parts = [group.label.title for group in closed_groups(view)]
    assert 2 <= len(view.scene.elements) <= 48
    assert sum(group.count for group in closed_groups(view)) == 2001
    assert all(part.startswith("Op") for part in parts)
    assert len(set(parts)) == len(parts)


def test_a_loop_never_hides_in_a_part():
    loop = f'%l = "tf.While"(%v700) {{cond = @f, body = @f}} : ({F32}) -> {F32} loc("decode")'
    lines = random_chain(2000)
    lines[701:702] = [loop, lines[701].replace("(%v700)", "(%l)")]
    view = view_of(function(*lines, result="%v1999") + function(name="f"))
    assert named(view, "while decode").parent is None


def scoped_chain(*stretches):
    """For each stretch a scope, which is None for ops with no name, and its number of ops."""
    scopes = [scope for scope, count in stretches for _ in range(count)]
    names = ["" if scope is None else f' loc("/{scope}/op{number}")' for number, scope in enumerate(scopes)]
    return view_of(function(*map(str.__add__, random_chain(len(names)), names), result=f"%v{len(names) - 1}"))


def test_a_large_scope_never_hides_in_a_part():
    view = scoped_chain(("encoder", 400), ("", 60), ("decoder", 100))
    assert named(view, "encoder").parent is named(view, "decoder").parent is None


def test_ops_with_no_scope_join_the_one_that_encloses_them():
    view = scoped_chain(("encoder/a", 200), ("", 3), ("encoder/b", 100), ("", 1), ("decoder", 300))
    assert (named(view, "encoder").count, named(view, "decoder").count) == (303, 300)
    assert len(view.scene.edges) == len(view.scene.elements) - 1  # None runs back.
    view = toggled(view, named(view, "encoder"))
    assert (named(view, "a").count, named(view, "b").count) == (200, 100)


def test_scopes_that_the_flow_visits_again_and_again_give_way_to_the_layers():
    names = [name for _ in range(60) for name in ("attention", "mlp") for _ in range(4)]
    lines = [
        op(f"%v{n + 1}", f"tf.{name}{n % 4}", f"%v{n}" if n else "%x") + f' loc("{name}/op")'
        for n, name in enumerate(names)
    ]
    assert [group.kind for group in view_of(function(*lines, result="%v480")).scene.groups] == ["repeat"]


def test_a_scope_that_names_nothing_does_not_join_the_two_ends_of_a_model():
    def scopes(end):
        view = scoped_chain((end, 5), ("layer", 300), ("head", 300), (end, 5))
        return {group.label.title for group in view.scene.groups}

    assert (scopes("jvp()"), scopes("embedding")) == ({"layer", "head"}, {"layer", "head", "embedding"})


def test_ops_with_no_name_join_the_scope_that_uses_them():
    assert named(scoped_chain(("encoder", 300), (None, 5), ("decoder", 300)), "decoder").count == 305
    assert named(scoped_chain((None, 500), ("loss", 20)), "loss").count == 20


def test_a_few_arguments_stay_outside_the_folds_that_use_them():
    assert named(scoped_chain((None, 600)), "%x").parent is None
    assert named(scoped_chain(("encoder", 300), ("decoder", 300)), "%x").parent is None


def test_variables_do_not_count_among_them():
    handle = "tensor<!tf_type.resource>"
    uses = "".join(f'"t.use"(%r{n}) : ({handle}) -> () loc("model/layer_0/use")\n' for n in range(8))
    text = layers(100, locations=True).replace("return", f"{uses}return")
    view = view_of(text.replace("(%x", "(" + "".join(f"%r{n}: {handle}, " for n in range(8)) + "%x", 1))
    assert [node.label.title for node in view.scene.nodes if node.op_name == "argument" and not node.parent] == ["%x"]


def test_many_arguments_go_down_to_the_first_scope_that_uses_them():
    uses = [(f"model/layer{'abcdefgh'[n // 60]}", n // 60) for n in range(480)] + [("update", n) for n in range(8)]
    lines = [
        op(f"%v{n + 1}", "tf.Op", f"%v{n}" if n else "%x", f"%w{weight}") + f' loc("{scope}/op")'
        for n, (scope, weight) in enumerate(uses)
    ]
    weights = "".join(f"%w{n}: {F32}, " for n in range(8))
    view = view_of(function(*lines, result="%v488").replace("(%x", f"({weights}%x", 1))
    assert named(view, "layera").parent == named(view, "model").id
    assert [node.label.title for node in view.scene.nodes if node.op_name == "argument"] == []
    assert len(closed_groups(view)) == 9


def test_a_card_leaves_out_the_scope_that_its_box_says():
    lines = [f'{line} loc("/block/step{number}")' for number, line in enumerate(random_chain(4))]
    view = view_of(function(*lines, result="%v3"), group="scope")
    assert [node.label.lines for node in view.scene.nodes if node.parent] == [(f"step{n}",) for n in range(4)]


def test_one_name_with_no_scope_does_not_make_the_others_spell_theirs_out():
    names = ["net/a/relu;net/a/conv", "net/b/conv", "net/c/conv", "output"]
    lines = [f'{line} loc("{name}")' for name, line in zip(names, random_chain(4), strict=True)]
    shown = [line for node in view_of(function(*lines, result="%v3")).scene.nodes for line in node.label.lines]
    assert shown == ["a/relu;a/conv", "b/conv", "c/conv", "output"]


def test_a_repeats_title_has_stars_only_for_the_numbers_that_vary():
    names = [f"{layer}_{block}/inner/op" for block in range(60) for layer in ("conv2d", "norm") for _ in range(4)]
    lines = [op(f"%v{n + 1}", "tf.Op", f"%v{n}" if n else "%x") + f' loc("{name}")' for n, name in enumerate(names)]
    assert named(view_of(function(*lines, result="%v480")), "60 ×").label.title == "60 × conv2d_* … norm_*"


def test_a_call_that_wraps_the_work_of_a_loop_is_open():
    loop = f"""%l = scf.for %i = %n to %n step %n iter_args(%h = %v39) -> {F32} {{
      %c = func.call @layer(%h) : ({F32}) -> {F32}
      scf.yield %c : {F32} }}"""
    small = f"%s = func.call @small(%l) : ({F32}) -> {F32}"
    text = function(*random_chain(40), loop, small, result="%s") + function(name="small")
    view = view_of(text + function(*random_chain(30), name="layer", result="%v29"))
    assert (named(view, "@layer").is_open, named(view, "@small").is_open) == (True, False)


def test_a_selected_op_is_in_sight_even_if_the_links_groups_mean_nothing():
    view = view_of(layers(3000))
    key = view.subject.key(view.subject.module.operations[9002])
    shown = changed(view, sel=key, open=("a-group-of-another-release",))
    assert shown.scene.by_id[shown.selected].op == key
    assert len(shown.scene.elements) < 120


def test_a_link_to_a_fold_that_has_since_changed_a_little_still_opens_it():
    view = view_of(layers(200))
    repeat = named(view, "200 × MatMul")
    older = repeat.key.replace("1200.", "1194.")
    assert older != repeat.key
    assert changed(view, open=(older,)).groups()[repeat.key]


def test_no_view_exceeds_the_budget_and_the_newest_group_stays_open():
    view, evicted = view_of(layers(400)), False
    for _ in range(90):
        group = closed_groups(view)[-1]
        view = toggled(view, group)
        assert len(view.scene.elements) <= BUDGET
        assert view.groups()[group.key]
        evicted = evicted or any("Closed" in note for note in view.scene.notes)
    assert evicted


def test_regions_hundreds_deep_need_no_recursion():
    view = view_of(function('"a.nest"() ({\n' * 300 + op("%a", "tf.Abs", "%x") + "\n}) : () -> ()" * 300))
    deepest = changed(view, sel=view.subject.key(view.subject.module.operations[301]))
    assert len(list(deepest.scene.ancestors(named(deepest, "Abs").id))) == 300


def test_cuts_fall_where_least_crosses():
    assert sequence.cuts(0, 100, 2, lambda gap: 1 if gap == 46 else 5) == [0, 46, 100]


def test_a_diff_folds_what_is_unchanged_and_opens_the_changes():
    view = view_of(layers(300), layers(300, odd=[150]))
    assert (named(view, "Sigmoid").status, named(view, "Tanh").status) == ("added", "removed")
    assert [group.kind for group in closed_groups(view)] == ["unchanged", "unchanged"]
    assert len(view.scene.elements) < 16


def test_closed_groups_of_a_diff_carry_their_counts():
    view = view_of(layers(200), layers(200, odd=range(200)))
    assert sum(dict(group.changes).get("added", 0) for group in closed_groups(view)) == 200


def test_in_a_large_graph_a_read_is_a_badge_and_keeps_its_control_edge():
    nodes = ""
    for n in range(80):
        nodes += f'node {{ name: "v{n}" op: "VarHandleOp" }} node {{ name: "r{n}" op: "ReadVariableOp" input: "v{n}" }}'
        nodes += f'node {{ name: "y{n}" op: "Neg" input: "r{n}" }}\n'
    waits = " ".join(f'input: "^r{n}"' for n in range(80))
    view = view_of(f'{nodes} node {{ name: "end" op: "NoOp" {waits} }}')
    assert [text for node in view.scene.nodes for text in badges(node)] == [f"read v{n}" for n in range(80)]
    assert (edges(view), len(view.scene.edges)) == ({("Neg", "NoOp", "control")}, 80)


def test_a_view_is_the_same_whatever_was_shown_before():
    text = layers(150, locations=True)
    view, choose = view_of(text), random.Random(0)
    for _ in range(12):
        view = toggled(view, choose.choice(view.scene.groups))
        assert view.scene == build_view(subject_of(text + "\n" * choose.randrange(1, 999)), view.state).scene


def test_flat_names_fold_by_their_first_word():
    lines, value = [], "%x"
    for stage, block, layer, step in product(range(3), range(4), ("conv", "bn", "relu"), range(4)):
        name = f"stage{stage}_block{block}_{layer}"
        lines.append(op(f"%{name}{step}", "tf.Op", value) + f' loc("{name}/op")')
        value = f"%{name}{step}"
    view = view_of(function(*lines, result=value))
    assert [group.label.title for group in view.scene.groups] == ["stage0_*", "stage1_*", "stage2_*"]
    inside = toggled(view, named(view, "stage1_*"))
    assert [group.count for group in inside.scene.groups if group.parent] == [4] * 12
