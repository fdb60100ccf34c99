"""Small passes, and real ones, for the tests of where ops came from and went."""

import gzip
from pathlib import Path

from comparing import diff_of

_DUMPS = Path(__file__).parent / "diff"
T, WIDE = "tensor<4x8xf32>", "tensor<4x16xf32>"


def body(*lines):
    return f"func.func @main(%x: {T}, %w: tensor<8x16xf32>, %m: memref<4xf32>) {{\n" + "\n".join(lines) + "\n}\n"


def op(result, name, operands, type=T, tail=""):
    inputs = ", ".join(f"%{one}" for one in operands.split())
    types = ", ".join("f32" for _ in operands.split())
    return f'%{result} = "{name}"({inputs}) : ({types}) -> {type} {tail}'


def sources(diff, found=None):
    """By the line of each added op, the lines of its sources."""
    found = diff.derived if found is None else found
    return {diff.after.position(new)[0]: [diff.before.position(old)[0] for old in olds] for new, olds in found.items()}


def chain(dialect, names, locations=()):
    values = ["x", *map(str, range(len(names)))]
    tails = [f'loc("m.py":{line}:0)' for line in locations] or [""] * len(names)
    lines = [op(values[n + 1], f"{dialect}.{name}", values[n], tail=tails[n]) for n, name in enumerate(names)]
    return body(*lines, f"return %{values[-1]} : f32")


def real_pass(before, after, model="convnet"):
    """A small network as MLIR's tools printed it on either side of a pass."""
    paths = (_DUMPS / f"{model}.{stage}.mlir.gz" for stage in (before, after))
    return diff_of(*(gzip.decompress(path.read_bytes()).decode() for path in paths))


def named(module, name):
    return [op for op in module.operations if op.name == name]


def pass_on(model, stage):
    """mlir-opt 22 on linalg ops that share their empty tensors. The expected lines are from its locations."""
    paths = (_DUMPS / f"{model}.{one}.mlir.gz" for one in ("tensors", stage))
    return diff_of(*(gzip.decompress(path.read_bytes()).decode() for path in paths))


def graph_of(**nodes):
    """Each node is its op and then its inputs."""
    fields = {name: text.split() for name, text in nodes.items()}
    inputs = {name: "".join(f' input: "{one}"' for one in words[1:]) for name, words in fields.items()}
    return "".join(f'node {{ name: "{name}" op: "{words[0]}"{inputs[name]} }}\n' for name, words in fields.items())
