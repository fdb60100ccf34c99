"""Which old ops an added op came from."""

import gzip
import random
from pathlib import Path

import pytest

from comparing import diff_of, function
from dumps import opened
from lineages import WIDE, T, body, chain, graph_of, named, op, pass_on, real_pass, sources
from passlens.diff import compare
from passlens.diff.counts import count_changes
from passlens.diff.lineage.likeness import name_likeness
from passlens.diff.matching import lockstep
from passlens.diff.summary import summarize


def test_neighbours_that_were_lowered_together_are_told_apart():
    before = body(
        op("a", "hi.dot", "x w", WIDE), op("b", "hi.tanh", "a", WIDE), op("c", "hi.cut", "b"), "return %c : f32"
    )
    after = body(
        op("0", "lo.empty", "", WIDE),
        op("1", "lo.fill", "0", WIDE),
        op("2", "lo.matmul", "x w 1", WIDE),
        op("3", "lo.empty", "", WIDE),
        op("4", "lo.map", "2 3", WIDE),
        op("5", "lo.slice", "4"),
        "return %5 : f32",
    )
    assert sources(diff_of(before, after)) == {2: [2], 3: [2], 4: [2], 5: [3], 6: [3], 7: [4]}


def test_an_op_that_could_come_from_either_neighbour_is_not_stated():
    diff = diff_of(chain("hi", ["one", "two"]), chain("lo", ["p", "q", "r"]))
    assert sources(diff) == {2: [2], 4: [3]}
    assert {line: sorted(olds) for line, olds in sources(diff, diff.candidates).items()} == {3: [2, 3]}


@pytest.mark.parametrize("middle", [1, 2])
def test_locations_decide(middle):
    diff = diff_of(chain("hi", ["one", "two"], [1, 2]), chain("lo", ["p", "q", "r"], [1, middle, 2]))
    assert (sources(diff), diff.candidates) == ({2: [2], 3: [middle + 1], 4: [3]}, {})


def test_loops_loads_and_stores_come_from_the_op_whose_body_they_run():
    def mapped(name):
        held = f'^bb0(%e: f32):\n%v = math.{name} %e : f32\n"hi.yield"(%v) : (f32) -> ()'
        return f'"hi.map"(%m) ({{\n{held}\n}}) : (f32) -> ()'

    def loop(name):
        load, store = "%e = affine.load %m[%i] : memref<4xf32>", "affine.store %v, %m[%i] : memref<4xf32>"
        return f"affine.for %i = 0 to 4 {{\n{load}\n%v = math.{name} %e : f32\n{store}\n}}"

    diff = diff_of(body(mapped("exp"), mapped("sin"), "return"), body(loop("exp"), loop("sin"), "return"))
    written = {new: olds for new, olds in diff.derived.items() if not new.implied}
    assert sources(diff, written) == {2: [2], 3: [2], 5: [2], 7: [7], 8: [7], 10: [7]}


def test_a_region_that_is_put_around_an_op_comes_from_it():
    held = '^bb0(%e: f32):\n%v = math.exp %e : f32\n"lo.yield"(%v) : (f32) -> ()'
    wrapped = f'%r = "lo.map"(%x) ({{\n{held}\n}}) : (f32) -> f32'
    diff = diff_of(function("%r = math.exp %x : f32"), function(wrapped))
    assert sources(diff)[2] == [2]
    assert summarize(diff)[0].text == "lo.map put around math.exp"


def test_an_op_that_was_only_added_has_no_source():
    diff = diff_of(function("%r = math.exp %x : f32"), function("%a = math.sin %x : f32\n%r = math.exp %a : f32"))
    assert (len(diff.added), diff.derived, diff.candidates, diff.copies) == (1, {}, {}, {})


