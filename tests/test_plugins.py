"""The core knows no format, dialect or op, and an outside package can do what the built-in plugins do."""

import ast
import json
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import passlens
from passlens import registry
from passlens.ir.traits import ATTRIBUTES, TRAITS
from passlens.patterns import _LazyPattern
from passlens.pipeline.formats import FORMATS
from passlens.plugins.mlir.reader.syntax import SYNTAX
from processes import output_of

ROOT = Path(__file__).parents[1]
PACKAGE = Path(passlens.__file__).parent
PAGE = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
EXAMPLE = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))
CORE = [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] not in ("plugins", "examples")]
COMPILERS = "mlir|graph_?def|tensorflow|tflite|hlo|xla|onnx|jax|iree|triton|grappler|shardy|llvm|glog|absl"
# Ops that are written with no dialect, and whose names are no ordinary words.
OPS = "NextIteration|LoopCond|NoOp|Identity|VarHandleOp|ReadVariableOp|PartitionedCall|get-tuple-element|all-gather"


def foreign_names(source):
    """What the code knows of any plugin. Docstrings and sentences for users may name them."""
    dialects = "|".join(re.escape(name) for name in {*TRAITS, *SYNTAX} if name[0] != "*")
    exact = {*FORMATS, *ATTRIBUTES} - {"device", "sharding"}
    tree = ast.parse(source)
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(text := node.value, str) and node not in docstrings:
            is_sentence = len(re.findall(r"\w+ ", text)) > 2 and not re.search(r"\\[bdsw]|\w\|\w|\(\?", text)
            pattern = (
                rf"(?<![\w./])(?:{dialects})\\?\.(?!html|js|css|svg)\w|\b(?:{OPS})\b|(?i:\b(?:{COMPILERS})\b|\bhlo)"
            )
            if text in exact or (not is_sentence and re.search(pattern, text)):
                yield text
        for field in ("id", "attr", "name", "arg"):
            if isinstance(name := getattr(node, field, None), str) and re.search(COMPILERS, name, re.IGNORECASE):
                yield name


def test_the_core_names_no_format_dialect_or_op():
    found = {path: sorted(set(foreign_names(path.read_text(encoding="utf-8")))) for path in CORE}
    lines = [f"{path.relative_to(PACKAGE)}: {names}" for path, names in found.items() if names]
    assert not lines, "\n".join(lines)


@pytest.mark.parametrize(
    "code",
    [
        'a == "graphdef"',
        'a.startswith("tf.Const")',
        'a in ("NoOp",)',
        "def is_mlir(): 0",
        'a == "hloop"',
        'p("it has no clue|LLVM ERROR")',
    ],
)
def test_such_a_name_would_be_noticed(code):
    assert list(foreign_names(code))


@pytest.mark.parametrize(
    ("printed", "meaningless"),
    [
        ("F0101 10:00:00.000000 1 a.cc:1] Check\n", "C0101 10:00:00.000000 1 a.cc:1] Check\n"),
        ("I0101 10:00:00.000000 1 a.cc:1] Ready\n", "C0101 10:00:00.000000 1 a.cc:1] Ready\n"),
        ("Stack dump:\n", "Stock damp:\n"),
        ("===---===\n Timing\n===---===\n", "===...===\n Timing\n===...===\n"),
        ("cond/merge/_5", "cond/merge/5_"),
        ("[a, b]:0", "[a, b[:0"),
    ],
)
def test_no_pattern_of_the_core_knows_a_tools_habits(printed, meaningless):
    """Such a pattern need not name its tool. It matches much of the printed text, but not of the other."""

    def long_matches(pattern, text):
        return [found.span() for found in pattern.finditer(text) if len(found[0]) > 5]

    names = (
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in CORE if path.stem != "preload"
    )
    knowing = [
        f"{module.__name__}.{name}"
        for module in (import_module(name.removesuffix(".__init__")) for name in names)
        for name, value in vars(module).items()
        if isinstance(value, re.Pattern | _LazyPattern) and isinstance(value.pattern, str)
        if long_matches(value, printed) != long_matches(value, meaningless)
    ]
    assert knowing == []


def test_the_mlir_plugin_names_no_other_plugins_dialect():
    others = (plugin for plugin in registry.plugins() if plugin.__name__ != "passlens.plugins.mlir")
    dialects = "|".join(name for plugin in others for name in getattr(plugin, "SYNTAX", ()))
    naming = re.compile(rf"(?<![\w.])(?:{dialects})(?:\\?\.\w|\||-compile)")
    for path in (PACKAGE / "plugins" / "mlir").rglob("*.py"):
        names = foreign_names(path.read_text(encoding="utf-8"))
        assert [name for name in names if naming.search(name)] == [], path


def test_every_seam_is_in_the_manual():
    sources = "".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    seams = re.findall(r'Seam\[.*\]\(\s*"(\w+)"', sources)
    assert "FORMATS" in seams
    assert [name for name in seams if f"`{name}`" not in PAGE] == []


def test_a_plugin_is_loaded_only_for_an_input_that_needs_it(tmp_path):
    (tmp_path / "a.mlir").write_text("func.func @f(%x: f32) -> f32 { %y = math.sin %x : f32\n return %y : f32 }")
    script = "import passlens, sys; passlens.load('a.mlir')[0].entry.svg(); print(*sys.modules)"
    loaded = output_of(sys.executable, "-c", script, cwd=tmp_path).split()
    assert "passlens.plugins.mlir.traits" in loaded
    assert [
        name for name in loaded if re.search(r"protobuf|^onnx$|flatbuffers|plugins\.(?!mlir)\w+\.traits", name)
    ] == []


def test_a_broken_plugin_is_reported_and_left_out(tmp_path, monkeypatch, caplog):
    (tmp_path / "broken-1.dist-info").mkdir()
    (tmp_path / "broken-1.dist-info" / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (tmp_path / "broken-1.dist-info" / "entry_points.txt").write_text("[passlens.plugins]\nbroken = no_such_module\n")
    working = registry.plugins()
    monkeypatch.syspath_prepend(tmp_path)
    assert registry.plugins.__wrapped__() == working
    assert "the plugin broken could not be loaded" in caplog.text


def test_the_manuals_example_installs_and_works(tmp_path):
    assert sum(text.count("\n") for text in EXAMPLE.values()) < 80
    for name, text in EXAMPLE.items():
        (tmp_path / name).write_text(text)
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"]
    output_of(*pip, "--target", "installed", ".", cwd=tmp_path)
    (tmp_path / "passlens_toy.py").unlink()
    command = Path(sys.executable).with_name("passlens")
    with_plugin = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path / "installed")}}

    ops = json.loads(output_of(command, "inspect", "net.toy", "--json", **with_plugin))["ops"]
    assert [(op["label"], op["line"], len(op["operands"])) for op in ops] == [("x", 2, 0), ("k", 3, 0), ("y", 4, 3)]
    output_of(command, "render", "net.toy", "--color", "arity", "-o", "net.svg", **with_plugin)
    picture = (tmp_path / "net.svg").read_text(encoding="utf-8")
    assert "multiply and add" in picture
    assert "3 operands" in picture
    assert subprocess.run([command, "inspect", "net.toy"], cwd=tmp_path, capture_output=True).returncode == 2
