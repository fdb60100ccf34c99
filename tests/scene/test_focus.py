from dataclasses import replace

from passlens.scene.state import ViewState
from passlens.scene.view import build_view
from scenes import F32, changed, edges, function, named, op, titles, view_of

WHILE = f"""
func.func @main(%x: {F32}) -> {F32} {{
  %r = "tf.While"(%x) {{cond = @test, body = @step}} : ({F32}) -> {F32}
  {op("%far", "tf.Far", "%x")}
  return %r : {F32}
}}
{function(op("%t", "tf.Any", "%x"), name="test", result="%t").replace("%x", "%c")}
{function(op("%s", "tf.Neg", "%x"), name="step", result="%s").replace("%x", "%b")}"""
DIAMOND = function(
    op("%a", "tf.A", "%x"), op("%b", "tf.B", "%a"), op("%c", "tf.C", "%x"), op("%d", "tf.D", "%b", "%c"), result="%d"
)


def launch(result, device, *steps):
    last = steps[-1].partition(" ")[0]
    body = "\n".join([*steps, f"tf_device.return {last} : {F32}"])
    return f'{result} = "tf_device.launch"() ({{ {body} }}) {{device = "/{device}"}} : () -> {F32}'


LAUNCHES = function(
    launch("%l0", "cpu:0", op("%a", "tf.A", "%x"), op("%b", "tf.B", "%a")),
    launch("%l1", "cpu:1", op("%c", "tf.C", "%l0")),
    launch("%l2", "cpu:2", op("%d", "tf.D", "%l1")),
    launch("%l3", "cpu:3", op("%e", "tf.E", "%x")),
    result="%l2",
)


def focused(view, focus, start, end=None):
    return changed(view, focus=focus, of=named(view, start).op, to=end and named(view, end).op)


def test_focus_views_keep_what_they_say_and_count_what_leads_out():
    def shown(*focus):
        view = focused(view_of(DIAMOND), *focus)
        return titles(view), len(view.scene.outside)

    assert shown("inputs", "B") == ({"%x", "A", "B"}, 2)
    assert shown("users", "C") == ({"C", "D", "return"}, 2)
    assert shown("path", "D", "A") == ({"A", "B", "D"}, 3)
    assert shown("near", "return") == ({"return", "D", "B", "C"}, 2)


def test_a_launch_stands_for_all_its_ops():
    view = view_of(LAUNCHES)
    assert titles(focused(view, "inputs", "launch on CPU:1")) == {"%x", "A", "B", "C"}
    assert titles(focused(view, "users", "launch on CPU:1")) == {"C", "D", "return"}
    assert titles(focused(view, "near", "launch on CPU:2")) == {"B", "C", "D", "return"}
    path = focused(view, "path", "launch on CPU:0", "launch on CPU:2")
    assert (edges(path), path.scene.notes) == ({("A", "B"), ("B", "C"), ("C", "D")}, ())
    assert "No path" in focused(view, "path", "launch on CPU:3", "launch on CPU:2").scene.notes[0]


def test_a_way_out_leads_to_the_op_itself():
    view = view_of(LAUNCHES)
    (way_out,) = [one for one in focused(view, "users", "C").scene.outside if not one.outgoing]
    assert (way_out.names, way_out.op) == (("tf.B",), named(view, "B").op)


def test_a_set_of_ops_is_shown_alone():
    view = view_of(DIAMOND)
    ops = frozenset(view.subject.find(named(view, name).op) for name in "AD")
    assert titles(build_view(replace(view.subject, chosen=ops), ViewState(focus="lineage"))) == {"A", "D"}


def test_a_focus_on_an_op_of_an_open_callee_goes_to_its_function():
    view = focused(view_of(WHILE), "users", "Neg")
    assert (view.state.fn, titles(view)) == ("step", {"Neg", "return"})


def test_a_path_into_a_callee_leads_to_its_call_and_says_so():
    view = view_of(WHILE)
    view = changed(
        view,
        focus="path",
        of=view.subject.key(view.subject.module.functions["main"].arguments[0]),
        to=named(view, "Neg").op,
    )
    assert {"%x", "Neg"} <= titles(view)
    assert "Far" not in titles(view)
    assert any("lies in @step" in note for note in view.scene.notes)


def test_what_feeds_a_loops_result_includes_its_body_whatever_the_condition_reads():
    loop = f"""%r = "tf.WhileRegion"(%n) ({{ ^bb0(%c: {F32}): "tf.Yield"(%x) : ({F32}) -> () }}, {{
      ^bb0(%b: {F32}): {op("%s", "tf.Sin", "%b")}
      "tf.Yield"(%s) : ({F32}) -> () }}) : ({F32}) -> {F32}"""
    text = function(op("%n", "tf.Neg", "%x"), loop, op("%y", "tf.Cos", "%r"), result="%y")
    for plumbing in ("pins", "written"):
        assert {"Neg", "Sin"} <= titles(focused(view_of(text, plumbing=plumbing), "inputs", "Cos"))
