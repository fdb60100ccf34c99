"""One drawing serves both sides of a diff, and must be true of each."""

import re
from pathlib import Path

import honesty
from passlens.output.drawing import draw
from passlens.plugins.tensorflow.graphdef import read_text
from passlens.scene.state import ViewState
from passlens.scene.subject import Subject
from passlens.scene.view import build_view, reveal, unfold
from scenes import F32, changed, closed_groups, edges, function, layers, named, op, title, titles, toggled, view_of

CALLEES = f"""
func.func @f(%p: {F32}, %q: {F32}) -> {F32} {{
  {op("%t", "tf.Sin", "%p")}
  {op("%s", "tf.Div", "%t", "%q")}
  return %s : {F32}
}}
func.func @g(%p: {F32}, %q: {F32}) -> {F32} {{
  return %p : {F32}
}}"""


def calling(*calls):
    lines = [f"%r{n} = func.call {call} : ({F32}, {F32}) -> {F32}" for n, call in enumerate(calls)]
    return function(op("%y", "tf.Neg", "%x"), *lines, result="%r0" if calls else "%y") + CALLEES


def opened(*texts):
    view, _ = unfold(view_of(*texts, fn="main"), "all")
    honesty.check(view)
    return view


def chain(*devices):
    names = zip("xabc", "abc", devices, strict=False)
    lines = [op(f"%{new}", f"tf.{new.upper()}", f"%{old}", attributes=f'device = "/{at}"') for old, new, at in names]
    return function(*lines, result="%c")


def test_the_callee_of_a_removed_call_is_on_the_earlier_side_alone():
    view = opened(calling("@f(%x, %y)"), calling())
    assert (named(view, "Div").side, named(view, "Div").status) == ("before", "")
    assert edges(view, "after") == {("%x", "Neg"), ("Neg", "return")}
    assert {("%x", "Sin"), ("Neg", "Div")} <= edges(view, "before")


def test_swapped_operands_lead_to_each_sides_own_users():
    view = opened(calling("@f(%x, %y)"), calling("@f(%y, %x)"))
    assert edges(view, "before") - edges(view, "after") == {("%x", "Sin"), ("Neg", "Div")}
    assert edges(view, "after") - edges(view, "before") == {("Neg", "Sin"), ("%x", "Div")}


def test_a_call_that_changed_its_callee_names_both_and_opens_neither():
    view = opened(calling("@f(%x, %y)"), calling("@g(%x, %y)"))
    call = named(view, "call")
    assert "@f → @g" in call.label.lines
    assert [label.lines for label in call.sides] == [("@f",), ("@g",)]
    assert view.scene.groups == ()


def test_each_side_has_its_own_crossings_legend_and_transfers():
    view = view_of(chain("cpu:0", "cpu:0", "gpu:0"), chain("cpu:0", "gpu:0", "gpu:0"))
    crossings = {title(view, edge.source): (edge.crossed, edge.crossing) for edge in view.scene.edges}
    assert (crossings["A"], crossings["B"]) == ((False, True), (True, False))
    for side, counts, user in (("before", [2, 1, 1], "C"), ("after", [1, 2, 1], "B")):
        summary = view.scene.sides[side]
        assert [entry.count for entry in summary.legend] == counts
        assert [row.ops for row in summary.transfers] == [(named(view, user).op,)]


def test_a_changed_node_says_what_it_was_and_each_side_says_only_its_own():
    constant = 'attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: 6 } } }'
    before = 'node { name: "k" op: "Mul" device: "/cpu:0" }'
    dtype = 'attr { key: "dtype" value { type: DT_FLOAT } }'
    after = f'node {{ name: "k" op: "Const" device: "/gpu:0" {dtype} {constant} }}'
    node = named(view_of(before, after), "Const")
    assert (node.status, node.label.right) == ("changed", "CPU:0 → GPU:0")
    assert {"= 6.0", "was Mul"} <= set(node.label.lines)
    earlier, later = node.sides
    assert (earlier.title, earlier.lines, earlier.right) == ("Mul", ("k",), "CPU:0")
    assert (later.title, later.lines, later.right) == ("Const", ("k", "= 6.0"), "GPU:0")
    assert earlier.colour != later.colour


