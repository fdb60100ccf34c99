"""Comparing two texts in tests."""

from passlens.diff import compare
from passlens.plugins.mlir.reader import read_mlir
from passlens.plugins.tensorflow.graphdef import read_text


def module(text):
    found = read_text(text, "g")[0] if text.lstrip().startswith("node") else read_mlir(text, "m")
    assert found.error is None
    return found


def diff_of(before, after):
    return compare(module(before), module(after))


def edit(text, old, new):
    assert old in text
    return diff_of(text, text.replace(old, new))


def changes(diff):
    """By op name: its kinds of change, `+` or `-`."""
    found = [(op.name, " ".join(kinds)) for op, kinds in diff.changes.items()]
    return sorted(found + [(op.name, "+") for op in diff.added] + [(op.name, "-") for op in diff.removed])


def function(body, name="main", visibility=""):
    return f"func.func {visibility} @{name}(%x: f32, %y: f32) -> f32 {{\n{body}\nreturn %r : f32\n}}\n"
