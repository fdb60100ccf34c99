"""The fixtures are what iree-opt and iree-import-onnx print."""

from pathlib import Path

import pytest

from mlir_reading import content, find, read
from passlens.analysis.bindings import Bindings
from passlens.analysis.kinds import title_of
from passlens.ir.types import parse_type


def fixture(name):
    return read((Path(__file__).parent / f"{name}.mlir").read_text())


@pytest.mark.parametrize(
    ("type", "short", "size"),
    [
        ("!torch.vtensor<[2, 3], f32>", "f32[2×3]", 24),
        ("!torch.vtensor<[?,4],si64>", "i64[?×4]", None),
        ("!torch.vtensor<[], i1>", "i1", 1),
        ("!torch.vtensor<[2], complex<f32>>", "complex<f32>[2]", 16),
        ("!torch.vtensor<[2], !torch.qint8>", "qint8[2]", 2),
        ("!torch.vtensor<[2], unk>", "?[2]", None),
        ("!torch.list<int>", "list<int>", None),
    ],
)
def test_types(type, short, size):
    assert (parse_type(type).short, parse_type(type).bytes) == (short, size)


def test_custom_syntax_reads_as_generic():
    assert content(fixture("loop"))[2:] == content(fixture("loop.generic"))[2:]


def test_values_flow_through_loops_and_branches():
    module = fixture("loop")
    loop, branch = (module.derived(Bindings).of(find(module, f"torch.prim.{name}")) for name in ("Loop", "If"))
    [state] = loop.variables
    assert (state.initial.name, state.next.owner.name, state.result.name) == ("%arg0", "torch.prim.If", "%2")
    assert [one.source.owner.name for one in branch.bindings] == ["torch.aten.tanh", "torch.aten.mul.Scalar"]


def test_constants_and_lists_of_them_are_constant():
    module = read("""%n = x.y : !torch.int
        %a = torch.constant.int 1
        %l = torch.prim.ListConstruct %a, %a : (!torch.int, !torch.int) -> !torch.list<int>
        %m = torch.prim.ListConstruct %a, %n : (!torch.int, !torch.int) -> !torch.list<int>""")
    assert [op.traits.constant for op in module.operations] == [False, True, True, False]


def test_an_operator_is_the_op_that_it_names():
    module = fixture("from_onnx")
    named = {title_of(op): op for op in module.operations if op.name == "torch.operator"}
    assert named["onnx.Constant"].traits.constant
    assert len(module.derived(Bindings).of(named["onnx.Loop"]).variables) == 2
    arms = {
        body.role: body.region.blocks[0].operations for body in module.derived(Bindings).of(named["onnx.If"]).bodies
    }
    assert named["onnx.Tanh"] in arms["true"]


def test_a_scans_sequence_is_no_loop_variable():
    module = read("""!t = !torch.vtensor<[2],f32>
    func.func @f(%x: !t, %xs: !torch.vtensor<[5,2],f32>) {
      %0 = torch.operator "onnx.Scan"(%x, %xs) {torch.onnx.num_scan_inputs = 1 : si64}
          : (!t, !torch.vtensor<[5,2],f32>) -> !t {
      ^bb0(%state: !t, %element: !t):
        %1 = torch.operator "onnx.Add"(%state, %element) : (!t, !t) -> !t
        torch.operator_terminator %1 : !t
      }
      return
    }""")
    scan = find(module, "torch.operator")
    assert [one.initial.name for one in module.derived(Bindings).of(scan).variables] == ["%x"]
