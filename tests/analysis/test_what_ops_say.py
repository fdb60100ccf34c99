import pytest

from passlens.analysis.calls import Calls
from passlens.analysis.kinds import kind_of, title_of
from passlens.analysis.names import Names
from passlens.analysis.resources import accesses
from passlens.ir.types import parse_type
from scenes import function, op, subject_of


@pytest.mark.parametrize(
    ("spelling", "short", "size"),
    [
        ("tensor<4x8xf32>", "f32[4×8]", 128),
        ("tensor<?x8xbf16>", "bf16[?×8]", None),
        ("tensor<*xi32>", "i32[*]", None),
        ("tensor<i1>", "i1", 1),
        ("tensor<2xcomplex<f64>>", "complex<f64>[2]", 32),
        ("tensor<!tf_type.resource<tensor<4xf32>>>", "resource", None),
        ("tensor<3x!quant.uniform<i8:f32, 0.5:-3>>", "quant i8[3]", 3),
        ("memref<4xf32, strided<[1], offset: ?>>", "memref f32[4]", 16),
        ("tuple<tensor<2xf32>, tensor<i8>>", "(f32[2], i8)", 9),
        ("tuple<" * 2000 + "f32" + ">" * 2000, "tuple", None),
    ],
)
def test_types_in_short_and_in_bytes(spelling, short, size):
    assert (parse_type(spelling).short, parse_type(spelling).bytes) == (short, size)


def test_quantized_types_are_decoded():
    whole = parse_type("tensor<3x!quant.uniform<u8:f32, 5.0e-01:128>>").quantization
    assert (whole.low, whole.high, whole.axis, whole.scales, whole.zero_points) == (0, 255, None, ("5.0e-01",), (128,))
    per_axis = parse_type("tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.1,0.2:3}>>").quantization
    assert (per_axis.low, per_axis.axis, per_axis.scales, per_axis.zero_points) == (-127, "0", ("0.1", "0.2"), (0, 3))


def test_signature_names_and_the_entry_function():
    module = subject_of("""
        func.func private @helper() { "a.b"() : () -> ()  "a.b"() : () -> ()  return }
        func.func @serve(%a: f32 {tf_saved_model.index_path = ["image"]}, %b: f32) -> f32
            attributes {tf.entry_function = {inputs = "a:0,b:0", outputs = "logits:0"}} { return %a : f32 }
        """).module
    entry, names = module.derived(Calls).entry, module.derived(Names)
    assert entry.name == "serve"
    assert [names.of_argument(argument) for argument in entry.arguments] == ["image", "b:0"]
    assert names.of_results(entry) == ["logits:0"]


@pytest.mark.parametrize(
    ("location", "name"),
    [('fused["MatMul:", "dense/MatMul@forward"]', "dense/MatMul"), ('"model.py":3:4', None), ("#named", "a/b")],
)
def test_node_names_come_from_locations(location, name):
    module = subject_of(
        '#named = loc("a/b"("f.py":1:1))\n' + function(op("%a", "tf.Abs", "%x") + f" loc({location})")
    ).module
    assert module.derived(Names).of(module.operations[1]) == name


def test_a_variables_reads_and_writes_are_followed_into_callees():
    module = subject_of("""
        !r = tensor<!tf_type.resource<tensor<f32>>>
        func.func @main() {
          %v = "tf.VarHandleOp"() {shared_name = "v"} : () -> !r
          %same = "tf.Identity"(%v) : (!r) -> !r
          %x = "tf.ReadVariableOp"(%same) : (!r) -> tensor<f32>
          func.call @store(%v, %x) : (!r, tensor<f32>) -> ()
          return
        }
        func.func @store(%v: !r, %x: tensor<f32>) {
          "tf.AssignVariableOp"(%v, %x) : (!r, tensor<f32>) -> ()
          return
        }""").module
    found = [(access, user.name) for access, user in accesses(module, module.operations[1])]
    assert found == [("read", "tf.ReadVariableOp"), ("use", "func.call"), ("write", "tf.AssignVariableOp")]


def test_a_saved_model_starts_at_the_function_that_does_its_signatures_work():
    def library_function(name, node):
        return f'function {{ signature {{ name: "{name}" }} node_def {{ name: "n" {node} }} }}'

    def call(name):
        return f'op: "StatefulPartitionedCall" attr {{ key: "f" value {{ func {{ name: "{name}" }} }} }}'

    library = library_function("wrapper", call("model")) + library_function("model", 'op: "MatMul"')
    graph = f'node {{ name: "out" {call("wrapper")} }} library {{ {library} }}'
    signature = 'signature_def { key: "serving_default" value { outputs { key: "y" value { name: "out:0" } } } }'
    module = subject_of(f"meta_graphs {{ graph_def {{ {graph} }} {signature} }}").module
    assert module.derived(Calls).entry.name == "model"


def test_of_several_exported_functions_the_default_signature_opens_first():
    text = "".join(
        f'func.func @{name}() attributes {{tf_saved_model.exported_names = ["{signature}"]}} {{ return }}\n'
        for name, signature in (("a", "train"), ("b", "serving_default"), ("c", "infer"))
    )
    assert subject_of(text).module.derived(Calls).entry.name == "b"