def test_a_closed_group_counts_each_side_by_itself():
    before = layers(200)
    view = view_of(before, "\n".join(line.replace("%n", "%t") for line in before.split("\n") if "tf.Neg" not in line))
    counts = [[int(label.left.split()[0].replace(",", "")) for label in group.sides] for group in closed_groups(view)]
    assert [sum(side) for side in zip(*counts, strict=True)] == [1200, 1000]


def test_a_changed_constant_stays_a_badge_with_both_values():
    text = function(
        '%k = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>',
        f'%y = "tf.Sum"(%x, %k) : ({F32}, tensor<i32>) -> {F32}',
        result="%y",
    )
    (badge,) = named(view_of(text, text.replace("dense<1>", "dense<2>")), "Sum").badges
    assert (badge.status, badge.label.title) == ("changed", "const 1 → 2")
    assert [label.title for label in badge.sides] == ["const 1", "const 2"]


def test_a_removed_edge_and_an_added_one_make_no_path():
    def graph(into_b, into_c):
        return f'node {{name: "a" op: "A"}} node {{name: "b" op: "B" {into_b}}} node {{name: "c" op: "C" {into_c}}}'

    scene = view_of(graph('input: "a"', ""), graph("", 'input: "b"'), focus="path", of="a", to="c").scene
    assert [element.op for element in scene.elements] == ["a", "c"]
    assert any("No path" in note for note in scene.notes)


def test_a_dot_file_hides_what_only_the_other_side_has():
    view = view_of(calling("@f(%x, %y)"), calling())
    lines = {side: draw(changed(view, side=side).scene).dot().split("\n") for side in ("before", "after")}
    hidden = {side: any("@f" in line and "invis" in line for line in found) for side, found in lines.items()}
    assert hidden == {"before": False, "after": True}


def test_a_selection_tells_two_calls_of_one_function_apart():
    view = opened(calling("@f(%x, %y)", "@f(%y, %x)"))
    copies = [node for node in view.scene.nodes if node.label.title == "Div"]
    assert len(copies) == 2
    for copy in copies:
        assert changed(view, sel=copy.op, call=view.scene.by_id[copy.parent].key).selected == copy.id


def test_a_badge_that_changed_device_has_each_sides_colour():
    text = function(op("%k", "tf.Const", attributes='device = "/cpu:0"'), op("%y", "tf.Mul", "%x", "%k"), result="%y")
    view = view_of(text, text.replace("cpu", "gpu"))
    colours = {entry.label: entry.colour for entry in view.scene.summary.legend}
    assert [label.colour for label in named(view, "Mul").badges[0].sides] == [colours["CPU:0"], colours["GPU:0"]]


def test_a_changed_function_attribute_is_drawn():
    before = function(op("%a", "tf.Abs", "%x"))
    view = view_of(before, before.replace(f"-> {F32} {{\n", f"-> {F32} attributes {{fast}} {{\n", 1))
    assert [element.label.title for element in view.scene.elements if element.status] == ["func"]


def test_an_op_that_lost_its_result_does_not_read_as_one_of_unknown_type():
    before = function(op("%y", "t.fill", "%x") + ' loc("a.py":1:1)')
    after = function(f'"t.fill"(%x) : ({F32}) -> () loc("a.py":1:1)')
    assert named(view_of(before, after), "fill").label.left == "f32[8] → no result"


def test_a_constant_that_is_inlined_with_its_user_is_not_marked_as_added():
    work = f"%c = arith.constant dense<2.0> : {F32}", op("%y", "t.scale", "%x", "%c")
    call = f"%y = func.call @f(%x) : ({F32}) -> {F32}"
    before = function(call, result="%y") + function(*work, name="f", result="%y")
    view = view_of(before, function(*work, result="%y"))
    assert not view.subject.diff.added
    assert {badge.status for node in view.scene.nodes for badge in node.badges} == {"moved"}


def test_a_condition_whose_constant_moved_does_not_show_a_renumbered_value_as_a_change():
    def program(name, is_hoisted):
        two, arm = "%c = arith.constant 2 : i32", '%n = "t.count"() : () -> i32\nscf.yield %n : i32'
        first = f'%q = "t.q"() : () -> i1\n%{name} = scf.if %q -> i32 {{\n{arm}\n}} else {{\n{arm}\n}}'
        lines = [first, op("%a", "t.a", "%x"), op("%b", "t.b", "%a")]
        test = f"%p = arith.cmpi sgt, %{name}, %c : i32", "scf.if %p {", op("%y", "t.y", "%b"), "}"
        return function(*([two, *lines] if is_hoisted else [*lines, two]), *test)

    view = view_of(program("k_29", False), program("k_13", True))
    assert [title for title in titles(view) if "> 2" in title] == ["%k_13 > 2"]


