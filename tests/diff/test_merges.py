"""Which op a removed op was merged or folded into, if any."""

from pathlib import Path

import pytest

from comparing import diff_of, function
from lineages import WIDE, T, body, chain, graph_of, named, op, pass_on, real_pass, sources
from passlens.diff.summary import summarize


def test_an_activation_that_a_neighbour_names_was_merged_into_it():
    before = function('%a = "t.conv"(%x, %y) {then = "NONE"} : (f32, f32) -> f32\n%r = "t.relu"(%a) : (f32) -> f32')
    diff = diff_of(before, function('%r = "t.conv"(%x, %y) {then = "RELU"} : (f32, f32) -> f32'))
    assert [(old.name, new.name) for old, new in diff.absorbed.items()] == [("t.relu", "t.conv")]


def test_duplicates_lead_to_the_op_that_stays_and_copies_to_the_op_that_they_repeat():
    pair = "%{0}1 = math.exp %x : f32\n%{0}2 = math.sin %{0}1 : f32\n"
    twice = function(pair.format("a") + pair.format("b") + "%r = arith.subf %a2, %b2 : f32")
    once = function(pair.format("a") + "%r = arith.subf %a2, %a2 : f32")
    for found in (diff_of(twice, once).duplicates, diff_of(once, twice).copies):
        assert sorted((one.name, other.name) for one, other in found.items()) == [("math.exp",) * 2, ("math.sin",) * 2]


@pytest.mark.parametrize(("bias", "host"), [("3.0", ["t.conv"]), ("0.0", [])])
def test_an_op_whose_constant_is_folded_into_its_producer_is_merged_into_it(bias, host):
    def constant(name, value):
        return f"%{name} = arith.constant dense<{value}> : {T}"

    steps = op("c", "t.conv", "x w b"), op("a", "t.add", "c k"), op("e", "t.exp", "a"), "return %e : f32"
    after = body(constant("b", bias), steps[0], op("e", "t.exp", "c"), steps[-1])
    diff = diff_of(body(constant("b", "0.0"), constant("k", "3.0"), *steps), after)
    assert [new.name for old, new in diff.absorbed.items() if old.name == "t.add"] == host


def test_a_duplicate_of_a_duplicate_is_one_too():
    scales = [op(f"s{n}", "t.scale", "x") for n in range(3)]
    users = [op("a", "t.sin", "s0"), op("b", "t.cos", "s1"), op("c", "t.cos", "s2"), op("r", "t.sum", "a b c")]
    after = [scales[0], users[0], op("b", "t.cos", "s0"), op("r", "t.sum", "a b b")]
    diff = diff_of(body(*scales, *users, "return %r : f32"), body(*after, "return %r : f32"))
    assert len(diff.removed) == 3
    assert set(diff.duplicates) == set(diff.removed)


def test_a_fused_op_is_the_one_whose_result_it_gives_and_takes_in_the_others():
    diff = pass_on("norm", "fused")
    hosts = {**diff.after_of, **diff.absorbed}
    lines = {diff.before.position(old)[0]: diff.after.position(new)[0] for old, new in hosts.items() if old.regions}
    assert [lines[line] for line in (23, 29, 33, 38, 43, 64, 77)] == [25, 25, 25, 33, 33, 39, 39]


@pytest.mark.parametrize("fused", ["_FusedMatMul", "_Kernel"])
def test_a_graphs_first_layer_is_merged_into_the_node_that_was_fused_from_it(fused):
    def nodes(*lines):
        def node(name, kind, *inputs):
            return f'node {{ name: "{name}" op: "{kind}" input: {list(inputs)} }}\n'

        return "".join(node(*line.split()) for line in ("x _Arg", "w Const", "b Const", *lines, "y _Retval act"))

    diff = diff_of(nodes("mm MatMul x w", "bias BiasAdd mm b", "act Relu bias"), nodes(f"act {fused} x w b"))
    assert "mm" in [old.label for old, new in diff.absorbed.items() if new.name == fused]


def test_a_reshape_that_goes_into_its_producer_is_not_one_of_those_that_the_inputs_get():
    flat, column = "tensor<4xf32>", "tensor<4x1xf32>"
    empty, end = op("e", "t.empty", "", flat), (op("z", "t.exp", "r", column), "return %z : f32")
    steps = '({\n^bb0(%p: f32):\n%q = "t.add"(%p, %p) : (f32, f32) -> f32\nt.yield %q : f32\n}) : ('
    before = body(empty, op("s", "t.sum", "x e", flat).replace(": (", steps), op("r", "t.reshape", "s", column), *end)
    reshapes = op("a", "t.reshape", "e", column), op("b", "t.reshape", "x", "tensor<4x1x8xf32>")
    diff = diff_of(before, body(empty, *reshapes, op("r", "t.sum", "b a", column).replace(": (", steps), *end))
    assert [(old.name, new.name) for old, new in diff.absorbed.items()] == [("t.reshape", "t.sum")]
    assert (sources(diff), sources(diff, diff.candidates)) == ({}, {3: [3], 4: [3]})


