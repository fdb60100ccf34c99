from pathlib import Path

import pytest

from dumps import function, graph, module, opened, verdicts
from passlens import examples
from passlens.pipeline import open_paths

HERE = Path(__file__).parent
BRIDGE = Path(examples.__file__).with_name("tf_bridge_tpu.tar.gz")


def listed(document):
    return [(dump.when, dump.pass_name, dump.function, document.changed(dump.index)) for dump in document.dumps]


def test_a_tree_directory_holds_the_same_runs_as_the_log():
    tree, log = (listed(open_paths([str(HERE / name)])) for name in ("mlp.tree.tar.gz", "mlp.both.log.gz"))
    for function_name in ("main", "relu", "head"):
        assert [one for one in tree if one[2] in (function_name, None)] == [
            one for one in log if one[2] in (function_name, None)
        ]


def test_the_bridge_fails_in_its_last_pass_and_a_lone_before_dump_changed_nothing():
    document = open_paths([str(BRIDGE)])
    assert document.dumps[document.default_index].title == "TPURewritePass"
    assert listed(document)[6] == ("before", "TPUValidateInputsPass", None, False)
    assert listed(document)[4] == ("before", "mlir_bridge", None, None)
    assert all(document.module(dump.index).error is None for dump in document.dumps)


def test_graph_passes_and_their_partitions():
    document = open_paths([str(HERE / "graph_passes.tar.gz")])
    changed = [run.last.title for run in document.runs.all if document.changed(run.last.index) and not run.encloses]
    assert changed == ["LowerFunctionalOpsPass", "placer", "graph_optimization", "EncapsulateSubgraphsPass"]
    assert (document.partitions(35), document.partitions(42)) == ([], [37, 42, 47])


def test_the_converters_counter_is_hexadecimal_and_passes_nest():
    document = open_paths([str(HERE / "converter.tar.gz")])
    assert [dump.title for dump in document.dumps[:3]] == ["input", "nested passes", "RaiseCustomOpsPass"]
    assert all(run.before and run.after for run in document.runs.all if run.first.pass_name)
    inner = [run.first.title for run in document.runs.all if run.parent and run.parent.first.title == "InlinerPass"]
    assert set(inner) == {"CanonicalizerPass"}


def test_the_converter_names_only_exported_functions_in_its_files():
    files = {"0000000a.P_after.mlir": function("body", "a.b"), "0000000a.P_before.mlir": function("body")}
    assert listed(opened(files)) == [("before", "P", "body", True), ("after", "P", "body", True)]


def grappler_files(first, second):
    """Three runs at one address. The second runs no optimizer, so the third's files are numbered out of step."""
    start, end = (f"{when}_MetaOptimizer_iteration_0_" for when in ("before", "after"))
    return {
        f"{start}140728247260504.pbtxt": graph("a", "b", "c"),
        f"{end}{first}_140728247260504.pbtxt": graph("a", "b"),
        f"{end}{second}_140728247260504.pbtxt": graph("a"),
        f"{end}140728247260504.pbtxt": graph("a"),
        f"{start}140728247260504_1.pbtxt": graph("a"),
        f"{end}140728247260504_1.pbtxt": graph("a"),
        f"{start}140728247260504_2.pbtxt": graph("x", "y"),
        f"{end}{first}_140728247260504_1.pbtxt": graph("y", "x"),
        f"{end}140728247260504_2.pbtxt": graph("x", "y"),
    }


@pytest.mark.parametrize("evidence", ["default sequence", "times of a copy", "times", "log"])
def test_grappler_runs_are_separated_and_ordered(evidence):
    by_default = evidence in ("default sequence", "times of a copy")
    files = grappler_files(*("model_pruner", "constant_folding")[:: 1 if by_default else -1])
    order = list(files)
    times = {"times": order, "times of a copy": sorted(order)}.get(evidence, [])
    if evidence == "log":
        files["stderr"] = "".join(f"I0000 00:00:1.5 7 dump_graph.cc:245] Dumped Graph to /d/{name}\n" for name in order)
    document = opened(files, times={name: 100 + place for place, name in enumerate(times)})
    assert [dump.file for dump in document.dumps] == order
    assert [dump.stream[-1] for dump in document.dumps] == list("111122333")
    assert verdicts(document) == [True] * 4 + [False] * 5
    assert document.skipped == []


def test_the_graph_of_a_function_opens_ahead_of_those_of_single_ops():
    placed = {"input": graph("a"), "output": graph("a", device="/cpu:0")}
    files = {f"{name}placer_{side}.pbtxt": text for name in ("__wrapped__Mul", "f") for side, text in placed.items()}
    document = opened(files)
    assert document.dumps[document.default_index].file == "fplacer_output.pbtxt"


def test_jax_modules_are_not_passes():
    document = opened({f"jax_ir000{n}_jit_{name}_compile.mlir": module(function(name)) for n, name in enumerate("gf")})
    assert (document.kind, [dump.title for dump in document.dumps]) == ("chunks", ["jit_g", "jit_f"])
    assert verdicts(document) == [None, None]


def test_grapplers_run_on_a_function_lies_inside_that_functions_stage():
    files = grappler_files("model_pruner", "constant_folding")
    files["f.0000.main.before_graph_optimization.pbtxt"] = graph("a", "b", "c")
    files["f.0001.main.after_graph_optimization.pbtxt"] = graph("a")
    runs = [run for run in opened(files).runs.all if run.first.stream == "f"]
    assert [(run.first.title, run.depth) for run in runs] == [
        ("graph_optimization", 0),
        ("MetaOptimizer_iteration_0", 1),
        ("model_pruner", 2),
        ("constant_folding", 2),
    ]


def test_the_converters_quantization_takes_over_from_its_conversion():
    texts = {"1": "tf.Add", "2": "tfl.add", "3": "tf.Add"}
    document = opened({f"{time}/main.before_all.mlir": module(function("f", op)) for time, op in texts.items()})
    assert [dump.continues for dump in document.dumps] == [None, "1", None]
