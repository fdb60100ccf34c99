import os
import random
import subprocess
import sys

import pytest

from passlens.diff import compare
from passlens.diff.comparing.fields import changed_fields
from passlens.diff.comparing.text import aligned_rows
from passlens.diff.summary import summarize
from passlens.plugins.mlir.reader import read_mlir
from programs import TENSOR, Printed, Step, edited, program, rewired

SEEDS = range(int(os.environ.get("PASSLENS_SEEDS", "25")))


def reported(before, after, form, rng):
    """What the diff says, by the names of the steps: their changes, or `added` or `removed`."""
    printed = Printed(before, form, rng), Printed(after, form, rng)
    old, new = (read_mlir(side.text, "program") for side in printed)
    assert old.error is None and new.error is None
    diff = compare(old, new)
    check_views_agree(diff)
    found = {}
    for ops, module, side, word in ((diff.removed, old, printed[0], "removed"), (diff.added, new, printed[1], "added")):
        found |= {side.step_at[module.position(op)[0]]: word for op in ops if op.name.startswith("tf.")}
    for op, kinds in diff.changes.items():
        name = printed[1].step_at[new.position(op if op.start >= 0 else op.parent)[0]]
        found[name] = " ".join(sorted({*kinds, *found.get(name, "").split()}))
    return found, diff


def check_views_agree(diff):
    mentioned = {op for line in summarize(diff) for op in (*line.before, *line.after)}
    assert mentioned >= {*diff.added, *diff.removed, *diff.changes}
    for op, kinds in diff.changes.items():
        assert {field.change for field in changed_fields(diff, op)} == set(kinds)
    rows = aligned_rows(diff)
    for module, lines in ((diff.before, [r.before_line for r in rows]), (diff.after, [r.after_line for r in rows])):
        assert sorted(filter(None, lines)) == list(range(1, len(module.source.text.splitlines()) + 1))
    assert any(row.status != "same" for row in rows) == diff.differs


def change_attribute(steps, step, rng):
    return edited(steps, step.name, attributes=step.attributes | {"k": "2"}), {step.name: "attributes"}


def change_constant(steps, step, rng):
    name = rng.choice([step.name for step in steps if step.op == "Const"])
    return edited(steps, name, attributes={"value": f"dense<1.5> : {TENSOR}"}), {name: "attributes"}


def change_device(steps, step, rng):
    return edited(steps, step.name, attributes=step.attributes | {"device": '"/gpu:0"'}), {step.name: "device"}


def change_type(steps, step, rng):
    return edited(steps, step.name, type="tensor<4xf16>"), {step.name: "types"}


def swap_operands(steps, step, rng):
    step = rng.choice([step for step in steps if len(step.inputs) == 2])
    return edited(steps, step.name, inputs=step.inputs[::-1]), {step.name: "operands"}


def users(steps, name):
    return {step.name: "operands" for step in steps if name in step.inputs}


def insert_op(steps, step, rng):
    after = rewired(steps, step.name, "new")
    after.insert(steps.index(step) + 1, Step("new", "Floor", (step.name,)))
    return after, {"new": "added"} | users(steps, step.name)


def replace_op(steps, step, rng):
    after = rewired(edited(steps, step.name, name="new", op="Floor"), step.name, "new")
    return after, {step.name: "removed", "new": "added"} | users(steps, step.name)


EDITS = [change_attribute, change_constant, change_device, change_type, swap_operands, insert_op, replace_op]


@pytest.mark.parametrize("form", ["function", "graph"])
def test_renaming_and_reordering_a_graph_is_no_change(form):
    for seed in SEEDS:
        rng = random.Random(seed)
        steps = program(rng)
        assert not reported(steps, steps, form, rng)[1].differs, seed


@pytest.mark.parametrize("form", ["function", "graph"])
@pytest.mark.parametrize("edit", EDITS)
def test_one_edit_is_reported_as_just_that(edit, form):
    for seed in SEEDS:
        rng = random.Random(seed)
        steps = program(rng)
        after, expected = edit(steps, rng.choice([step for step in steps[:-1] if step.inputs]), rng)
        found, diff = reported(steps, after, form, rng)
        assert found == expected, seed
        if edit is replace_op:
            assert [len(olds) for new, olds in diff.derived.items() if new.name == "tf.Floor"] == [1], seed
        if edit is insert_op:
            undone = {name: "removed" if word == "added" else word for name, word in expected.items()}
            assert reported(after, steps, form, rng)[0] == undone, seed


def test_a_dropped_control_edge_is_reported():
    for seed in SEEDS:
        rng = random.Random(seed)
        steps = program(rng)
        name = rng.choice([step.name for step in steps if step.waits])
        assert reported(steps, edited(steps, name, waits=()), "graph", rng)[0] == {name: "operands"}, seed


def test_one_moved_op_explains_a_new_order():
    for seed in SEEDS:
        rng = random.Random(seed)
        steps = program(rng)
        moved = rng.choice([step for step in steps[1:] if step.op == "Const"])
        after = [moved, *(step for step in steps if step is not moved)]
        assert reported(steps, after, "function", rng)[0] == {moved.name: "order"}, seed


def test_a_chain_longer_than_the_stack():
    steps = program(random.Random(0), layers=400)
    found, _ = reported(steps, edited(steps, "v200_0", type="tensor<4xf16>"), "function", random.Random(1))
    assert found == {"v200_0": "types"}


def test_the_result_is_the_same_in_every_process(tmp_path):
    for name, seed in (("a.mlir", 1), ("b.mlir", 2)):
        (tmp_path / name).write_text(Printed(program(random.Random(seed), layers=12), "graph").text)
    script = "from passlens.cli.main import main; main()"
    outputs = {
        subprocess.run(
            [sys.executable, "-c", script, "diff", "a.mlir", "b.mlir", "--json"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            check=False,
        ).stdout
        for seed in "123"
    }
    assert len(outputs) == 1 and b'"matched":[{' in outputs.pop()


@pytest.mark.parametrize("form", ["function", "graph"])
def test_the_right_op_is_removed_from_among_identical_layers(form):
    for seed in SEEDS:
        rng = random.Random(seed)
        steps = program(rng)
        # Of two ops of one kind in a row, nothing can tell which one went.
        op_of = {step.name: step.op for step in steps}
        near = {(step.op, op_of.get(name)) for step in steps for name in step.inputs}
        for gone in [step for step in steps[:-1] if step.inputs and (step.op, step.op) not in near][-5:-4]:
            after = rewired([step for step in steps if step is not gone], gone.name, gone.inputs[0])
            assert reported(steps, after, form, rng)[0] == {gone.name: "removed"} | users(steps, gone.name), seed
