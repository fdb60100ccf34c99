from pathlib import Path

from dumps import graph, opened
from passlens.scene.view import reveal
from scenes import F32, changed, edges, function, named, nesting, op, scene_of, toggled

HERE = Path(__file__).parent
ISLANDS = HERE / "crossing_islands.mlir"
WHILE = f"""
func.func @main(%x: {F32}) -> {F32} {{
  %r = "tf.While"(%x) {{cond = @test, body = @step}} : ({F32}) -> {F32}
  return %r : {F32}
}}
{function(op("%t", "tf.Less", "%x"), name="test", result="%t").replace("%x", "%c")}
{function(op("%s", "tf.Neg", "%x"), name="step", result="%s").replace("%x", "%b")}"""


def test_edges_run_from_real_producer_to_real_consumer():
    assert edges(scene_of(ISLANDS)) == {
        *((a, b, "data") for a, b in [("%x", "Sin"), ("Sin", "Cos"), ("%x", "Exp"), ("Exp", "Log")]),
        *((a, b, "data") for a, b in [("Cos", "Mul"), ("Log", "Mul"), ("Mul", "return")]),
        ("island", "island", "control"),
        ("island", "Mul", "control"),
    }


def test_a_one_op_island_is_its_op_and_a_larger_one_a_box_that_closes():
    scene = scene_of(ISLANDS)
    assert named(scene, "Mul").face.island
    assert nesting(named(scene, "Mul")) == []
    closed = toggled(scene, named(scene, "Sin").parent)
    (card,) = [element for element in closed.elements if element.kind == "island" and not element.is_open]
    assert (card.face.left, card.face.right, [count for _, count in card.mix]) == ("2 ops", "2 devices", [1, 1])


def test_hidden_control_edges_are_counted():
    scene = scene_of(ISLANDS, control="hide")
    assert {edge.kind for edge in scene.edges} == {"data"}
    assert scene.routing.control_links == 3


def test_crossings_and_the_legend():
    scene = scene_of(ISLANDS)
    assert {(e.source.face.title, e.target.face.title) for e in scene.edges if e.crossing} == {
        ("Sin", "Cos"), ("Exp", "Log"), ("Cos", "Mul"),
    }  # fmt: skip
    assert [(entry.label, entry.count) for entry in scene.legend()] == [("CPU:0", 3), ("GPU:0", 2), ("unplaced", 1)]
    assert [(len(row.edges), row.bytes) for row in scene.transfers()] == [(2, 8), (1, 4)]


def test_grouping_by_device_nests_devices_in_jobs_and_tasks():
    scene = scene_of(function(op("%a", "tf.Abs", "%x", attributes='device = "/job:w/task:1/gpu:0"')), group="device")
    assert nesting(named(scene, "Abs")) == ["job w", "task 1", "GPU:0"]


def test_with_no_placement_colours_show_kinds_and_a_note_says_so():
    scene = scene_of(function(op("%a", "tf.MatMul", "%x", "%x")))
    assert scene.colouring.by == "kind"
    assert "No op is placed" in scene.notes[0]


def test_a_device_keeps_its_colour_when_others_come_and_when_the_placer_completes_its_name():
    def colour(*devices):
        lines = [op(f"%v{n}", f"tf.Op{n}", "%x", attributes=f'device = "{one}"') for n, one in enumerate(devices)]
        return named(scene_of(function(*lines)), "Op0").classes

    assert colour("/gpu:1") == colour("/job:localhost/replica:0/task:0/device:GPU:1", "/cpu:0", "/gpu:0", "/gpu:1")


def test_v1_loops_and_branches_nest_with_back_edges():
    scene = scene_of(HERE.parent / "graphdef" / "v1_nested_loops.pb")
    assert nesting(named(scene, "Neg")) == [
        "while outer/while_context", "while outer/inner/while_context",
        "if outer/inner/Greater", "false", "if outer/inner/sign/Less", "true",
    ]  # fmt: skip
    assert named(scene, "while outer/inner").face.right == "GPU:0, GPU:1"
    assert {edge for edge in edges(scene) if edge[2] == "back"} == {("NextIteration", "Merge", "back")}


