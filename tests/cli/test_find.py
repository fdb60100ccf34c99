import json

from click.testing import CliRunner

import passlens
from dumps import after, function
from passlens.cli.main import cli
from viewing import PLACED


def find(*words):
    return CliRunner().invoke(cli, ["find", *map(str, words)])


def test_it_lists_places_and_exits_by_whether_there_are_any():
    found = find(PLACED, "device:GPU", "-op:launch", "-op:return")
    assert (found.exit_code, found.stdout) == (0, f"{PLACED}:6: tf.MatMul in @main\n{PLACED}:7: tf.Relu in @main\n")
    missing = find(PLACED, "op:Conv")
    assert (missing.exit_code, missing.stdout) == (1, "")


def test_every_dump_is_searched_unless_one_is_named(tmp_path):
    log = tmp_path / "passes.log"
    log.write_text(
        after("A", function("f", "t.x")) + after("B", function("f", "t.x", "t.y")) + after("C", function("f"))
    )
    matches = [json.loads(line) for line in find(log, "op:t.x", "--json").stdout.splitlines()]
    assert [(one["dump"], one["pass"], one["line"], one["key"]) for one in matches] == [
        (0, "A", 3, "3.8"),
        (1, "B", 9, "9.8"),
    ]
    assert [find(log, "op:t.x", "--dump", dump).exit_code for dump in (1, 2, -1)] == [0, 1, 1]


def test_python_finds_the_same():
    (match,) = passlens.load(PLACED)[0].find("matmul")
    assert (match.name, match.function, match.line, len(match.item.operands)) == ("tf.MatMul", "main", 6, 2)


def test_finding_nothing_in_a_part_of_the_input_is_no_proof(tmp_path):
    log = tmp_path / "passes.log"
    log.write_text(after("A", function("f", "t.x")) + after("B", function("f", "t.x", "t.y")).rstrip()[:-9])
    asked = [["op:t.z"], ["op:t.z", "--dump", -1], ["op:t.z", "--dump", 0], ["op:t.x"]]
    assert [find(log, *words).exit_code for words in asked] == [2, 2, 1, 0]


def test_a_search_for_a_line_says_that_some_ops_have_none(tmp_path):
    lines = [
        '%a = math.exp %x : f32 loc("m.py":3:1)',
        "%b = math.sin %a : f32",
        '%c = math.cos %a : f32 loc("m.py":5:1)',
    ]
    for kept, said in (
        (lines, "No source line is stated for 1 op"),
        (lines[1:2], "has no source lines"),
        (lines[::2], ""),
    ):
        (tmp_path / "m.mlir").write_text("\n".join(kept))
        result = CliRunner().invoke(cli, ["find", str(tmp_path / "m.mlir"), "m.py:4"])
        assert said in result.stderr
        assert ("source line" in result.stderr) == bool(said)


def test_a_dump_of_one_function_is_not_taken_for_the_program(tmp_path):
    log = tmp_path / "passes.log"
    log.write_text(after("A", function("f", "t.x")) + after("A", function("g", "t.y")))
    assert "Dump 1 holds only @g" in find(log, "op:t.x", "--dump", -1).stderr
