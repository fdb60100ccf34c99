import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from passlens.cli.diff import diff_command

BEFORE = "func.func @f(%x: f32) -> f32 {\n  %0 = math.exp %x : f32\n  return %0 : f32\n}\n"
AFTER = BEFORE.replace("exp", "log")


@pytest.fixture
def diff(tmp_path):
    def run(before, after, *options):
        (tmp_path / "a.mlir").write_text(before)
        (tmp_path / "b.mlir").write_text(after)
        command = [sys.executable, "-c", "from passlens.cli.main import main; main()", "diff", "a.mlir", "b.mlir"]
        return subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)

    return run


def test_equal_modules_exit_with_0(diff):
    done = diff(BEFORE, BEFORE.replace("%0", "%renamed"))
    assert (done.returncode, done.stdout) == (0, "No differences.\n")


def test_a_difference_is_put_in_words_and_exits_with_1(diff):
    done = diff(BEFORE, AFTER, "--verbose")
    assert done.returncode == 1
    assert "math.exp → math.log" in done.stdout and "+ math.log  (b.mlir:2)" in done.stdout


def test_json_lists_every_op(diff):
    report = json.loads(diff(BEFORE, AFTER, "--json").stdout)
    old, new = ({"name": name, "line": 2, "label": None, "function": "f"} for name in ("math.exp", "math.log"))
    assert (report["removed"], report["added"], report["derived"]) == ([old], [new], [{"after": new, "from": [old]}])
    assert [pair["changes"] for pair in report["matched"]] == [[], ["operands"]]


def test_a_read_error_is_never_no_differences(diff):
    done = diff(BEFORE, BEFORE + "}}}")
    assert done.returncode == 2
    assert "b.mlir:5" in done.stderr and "read only in part" in done.stdout and "No differences" not in done.stdout


def test_chunks_are_compared_in_order(diff):
    done = diff(f"{BEFORE}// -----\n{BEFORE}", f"{BEFORE}// -----\n{AFTER}")
    assert done.returncode == 1 and done.stdout.startswith("[1]")
    uneven = diff(f"{BEFORE}// -----\n{BEFORE}", BEFORE)
    assert uneven.returncode == 2 and "cannot pair the modules" in uneven.stderr


@pytest.mark.parametrize(
    ("second", "status", "said"),
    [
        ({"a.mlir": AFTER, "z.mlir": BEFORE}, 1, "Only new has a.mlir"),
        ({"z.mlir": BEFORE, "zz.mlir": AFTER}, 1, "Only new has zz.mlir"),
        ({"a.mlir": AFTER, "sub/z.mlir": BEFORE}, 1, "Only new has a.mlir"),
        ({"1.mlir": AFTER, "2.mlir": BEFORE}, 0, "Not compared: 1 earlier file."),
        ({"y.mlir": BEFORE, "z.mlir": ""}, 2, "Not all of the input"),
    ],
)
def test_no_file_of_a_directory_is_passed_over(tmp_path, monkeypatch, second, status, said):
    monkeypatch.chdir(tmp_path)
    for folder, files in (("old", {"z.mlir": BEFORE, "notes.md": "-"}), ("new", second)):
        (tmp_path / folder / "sub").mkdir(parents=True)
        for name, text in files.items():
            (tmp_path / folder / name).write_text(text)
    done = CliRunner().invoke(diff_command, ["old", "new", "--fail-on", "op:log"])
    assert (done.exit_code, said in done.stdout) == (status, True)