def test_a_functional_loop_opens_in_place_with_its_arguments_wired():
    scene = scene_of(WHILE)
    assert (nesting(named(scene, "Less")), nesting(named(scene, "Neg"))) == (["while", "cond"], ["while", "body"])
    assert {
        ("%x", "%c", "data"),
        ("%c", "%b", "data"),
        ("return", "cond", "back"),
        ("While", "return", "data"),
    } <= edges(scene)
    assert edges(toggled(scene, named(scene, "while"))) == {("%x", "While", "data"), ("While", "return", "data")}


def test_recursion_opens_one_level_at_a_time():
    scene = scene_of(function(f"%r = func.call @main(%x) : ({F32}) -> {F32}", result="%r"))
    for depth in range(4):
        (call,) = [element for element in scene.elements if element.branch.is_group and not element.is_open]
        assert len(nesting(call)) == depth
        scene = toggled(scene, call)


def test_the_call_graph_and_the_way_from_it_to_an_op():
    scene = scene_of(WHILE, show="calls")
    assert edges(scene) == {("main", "test", "data"), ("main", "step", "data")}
    neg = next(one for one in scene.subject.module.operations if one.name == "tf.Neg")
    state = reveal(scene.subject, scene.state, scene.subject.key(neg))
    assert (state.show, state.fn) == ("graph", "step")


def test_a_missing_callee_is_named_on_its_call():
    assert (
        "@pruned_away is not in this input"
        in named(scene_of(HERE.parent / "graphdef" / "missing_function.pbtxt"), "Part").face.lines
    )


