"""Syntax that binds, repeats or reorders values. `loops.generic.mlir` is what mlir-opt prints for `loops.mlir`."""

import pytest

from mlir_reading import find, fixture, names, read


def wiring(module):
    """Each op's operands and its blocks' argument types, but for the ops that custom syntax leaves out."""
    ops = [op for op in module.operations if op.name not in ("builtin.module", "affine.yield")]
    return [
        (
            op.name,
            [(ops.index(value.owner), value.index, bool(value.block)) for value in op.operands],
            [len(block.arguments) for region in op.regions for block in region.blocks],
        )
        for op in ops
    ]


def test_custom_syntax_is_wired_as_its_generic_twin():
    custom, generic = fixture("loops"), fixture("loops.generic")
    assert wiring(custom) == wiring(generic)
    assert custom.warnings == []
    for name in ("affine.load", "affine.store", "affine.dma_start"):
        assert dict(find(custom, name).attributes) == dict(find(generic, name).attributes)


def test_a_loop_counter_may_have_a_location():
    module = read('affine.for %i loc("a.py":1:2) = 0 to %n {\n"t.use"(%i) : (index) -> () loc(#l)\n} loc("loop")')
    loop, use = module.operations
    assert (use.operands, loop.location) == (loop.regions[0].blocks[0].arguments, '"loop"')
    assert [value.name for value in loop.operands] == ["%n"]


def test_regions_may_hold_only_ops_that_are_written_without_their_dialect():
    module = read("""emitc.func @f(%a: i32, %c: i1) {
  for %i = %a to %a step %a : i32 {
    call_opaque "g"(%i) : (i32) -> ()
  }
  if %c {
    verbatim "x"
  }
  scope %c {
    verbatim "y"
  }
  return
}""")
    inside = "func for call_opaque if verbatim scope verbatim return"
    assert names(module) == [f"emitc.{name}" for name in inside.split()]
    assert module.warnings == []


@pytest.mark.parametrize("name", ["sdy.all_reduce", "other.all_reduce"])
def test_braces_need_not_hold_attributes(name):
    (op,) = read(f'%r = {name} {{"y", "x":(1)2}} %a : tensor<8xf32>').operations
    assert [value.name for value in op.operands] == ["%a"]
    assert '{"y", "x" : (1)2}' in "".join(op.attributes.values())


def test_a_tfg_node_may_be_named_like_a_builtin_op():
    module = read("tfg.graph #tf_type.version<producer = 1> {\n%r, %ctl = module : () -> (tensor<i32>)\n}")
    assert names(module) == ["tfg.graph", "tfg.module"]


def test_vhlo_functions_are_functions_in_either_syntax():
    module = read("""
        vhlo.func_v1 @custom() -> () {
          "vhlo.return_v1"() : () -> ()
        } {arg_attrs = #vhlo.array_v1<[]>}
        "vhlo.func_v1"() <{sym_name = #vhlo.string_v1<"generic">}> ({ "vhlo.return_v1"() : () -> () }) : () -> ()
    """)
    assert list(module.functions) == ["custom", "generic"]
    assert module.operations[0].attributes == {"function_type": "() -> ()", "arg_attrs": "#vhlo.array_v1<[]>"}


def test_a_use_at_another_type_is_reported():
    module = read('%a = "t.make"() : () -> f32\n"t.use"(%a) : (i32) -> ()')
    assert [(warning.line, warning.message) for warning in module.warnings] == [(2, "%a is used as i32, but is f32")]


@pytest.mark.parametrize("after", ["", " tick(%ck) -> (i8)"])
def test_a_typed_name_before_an_equals_sign_is_an_argument(after):
    module = read(f"x.f @f(in %v : i8, in %ck : i1) {{\n x.stage(%p : i8 = %v){after} {{\n  x.add %p\n }}\n}}")
    _, stage, add = module.operations
    assert [value.name for value in stage.operands] == (["%v", "%ck"] if after else ["%v"])
    assert (add.operands[0].owner, add.operands[0].type) == (stage, "i8")
    assert not module.warnings


def test_arguments_keep_their_locations_and_places():
    text = """func.func @f(%w: i8 {k} loc("params['w']"), %x: i8) {
      affine.for %i loc("i") = 0 to 4 {
        x.with(%y: i8 loc(#loc3)) {
        }
      }
    ^bb1(%z: i8 loc("z")):
      return
    }"""
    blocks = [block for op in read(text).operations for region in op.regions for block in region.blocks]
    arguments = [value for block in blocks for value in block.arguments]
    assert [value.location for value in arguments] == ["\"params['w']\"", None, '"z"', '"i"', "#loc3"]
    assert [value.start for value in arguments] == [text.index(value.name) for value in arguments]
