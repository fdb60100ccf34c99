import json
from pathlib import Path

from passlens.analysis.control_flow import ControlFlow
from passlens.analysis.frames import Frames
from scenes import subject_of

HERE = Path(__file__).parent


def graph(*nodes):
    """Each node is `name op input...`. An Enter's frame is its name up to a slash."""
    text = ""
    for name, kind, *inputs in map(str.split, nodes):
        frame = f'attr {{ key: "frame_name" value {{ s: "{name.partition("/")[0]}" }} }}' * kind.endswith("Enter")
        text += f'node {{ name: "{name}" op: "{kind}" {" ".join(f"input: {one!r}" for one in inputs)} {frame} }}\n'
    return text


def paths(source):
    module = subject_of(source).module
    return {op.label or op.name: module.derived(ControlFlow).of(op) for op in module.operations}


def shape(path):
    return [entry if entry.startswith("while") else entry.rpartition(":")[2] for entry in path]


def test_v1_nesting_is_what_tensorflow_recorded():
    file = HERE.parent / "graphdef" / "v1_nested_loops.pb"
    borders = {op.label for op in subject_of(file).module.operations if op.name in ("Switch", "Merge", "Enter", "Exit")}
    truth = json.loads((HERE / "v1_nested_loops.frames.json").read_text())
    found = paths(file)
    assert {name: shape(found[name]) for name in truth.keys() - borders} == {
        name: shape(truth[name]) for name in truth.keys() - borders
    }


def test_a_predicate_is_seen_through_identity_and_a_pivot_pulls_constants_in():
    found = paths(
        graph(
            "p Placeholder", "id Identity p", "s Switch p p", "pivot Identity s:1", "c Const ^pivot",
            "t RefSwitch p id", "yes Neg t:1", "no Abs t", "m Merge yes no", "after Exp m",
        )
    )  # fmt: skip
    assert found["c"] == found["yes"] != found["no"]
    assert (shape(found["yes"]), shape(found["no"]), found["after"]) == (["true"], ["false"], ())


def test_in_a_partition_a_loop_gets_its_condition_from_a_receive():
    found = paths(
        graph(
            "x Const", "L/e Enter x", "m Merge L/e next", "go _HostRecv ^m", "s Switch m go",
            "body Neg s:1", "next NextIteration body", "out Exit s", "after Abs out",
        )
    )  # fmt: skip
    assert (found["body"], found["after"]) == (("while:L",), ())


def test_a_switch_in_a_function_names_its_outputs():
    nodes = graph("s Switch p p", "yes Neg s:output_true:0", "no Abs s:output_false:0").replace("node {", "node_def {")
    signature = 'signature { name: "f" input_arg { name: "p" type: DT_BOOL } }'
    found = paths(f"library {{ function {{ {signature} {nodes} }} }}")
    assert (shape(found["yes"]), shape(found["no"])) == (["true"], ["false"])


def test_lowered_case_has_numbered_branches_in_mlir_too():
    module = subject_of(HERE.parent / "scene" / "lowered_case.executor.mlir").module
    found = {tuple(shape(module.derived(ControlFlow).of(op))) for op in module.operations}
    assert found == {(), ("0",), ("1",), ("2",), ("3",), ("2", "true"), ("2", "false")}


def test_region_forms_are_reported_like_v1_ones():
    found = paths("""
        func.func @f(%p: i1, %n: index) {
          scf.for %i = %n to %n step %n {
            scf.if %p { "a.yes"() : () -> () } else { "a.no"() : () -> () }
          }
          return
        }""")
    assert [entry.split(":")[::2] for entry in found["a.no"]] == [["while"], ["cond", "false"]]


def test_a_malformed_graph_degrades_and_says_so():
    module = subject_of(graph("a Neg b", "b Neg a", "c Const", "out Exit c")).module
    assert len(module.derived(Frames).faults) == 2