def test_an_op_that_went_into_its_producer_is_not_a_new_one_of_its_kind_that_reads_the_result():
    def constants(**values):
        return [f"%{name} = arith.constant dense<{value}> : {T}" for name, value in values.items()]

    end = op("e", "tfl.exp", "r"), op("d", "tfl.div", "p e"), "return %d : f32"
    chain = op("f", "tfl.fully_connected", "x k"), op("a", "tfl.add", "f b"), op("s", "tfl.mul", "a c")
    before = body(*constants(k=3.0, b=1.0, c=2.0), *chain, op("r", "tfl.relu", "s"), op("p", "tfl.pow", "r c"), *end)
    fused = op("r", "tfl.fully_connected", "x k b").replace(" : (", ' {activation = "RELU"} : (', 1)
    diff = diff_of(before, body(*constants(k=6.0, b=2.5), fused, op("p", "tfl.mul", "r r"), *end))
    absorbed = {old.name for old, new in diff.absorbed.items() if new.name == "tfl.fully_connected"}
    assert absorbed == {"tfl.add", "tfl.mul", "tfl.relu"}
    assert [old.name for old in diff.derived[named(diff.after, "tfl.mul")[0]]] == ["tfl.pow"]


def test_a_scale_that_goes_into_the_weights_is_not_credited_to_the_fusion_after_it():
    def conv(weight):
        return f"%b = arith.constant dense<{weight}> : {T}", op("c", "t.conv", "x b")

    scale = f"%k = arith.constant dense<3.0> : {T}", op("s", "t.mul", "c k")
    swish = op("g", "t.gate", "s"), op("r", "t.times", "s g"), "return %r : f32"
    diff = diff_of(body(*conv("1.0"), *scale, *swish), body(*conv("3.0"), op("r", "t.swish", "c"), swish[-1]))
    assert [new.name for old, new in diff.absorbed.items() if old.name == "t.mul"] == ["t.conv"]


def test_arithmetic_is_never_said_to_have_gone_into_a_reshape():
    steps = op("a", "t.neg", "x"), op("b", "t.erfc", "a"), op("c", "t.mul", "x"), op("d", "t.mul", "c b")
    before = body(*steps, op("e", "t.expand_dims", "d", WIDE), "return %e : f32")
    diff = diff_of(before, body(op("g", "t.gelu", "x"), op("e", "t.reshape", "g", WIDE), "return %e : f32"))
    assert sources(diff) == {2: [2, 3, 4, 5], 3: [6]}


def test_an_addition_goes_into_the_dot_that_takes_its_other_input_as_accumulator():
    zero = f"%z = arith.constant dense<0.0> : {T}"
    before = body(zero, op("d", "t.dot", "x w z"), op("r", "t.add", "m d"), "return %r : f32")
    diff = diff_of(before, body(op("r", "t.dot", "x w m"), "return %r : f32"))
    assert [new.name for old, new in diff.absorbed.items() if old.name == "t.add"] == ["t.dot"]


def test_an_op_in_a_loop_that_is_copied_and_left_dead_is_superseded():
    def loop(name, *more):
        inner = [*more, op("d", "t.dot", "p w" if more else "x w", tail='loc("dot")'), "t.yield %d : f32"]
        return f'%{name} = "t.for"() ({{', *inner, f'}}) : () -> {T} loc("loop")'

    fetch = op("p", "t.prefetch", "x", tail='loc("fetch")')
    diff = diff_of(body(*loop("r"), "return %r : f32"), body(*loop("old"), *loop("r", fetch), "return %r : f32"))
    assert diff.superseded >= set(named(diff.before, "t.dot"))


def test_casts_of_block_arguments_may_go_when_the_arguments_get_their_types():
    assert "llvm.br" in {new.name for new in real_pass("cf", "llvm", "matmul").derived}


def test_an_op_whose_location_an_added_op_has_is_not_said_to_be_part_of_another():
    diff = real_pass("gpu", "llvm", "triton_norm")
    made = {(old.name, new.name) for new, olds in (diff.derived | diff.candidates).items() for old in olds}
    assert {new for old, new in made if old == "arith.divf"} & {"llvm.fsub", "llvm.call_intrinsic"} == {
        "llvm.call_intrinsic"
    }