def long_function(edited):
    """300 random ops. Some are replaced, dropped, rewired, retuned or swapped with the next."""
    choose, lines = random.Random(1), []
    for n in range(300):
        name, left, tail = f"t.op{choose.randrange(9)}", f"v{n - 1}" if n else "x", ""
        right = f"v{choose.randrange(n)}" if n else "x"
        if edited:
            name, right = "t.other" if n == 40 else name, "x" if n == 100 else right
            tail = "{n = 1}" if n == 160 else ""
        lines.append(f"%v{n} = {name} %{left}, %{right} {tail} : f32")
        if n in (220, 270) and not (edited and n == 220):
            lines.insert(-1 if edited else len(lines), f"%u{n} = t.aside %x : f32")
    return function("\n".join([*lines, "%r = t.last %v299 : f32"]))


def test_walking_in_step_finds_what_weighing_every_op_finds(monkeypatch):
    def outcome():
        diff = diff_of(long_function(False), long_function(True))
        return count_changes(diff), [line.text for line in summarize(diff)]

    expected = outcome()
    assert min(vars(expected[0]).values()) > 0
    walked = []
    monkeypatch.setattr(lockstep, "SMALLEST", 0)
    monkeypatch.setattr(
        lockstep, "Lockstep", lambda *args, make=lockstep.Lockstep, **more: walked.append(args) or make(*args, **more)
    )
    assert outcome() == expected
    pairs, (weighed, _) = walked[-1]
    assert len(pairs) > 50
    assert len(pairs.keys() - weighed) > 20


@pytest.mark.parametrize(("old", "new"), [("affine.for", "scf.for"), ("affine.store", "memref.store")])
def test_a_deep_nest_of_loops_does_not_hide_the_ops_after_it(old, new):
    diff = real_pass("affine", "scf")
    assert [diff.derived.get(op) for op in named(diff.after, new)] == [[op] for op in named(diff.before, old)]


def test_ops_that_come_to_write_to_buffers_keep_their_order():
    diff = real_pass("tensors", "buffers")
    assert list(map(diff.after_of.get, named(diff.before, "linalg.generic"))) == named(diff.after, "linalg.generic")


def test_one_op_in_the_place_of_many_comes_from_all_of_them():
    said = [line.text for line in summarize(real_pass("unraised", "raised"))]
    assert said[0] == "2 linalg.fill + 7 linalg.generic + tensor.empty → linalg.softmax"
    assert not [line for line in said if "math.exp" in line]


def test_a_copy_comes_from_the_op_that_bufferizing_made_it_for():
    assert sources(pass_on("norm", "buffers"))[17] == [16]
    found = sources(pass_on("slices", "buffers"))
    assert [found[line] for line in (154, 157, 159, 172, 175, 177)] == [[137], [142], [143], [155], [157], [157]]


def test_ops_that_are_unrolled_as_they_are_lowered_keep_apart():
    kinds, rows = ["exp", "sin", "tanh", "cos", "floor", "sin", "exp", "ceil"], 8
    lines, previous = [], "x"
    for place, kind in enumerate(kinds):
        lines.append(op(f"r{place}_0", "lo.poison", "", "!lo.rows"))
        for row in range(rows):
            lines.append(op(f"a{place}_{row}", "lo.take", previous, "!lo.row"))
            lines.append(op(f"b{place}_{row}", f"lo.{kind}", f"a{place}_{row}", "!lo.row"))
            lines.append(op(f"r{place}_{row + 1}", "lo.put", f"b{place}_{row} r{place}_{row}", "!lo.rows"))
        previous = f"r{place}_{rows}"
    diff = diff_of(chain("hi", kinds), body(*lines, f"return %{previous} : f32"))
    named = [
        (new.name[3:], old.name[3:]) for new, olds in diff.derived.items() for old in olds if new.name[3:] in kinds
    ]
    assert len(named) > len(kinds) * rows / 2
    assert [pair for pair in named if pair[0] != pair[1]] == []


