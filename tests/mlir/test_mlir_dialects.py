"""Custom syntax. The `.generic.mlir` fixtures are what mlir-opt and JAX print for their neighbours."""

import pytest

from mlir_reading import content, find, fixture, names, read
from passlens.ir.model import INLINE
from passlens.plugins.mlir.reader.syntax import SYNTAX, Dialect

CONTROL = "!tf_executor.control"


def types(op):
    return [value.type for value in op.results]


def arguments(op, region=0):
    return [(value.name, value.type) for value in op.regions[region].blocks[0].arguments]


def uses(op):
    return [value.name for value in op.operands]


@pytest.mark.parametrize("name", ["upstream", "stablehlo"])
def test_custom_syntax_reads_as_its_generic_twin(name):
    for custom, generic in zip(content(fixture(name)), content(fixture(f"{name}.generic")), strict=True):
        assert custom == generic


def test_wraps_implies_a_region_and_a_yield():
    module = fixture("tensorflow")
    less = find(module, "tf.Less")
    island = less.parent
    _, end = island.children()
    assert (end.name, end.operands, module.position(end)) == ("tf_executor.yield", less.results, None)
    assert types(island) == ["tensor<i1>", CONTROL]
    assert module.position(island)[0] == module.position(less)[0]
    assert island.location == less.location == '"loop/less"'


def test_a_wrapped_op_may_have_regions():
    module = read("""
        %r, %c = tfl.control_node controls "tfl.if"(%p) ({
          "tfl.yield"(%p) : (i1) -> ()
        }) : (i1) -> i1
    """)
    assert names(module) == ["tfl.control_node", "tfl.if", "tfl.yield", "tfl.yield"]
    assert [value.control for value in module.operations[0].results] == [False, True]


def test_executor_ops_have_the_types_that_they_leave_unwritten():
    module, i32 = fixture("tensorflow"), "tensor<i32>"
    written = {op.name.removeprefix("tf_executor."): types(op) for op in module.functions["count"].walk()}
    assert written["NextIteration.Source"] == [i32, "!tf_executor.token", CONTROL]
    assert written["Merge"] == written["Switch"] == [i32, i32, CONTROL]
    assert written["Enter"] == written["Exit"] == written["island"] == [i32, CONTROL]
    assert (written["ControlTrigger"], written["graph"]) == ([CONTROL], [i32])
    assert find(module, "tf_executor.Enter").attributes == {
        "frame_name": '"loop"',
        "parallel_iterations": "4 : i64",
        "is_constant": "false",
        "T": "i32",
    }


def test_replicated_inputs_come_before_packed_ones():
    replicate = find(fixture("tensorflow"), "tf_device.replicate")
    assert uses(replicate) == ["%a", "%b", "%v"]
    assert [name for name, _ in arguments(replicate)] == ["%each", "%packed"]
    assert types(replicate) == ["tensor<f32>"] * 2
    assert replicate.attributes == {"n": "2 : i32", "operandSegmentSizes": "array<i32: 2, 1>"}


def test_tfg():
    function = fixture("tensorflow").functions["pick"]
    node, no_op, branch, end = function.roots
    assert [(value.name, value.control) for value in function.arguments] == [
        ("%p", False), ("%p.ctl", True), ("%x", False), ("%x.ctl", True)
    ]  # fmt: skip
    assert (node.name, node.label, node.attributes) == ("tfg.Abs", "scope/abs", {"device": '"/CPU:0"', "T": "f32"})
    assert node.operands == [function.arguments[2], function.arguments[1]]
    assert types(no_op) == ["!tf_type.control"]
    assert [op.name for op in branch.children()] == ["tfg.yield"] * 2
    assert (end.name, end.operands) == ("tfg.return", branch.results)