def test_blocks_are_a_control_flow_graph():
    scene = scene_of("""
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
    expected = {
        ("%start", "%i", "data"),
        ("step", "%i", "back"),
        ("br", "^loop", "back"),
        ("cond_br", "^done", "control"),
    }
    assert expected <= edges(scene)


def test_clusters_that_are_only_attributes_get_boxes():
    marked = '_tpu_replicate = "c"'
    scene = scene_of(
        function(
            op("%a", "tf.Abs", "%x", attributes=marked),
            op("%b", "tf.Neg", "%a", attributes=f'{marked}, _xla_outside_compilation = "0"'),
            op("%c", "tf.Exp", "%b"),
        )
    )
    assert nesting(named(scene, "Neg")) == ["TPU cluster c", "outside compilation 0"]
    assert nesting(named(scene, "Exp")) == []


def test_send_and_recv_are_joined_and_name_their_other_end():
    channel = 'tensor_name = "t", send_device = "/cpu:0", recv_device = "/gpu:0"'
    scene = scene_of(function(op("%s", "tf._Send", "%x", attributes=channel), op("%r", "tf._Recv", attributes=channel)))
    assert ("_Send", "_Recv", "transfer") in edges(scene)
    assert (named(scene, "_Send").face.lines, named(scene, "_Recv").face.lines) == (["to GPU:0"], ["from CPU:0"])


def test_constants_are_badges_with_their_value():
    constant = '%c = "tf.Const"() {value = dense<2.5> : tensor<f32>} : () -> tensor<f32>'
    scene = scene_of(function(constant, f'%m = "tf.Mul"(%x, %c) : ({F32}, tensor<f32>) -> {F32}', result="%m"))
    (badge,) = named(scene, "Mul").badges
    assert badge.text == "const 2.5"
    assert scene.element_of(scene.subject.module.operations[1]) == badge.id


def test_focus_views_keep_what_they_say_and_count_what_leads_out():
    lines = [op("%a", "tf.A", "%x"), op("%b", "tf.B", "%a"), op("%c", "tf.C", "%x"), op("%d", "tf.D", "%b", "%c")]
    scene = scene_of(function(*lines, result="%d"))

    def shown(focus, start, end=None):
        narrowed = changed(scene, focus=focus, of=named(scene, start).key, to=end and named(scene, end).key)
        return {element.face.title for element in narrowed.elements}, len(narrowed.exits)

    assert shown("inputs", "B") == ({"%x", "A", "B"}, 2)
    assert shown("users", "C") == ({"C", "D", "return"}, 2)
    assert shown("path", "D", "A") == ({"A", "B", "D"}, 3)
    assert shown("near", "return") == ({"return", "D", "B", "C"}, 2)


def titles(scene):
    return {element.face.title for element in scene.elements if not element.is_open}


def test_a_focus_on_an_op_of_an_open_callee_goes_to_its_function():
    scene = scene_of(WHILE)
    narrowed = changed(scene, focus="users", of=named(scene, "Neg").key)
    assert (narrowed.state.fn, titles(narrowed)) == ("step", {"Neg", "return"})


def test_a_path_into_a_callee_leads_to_its_call_and_says_so():
    scene = scene_of(WHILE.replace("  return %r", f"{op('%far', 'tf.Far', '%x')}\n  return %r"))
    narrowed = changed(scene, focus="path", of=named(scene, "%x").key, to=named(scene, "Neg").key)
    assert {"%x", "While", "Neg"} <= titles(narrowed)
    assert "Far" not in titles(narrowed)
    assert any("lies in @step" in note for note in narrowed.notes)


def test_what_feeds_a_loops_result_includes_its_body_whatever_the_condition_reads():
    loop = f"""%r = "tf.WhileRegion"(%n) ({{ ^bb0(%c: {F32}): "tf.Yield"(%x) : ({F32}) -> () }}, {{
      ^bb0(%b: {F32}): {op("%s", "tf.Sin", "%b")}
      "tf.Yield"(%s) : ({F32}) -> () }}) : ({F32}) -> {F32}"""
    scene = scene_of(function(op("%n", "tf.Neg", "%x"), loop, op("%y", "tf.Cos", "%r"), result="%y"))
    assert {"Neg", "Sin"} <= titles(changed(scene, focus="inputs", of=named(scene, "Cos").key))


def test_a_loop_names_the_devices_of_all_that_it_calls():
    inner = function(op("%e", "tf.Exp", "%x", attributes='device = "/gpu:1"'), name="inner", result="%e")
    text = WHILE.replace('"tf.Neg"(%b) {}', '"tf.PartitionedCall"(%b) {f = @inner, device = "/gpu:0"}') + inner
    assert named(scene_of(text), "while").face.right == "GPU:0, GPU:1"


def test_the_branches_of_a_switch_go_by_their_values():
    branch = "{\n scf.yield\n}"
    scene = scene_of(function(f"scf.index_switch %i\ncase 2 {branch}\ncase 5 {branch}\ndefault {branch}"))
    assert {one.face.title for one in scene.elements if one.kind == "branch"} == {"default", "branch 2", "branch 5"}


def test_partitions_in_plain_files_show_their_transfers_and_join():
    def end(kind, device, inputs=""):
        facts = {"tensor_name": "t", "send_device": "/device:CPU:0", "recv_device": "/device:GPU:0"}
        attributes = "".join(f'attr {{ key: "{key}" value {{ s: "{value}" }} }}' for key, value in facts.items())
        return f'node {{ name: "{kind}" op: "_{kind}" device: "/device:{device}" {inputs} {attributes} }}'

    sender, receiver = 'node { name: "a" op: "A" }' + end("Send", "CPU:0", 'input: "a"'), end("Recv", "GPU:0")
    assert [(row.source, row.target) for row in scene_of(sender).transfers()] == [
        (("/device:CPU:0",), ("/device:GPU:0",))
    ]
    assert opened({"0": sender, "1": receiver, "2": graph("other")}).partitions(0) == [0, 1]
    assert opened({"0": sender, "1": receiver, "2": receiver}).partitions(0) == []
