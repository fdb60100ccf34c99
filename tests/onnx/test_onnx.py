"""The `.onnx` files are tf2onnx's output, and `convnet.optimized.onnx` is what ONNX Runtime made of `convnet.onnx`."""

import random
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import onnx
import passlens
from mlir_reading import find
from onnx import helper, numpy_helper, parser
from passlens.analysis.bindings import Bindings
from passlens.analysis.names import Names
from passlens.analysis.origins import Origins
from passlens.diff import compare
from passlens.errors import InputError
from passlens.plugins.onnx import reader
from passlens.plugins.onnx.reader import read_model
from processes import run

HERE = Path(__file__).parent
HEAD = '<ir_version: 8, opset_import: ["" : 18, "mine" : 1]>'


@pytest.fixture
def no_inference(monkeypatch):
    """It starts a process, which most tests can do without."""
    monkeypatch.setattr(reader, "inferred", lambda model: model)


def load(path):
    [module] = passlens.load(HERE / path)
    assert module.error is None
    return module.ir


def read(model):
    model = parser.parse_model(HEAD + model) if isinstance(model, str) else model
    return read_model(model.SerializeToString(), "m.onnx")


def with_weights(weights):
    model = parser.parse_model(HEAD + "g (float[1, 500] x) => (float[1, 500] y) { y = MatMul(x, w) }")
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    return model


def test_a_model_compares_with_what_onnx_runtime_made_of_it():
    before, after = load("convnet.onnx"), load("convnet.optimized.onnx")
    assert find(after, "onnx.FusedConv").attributes["domain"] == '"com.microsoft"'
    # Neither file states these types, and ONNX itself cannot infer past a FusedConv.
    assert {find(module, "onnx.MaxPool").results[0].type for module in (before, after)} == {"tensor<1x4x8x8xf32>"}
    assert dict(find(before, "onnx.MaxPool").attributes) == dict(find(after, "onnx.MaxPool").attributes)
    diff = compare(before, after)
    assert {op.name for op in diff.removed} <= {"onnx.Conv", "onnx.Relu"}
    assert {op.name for op in diff.added} <= {"onnx.FusedConv"}


def test_subgraphs_are_regions_through_which_values_flow(no_inference):
    module = load("looping.onnx")
    loop, branch = (module.derived(Bindings).of(find(module, name)) for name in ("onnx.Loop", "onnx.If"))
    state = loop.variables[1]
    assert (state.initial.name, state.next.name, state.result.name) == ("x", "while/cond:0", "Identity:0")
    assert loop.condition.owner.name == "onnx.Less"
    assert [(body.role, body.region.blocks[0].operations[-2].name) for body in branch.bodies] == [
        ("true", "onnx.Tanh"),
        ("false", "onnx.Add"),
    ]
    assert list(find(module, "onnx.Tanh").operands) == list(state.arguments)
    assert ">starts if Less<" in passlens.load(HERE / "looping.onnx")[0].entry.svg()


def test_what_a_scan_slices_is_not_fed_back(no_inference):
    module = read("""g (float[2] h0, float[5, 2] xs) => (float[2] h, float[5, 2] ys) {
        h, ys = Scan <num_scan_inputs = 1, body = b (float[2] s, float[2] x) => (float[2] t, float[2] y) {
            t = Add(s, x)  y = Neg(t)
        }> (h0, xs) }""")
    bindings = module.derived(Bindings).of(find(module, "onnx.Scan")).bindings
    assert {(one.source.name, one.target.name) for one in bindings} == {
        ("h0", "s"),
        ("xs", "x"),
        ("t", "s"),
        ("t", "h"),
        ("y", "ys"),
    }


def test_a_node_calls_the_function_of_its_name(no_inference):
    module = read("""g (float[2] x) => (float[2] y) { y = mine.Twice(x) }
        <domain: "mine", opset_import: ["" : 18]> Twice (a, unused) => (b) { b = Add(a, a) }""")
    call = module.derived(Bindings).of(find(module, "onnx.Twice"))
    assert call.bodies[0].function is module.functions["Twice"]
    assert [(one.source.name, one.target.name) for one in call.bindings] == [("x", "a"), ("none", "unused"), ("b", "y")]


def test_an_input_that_is_left_out_keeps_the_places_of_the_others(no_inference):
    module = read('g (float[2] x, float top) => (float[2] y) { y = Clip(x, "", top) }')
    assert [value.owner.name for value in find(module, "onnx.Clip").operands] == [
        "func.func",
        "onnx.NoValue",
        "func.func",
    ]


def test_nodes_out_of_order_and_missing_tensors_are_shown(no_inference):
    module = read("g (float[2] x) => (float[2] y) { y = Add(t, lost)  t = Neg(x) }")
    assert [value.owner and value.owner.name for value in find(module, "onnx.Add").operands] == ["onnx.Neg", None]
    assert "`lost` is used" in module.warnings[0].message