def test_what_tflite_folds_into_a_convolution_is_not_taken_for_what_it_makes_of_a_power():
    diff = diff_of(*(Path(__file__).with_name(f"attention.{at}.mlir").read_text() for at in ("legalized", "optimized")))
    assert sorted((old.name, new.name) for old, new in diff.absorbed.items()) == [
        ("tfl.add", "tfl.conv_2d"),
        ("tfl.add", "tfl.fully_connected"),
        ("tfl.minimum", "tfl.fully_connected"),
        ("tfl.mul", "tfl.conv_2d"),
        ("tfl.relu", "tfl.fully_connected"),
        ("tfl.reshape", "tfl.fully_connected"),
        ("tfl.sub", "tfl.conv_2d"),
    ]
    made = {new.name: [old.name for old in olds] for new, olds in diff.derived.items()}
    assert made["tfl.mul"] == made["tfl.sqrt"] == ["tfl.pow"]


def test_an_op_behind_a_folded_bias_is_not_folded_if_a_new_op_gives_its_value():
    constants = [f"%{name} = arith.constant dense<{n}.0> : {T}" for n, name in enumerate("kbc")]
    dense, end = "tfl.fully_connected", (op("e", "tfl.exp", "p"), "return %e : f32")
    before = body(*constants, op("f", dense, "x k"), op("a", "tfl.add", "f b"), op("p", "tfl.pow", "a c"), *end)
    diff = diff_of(before, body(*constants[:2], op("a", dense, "x k b"), op("p", "tfl.mul", "a a"), *end))
    assert [old.name for old in diff.absorbed] == ["tfl.add"]
    assert [old.name for old in diff.derived[named(diff.after, "tfl.mul")[0]]] == ["tfl.pow"]


def test_of_two_unknown_fusions_in_a_row_an_op_is_likeliest_in_the_one_that_reads_its_inputs():
    swish = op("a", "t.add", "s"), op("b", "t.relu6", "a"), op("c", "t.mul", "s b")
    softmax = op("e", "t.exp", "c"), op("t", "t.sum", "e"), op("d", "t.div", "e t")
    start, end = op("s", "t.start", "x"), "return %d : f32"
    fused = op("c", "t.hard_swish", "s"), op("d", "t.softmax", "c")
    diff = diff_of(body(start, *swish, *softmax, end), body(start, *fused, end))
    likeliest = {olds[0]: new for new, olds in diff.candidates.items()}
    likeliest |= {old: news[0] for old, news in diff.maybe_absorbed.items()}
    assert [likeliest[old].name for old in diff.removed] == ["t.hard_swish"] * 3 + ["t.softmax"] * 3
    assert not diff.derived and not diff.absorbed
    assert all("perhaps" in line.text for line in summarize(diff) if line.kind == "removed")


def test_an_op_stays_itself_when_the_op_after_it_folds_and_its_constant_is_shared():
    zero, other = (f"%{name} = arith.constant 0 : index" for name in "zo")
    less = "%a = arith.cmpi slt, %x, %{} : index"
    start, end = (zero, op("u", "t.use", "z")), (op("e", "t.use", "b"), "return %e, %u : f32, f32")
    folded = "%f = arith.cmpi slt, %u, %o : index", "%b = arith.cmpi ne, %a, %f : i1"
    before = body(*start, other, less.format("o"), *folded, *end)
    diff = diff_of(before, body(*start, less.format("z").replace("%a", "%b"), *end))
    assert [op in diff.after_of for op in named(diff.before, "arith.cmpi")] == [True, False, False]


def test_a_cast_of_a_constant_that_folds_away_does_not_go_into_its_user():
    one, end = f"%c = arith.constant dense<1.0> : {T}", "return %d : f32"
    before = body(one, op("b", "t.bitcast", "c"), op("d", "t.dot", "x b"), end)
    assert not diff_of(before, body(one, op("d", "t.dot", "x c"), end)).absorbed


def test_a_reshape_that_went_into_its_producer_is_no_part_of_the_fusion_after_it():
    steps = op("d", "t.dot", "x w", WIDE), op("r", "t.reshape", "d"), op("a", "t.neg", "r"), op("b", "t.add", "r a")
    after = body(op("d", "t.dot", "x w"), op("b", "t.prelu", "d"), "return %b : f32")
    diff = diff_of(body(*steps, "return %b : f32"), after)
    assert (sources(diff), [new.name for new in diff.absorbed.values()]) == ({3: [4, 5]}, ["t.dot"])


def test_nodes_that_a_rewrite_leaves_behind_go_on_in_the_node_that_is_read_in_their_place():
    nodes = {"x": "Placeholder", "y": "Exp x", "a": "AddV2 x y", "b": "AddV2 a y"}
    diff = diff_of(graph_of(**nodes, out="Neg b"), graph_of(**nodes, sum="AddN x y y", out="Neg sum"))
    assert [old.label for old in diff.derived[diff.added[0]]] == ["a", "b"]
    assert {old.label for old in diff.superseded} == {"a", "b"}