def test_a_variable_is_followed_through_regions_casts_and_lists():
    module = subject_of("""!r = tensor<!tf_type.resource>
        func.func @main(%v: !r, %other: !r, %p: tensor<i1>) {
          tf_device.replicate([%v, %v] as %one: !r) {n = 2 : i32} {
            "tf.AssignVariableOp"(%one, %p) : (!r, tensor<i1>) -> ()
            tf_device.return
          }
          %out = "tf.WhileRegion"(%v) ({ ^bb0(%a: !r): "tf.Yield"(%p) : (tensor<i1>) -> () }, { ^bb0(%b: !r):
            "tf.AssignAddVariableOp"(%b, %p) : (!r, tensor<i1>) -> ()
            "tf.Yield"(%b) : (!r) -> () }) : (!r) -> !r
          %cast = "tf.Cast"(%out) : (!r) -> !r
          %both:2 = "tf.IdentityN"(%other, %cast) : (!r, !r) -> (!r, !r)
          "tf.DestroyResourceOp"(%both#0) : (!r) -> ()
          "tf.ReadVariableOp"(%both#1) : (!r) -> ()
          return
        }""").module
    found = [(how, user.name) for how, user in accesses(module, module.functions["main"].arguments[0]) if how != "use"]
    assert found == [
        ("write", "tf.AssignVariableOp"),
        ("write", "tf.AssignAddVariableOp"),
        ("read", "tf.ReadVariableOp"),
    ]


def test_an_assignment_only_reads_the_variable_that_it_copies():
    module = subject_of("""node { name: "to" op: "VariableV2" } node { name: "from" op: "VariableV2" }
        node { name: "copy" op: "Assign" input: ["to", "from"] }""").module
    assert [[how for how, _ in accesses(module, op)] for op in module.operations[:2]] == [["write"], ["read"]]


def accessed(module, name):
    (variable,) = (one for one in module.operations if name in (one.label, one.attributes.get("shared_name")))
    return {(how, one.name) for how, one in accesses(module, variable) if how != "use"}


def test_a_tpu_call_passes_its_variables_ahead_of_the_device_ordinal():
    module = subject_of("""
        !r = tensor<!tf_type.resource<tensor<f32>>>
        func.func @main(%ordinal: tensor<i32>) {
          %a = "tf.VarHandleOp"() {shared_name = "a"} : () -> !r
          %b = "tf.VarHandleOp"() {shared_name = "b"} : () -> !r
          "tf.TPUPartitionedCall"(%a, %b, %ordinal) {f = @copy} : (!r, !r, tensor<i32>) -> ()
          return
        }
        func.func private @copy(%to: !r, %from: !r) {
          %v = "tf.ReadVariableOp"(%from) : (!r) -> tensor<f32>
          "tf.AssignVariableOp"(%to, %v) : (!r, tensor<f32>) -> ()
          return
        }""").module
    assert accessed(module, '"a"') == {("write", "tf.AssignVariableOp")}
    assert accessed(module, '"b"') == {("read", "tf.ReadVariableOp")}


def test_an_optimizer_writes_its_variable_and_slots_and_reads_the_rest():
    names = ("w", "accum", "lr", "grad", "momentum")
    text = "".join(f'node {{ name: "{name}" op: "VariableV2" }}\n' for name in names)
    inputs = " ".join(f'input: "{name}"' for name in names)
    module = subject_of(f'{text}node {{ name: "step" op: "ApplyMomentum" {inputs} }}').module
    found = [how for name in names for how, _ in accessed(module, name)]
    assert found == ["write", "write", "read", "read", "read"]


def test_any_op_with_a_symbol_arguments_and_a_body_is_a_function():
    module = subject_of("""
        firrtl.circuit "Top" {
          firrtl.module @Leaf(in %v: i8) { "a.use"(%v) : (i8) -> () }
          firrtl.module @Top() { "firrtl.instance"() {moduleName = @Leaf} : () -> () }
        }""").module
    assert list(module.functions) == ["Leaf", "Top"]
    ((instance, (callee,)),) = module.derived(Calls).callees.items()
    assert (instance.name, callee.function.name, callee.runs) == ("firrtl.instance", "Leaf", False)
    assert module.derived(Calls).entry.name == "Top"


def test_an_op_with_the_symbol_of_a_function_is_no_second_function():
    module = subject_of("""
        "a.executable"() ({
          "a.export"() ({ ^bb0(%n: index): "a.return"(%n) : (index) -> () }) {sym_name = "kernel"} : () -> ()
          module { func.func @kernel() { return } }
        }) {sym_name = "exe"} : () -> ()""").module
    assert {name: one.op.name for name, one in module.functions.items() if one.op} == {"kernel": "func.func"}


def test_an_argument_is_named_by_its_location():
    module = subject_of("""func.func @f(%a: f32 loc("params['w']"), %b: f32 loc("m.py":1:2)) { return }""").module
    found = map(module.derived(Names).of_argument, module.functions["f"].arguments)
    assert list(found) == ["params['w']", None]


@pytest.mark.parametrize(
    ("iterators", "body", "title", "kind"),
    [
        ('"parallel"', "%r = math.tanh %a : f32", "tanh", "elementwise"),
        ('"reduction"', "%r = arith.maximumf %a, %b : f32", "reduce maximum", "reduction"),
        (
            '"parallel", "reduction"',
            "%m = arith.mulf %a, %a : f32\n%r = arith.addf %m, %b : f32",
            "contraction",
            "matrix or convolution",
        ),
    ],
)
def test_a_generic_is_named_for_its_body(iterators, body, title, kind):
    generic = subject_of(f"""
        %0 = linalg.generic {{indexing_maps = [], iterator_types = [{iterators}]}}
            ins(%x : tensor<4xf32>) outs(%y : tensor<4xf32>) {{
        ^bb0(%a: f32, %b: f32):
          {body}
          linalg.yield %r : f32
        }} -> tensor<4xf32>""").module.operations[0]
    assert (title_of(generic), kind_of(generic)) == (title, kind)
