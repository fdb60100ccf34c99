from dataclasses import replace
from pathlib import Path

import pytest

from dumps import graph, opened
from passlens.scene.state import ViewState
from passlens.scene.subject import choose_subject
from passlens.scene.view import build_view, reveal
from scenes import F32, badges, changed, closed_groups, edges, function, named, nesting, op, title, toggled, view_of

HERE = Path(__file__).parent
ISLANDS = HERE / "crossing_islands.mlir"
CALLS = f"""
func.func @main(%x: {F32}) -> {F32} {{
  %r = func.call @step(%x) : ({F32}) -> {F32}
  return %r : {F32}
}}
{function(op("%s", "tf.Neg", "%x"), name="step", result="%s").replace("%x", "%b")}"""


def around(view, name):
    return view.scene.by_id[named(view, name).parent]


def test_edges_run_from_real_producer_to_real_consumer():
    assert edges(view_of(ISLANDS)) == {
        *[("%x", "Sin"), ("Sin", "Cos"), ("%x", "Exp"), ("Exp", "Log"), ("Cos", "Mul"), ("Log", "Mul")],
        ("Mul", "return"),
        ("island #1", "island #2", "control"),
        ("island #1", "Mul", "control"),
        ("island #2", "Mul", "control"),
    }


def test_a_one_op_island_is_its_op_and_a_larger_one_a_box_that_closes():
    view = view_of(ISLANDS)
    assert named(view, "Mul").island
    assert nesting(view, "Mul") == []
    (card,) = closed_groups(toggled(view, around(view, "Sin")))
    assert (card.label.left, card.label.right) == ("2 ops", "2 devices")
    assert [count for _, count in card.label.mix] == [1, 1]


def test_an_island_says_how_many_of_its_ops_are_unplaced():
    steps = (
        op("%a", "tf.Abs", "%x", attributes='device = "/cpu:0"'),
        op("%b", "tf.Neg", "%a"),
        op("%c", "tf.Exp", "%b"),
    )
    view = view_of(
        function(
            "tf_executor.graph {", "%k = tf_executor.island {", *steps, "tf_executor.yield }", "tf_executor.fetch }"
        )
    )
    for one in (view, toggled(view, named(view, "island"))):
        assert (named(one, "island").label.left, named(one, "island").label.right) == ("3 ops", "CPU:0, 2 unplaced")


def test_ids_stay_the_same_when_a_group_opens_or_closes():
    view = view_of(ISLANDS)
    closed = toggled(view, around(view, "Sin"))
    gone = {named(view, "Sin").id, named(view, "Cos").id}
    assert set(closed.scene.by_id) == set(view.scene.by_id) - gone
    kept = {edge.id for edge in view.scene.edges if not gone & {edge.source, edge.target}}
    assert kept and kept <= {edge.id for edge in closed.scene.edges}
    assert changed(closed, closed=()).scene == view.scene


def test_hidden_control_edges_are_counted():
    scene = view_of(ISLANDS, control="hide").scene
    assert {edge.kind for edge in scene.edges} == {"data"}
    assert scene.control_edges == 3


def test_crossings_and_the_legend():
    view = view_of(ISLANDS)
    crossing = {(title(view, edge.source), title(view, edge.target)) for edge in view.scene.edges if edge.crossing}
    assert crossing == {("Sin", "Cos"), ("Exp", "Log"), ("Cos", "Mul")}
    summary = view.scene.summary
    assert [(entry.label, entry.count) for entry in summary.legend] == [("CPU:0", 3), ("GPU:0", 2), ("unplaced", 1)]
    assert [(row.count, len(row.edges), row.bytes) for row in summary.transfers] == [(2, 2, 8), (1, 1, 4)]


def test_two_names_of_one_device_are_one_entry_of_the_legend():
    lines = [
        op(f"%v{n}", "tf.Abs", "%x", attributes=f'device = "{at}"') for n, at in enumerate(("/cpu:1", "/job:l/cpu:1"))
    ]
    assert [entry.count for entry in view_of(function(*lines)).scene.summary.legend] == [2, 1]


def test_grouping_by_device_nests_devices_in_jobs_and_tasks():
    view = view_of(function(op("%a", "tf.Abs", "%x", attributes='device = "/job:w/task:1/gpu:0"')), group="device")
    assert nesting(view, "Abs") == ["job w", "task 1", "GPU:0"]


def test_with_no_placement_colours_show_kinds_and_a_note_says_so():
    scene = view_of(function(op("%a", "tf.MatMul", "%x", "%x"))).scene
    assert scene.colouring == "kind"
    assert "No op is placed" in scene.notes[0]


def test_a_device_keeps_its_colour_when_others_come_and_when_the_placer_completes_its_name():
    def colour(*devices):
        lines = [op(f"%v{n}", f"tf.Op{n}", "%x", attributes=f'device = "{one}"') for n, one in enumerate(devices)]
        return named(view_of(function(*lines)), "Op0").label.colour

    assert colour("/gpu:1") == colour("/job:localhost/replica:0/task:0/device:GPU:1", "/cpu:0", "/gpu:0", "/gpu:1")