def test_a_folded_node_does_not_go_into_the_constant_that_its_input_became():
    start = {"c": "Const", "x": "Placeholder"}
    before = graph_of(**start, a="Neg c", b="Mul a c", d="Exp b", out="AddN x a d")
    assert not diff_of(before, graph_of(x="Placeholder", a="Const", d="Const", out="AddN x a d")).absorbed


def test_an_op_that_may_have_folded_does_not_surely_get_half_of_its_neighbours_run():
    lowered = ["exp", "add", "log"]
    before = chain("hi", ["soft", "stay", "bias_add", "soft"]).replace("hi.stay", "lo.stay")
    diff = diff_of(before, chain("lo", [*lowered, "stay", *lowered]))
    assert not diff.replacements.get(named(diff.before, "hi.bias_add")[0])


def test_weights_live_on_in_the_constant_that_their_conversion_folds_to():
    weights = '%k = "{}"() {{value = dense<1.0> : f32}} : () -> f32'
    converted = op("q", "t.quantize", "k"), op("r", "t.dequantize", "q"), op("d", "t.dot", "x r")
    after = body(weights.format("tfl.pseudo_qconst"), op("d", "t.dot", "x k"), "return %d : f32")
    diff = diff_of(body(weights.format("arith.constant"), *converted, "return %d : f32"), after)
    assert diff.replacements[named(diff.before, "arith.constant")[0]] == named(diff.after, "tfl.pseudo_qconst")


def test_a_dead_reshape_does_not_go_into_a_producer_whose_shape_is_unknown():
    def program(*results):
        return f'%p:{len(results)} = "t.exit"(%x) : (f32) -> ({", ".join(results)})', "return %p#0 : f32"

    start, end = program("tensor<*xf32>", "f32")
    before = body(start, op("r", "t.reshape", "p#0", "tensor<*xf32>"), end)
    assert not diff_of(before, body(*program("tensor<*xf32>"))).absorbed


def test_two_slices_both_go_into_the_split_that_gives_their_values():
    end = op("e", "t.sub", "a b"), "return %e : f32"
    split = f'%a, %b = "t.split"(%x) : (f32) -> ({T}, {T})'
    assert sources(diff_of(body(op("a", "t.slice", "x"), op("b", "t.slice", "x"), *end), body(split, *end))) == {
        2: [2, 3]
    }


def test_a_product_does_not_go_into_a_lowered_matmul_for_the_sake_of_its_name():
    steps = op("d", "t.matmul", "x w"), op("p", "t.mul", "d d"), op("g", "t.tanh", "p")
    lowered = op("d", "t.matmul_integer", "x w"), op("g", "t.fast_tanh", "d")
    diff = diff_of(body(*steps, "return %g : f32"), body(*lowered, "return %g : f32"))
    assert sources(diff)[2] == [2]


def test_a_transpose_that_is_pushed_through_arithmetic_does_not_go_into_it():
    before = body(op("n", "t.neg", "x"), op("t", "t.transpose", "n", WIDE), op("e", "t.end", "t"), "return %e : f32")
    assert not diff_of(before, body(op("n", "t.neg", "x", WIDE), op("e", "t.end", "n"), "return %e : f32")).absorbed


def test_transposes_that_cancel_do_not_go_into_the_op_that_now_reads_their_input():
    order, end = f"%k = arith.constant dense<1> : {T}", "return %r : f32"
    turns = op("a", "t.transpose", "x k", WIDE), op("b", "t.transpose", "a k")
    diff = diff_of(body(order, *turns, op("r", "hi.relu", "b"), end), body(op("r", "lo.relu", "x"), end))
    assert sources(diff) == {2: [5]}


def test_the_rows_of_an_unrolled_op_keep_their_order_when_their_packing_folds():
    diff = real_pass("packed", "unpacked", "rows")
    olds, news = (named(side, "llvm.intr.floor") for side in (diff.before, diff.after))
    assert [diff.after_of[old] for old in olds] == news


def test_a_scale_does_not_go_into_weights_that_only_became_a_constant():
    constants = f"%k = arith.constant dense<3.0> : {T}", f"%o = arith.constant dense<1.0> : {T}"
    steps = op("i", "tf.Identity", "k"), op("s", "t.mul", "x o"), op("d", "t.matmul", "s i")
    after = body(constants[0], op("d", "t.matmul", "x k"), "return %d : f32")
    assert not diff_of(body(*constants, *steps, "return %d : f32"), after).absorbed


def test_two_reshapes_are_not_one_for_sharing_their_shape():
    diff = real_pass("legalized", "optimized", "rnn")
    hosts = diff.after_of | diff.absorbed | {old: news[-1] for old, news in diff.replacements.items()}
    assert [hosts.get(old) for old in named(diff.before, "tfl.fully_connected")] == named(
        diff.after, "tfl.fully_connected"
    )