def test_tfrt_regions_rebind_their_operands():
    execute, branch, _ = fixture("tensorflow").functions["serve"].roots
    assert uses(execute) == ["%ch", "%t"]
    assert (execute.attributes["op_name"], execute.attributes["device"]) == ('"tf.Neg"', '"/CPU:0"')
    assert [value.control for value in execute.results] == [True, False]
    assert arguments(branch, 0) == arguments(branch, 1) == [("%ch1", "!tfrt.chain")]
    assert branch.children()[0].operands[0].owner is branch


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%r:3 = tf_executor._SwitchN %x, %i of 2 : f32", ["f32", "f32", CONTROL]),
        ("%r = tfl.add %x, %x : tensor<2xi8>", ["tensor<2xi8>"]),
        ("%r = tfrt.add.i64 %x, %x", ["i64"]),
        ("%r:2 = stablehlo.optimization_barrier %x, %y : i1, i8", ["i1", "i8"]),
        ("%r = arith.cmpi eq, %x, %x : vector<[4]xi8>", ["vector<[4]xi1>"]),
        ("%r = complex.abs %x : complex<f32>", ["f32"]),
        ("%r = affine.load %m[%i + 1] : memref<4xvector<2xf32>, 1>", ["vector<2xf32>"]),
        ("%r = linalg.broadcast ins(%x : tensor<i8>) outs(%y : tensor<2xi8>) dimensions = [0]", ["tensor<2xi8>"]),
        ("%r = linalg.map { math.exp } ins(%x : tensor<2xf32>) outs(%y : tensor<2xf32>)", ["tensor<2xf32>"]),
        ("%r = func.constant @f : (i1) -> i8", ["(i1) -> i8"]),
        ('%r = sdy.reshard %x <@mesh, [{"x"}]> : tensor<2xi8>', ["tensor<2xi8>"]),
        ("%r = new.cast %x : i1 to i8", ["i8"]),
        ("%r = new.make : i8", ["i8"]),
        ('%r = new.data : !new.buffer = "text"', ["!new.buffer"]),
        ("%r = new.compare %x, %y : i8", [None]),
        ("%r = new.import %x : i8 -> tensor<2xi8> in !new.buffer", [None]),
    ],
)  # fmt: skip
def test_result_types_are_right_or_absent(text, expected):
    [op] = read(text).operations
    assert types(op) == expected


def test_a_use_can_tell_a_type_that_the_definition_does_not():
    module = read('%c = new.print %x\n"new.wait"(%c) : (!tfrt.chain) -> ()')
    assert module.operations[0].results[0].control


@pytest.mark.parametrize(
    ("header", "operands", "bound"),
    [
        ("affine.for %i = 0 to %n iter_args(%s = %x) -> (f32)", ["%n", "%x"], [("%i", "index"), ("%s", "f32")]),
        ("scf.for %i = %n to %n step %n : i32", ["%n"] * 3, [("%i", "i32")]),
        ("scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n)", ["%n"] * 6, [("%i", "index"), ("%j", "index")]),
        ("scf.forall (%i) in (%n) shared_outs(%o = %x) -> (f32)", ["%n", "%x"], [("%i", "index"), ("%o", "f32")]),
        ("linalg.reduce ins(%x: f32) outs(%n: f32) (%a: f32, %b: f32)", ["%x", "%n"], [("%a", "f32"), ("%b", "f32")]),
        ("new.run with(%x as %in: !new.t{%n})", ["%x", "%n"], [("%in", "!new.t")]),
        ("new.run on(%x : f32) count(%d: i8) -> (index)", ["%x"], [("%d", "i8")]),
    ],
)
def test_names_bound_for_a_region_are_not_operands(header, operands, bound):
    op = read(f"func.func @f(%n: index, %x: f32) {{\n {header} {{\n new.yield\n }}\n}}").operations[1]
    assert (uses(op), arguments(op)) == (operands, bound)