def test_a_dropped_cast_is_not_the_source_of_the_deallocations_in_its_place():
    start = [
        "%a = memref.alloc() : memref<4xf32>",
        "%b = memref.alloc() : memref<8xf32>",
        '"t.use"(%a, %b) : (memref<4xf32>, memref<8xf32>) -> ()',
    ]
    cast = ["%c = memref.cast %b : memref<8xf32> to memref<?xf32>", "return %a : memref<4xf32>"]
    freed = [*["memref.dealloc %b : memref<8xf32>"] * 3, "return %a : memref<4xf32>"]
    assert sources(diff_of(body(*start, *cast), body(*start, *freed))) == {}


def test_a_tiles_bound_is_not_taken_for_the_step_that_a_lowered_loop_adds():
    """Both add 2 to the counter, each with a constant of its own."""
    paths = (Path(__file__).parent / f"tiled.{stage}.mlir.gz" for stage in ("scf", "blocks"))
    diff = diff_of(*(gzip.decompress(path.read_bytes()).decode() for path in paths))
    kept = [new.id for old, new in diff.after_of.items() if not old.traits.terminator]
    assert kept == sorted(kept)


def test_the_loops_that_tiling_adds_come_from_the_loop_that_it_split():
    work = "%v = affine.load %m[%i] : memref<4xf32>", "affine.store %v, %m[%i] : memref<4xf32>"
    tiled = body("affine.for %i = 0 to 4 step 2 {", "affine.for %k = 0 to 2 {", *work, "}", "}")
    diff = diff_of(body("affine.for %i = 0 to 4 {", *work, "}"), tiled)
    assert list(sources(diff).values()) == [[2]]


def test_the_ops_of_a_region_that_comes_to_work_on_buffers_keep_their_own_sources():
    before = body(
        '%r = "stream.async.execute"(%x) ({\n^bb0(%a: f32):',
        '%0 = "stream.async.dispatch"(%a) {entry_points = [@e::@one]} : (f32) -> f32',
        '%1 = "stream.async.dispatch"(%0) {entry_points = [@e::@two]} : (f32) -> f32',
        op("2", "stream.async.transfer", "1", "f32"),
        "stream.yield %2 : f32\n}) : (f32) -> f32\nreturn %r : f32",
    )
    after = body(
        op("r", "stream.resource.alloca", "", "f32"),
        '"stream.cmd.execute"(%x, %r) ({\n^bb0(%a: f32, %b: f32):',
        '"stream.cmd.dispatch"(%a, %b) {entry_points = [@e::@one]} : (f32, f32) -> ()',
        '"stream.cmd.dispatch"(%b, %b) {entry_points = [@e::@two]} : (f32, f32) -> ()',
        '"stream.cmd.copy"(%b, %b) : (f32, f32) -> ()',
        "stream.yield\n}) : (f32, f32) -> ()\nreturn %r : f32",
    )
    found = sources(diff_of(before, after))
    assert [found.get(line) for line in (5, 6, 7)] == [[4], [5], [6]]


def test_ops_that_become_calls_named_for_them_are_traced_by_those_names():
    before = body(*(f'"rt.{name}"(%m) : (memref<4xf32>) -> ()' for name in ("begin", "run", "wait", "run")))
    after = body(*(f'"vm.call"(%m) {{callee = @rt.{name}}} : (f32) -> ()' for name in ("run", "wait", "run")))
    assert sources(diff_of(before, after)) == {2: [3], 3: [4], 4: [5]}


def test_a_function_keeps_the_sources_of_its_ops_when_it_is_lowered_into_a_new_kind_of_module():
    steps = ["add", "mul", "sub"]
    inner = chain("lo", steps).replace("func.func", "vm.func")
    found = sources(diff_of(chain("hi", steps), f'"t.library"() ({{\n{inner}}}) : () -> ()'))
    assert [found.get(line) for line in (3, 4, 5)] == [[2], [3], [4]]
    before, after = (f'{name}.initializer {{\n%0 = "{name}.setup"() : () -> f32\n}}' for name in ("util", "vm"))
    assert sources(diff_of(before, after))[2] == [2]