def test_all_in_a_new_function_counts_as_added():
    constant = '%k = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>'
    callee = function(constant, f'%y = "tf.Sum"(%x, %k) : ({F32}, tensor<i32>) -> {F32}', result="%y", name="f")
    view = view_of(function(), function(f"%y = func.call @f(%x) : ({F32}) -> {F32}", result="%y") + callee)
    assert [badge.status for badge in named(view, "Sum").badges] == ["added"]
    assert [status for status, _ in named(toggled(view, named(view, "@f")), "@f").changes] == ["added"]


def test_a_closed_box_counts_changes_as_the_list_of_changes_does():
    body = '"t.map"(%x) ({ ^bb0(%a: f32, %b: f32): "t.add"(%a, %b) : (f32, f32) -> () "t.sub"() : () -> () })'
    view = view_of(function(), function(f"{body} : ({F32}) -> ()"))
    (box,) = view.scene.groups
    assert box.changes == (("added", 2),)


def test_an_op_is_marked_when_only_its_reducer_changed():
    text = """HloModule m
combine {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  ROOT c = f32[] add(a, b)
}
ENTRY main {
  x = f32[4] parameter(0)
  y = f32[4] negate(x)
  ROOT out = f32[4] all-reduce(y), to_apply=combine
}"""
    (marked,) = [one for one in view_of(text, text.replace("add(", "maximum(")).scene.elements if one.status]
    assert (marked.label.title, marked.status) == ("all-reduce maximum", "changed")
    assert "was all-reduce add" in marked.label.lines


def test_an_op_can_be_shown_in_a_fusion_that_cannot_be_opened():
    bodies = "".join(f"{name} {{\n p = f32[] parameter(0)\n ROOT r = f32[] {name}(p)\n}}\n" for name in ("sine", "abs"))
    fusions = "a = f32[] fusion(x), kind=kLoop, calls={}\n ROOT b = f32[] fusion(a), kind=kLoop, calls={}"
    texts = (
        f"HloModule m\n{bodies}ENTRY main {{\n x = f32[] parameter(0)\n {fusions.format(*order)}\n}}"
        for order in (("sine", "abs"), ("abs", "sine"))
    )
    view = view_of(*texts)
    assert build_view(view.subject, reveal(view.subject, view.state, "r@sine")).selected


def test_a_loops_variables_keep_their_names_when_a_dump_lists_its_nodes_in_another_order():
    text = (Path(__file__).parents[1] / "graphdef" / "v1_nested_loops.pbtxt").read_text()
    nodes = re.findall(r"(?ms)^node \{.*?^\}\n", text)

    def names(listed):
        view = build_view(Subject(read_text("".join(listed), "graph.pbtxt")[0]), ViewState())
        return {node.op: node.label.title for node in view.scene.nodes if node.pin == "top"}

    assert names(nodes[::-1]) == names(nodes) != {}


def node(name, kind, *inputs):
    return f'node {{ name: "{name}" op: "{kind}" ' + "".join(f'input: "{one}" ' for one in inputs) + "}\n"


def branch_on(*values):
    nodes = [node("p", "Placeholder")]
    for value in values:
        nodes += [
            node(value, "Placeholder"),
            node(f"switch_{value}", "Switch", value, "p"),
            node(f"neg_{value}", "Neg", f"switch_{value}:1"),
            node(f"merge_{value}", "Merge", f"switch_{value}", f"neg_{value}"),
        ]
    return nodes


def test_a_branch_keeps_its_one_condition_when_its_first_switch_goes():
    view = view_of("".join(branch_on("a", "b")), "".join(branch_on("b")))
    (condition,) = [one for one in view.scene.nodes if one.pin == "header"]
    assert (condition.side, condition.status) == ("", "")
    honesty.check(view)


def test_a_branchs_results_keep_their_numbers_when_a_dump_lists_its_nodes_in_another_order():
    def results(nodes):
        return {one.op: one.label.title for one in view_of("".join(nodes)).scene.nodes if one.pin == "bottom"}

    nodes = branch_on("a", "b")
    assert results(nodes[::-1]) == results(nodes) == {"merge_a": "result 0", "merge_b": "result 1"}