def test_weights_are_not_copied_until_they_are_looked_at():
    weights = np.arange(250_000, dtype=np.float32).reshape(500, 500)
    data = with_weights(weights).SerializeToString()
    tracemalloc.start()
    module = read_model(data, "m.onnx")
    text, peak = module.source.text, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) / 4
    assert "dense_resource<__elided__> : tensor<500x500xf32>" in text
    assert (
        find(module, "onnx.Initializer").attributes["value"].startswith(f'dense<"0x{weights.tobytes().hex().upper()}"')
    )


def test_the_same_elements_are_the_same_in_either_field():
    listed = with_weights(np.ones(1))
    listed.graph.initializer[0].CopyFrom(helper.make_tensor("w", onnx.TensorProto.FLOAT, [2], [1.5, 2]))
    for model in (listed, with_weights(np.array([1.5, 2], np.float32))):
        value = find(read(model), "onnx.Initializer").attributes["value"]
        assert value == "dense<[1.500000e+00, 2.000000e+00]> : tensor<2xf32>"


def test_external_data_is_left_unread(tmp_path):
    model = with_weights(np.ones((500, 500), np.float32))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="weights.bin")
    (tmp_path / "weights.bin").unlink()
    module = load(tmp_path / "m.onnx")
    assert find(module, "onnx.Initializer").results[0].type == "tensor<500x500xf32>"
    assert "weights.bin are not read" in module.warnings[0].message


def test_pytorchs_stack_gives_the_origin():
    model = with_weights(np.ones(1))
    stack = '  File "train.py", line 9, in step\n    net(x)\n  File "net.py", line 4, in forward\n    return x @ w\n'
    model.graph.node[0].metadata_props.add(key="pkg.torch.onnx.stack_trace", value=stack)
    module = read(model)
    frames = module.derived(Origins).of(find(module, "onnx.MatMul"))
    assert [(frame.file, frame.line) for frame in frames] == [("net.py", 4), ("train.py", 9)]


def test_a_cut_off_model_keeps_the_nodes_before_the_cut():
    module = read_model((HERE / "convnet.onnx").read_bytes()[:2000], "m")
    assert "cut off at byte 2,000" in module.error.message
    assert find(module, "onnx.Conv")


def test_damage_anywhere_gives_a_module(no_inference):
    data, chance = (HERE / "looping.onnx").read_bytes(), random.Random(0)
    errors = 0
    for _ in range(300):
        damaged = bytearray(data)
        damaged[chance.randrange(len(data))] = chance.choice([0, 1, 127, 128, 255])
        module = read_model(bytes(damaged), "m")
        errors += module.error is not None
        assert all(op.end > 0 for op in module.source and module.operations)
    assert 0 < errors < 300


def test_without_the_extra_one_line_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(InputError, match=r"^\S*convnet.onnx: is an ONNX model.*pip install 'passlens\[onnx\]'`$"):
        passlens.load(HERE / "convnet.onnx")


def test_scopes_come_from_the_name_the_output_or_pytorchs_modules(no_inference):
    model = parser.parse_model(HEAD + 'g (float x) => (float z) { a = Neg(x)  "/b/out" = Neg(a)  z = Neg("/b/out") }')
    for node, name in zip(model.graph.node, ["/a/Neg", "Neg_token_1", "node_neg"], strict=True):
        node.name = name
    model.graph.node[2].metadata_props.add(key="pkg.torch.onnx.name_scopes", value="['', 'c.0', 'c.0.mlp', 'neg']")
    module = read(model)
    assert [module.derived(Names).scoped(op) for op in module.operations[1:4]] == ["a/Neg", "b/out", "c.0/mlp/neg"]


def test_external_weights_are_called_neither_equal_nor_different(tmp_path):
    for name, external in (("inside", False), ("outside", True)):
        model = with_weights(np.ones((500, 500), np.float32))
        onnx.save(model, tmp_path / f"{name}.onnx", save_as_external_data=external, location="weights.bin")
    for before in ("inside", "outside"):
        done = run("diff", tmp_path / f"{before}.onnx", tmp_path / "outside.onnx")
        assert done.returncode == 2
        assert done.stdout == "Not all of the input could be compared, so differences may be missing.\n"
        assert "weights.bin are not read" in done.stderr


def test_a_fused_node_comes_from_the_node_whose_output_it_keeps(no_inference):
    head = "g (float[2,2] x, float[2,2] w) => (float[2,2] y)"
    before = read(head + "{ [mm] a = MatMul(x, w) [add] b = Add(a, w) [act] y = Relu(b) }")
    after = read(head + "{ [fusion] b = Gemm(x, w, w) [other] y = Elu(b) }")
    made = {new.name: [old.name for old in olds] for new, olds in compare(before, after).derived.items()}
    assert made == {"onnx.Gemm": ["onnx.MatMul", "onnx.Add"], "onnx.Elu": ["onnx.Relu"]}


def test_a_branch_keeps_its_arms_when_the_torch_importer_writes_them_in_the_other_order():
    assert passlens.compare(HERE / "branching.onnx", HERE / "branching.torch.mlir").changed == []