def test_values_that_a_pass_hoists_for_later_do_not_tie_all_new_ops_to_the_first_old_one():
    """IREE's lowering of a reduction to LLVM's dialect, which begins with two poison values."""
    diff = real_pass("vectors", "llvm", "layer_norm")
    made = {(old.name, new.name) for old, news in diff.replacements.items() for new in news}
    assert {("arith.divf", "llvm.fdiv"), ("vector.reduction", "llvm.intr.vector.reduce.fadd")} <= made
    assert ("memref.assume_alignment", "llvm.add") not in made


def test_a_loop_that_is_put_around_an_op_comes_from_that_op_and_not_from_its_body():
    work = '"t.map"(%m) ({\n^bb0(%p: f32):\n%q = "t.sub"(%p) : (f32) -> f32\nt.yield %q : f32\n}) : (f32) -> ()'
    assert sources(diff_of(body(work), body('"t.forall"() ({', work, "}) : () -> ()"))) == {2: [2]}


def test_a_name_is_known_without_its_vowels_at_the_end_of_another():
    assert name_likeness("memref.copy", "llvm.intr.memcpy") > 0.5 > name_likeness("memref.copy", "llvm.intr.memset")


def test_a_lowering_that_cannot_be_split_gives_no_sources_and_says_so():
    diff = real_pass("vectors", "llvm", "int8_matmul")
    assert ("memref.assume_alignment", "llvm.sext") not in {
        (old.name, new.name) for new, olds in diff.derived.items() for old in olds
    }
    assert set(named(diff.before, "arith.muli")) <= diff.untraced - diff.absorbed.keys()


def test_quantized_weights_come_from_the_weights_of_their_name_and_not_from_the_op_that_reads_them():
    models = Path(__file__).parents[1] / "tflite"
    diff = compare(*(opened((models / f"net_{kind}.tflite").read_bytes()).module(0) for kind in ("float", "int8")))
    made_from = [diff.derived[op][0] for op in named(diff.after, "tfl.pseudo_qconst")]
    assert [old.name for old in made_from] == ["arith.constant"] * 6


def test_what_is_made_beside_an_op_that_only_groups_others_may_be_for_any_of_them():
    def region(kind, *ahead):
        inner = op("d", f"stream.{kind}.dispatch", "x"), '"stream.yield"(%d) : (f32) -> ()'
        return body(*ahead, f'%r = "stream.{kind}.execute"(%x) ({{', *inner, "}) : (f32) -> f32", "return %r : f32")

    diff = diff_of(region("async"), region("cmd", op("b", "stream.resource.alloca", "x", "f32")))
    assert [op.name for op in diff.candidates] == ["stream.resource.alloca"]
    assert diff.derived[named(diff.after, "stream.cmd.execute")[0]] == named(diff.before, "stream.async.execute")


def test_a_store_may_be_of_the_transfer_ahead_of_the_op_that_it_is_named_like():
    before = body(op("a", "t.neg", "x"), op("b", "ttg.convert_layout", "a"), '"tt.store"(%m, %b) : (f32, f32) -> ()')
    lowered = op("a", "u.neg", "x"), op("b", "u.convert", "a"), *['"u.store"(%m, %b) : (f32, f32) -> ()'] * 2
    diff = diff_of(before, body(*lowered))
    assert "ttg.convert_layout" in [old.name for old in diff.candidates[named(diff.after, "u.store")[0]]]


def test_the_runs_after_one_that_swallowed_its_neighbours_are_not_sure():
    diff = real_pass("vectors", "llvm", "dense_relu")
    (addition,) = named(diff.before, "arith.addf")
    assert {new.name for new in diff.replacements.get(addition, ())}.isdisjoint({"llvm.add", "llvm.mul"})
    assert all(addition in (diff.derived | diff.candidates)[new] for new in named(diff.after, "llvm.fadd"))


