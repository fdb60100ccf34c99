from pathlib import Path

import pytest

from dumps import after, function, graph, module, opened
from passlens.pipeline import open_paths
from passlens.pipeline.diagnosed_ops import locate

HERE = Path(__file__).parent
LOCATED = """module {
  func.func @f(%x: f32) -> f32 {
    %0 = math.exp %x : f32 loc("first"(callsite("lib.py":3:1 at "/job/model.py":10:4)))
    %1 = math.exp %0 : f32 loc("second"(callsite("lib.py":3:1 at "/job/model.py":11:4)))
    %2 = math.sin %1 : f32 loc("/job/model.py":12:4)
    return %2 : f32
  }
}
"""


def messages(document):
    index = document.default_index
    return locate(document, index, document.module(index))


def results(found):
    return [[op.results[0].name for op in message.ops] for message in found]


def failing(ir, output):
    return opened(after("A", ir) + output + "\n" + after("B", ir).replace("B (", "B Failed ("))


@pytest.mark.parametrize("log", ["twin_yields.log", "twin_yields.located.log"])
def test_of_three_like_yields_the_one_that_mlir_opt_rejected_is_found(log):
    found = messages(open_paths([str(HERE / log)]))
    assert found[0].severity == "error"
    assert {op.operands[0].owner.name for message in found for op in message.ops} == {"linalg.log"}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("model.py:12:4: error: no", [["%2"]]),
        ('loc("second"(callsite("lib.py":3:1 at "/job/model.py":11:4))): error: no', [["%1"]]),
        ('<unknown>:0: error: loc("first"): no', [["%0"]]),
        ('error: "/job/model.py":12:4: no\n note: "/job/model.py":10:4: made here', [["%2"], ["%0"]]),
        ("lib.py:3:1: error: no", [["%0", "%1"]]),
        ("lib.py:3:1: error: no\nmodel.py:11:4: note: called from", [["%1"], ["%1"]]),
        ("x.mlir:1:1: error: 'math.sin' op is not allowed", [["%2"]]),
        ("x.mlir:1:1: error: 'math.exp' op is not allowed", [[]]),
        ('x:1:1: error: no\nx:1:1: note: see current operation: %1 = "math.exp"(%0) : (f32) -> f32', [["%1"], ["%1"]]),
        ('x:1:1: error: no\nx:1:1: note: see current operation: "func.return"(%arg0) : (f32) -> ()', [[], []]),
        ('x:1:1: error: no\nx:1:1: note: see current operation: %1 = "math.cos"(%0) : (f32) -> f32', [[], []]),
    ],
)
def test_an_op_is_found_by_its_location_its_name_or_its_print(output, expected):
    assert results(messages(failing(LOCATED, output))) == expected


def test_a_pasted_error_leads_into_the_op_that_it_prints():
    paste = (
        'a.mlir:3:3: error: bad edge\na.mlir:3:3: note: see current operation: \n"scf.execute_region"() ({\n'
        '  "scf.yield"() : () -> ()\n}) : () -> ()\na.mlir:5:5: note: branch point\n    scf.yield\n    ^\n'
    )
    found = messages(opened(paste))
    assert [[op.name for op in message.ops] for message in found] == [["scf.execute_region"]] * 2 + [["scf.yield"]]


def test_an_error_below_its_own_input_is_found_by_the_line_that_it_echoes():
    ir = module(function("f", "math.exp", "math.exp"))
    found = messages(opened(f"{ir}in.mlir:4:10: error: no\n    %2 = math.exp %1 : f32\n         ^\n"))
    assert results(found) == [["%2"]]


def test_tensorflow_names_a_node():
    dumped = "I0000 00:00:1.5 7 dump_graph.cc:245] Dumped Graph to (stderr)\n"
    document = opened(graph("a", "b/c") + dumped + "InvalidArgumentError: no device for {{node b/c}}\n")
    assert [op.label for op in messages(document)[0].ops] == ["b/c"]
