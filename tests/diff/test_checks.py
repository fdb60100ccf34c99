"""What a check in CI uses: ignoring, failing on a search, Markdown, and the comparison in Python."""

import json
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import passlens
from comparing import diff_of, function
from dumps import after, graph
from dumps import function as chain
from passlens.cli.diff import diff_command
from passlens.diff.summary import summarize
from passlens.plugins.tensorflow.graphdef.attributes import Attribute
from viewing import PLACED

BASE = function('%a = "t.scale"(%x) {rate = 1, id = 7} : (f32) -> f32\n%r = "t.all_gather"(%a) : (f32) -> f32')
RETUNED = BASE.replace("rate = 1", "rate = 2")
GATHERING = BASE.replace("%r =", '%b = "t.all_gather"(%y) : (f32) -> f32\n%r =')


@pytest.fixture
def run(tmp_path):
    def run(before, after, *options):
        for name, text in (("a.mlir", before), ("b.mlir", after)):
            (tmp_path / name).write_text(text)
        return CliRunner().invoke(diff_command, [str(tmp_path / "a.mlir"), str(tmp_path / "b.mlir"), *options])

    return run


@pytest.mark.parametrize(
    ("changed", "what", "status"),
    [
        (RETUNED, "rate", 0),
        (RETUNED, "ra*", 0),
        (RETUNED, "order,attributes", 0),
        (RETUNED, "id", 1),
        (RETUNED, "types", 1),
        (GATHERING, "added", 0),
        (GATHERING, "removed", 1),
        (BASE.replace("id = 7", 'id = 7, device = "/gpu:0"'), "device", 0),
    ],
)
def test_ignoring_leaves_out_just_what_it_names(run, changed, what, status):
    assert run(BASE, changed).exit_code == 1
    assert run(BASE, changed, "--ignore", what).exit_code == status


def test_a_misspelt_kind_of_change_is_pointed_out(run):
    assert "is written attributes" in run(BASE, RETUNED, "--ignore", "attribute").stderr


def test_ignoring_holds_for_the_ends_of_two_runs(run):
    logs = [after("A", BASE) + after("B", last) for last in (BASE, RETUNED)]
    assert [run(*logs, *options).exit_code for options in ([], ["--ignore", "rate"])] == [1, 0]


def test_only_an_added_or_changed_op_fails_a_search(run):
    assert run(BASE, RETUNED, "--fail-on", "op:all_gather").exit_code == 0
    assert run(GATHERING, BASE, "--fail-on", "op:all_gather").exit_code == 0
    assert run(BASE, RETUNED, "--fail-on", "op:all_gather", "--fail-on", "op:scale").exit_code == 1
    done = run(BASE, GATHERING, "--fail-on", "op:all_gather", "--json")
    (found,) = json.loads(done.stdout)["fail_on"]
    assert (done.exit_code, [match["line"] for match in found["matches"]]) == (1, [3])


def test_a_check_that_cannot_be_made_does_not_pass(run):
    assert run(BASE, BASE + "}}}", "--fail-on", "op:all_gather").exit_code == 2
    assert run(BASE, BASE + "}}}", "--fail-on", "op:all_gather", "--markdown").stdout.startswith("**Not checked:**")


@pytest.mark.parametrize(
    "query",
    [
        *(" ", "opp:all_gather", "op=all_gather", "op:all_gather,scale", "op:all_gather op:scale", "op:all_*"),
        *("'op:all_gather'", "“all_gather”", "all_gather | scale", "all_gather or scale", "op:scale|op:all_gather"),
    ],
)
def test_a_mistyped_query_is_refused(run, query):
    with pytest.raises(passlens.PasslensError):
        passlens.compare(PLACED, PLACED).find(query)
    assert isinstance(run(BASE, BASE, "--fail-on", query).exception, passlens.PasslensError)


@pytest.mark.parametrize("query", ["op:all-gather", "Op:All_Gather", "op:all.*r -op:scale", "op:gather|x fn:f"])
def test_a_query_may_be_spelt_in_several_ways(run, query):
    assert run(BASE.replace("@main", "@f"), GATHERING.replace("@main", "@f"), "--fail-on", query).exit_code == 1


