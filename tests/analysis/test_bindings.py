"""Each loop, branch and call against its definition."""

import pytest

from passlens.analysis.bindings import Bindings
from scenes import subject_of

CALLEES = """
    func.func @one(%p: f32) -> f32 { %u = "t.u"(%p) : (f32) -> f32  return %u : f32 }
    func.func @two(%q: f32) -> f32 { %v = "t.v"(%q) : (f32) -> f32  return %v : f32 }
    func.func @counted(%i: f32, %q: f32) -> f32 { %v = "t.v"(%q) : (f32) -> f32  return %v : f32 }
    func.func @tested(%q: f32) -> (f32, i1) { %v, %go = "t.v"(%q) : (f32) -> (f32, i1)  return %v, %go : f32, i1 }
"""


def passing(text):
    module = subject_of(f"func.func @main(%a: f32, %b: f32, %c: f32, %d: f32) {{\n{text}\nreturn }}{CALLEES}").module
    return module.derived(Bindings).of(module.operations[1])


def generic(name, operands, attributes):
    return f'%r = "{name}"({operands}) {{{attributes}}} : ({", ".join(["f32"] * operands.count("%"))}) -> f32'


CASES = {
    "tf.While": (generic("tf.While", "%a", "cond = @one, body = @two"), "a>p p>q p>r v>p", ""),
    "tf.If": (generic("tf.If", "%c, %a", "then_branch = @one, else_branch = @two"), "a>p a>q u>r v>r", "c"),
    "tf.Case": (generic("tf.Case", "%c, %a", "branches = [@one, @two]"), "a>p a>q u>r v>r", "c"),
    "tf.For": (generic("tf.For", "%b, %c, %d, %a", "body = @counted"), "a>q v>q v>r", "b c d"),
    "tf.TPUPartitionedCall": (generic("tf.TPUPartitionedCall", "%a, %d", "f = @one"), "a>p u>r", "d"),
    "tf.RemoteCall": (generic("tf.RemoteCall", "%d, %a", "f = @one"), "a>p u>r", "d"),
    "tf.XlaCallModule": (generic("tf.XlaCallModule", "%a", "function_list = [@one]"), "", "a"),
    "tfrt.while": (generic("tfrt.while", "%c, %a", "body_fn = @tested"), "a>q v>q v>r", "c"),
    "mlrt.async": (generic("mlrt.async", "%a", "callee = @one"), "a>p", ""),
    "too many operands": (generic("func.call", "%a, %b", "callee = @one"), "u>r", "a b"),
    "scf.for": (
        "%r = scf.for %i = %b to %c step %d iter_args(%x = %a) -> f32 { %n = math.sin %x : f32\n scf.yield %n : f32 }",
        "a>x n>x n>r",
        "b c d",
    ),
    "scf.while": (
        """%r = scf.while (%x = %a) : (f32) -> f32 { %go, %y = "t.test"(%x) : (f32) -> (i1, f32)
             scf.condition(%go) %y : f32
           } do { ^bb0(%z: f32): %n = math.sin %z : f32\n scf.yield %n : f32 }""",
        "a>x y>z y>r n>x",
        "",
    ),
    "scf.forall": (
        """%r = scf.forall (%i) in (%b) shared_outs(%o = %a) -> (f32) {
             scf.forall.in_parallel { "tensor.parallel_insert_slice"(%c, %o, %i) : (f32, f32, index) -> () } }""",
        "a>o tensor.parallel_insert_slice>r",
        "b",
    ),
    "scf.parallel": (
        """%r = scf.parallel (%i) = (%b) to (%c) step (%d) init (%a) -> f32 {
             scf.reduce(%c : f32) { ^bb0(%x: f32, %y: f32): scf.reduce.return %x : f32 } }""",
        "scf.reduce>r a>r",
        "b c d a",
    ),
    "affine.parallel": (
        '%r = affine.parallel (%i) = (0) to (4) reduce ("addf") -> f32 { affine.yield %a : f32 }',
        "a>r",
        "",
    ),
    "old mhlo.if": (
        """%r = "mhlo.if"(%c, %a, %b) ({ ^bb0(%x: f32): "mhlo.return"(%x) : (f32) -> () },
           { ^bb0(%y: f32): "mhlo.return"(%y) : (f32) -> () }) : (f32, f32, f32) -> f32""",
        "a>x b>y x>r y>r",
        "c",
    ),
}


@pytest.mark.parametrize(("text", "bindings", "controls"), CASES.values(), ids=CASES)
def test_values_go_where_the_op_says(text, bindings, controls):
    found = passing(text)
    assert {f"{one.source.name}>{one.target.name}".replace("%", "") for one in found.bindings} == set(bindings.split())
    assert [value.name[1:] for value in found.controls] == controls.split()


def test_a_loop_knows_its_variables_and_which_never_change():
    found = passing("""
        %r:2 = "tf.WhileRegion"(%a, %b) ({ ^bb0(%x: f32, %w: f32):
          %go = "t.test"(%x) : (f32) -> i1
          "tf.Yield"(%go) : (i1) -> ()
        }, { ^bb0(%y: f32, %v: f32):
          %n = "t.step"(%y, %v) : (f32, f32) -> f32
          %same = "tf.Identity"(%v) : (f32) -> f32
          "tf.Yield"(%n, %same) : (f32, f32) -> ()
        }) : (f32, f32) -> (f32, f32)""")
    assert found.condition.name == "%go"
    assert [
        (" ".join(value.name for value in (one.initial, *one.arguments, one.next, one.result)), one.unchanged)
        for one in found.variables
    ] == [("%a %x %y %n %r#0", False), ("%b %w %v %same %r#1", True)]
