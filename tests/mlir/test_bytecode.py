"""Bytecode is printed by other tools, for which small scripts stand in here."""

import sys

import pytest

import passlens
from mlir_reading import find, read
from passlens.analysis.bindings import Bindings
from passlens.analysis.calls import Calls
from passlens.errors import InputError
from passlens.ir.types import parse_type
from passlens.plugins.bytecode import tools

BYTECODE = b"ML\xefR\x0dMLIR22\0ops"
ARTIFACT = b"ML\xefR\x0dStableHLO_v1.9.0\0ops"
REFUSES = "sys.exit(\"<stdin>:0:0: error: dialect 'toy' is unknown\")"
PRINTS = 'print(f"toy.op {{size = {len(sys.stdin.buffer.read())}}}")'


@pytest.fixture
def tool(tmp_path, monkeypatch):
    """Puts a tool on an otherwise empty PATH."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(tools, "find_spec", lambda name: None)
    monkeypatch.setattr(tools.sysconfig, "get_path", lambda name: str(folder))

    def add(name, statement):
        (folder / name).write_text(f"#!{sys.executable} -S\nimport sys\n{statement}\n")
        (folder / name).chmod(0o755)
        return folder / name

    return add


def size_given_to_tool(tmp_path, data):
    (tmp_path / "m").write_bytes(data)
    return passlens.load(tmp_path / "m")[0].ir.operations[0].attributes["size"]


def test_each_tool_is_tried_until_one_knows_the_dialects(tool, tmp_path):
    tool("mlir-opt-22", REFUSES)
    tool("toy-opt", PRINTS)
    assert size_given_to_tool(tmp_path, BYTECODE) == f"{len(BYTECODE)} : i64"


def test_a_tool_that_the_user_names_is_the_only_one(tool, tmp_path, monkeypatch):
    tool("toy-opt", PRINTS)
    monkeypatch.setenv("PASSLENS_MLIR_OPT", str(tool("my tool", REFUSES)))
    with pytest.raises(InputError, match=r"m: is MLIR bytecode .*\(my tool: dialect 'toy' is unknown\)"):
        size_given_to_tool(tmp_path, BYTECODE)


def test_the_artifact_is_taken_out_of_what_jax_exports(tool, tmp_path):
    tool("stablehlo-translate", PRINTS)
    exported = b"\x3c\0\0\0" + bytes(900) + len(ARTIFACT).to_bytes(4, "little") + ARTIFACT + bytes(40)
    assert size_given_to_tool(tmp_path, exported) == f"{len(ARTIFACT)} : i64"


def test_with_no_tool_one_line_says_what_to_install(tool, tmp_path, monkeypatch):
    monkeypatch.chdir(tool("wasm-opt", PRINTS).parent)
    tool("toy-opt", PRINTS).chmod(0o644)
    with pytest.raises(InputError, match=r"^\S+: is MLIR bytecode, which needs a tool.*pip install jaxlib.*$"):
        size_given_to_tool(tmp_path, BYTECODE)


def test_the_active_environments_jaxlib_is_used(tool, tmp_path, monkeypatch):
    tool("python", PRINTS)
    (tmp_path / "lib/python3.12/site-packages/jaxlib").mkdir(parents=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path))
    assert size_given_to_tool(tmp_path, ARTIFACT) == f"{len(ARTIFACT)} : i64"


def test_an_artifact_that_is_printed_as_vhlo_has_its_types_loops_and_calls():
    module = read("""!t = !vhlo.tensor_v1<2x4x!vhlo.f32_v1>
    vhlo.func_v1 @main(%x: !t) -> (!t) {
      %0 = "vhlo.while_v1"(%x) ({
      ^bb0(%a: !t):
        %c = "vhlo.constant_v1"() : () -> !vhlo.tensor_v1<!vhlo.bool_v1>
        "vhlo.return_v1"(%c) : (!vhlo.tensor_v1<!vhlo.bool_v1>) -> ()
      }, {
      ^bb0(%a: !t):
        %1 = "vhlo.call_v1"(%a) <{callee = #vhlo.string_v1<"step">}> : (!t) -> !t
        "vhlo.return_v1"(%1) : (!t) -> ()
      }) : (!t) -> !t
      "vhlo.return_v1"(%0) : (!t) -> ()
    }
    vhlo.func_v1 @step(%x: !t) -> (!t) {
      "vhlo.return_v1"(%x) : (!t) -> ()
    }""")
    call, loop = find(module, "vhlo.call_v1"), find(module, "vhlo.while_v1")
    assert parse_type(call.results[0].type).short == "f32[2×4]"
    assert [one.function.name for one in module.derived(Calls).callees[call]] == ["step"]
    assert module.derived(Bindings).of(loop).variables[0].initial is module.functions["main"].arguments[0]