@pytest.mark.parametrize("constant", ["tfl.pseudo_const", "arith.constant"])
def test_the_ops_that_quantize_weights_come_from_the_weights_and_not_from_the_op_that_they_are_hoisted_to(constant):
    weights, end = '%k = "{}"() {{value = dense<1.0> : f32}} : () -> f32', "return %d : f32"
    before = body(op("s", "t.stats", "x"), weights.format(constant), op("d", "t.dot", "s k"), end)
    pairs = op("p", "t.quantize", "k"), op("r", "t.dequantize", "p"), op("q", "t.quantize", "x")
    after = body(weights.format("arith.constant"), *pairs, op("s", "t.dequantize", "q"), op("d", "t.dot", "s r"), end)
    found = sources(diff_of(before, after))
    assert [found[line] for line in (3, 4, 5, 6)] == [[3], [3], [2], [2]]


def test_an_op_that_gains_a_device_is_known_by_the_symbol_that_it_names():
    def program(dialect, more, *names):
        calls = (f'%{name} = "{dialect}.run"() {{{more}entry = @{name}}} : () -> {T}' for name in names)
        return body(*calls, "return %a, %b : f32, f32")

    placed = program("lo", "affinity = #hal.device.affinity<@gpu>, ", "b", "a").replace("lo.run", "stream.go")
    assert sources(diff_of(program("hi", "", "a", "b"), placed)) == {2: [3], 3: [2]}


def test_an_op_is_known_by_its_name_and_input_among_helpers_that_do_not_fit():
    before = body(op("a", "hi.import", "x"), op("b", "hi.import", "w"), op("c", "hi.use", "a b"), "return %c : f32")
    lowered = op("b", "lo.import", "w"), op("a", "lo.import", "x"), op("c", "lo.use", "a b")
    assert sources(diff_of(before, body(*lowered, "return %c : f32"))) == {2: [3], 3: [2], 4: [4]}


def test_a_location_overrules_that_two_ops_are_the_only_stores():
    store = '"{}.store"(%m, %{}) : (f32, f32) -> () loc("k.py":{}:0)'
    asm = '"lo.asm"(%m, %x) : (f32, f32) -> () loc("k.py":2:0)'
    before = body(
        op("a", "hi.stage", "x", tail='loc("k.py":1:0)'),
        op("b", "hi.keep", "a", tail='loc("k.py":1:0)'),
        store.format("hi", "x", 2),
        "return",
    )
    diff = diff_of(before, body(store.format("lo", "x", 1), asm, "return"))
    assert [new.name for new in diff.replacements[named(diff.before, "hi.store")[0]]] == ["lo.asm"]


def test_an_op_with_no_inputs_comes_from_where_its_user_does():
    diff = real_pass("hal", "vm", "host")
    lookups = named(diff.before, "hal.executable.lookup.function")
    made = [sorted(new.name for new in diff.replacements[old]) for old in lookups]
    assert made == [["vm.call", "vm.rodata.inline"]] * 4


def test_across_formats_a_node_goes_only_into_an_op_that_names_it():
    nodes = graph_of(x="Placeholder", c="Conv2D x", bias="BiasAdd c x", scale="Mul bias x", gate="Sigmoid scale")
    conv = op("c", "tfl.conv_2d", "x", tail='loc(fused["bias", "c"])')
    diff = diff_of(nodes, body(conv, op("g", "tfl.logistic", "c", tail='loc("gate")'), "return %g : f32"))
    hosts = diff.after_of | diff.absorbed | {old: news[0] for old, news in diff.replacements.items()}
    named_hosts = {old.label: hosts[old].name for old in hosts if old.label != "x"}
    assert named_hosts == {"c": "tfl.conv_2d", "bias": "tfl.conv_2d", "gate": "tfl.logistic"}