def test_recursion_opens_one_level_at_a_time():
    view = view_of(function(f"%r = func.call @main(%x) : ({F32}) -> {F32}", result="%r"))
    for depth in range(4):
        (call,) = closed_groups(view)
        assert len(list(view.scene.ancestors(call.id))) == depth
        view = toggled(view, call)


def test_the_call_graph_and_the_way_from_it_to_an_op():
    view = view_of(CALLS, show="calls")
    assert edges(view) == {("main", "step")}
    neg = next(one for one in view.subject.module.operations if one.name == "tf.Neg")
    state = reveal(view.subject, view.state, view.subject.key(neg))
    assert (state.show, state.fn) == ("graph", "step")


def test_an_op_of_an_open_call_is_revealed_in_place():
    view = view_of(CALLS)
    assert reveal(view.subject, view.state, named(view, "Neg").op).fn == "main"


def test_a_missing_callee_is_named_on_its_call():
    call = named(view_of(HERE.parent / "graphdef" / "missing_function.pbtxt"), "Part")
    assert "@pruned_away is not in this input" in call.label.lines


def test_blocks_are_a_control_flow_graph():
    view = view_of("""
        func.func @main(%start: i32, %p: i1) {
          cf.br ^loop(%start : i32)
        ^loop(%i: i32):
          %next = "a.step"(%i) : (i32) -> i32
          cf.cond_br %p, ^latch, ^done
        ^latch:
          cf.br ^loop(%next : i32)
        ^done:
          return
        }""")
    expected = {("%start", "%i"), ("step", "%i", "back"), ("br", "^loop", "back"), ("cond_br", "^done", "control")}
    assert expected <= edges(view)
    assert named(view, "%i").pin == "top"


def test_clusters_that_are_only_attributes_get_boxes():
    marked = '_tpu_replicate = "c"'
    view = view_of(
        function(
            op("%a", "tf.Abs", "%x", attributes=marked),
            op("%b", "tf.Neg", "%a", attributes=f'{marked}, _xla_outside_compilation = "0"'),
            op("%c", "tf.Exp", "%b"),
        )
    )
    assert nesting(view, "Neg") == ["TPU cluster c", "outside compilation 0"]
    assert nesting(view, "Exp") == []


def test_send_and_recv_are_joined_and_name_their_other_end():
    channel = 'tensor_name = "t", send_device = "/cpu:0", recv_device = "/gpu:0"'
    view = view_of(function(op("%s", "tf._Send", "%x", attributes=channel), op("%r", "tf._Recv", attributes=channel)))
    assert ("_Send", "_Recv", "transfer") in edges(view)
    assert (named(view, "_Send").label.lines, named(view, "_Recv").label.lines) == (("to GPU:0",), ("from CPU:0",))


def test_constants_are_badges_with_their_value_even_across_devices():
    constant = '%c = "tf.Const"() {value = dense<2.5> : tensor<f32>, device = "/cpu:0"} : () -> tensor<f32>'
    user = f'%m = "tf.Mul"(%x, %c) {{device = "/gpu:0"}} : ({F32}, tensor<f32>) -> {F32}'
    view = view_of(function(constant, user, result="%m"))
    (badge,) = named(view, "Mul").badges
    assert (badge.label.title, badge.crossing) == ("const 2.5", True)
    assert view.element_of(view.subject.module.operations[1]) == badge.id


def test_a_launch_shows_the_constants_that_it_only_gives_away():
    constant = '%c = "tf.Const"() {value = dense<2.5> : tensor<f32>} : () -> tensor<f32>'
    launch = f'%l = "tf_device.launch"() ({{ {constant}\ntf_device.return %c : tensor<f32> }}) {{device = "/cpu:0"}}'
    user = f'%m = "tf.Mul"(%x, %l) : ({F32}, tensor<f32>) -> {F32}'
    view = view_of(function(f"{launch} : () -> tensor<f32>", user, result="%m"))
    assert (badges(named(view, "launch")), badges(named(view, "Mul"))) == (["gives const 2.5"], ["const 2.5"])


def test_a_value_that_a_whole_box_uses_has_one_edge_and_is_named_on_its_users():
    users = [op(f"%u{n}", f"tf.Op{n}", "%w") for n in range(6)]
    view = view_of(function(op("%w", "tf.Abs", "%x"), '"a.box"() ({', *users, "}) : () -> ()"))
    assert {edge for edge in edges(view) if edge[0] == "Abs"} == {("Abs", "box")}
    (badge,) = named(view, "Op3").badges
    assert (badge.label.title, badge.sources) == ("↳ %w", (named(view, "Abs").id,))
    assert named(view, "Abs").label.lines == ("%w",)