def test_a_name_that_nearly_matches_is_pointed_out(run):
    assert "the kind all_gather was added" in run(BASE, GATHERING, "--fail-on", "op:all_gahter").stderr


def test_python_warns_of_a_log_that_is_cut_off(tmp_path):
    log = tmp_path / "passes.log"
    log.write_text((after("A", BASE) + after("B", BASE)).rstrip()[:-9])
    with pytest.warns(UserWarning, match="cut off at B"):
        assert passlens.compare(*passlens.load(log)).partial


def test_markdown_keeps_the_input_as_text(run):
    report = run(BASE, BASE.replace("id = 7", 'id = "`a` | @b"'), "--markdown").stdout
    assert '| `` Attribute id changed on t.scale: 7 → "`a` \\| @b" `` |  |  | 1 |' in report


@pytest.mark.parametrize(("current", "status", "verdict"), [(RETUNED, 0, "Passed"), (GATHERING, 1, "Failed")])
def test_the_documented_recipe_runs(tmp_path, current, status, verdict):
    (recipe,) = re.findall(r"```sh\n(.*?)```", (Path(__file__).parents[2] / "docs/ci.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "baseline.mlir").write_text(BASE)
    (tmp_path / "current.mlir").write_text(current)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": "summary.md"}
    assert subprocess.run(["sh", "-ec", recipe], cwd=tmp_path, env=environment).returncode == status
    assert (tmp_path / "summary.md").read_text("utf-8").startswith(f"**{verdict}:**")


def test_python_gets_a_comparison_and_a_history_as_objects(tmp_path):
    log = tmp_path / "passes.log"
    log.write_text(after("Start", chain("f", "hi.exp", "t.end")) + after("Lower", chain("f", "lo.exp", "t.end")))
    first, last = passlens.load(log)
    found = passlens.compare(first, last)
    (added,), (changed,) = found.added, found.changed
    assert [op.name for op in (added, *found.removed, *found.sources(added))] == ["lo.exp", "hi.exp", "hi.exp"]
    assert (changed.after.name, changed.changes) == ("t.end", ("operands",))
    assert [match.line for match in found.find("op:exp")] == [added.line]
    assert not passlens.compare(first, first).differs
    assert not passlens.compare(log, log).differs
    events = last.history(added.line).events
    assert [(event.title, event.op) for event in events] == [("Start", "hi.exp"), ("Lower", "lo.exp")]
    assert last.history(last.find("op:exp")[0]).events == events
    with pytest.raises(passlens.PasslensError):
        first.history(added.op)


def frozen(numbers):
    content = "".join(f"\\{byte:03o}" for byte in struct.pack(f"<{len(numbers)}f", *numbers))
    tensor = f'dtype: DT_FLOAT tensor_shape {{ dim {{ size: {len(numbers)} }} }} tensor_content: "{content}"'
    return f'node {{ name: "w" op: "Const" attr {{ key: "value" value {{ tensor {{ {tensor} }} }} }} }}'


def test_weights_are_compared_as_bytes_and_their_difference_is_measured(monkeypatch):
    monkeypatch.setattr(Attribute, "text", None)  # Spelling one out would fail.
    numbers = [float(n) for n in range(2000)]
    assert not diff_of(frozen(numbers), frozen(numbers)).differs
    (line,) = summarize(diff_of(frozen(numbers), frozen([*numbers[:900], 900.5, 900.75, *numbers[902:]])))
    assert line.text == "Elements of value changed on Const w: 2 of 2,000 elements differ, by at most 0.5"


def test_a_weight_that_is_stored_in_another_way_is_no_difference():
    listed = re.sub(r'tensor_content: ".*"', "float_val: 1.5", frozen([1.5] * 2000))
    assert not diff_of(frozen([1.5] * 2000), listed).differs


def test_the_files_of_two_directories_are_paired_by_name(tmp_path):
    sides = {"old": {"a": GATHERING, "b": BASE, "c": BASE}, "new": {"b": GATHERING, "c": BASE, "d": BASE}}
    for side, files in sides.items():
        (tmp_path / side).mkdir()
        for name, text in files.items():
            (tmp_path / side / f"{name}.mlir").write_text(text)
    found = passlens.compare(tmp_path / "old", tmp_path / "new")
    assert [part.heading for part in found.parts if part.diff.differs] == ["[0] b.mlir", "[2] a.mlir → d.mlir"]
    assert found.find("op:all_gather")


@pytest.mark.parametrize(("own", "other"), [("0.f", "cosine"), ("1.g", "sine")])
def test_a_module_is_compared_with_its_own_program_of_a_run_and_the_others_are_new(tmp_path, own, other):
    for name, op in (("0.f", "sine"), ("1.g", "cosine")):
        for stage in ("before", "cpu_after"):
            text = f"HloModule m\nENTRY e {{\n  x = f32[] parameter(0)\n  ROOT y = f32[] {op}(x)\n}}"
            (tmp_path / f"module_000{name}.{stage}_optimizations.txt").write_text(text)
    found = passlens.compare(tmp_path / f"module_000{own}.cpu_after_optimizations.txt", tmp_path)
    assert [part.diff.differs for part in found.parts] == [False, True]
    assert [match.name for match in found.find("op:/sine/")] == [other]


def test_what_an_optimizer_was_given_of_a_graph_is_no_other_program(tmp_path):
    files = {"f.0000.main.initial": graph("a", "b"), "f.0001.main.after_x": graph("a", "c")}
    files |= {f"{side}_MetaOptimizer_iteration_0_1234567": graph("a") for side in ("before", "after")}
    for name, text in files.items():
        (tmp_path / f"{name}.pbtxt").write_text(text)
    assert not passlens.compare(tmp_path / "f.0001.main.after_x.pbtxt", tmp_path).differs


def test_one_more_call_of_a_function_brings_its_ops_again(run):
    gather = function('%r = "t.all_gather"(%x) : (f32) -> f32', "gather", "private")
    call = "func.call @gather(%x, %y) : (f32, f32) -> f32"
    once, twice = (gather + function(body) for body in (f"%r = {call}", f"%a = {call}\n%r = {call}"))
    assert run(once, twice, "--fail-on", "op:all_gather").exit_code == 1
    assert run(twice, once, "--fail-on", "op:all_gather").exit_code == 0


@pytest.mark.parametrize("options", [(), ("--fail-on", "op:gather")])
def test_a_run_that_failed_passes_no_check(run, options):
    program = chain("f", "t.x")
    good = after("A", program) + after("B", program)
    failed = good + after("C", program).replace("After C", "After C Failed")
    for baseline in (good, program):
        done = run(baseline, failed, *options)
        assert (done.exit_code, "the compiler failed at C" in done.stderr) == (2, True)
        assert "are alike" not in done.stdout
    assert run(failed, failed, *options).exit_code == 0


def test_nor_does_the_op_that_an_error_quotes(run):
    error = 'm.mlir:1:1: error: could not lower\nm.mlir:1:1: note: see current operation: "t.x"() : () -> ()\n'
    done = run(chain("f", "t.x"), error, "--fail-on", "op:gather")
    assert (done.exit_code, "the compiler failed" in done.stderr) == (2, True)


def test_a_module_passes_against_after_dumps_only_if_they_are_seen_to_reach_their_end(run):
    log, check = after("A", BASE) + after("B", RETUNED), ("--fail-on", "op:all_gather")
    done = run(BASE, log, *check)
    assert done.exit_code == 2
    assert "does not show whether the compiler got to its end" in done.stdout
    assert run(BASE, log + after("C", GATHERING), *check).exit_code == 1
    assert run(BASE, log + after("C", BASE), *check).exit_code == 0
    assert run(BASE, f"{log}module {{\n{RETUNED}\n}}\n", *check).exit_code == 0
