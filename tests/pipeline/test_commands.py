import json
import os
import sys
from pathlib import Path

import pytest

from passlens.cli.skipped import describe_skipped
from passlens.pipeline.capture import plan_capture
from processes import run

FAILED = Path(__file__).with_name("failed.log")
GRAPH_PASSES = FAILED.with_name("graph_passes.tar.gz")


def test_passes_reads_standard_input_and_reports_the_failure():
    lines = run("passes", "-", input=FAILED.read_text()).stdout.splitlines()
    assert lines[3].split() == ["3", "failed", "OneShotBufferizePass"]
    assert "error: Yield operand" in lines[4]
    assert lines[-1] == "4 dumps, 4 pass runs: 1 changed, 1 failed, 1 unchanged, 1 unknown"


def test_passes_prints_json_for_any_file_name_in_any_locale(tmp_path):
    (tmp_path / "é {日}.log").write_bytes(FAILED.read_bytes())
    (tmp_path / "notes").write_text("words")
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run("passes", tmp_path, "--json", env=environment)
    assert json.loads(done.stdout.splitlines()[1]) == {
        "index": 1,
        "pass": "CSE",
        "argument": "cse",
        "when": "after",
        "changed": False,
        "failed": False,
        "cut_off": False,
        "function": "main",
        "stream": None,
        "format": "mlir",
        "file": "é {日}.log",
        "line": 12,
        "diagnostics": None,
    }
    assert "Passed over 1 file:\n  notes" in done.stderr


def test_history_takes_a_line_or_a_node():
    by_line = json.loads(run("history", FAILED, "--dump", "2", "--line", "28", "--json").stdout)
    assert by_line["op"]["name"] == "linalg.generic"
    assert [(event["kind"], event["dump"]) for event in by_line["events"]] == [("present", 0), ("created", 2)]
    assert "changed   placer: device" in run("history", GRAPH_PASSES, "--dump", "0", "--node", "MatMul").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([FAILED, "--dump", "0", "--line", "28"], "lines 2 to 9"),
        ([FAILED, "--dump", "9", "--line", "1"], "from 0 to 3"),
        ([GRAPH_PASSES, "--dump", "0", "--node", "MatMull"], "it has MatMul"),
    ],
)
def test_history_says_where_to_look_instead(arguments, message):
    done = run("history", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("command", "added"),
    [
        ("/bin/mlir-opt-22 a.mlir", "disable-threading module-scope print-debuginfo before-all after-all"),
        (
            "bazel run //tf:tf-opt -- a.mlir --mlir-print-ir-after=a,b",
            "disable-threading module-scope print-debuginfo before=a,b",
        ),
        ("mlir-opt --mlir-print-ir-after-change", "disable-threading module-scope print-debuginfo after-all"),
        ("iree-compile a.mlir -mlir-disable-threading", "print-debuginfo before-all after-all"),
        ("python train.py adam_opt", ""),
    ],
)
def test_capture_adds_the_switches_that_are_missing(command, added, tmp_path):
    switches = plan_capture(command.split(), {}, tmp_path).command[len(command.split()) :]
    assert [switch.removeprefix("--mlir-").removeprefix("print-ir-") for switch in switches] == added.split()


def test_capture_keeps_a_scripts_own_filter_but_directs_its_dumps(tmp_path):
    own = {"TF_DUMP_GRAPH_NAME_FILTER": "step", "TF_DUMP_GRAPH_PREFIX": "-"}
    environment = plan_capture(["python", "x.py"], own, tmp_path).environment
    assert (environment["TF_DUMP_GRAPH_NAME_FILTER"], environment["TF_DUMP_GRAPH_PREFIX"]) == ("step", str(tmp_path))


def test_capture_repeats_the_complaint_of_a_command_that_dumps_nothing():
    done = run("capture", "--", sys.executable, "-c", "raise SystemExit('no such ' + 'flag')")
    assert done.returncode == 2
    assert "no such flag" in done.stderr
    assert "dumped no IR" in done.stderr


def test_every_command_says_that_a_log_is_cut_off(tmp_path):
    cut = tmp_path / "cut.log"
    cut.write_text(FAILED.read_text()[:-200])
    listing = run("passes", cut, "--json")
    assert json.loads(listing.stdout.splitlines()[-1])["cut_off"]
    same = run("diff", cut, cut)
    assert (same.returncode, "No differences" in same.stdout) == (2, False)
    for done in (listing, same, run("share", cut, "--data-dir", tmp_path / "store")):
        assert "cut.log is cut off at OneShotBufferizePass" in done.stderr


@pytest.mark.parametrize(("other", "status"), [("; ModuleID = 'a'", 0), ("; ModuleID = 'b'", 2)])
def test_ir_that_cannot_be_read_is_equal_only_if_its_bytes_are(tmp_path, other, status):
    for side, text in (("a", "; ModuleID = 'a'"), ("b", other)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "m.mlir").write_text("module {}")
        (tmp_path / side / "notes").write_text(f"run {side}")
        (tmp_path / side / "m.ll").write_text(text)
    done = run("diff", tmp_path / "a", tmp_path / "b")
    assert (done.returncode, "m.ll: is LLVM IR" in done.stderr) == (status, bool(status))
    assert ("No differences" in done.stdout) == (status == 0)


def test_many_files_with_one_reason_share_a_line():
    skipped = [("notes", "is text"), *((f"{n}.ll", "is a report") for n in range(40))]
    assert describe_skipped(skipped) == ["notes: is text", "40 files: each is a report"]