def test_a_read_is_a_badge_on_each_user_and_holds_a_variable_that_is_only_read():
    handle = "tensor<!tf_type.resource<tensor<8xf32>>>"
    lines = [
        f'%v = "tf.VarHandleOp"() {{shared_name = "w"}} : () -> {handle}',
        f'%r = "tf.ReadVariableOp"(%v) : ({handle}) -> {F32}',
        op("%a", "tf.Abs", "%r"),
        op("%b", "tf.Neg", "%r"),
    ]
    view = view_of(function(*lines))
    assert [(badge.label.title, len(badge.ops)) for name in ("Abs", "Neg") for badge in named(view, name).badges] == [
        ("read w", 2)
    ] * 2
    written = view_of(function(*lines, f'"tf.AssignVariableOp"(%v, %a) : ({handle}, {F32}) -> ()'))
    assert named(written, "Neg").badges[0].sources == (named(written, "VarHandleOp").id,)


def test_a_broadcast_constant_is_one_badge():
    constant = "%c = stablehlo.constant dense<0.5> : tensor<f32>"
    filled = f"%b = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<f32>) -> {F32}"
    view = view_of(function(constant, filled, op("%m", "stablehlo.multiply", "%x", "%b"), result="%m"))
    (badge,) = named(view, "multiply").badges
    assert (badge.label.title, len(badge.ops), len(view.scene.nodes)) == ("const 0.5 f32[8]", 2, 3)


def test_partitions_in_plain_files_show_their_transfers_and_join():
    def end(kind, device, inputs=""):
        facts = {"tensor_name": "t", "send_device": "/device:CPU:0", "recv_device": "/device:GPU:0"}
        attributes = "".join(f'attr {{ key: "{key}" value {{ s: "{value}" }} }}' for key, value in facts.items())
        return f'node {{ name: "{kind}" op: "_{kind}" device: "/device:{device}" {inputs} {attributes} }}'

    sender, receiver = 'node { name: "a" op: "A" }' + end("Send", "CPU:0", 'input: "a"'), end("Recv", "GPU:0")
    assert [(row.source, row.target) for row in view_of(sender).scene.summary.transfers] == [("CPU:0", "GPU:0")]
    document = opened({"0": sender, "1": receiver, "2": graph("other")})
    assert document.partitions(0) == [0, 1]
    assert opened({"0": sender, "1": receiver, "2": receiver}).partitions(0) == []
    state = ViewState(dump=0, show="partitions")
    joined = build_view(choose_subject(document, state), state)
    assert edges(joined) == {("A", "_Send"), ("_Send", "_Recv", "transfer")}
    assert nesting(joined, "_Recv") == ["partition GPU:0"]


def test_equal_constants_on_one_op_share_a_badge():
    zeros = [op(f"%c{number}", "tf.Const", attributes="value = dense<0> : tensor<i32>") for number in range(3)]
    text = function(*zeros, op("%y", "tf.Slice", "%x", "%c0", "%c1", "%c2"), result="%y").replace(F32, "tensor<i32>")
    (badge,) = named(view_of(text), "Slice").badges
    assert (badge.label.title, len(badge.ops)) == ("const 0 ×3", 3)


def test_a_control_edge_from_an_argument_is_drawn():
    text = """library { function { signature { name: "f" input_arg { name: "x" type: DT_INT32 } }
      node_def { name: "later" op: "NoOp" input: "^x" } } }"""
    assert ("x", "NoOp", "control") in edges(view_of(text, fn="f"))


def test_the_way_to_a_launch_leads_back_to_the_grouping_that_has_its_box():
    view = view_of(Path(__file__).parents[1] / "browser" / "placed.mlir")
    launch = named(view, "launch")
    state = reveal(view.subject, replace(view.state, group="device"), launch.op)
    assert build_view(view.subject, state).selected == launch.id


@pytest.mark.parametrize("group", ["device", "scope", "source"])
def test_where_a_launch_has_no_box_a_link_to_it_selects_its_first_op(group):
    view = view_of(Path(__file__).parents[1] / "browser" / "placed.mlir")
    key = named(view, "launch").op
    grouped = build_view(view.subject, replace(view.state, group=group, sel=key))
    assert view.subject.find(grouped.scene.by_id[grouped.selected].op).parent is view.subject.find(key)


def test_the_start_and_the_end_of_asynchronous_work_say_what_it_is():
    view = view_of("""HloModule m
      work { p = f32[4] parameter(0)
        ROOT n = f32[4] negate(p) }
      ENTRY main { x = f32[4] parameter(0)
        begun = ((f32[4]), f32[4]) async-start(x), calls=work
        ROOT ended = f32[4] async-done(begun) }""")
    labels = [node.label for node in view.scene.nodes if node.kind == "op"]
    assert [label.prefix + label.title for label in labels] == ["async-start negate", "async-done negate"]