def test_the_default_of_a_switch_is_its_first_region():
    switch = read("scf.index_switch %i\ncase 4 { x.four %i }\ndefault { x.other %i }\n").operations[0]
    assert [(region.index, region.blocks[0].operations[0].name) for region in switch.regions] == [
        (0, "x.other"),
        (1, "x.four"),
    ]
    assert switch.attributes == {"cases": "array<i64: 4>"}


def test_a_signature_may_leave_its_names_to_the_first_block():
    module = read("func.func @f(i8 {x.role = true}) {\n^bb0(%a: i8):\n return\n}")
    assert [(value.name, value.attributes) for value in module.functions["f"].arguments] == [("%a", {"x.role": "true"})]


def test_a_function_may_have_further_arguments_after_its_signature():
    module = read("gpu.func @k(%a: f32) workgroup(%w : memref<1xf32>) kernel {\n gpu.return\n}")
    assert arguments(module.operations[0]) == [("%a", "f32"), ("%w", "memref<1xf32>")]
    assert not module.inputs


def test_a_dialect_that_nobody_has_seen():
    module = fixture("unknown_dialect")
    producers = {op.name: [value.owner.name for value in op.operands] for op in module.operations}
    assert producers["tea.steep"] == ["tea.pick", "tea.heat"]
    assert producers["tea.repeat"] == ["tea.steep"]
    assert producers["tea.pour"] == ["tea.repeat", "tea.heat"]
    assert find(module, "tea.pick").attributes == {"grams": "3 : i32", INLINE: '"sencha"'}


def test_unknown_ops_define_symbols_and_a_default_dialect():
    module = read("""
        new.global private @counter = 0 : i32
        new.import private @outside(%size : i32) -> i32
        new.func @f(%a: i32) {
          note "begin"
          store %a, @counter
          new.table {size = %a}
          new.guard ({ new.check %a })
          return
        }
    """)
    assert [(op.name, op.label, len(op.operands)) for op in module.operations] == [
        ("new.global", "counter", 0),
        ("new.import", "outside", 0),
        ("new.func", "f", 0),
        ("new.note", None, 0),
        ("new.store", None, 1),
        ("new.table", None, 1),
        ("new.guard", None, 0),
        ("new.check", None, 1),
        ("new.return", None, 0),
    ]
    assert find(module, "new.store").symbols == [(INLINE, "counter")]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("new.steep %a for 90 seconds", "new.steep %a for 91 seconds"),
        ("new.load %a[%b]", "new.load %a, %b"),
        ("%r = new.compare %a : i8", "%r = new.compare %a : i16"),
        ("%r = memref.load %m[%i] {nontemporal} : memref<2xi8>", "%r = memref.load %m[%i] : memref<2xi8>"),
        ("%r = affine.load %m[%i + 1] : memref<2xi8>", "%r = affine.load %m[%i - 1] : memref<2xi8>"),
        ("linalg.add ins(%a, %b : i1, i1) outs(%c : i1)", "linalg.add ins(%a : i1) outs(%b, %c : i1, i1)"),
        ("%r = mhlo.reduce(%a init: %b) applies mhlo.or", "%r = mhlo.reduce(%a init: %b) applies mhlo.and"),
    ],
)  # fmt: skip
def test_no_difference_in_the_text_is_lost(one, other):
    assert content(read(one)) != content(read(other))


def test_names_of_values_and_spacing_are_no_difference():
    assert content(read("new.mix %a[ %b,1 ]  with(k=2)")) == content(read("new.mix %left [%0, 1]\n   with (k = 2)"))


def test_the_type_of_an_unknown_ops_attribute_is_not_taken_for_its_results():
    (op,) = read("%b = vm.rodata.inline : !vm.buffer = dense<[1, 2]> : vector<2xi8>").operations
    assert types(op) == [None]


def test_every_dialect_that_a_plugin_names_has_a_table():
    assert {"func", "tf_executor", "tfrt", "stablehlo", "tfl"} <= set(SYNTAX)
    assert all(isinstance(dialect, Dialect) for dialect in SYNTAX.values())
