"""Passing over a dump by its text must not hide a copy of the op that is followed."""

import pytest

from dumps import after, opened
from passlens.pipeline.history import follower
from passlens.pipeline.history.op_history import history
from passlens.pipeline.history.pass_diffs import PassDiffs


def program(last_line=""):
    lines = [f"  %{n + 1} = t.{'watched' if n == 30 else f'op{n}'} %{n} : i32" for n in range(100)]
    return "\n".join(["func.func @f(%0: i32) {", *lines, last_line, "  return", "}\n"])


def followed(last_line):
    """The op's events, and whether the two dumps were compared in full."""
    document = opened(after("Start", program()) + after("Add", program(last_line)))
    module, run = document.module(0), document.runs.all[-1]
    events = history(document, module, next(op for op in module.operations if op.name == "t.watched")).events
    return [(event.kind, event.title) for event in events], document.derived(PassDiffs).known(run.input, run.output)


@pytest.mark.parametrize(("operand", "is_copy"), [("%30", True), ("%100", False)])
def test_a_new_op_of_the_same_kind_is_compared_only_if_it_may_be_a_copy(monkeypatch, operand, is_copy):
    line = f"  %new = t.watched {operand} : i32"
    expected, _ = followed(line)
    assert len(expected) == 1 + is_copy
    monkeypatch.setattr(follower, "WORTHWHILE_BYTES", 0)
    assert followed(line) == (expected, is_copy)
